"""What judged figures rest on, in sentences: which judge, how much of the run, and who checked.

`titles` gives a rubric's title by its name. A command leaves it out, and prints the names.
"""

from collections.abc import Mapping

from evalcore.domain.messages import Message
from evalcore.stats.estimate import MOST_LEFT_OUT
from evalcore.workflows.reports.results import Coverage, Report

Titles = Mapping[str, str] | None

_FINDINGS = {
    "too_close": Message("it is too close to call"),
    "trust": Message("it can be trusted"),
    "distrust": Message("it cannot be trusted yet"),
    "unscored": Message("it cannot be trusted yet"),
}


def sources(coverage: Mapping[str, Coverage], titles: Titles = None) -> list[Message]:
    """Each rubric's judge, and whether people have checked it on this run."""
    said: list[Message] = []
    unchecked: dict[str, list[str]] = {}
    for name, each in coverage.items():
        if each.judge and each.checked:
            checked = Message(
                "{rubric}: judged by {judge}. People checked it on {n:,} {n:item|items}, and "
                "{finding}.",
                rubric=_title(name, titles),
                judge=each.judge,
                n=each.checked,
                finding=_FINDINGS.get(each.decision, Message("it is too early to say")),
            )
            said.append(checked)
        elif each.judge:
            unchecked.setdefault(each.judge, []).append(_title(name, titles))
    sampled: dict[tuple[int, int], list[str]] = {}
    for name, each in coverage.items():
        if each.sample:
            sampled.setdefault((each.sample, each.due), []).append(_title(name, titles))
    said += [
        Message(
            "{rubrics}: from a random sample of {n:,} of the {due:,} answers.",
            rubrics=", ".join(rubrics),
            n=size,
            due=due,
        )
        for (size, due), rubrics in sampled.items()
    ]
    return said + [
        Message(
            "{rubrics}: judged by {judge}, which people have not checked on a random sample.",
            rubrics=", ".join(rubrics),
            judge=judge,
        )
        for judge, rubrics in unchecked.items()
    ]


def partly_judged(
    run: str, coverage: Mapping[str, Coverage], titles: Titles = None
) -> list[Message]:
    return [
        Message(
            "Only {scored:,} of the {due:,} answers of “{run}” are scored on {rubric}, so that "
            "figure does not stand for the run.",
            scored=each.scored,
            due=each.due,
            run=run,
            rubric=_title(name, titles),
        )
        for name, each in coverage.items()
        if each.is_partial
    ]


def partly_audited(coverage: Mapping[str, Coverage], titles: Titles = None) -> list[Message]:
    said = []
    for name, each in coverage.items():
        if each.graded and each.unsampled:
            said.append(
                Message(
                    "The audit of {rubric} covers only {n:,} of the run's {items:,} items. Finish "
                    "the run, and add to the audit.",
                    rubric=_title(name, titles),
                    n=each.items - each.unsampled,
                    items=each.items,
                )
            )
        if each.tied > MOST_LEFT_OUT * each.graded:
            said.append(
                Message(
                    "Reviewers are tied on {n:,} of the {graded:,} items graded on {rubric}. "
                    "Settle the ties to narrow what people's grades say.",
                    n=each.tied,
                    graded=each.graded,
                    rubric=_title(name, titles),
                )
            )
    return said


def whose_ticks(report: Report) -> list[Message]:
    """The coverage of key points by each side's ticks, and whose the missed points are from."""
    if not (points := report.key_points):
        return []
    source, said = report.coverage[points.rubric], []
    sides = ((source.judge, report.point_coverage), (Message("people"), points.people_coverage))
    for who, figure in sides:
        if figure and figure.n:
            covered = Message(
                "As counted by {who} on {n:,} of {due:,} answers, {rate:.0%} of key points are "
                "covered{interval}.",
                who=who,
                n=figure.n,
                due=source.due,
                rate=figure.value,
                interval="" if figure.low is None else f" ({figure.low:.0%}–{figure.high:.0%})",
            )
            said.append(covered)
    if points.by_people and points.by_judge:
        mixed = Message(
            "The list takes people's ticks on {n:,} {n:answer|answers}, and the judge's on the "
            "other {rest:,}.",
            n=points.by_people,
            rest=points.by_judge,
        )
        said.append(mixed)
    elif points.by_people:
        said.append(Message("The list takes people's ticks."))
    return said


def _title(name: str, titles: Titles) -> str:
    return (titles or {}).get(name, name)
