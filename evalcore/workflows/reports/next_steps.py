"""What still has to be done before a run's figures can be relied on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from evalcore.domain.messages import Message
from evalcore.stats.estimate import MOST_LEFT_OUT
from evalcore.workflows.reports.results import Report

# With fewer answers graded on every rubric, the corrected figure is too wide to act on.
_FEWEST_GRADED = 30


@dataclass(frozen=True, slots=True)
class Step:
    """What to do, with the screen and the parameters that its button opens."""

    text: Message
    button: Message
    screen: str
    query: Mapping[str, object] = field(default_factory=dict)


def steps_for(report: Report, titles: Mapping[str, str]) -> Iterator[Step]:
    """The most pressing first."""
    used = {name: report.coverage[name] for name in report.all_rubrics_of}

    def on(rubric: str, **more: object) -> dict[str, object]:
        return {"run": report.run, "rubric": rubric, **more}

    if report.unasked:
        text = Message("Ask the system the questions that are left.")
        yield Step(text, Message("Resume the run"), "runs")
    if not any(each.judge for each in used.values()):
        text = Message("Have a judge rate the answers.")
        yield Step(text, Message("Judge answers"), "judge", {"run": report.run})
    for name, each in used.items():
        if each.is_partial:
            text = Message(
                "Judge the rest of the answers on {rubric}, or a random sample.",
                rubric=titles[name],
            )
            yield Step(text, Message("Judge answers"), "judge", on(name))
    for name, each in used.items():
        if each.waiting:
            text = Message(
                "Finish the audit on {rubric}: {n:,} {n:item is|items are} left.",
                rubric=titles[name],
                n=each.waiting,
            )
            yield Step(text, Message("Grade the audit"), "review", on(name, mode="audit"))
        elif each.tied > MOST_LEFT_OUT * each.graded:
            text = Message("Settle the ties between reviewers on {rubric}.", rubric=titles[name])
            yield Step(text, Message("Settle ties"), "adjudicate", on(name))
        elif each.sample and each.checked < (1 - MOST_LEFT_OUT) * (each.graded - each.tied):
            text = Message(
                "Judge the sample again. It then takes in the answers that people graded."
            )
            yield Step(text, Message("Judge answers"), "judge", on(name))
    graded = report.all_rubrics_corrected.n if report.all_rubrics_corrected else 0
    if used and graded < min(_FEWEST_GRADED, *(each.items for each in used.values())):
        first, *others = sorted(used, key=lambda name: used[name].decision != "no_audit")
        text = Message(
            "Ask people to grade a random sample on every rubric. That checks the judge, and "
            "corrects its figure."
        )
        if used[first].decision == "no_audit":
            yield Step(
                text,
                Message("Give an audit to someone"),
                "tasks",
                on(first, new="audit", also=others),
            )
        else:
            yield Step(text, Message("Add to the audit"), "team", on(first, also=others))
    for name, each in used.items():
        if each.decision == "grade_more":
            text = Message(
                "Add to the audit on {rubric}, to learn whether the judge can be trusted.",
                rubric=titles[name],
            )
            yield Step(text, Message("Add to the audit"), "team", on(name))
        elif each.decision == "distrust":
            text = Message("Teach the judge from people's grades on {rubric}.", rubric=titles[name])
            yield Step(text, Message("Improve the judge"), "improve", on(name))
