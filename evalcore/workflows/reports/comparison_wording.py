"""A comparison in plain sentences, the same on a screen, in a terminal and in a download."""

from collections.abc import Iterable

from evalcore.domain.messages import Message
from evalcore.workflows.reports import guesses
from evalcore.workflows.reports.comparison import Comparison, Wins
from evalcore.workflows.reports.coverage import Titles, partly_judged
from evalcore.workflows.reports.wording import interval, value


def conclusion(comparison: Comparison) -> Message:
    outcomes = [each.outcome for each in comparison.metrics.values() if each.difference.n]
    if "better" not in outcomes and "worse" not in outcomes:
        return Message(
            "On {n:,} shared questions, every difference between “{new}” and “{base}” is within "
            "noise.",
            n=comparison.questions,
            new=comparison.new,
            base=comparison.base,
        )
    return Message(
        "On {n:,} shared questions, “{new}” is better than “{base}” on {better} of {total} "
        "metrics and worse on {worse}. The rest are within noise.",
        n=comparison.questions,
        new=comparison.new,
        base=comparison.base,
        better=outcomes.count("better"),
        worse=outcomes.count("worse"),
        total=len(outcomes),
    )


def differences(comparison: Comparison, titles: Titles = None) -> list[Message]:
    """What, besides the system, differs between the two runs, or makes a figure unsure."""
    said = guesses.warning(comparison)
    for run, coverage in comparison.coverage.items():
        said += partly_judged(run, coverage, titles)
    if sets := comparison.sets:
        said.append(
            Message("The sets or versions differ: {base} and {new}.", base=sets[0], new=sets[1])
        )
    if comparison.unshared:
        said.append(
            Message("Questions left out, as only one run has them: {n:,}.", n=comparison.unshared)
        )
    if comparison.edited:
        said.append(
            Message(
                "Shared questions whose wording, golden answer or sources differ: {n:,}.",
                n=comparison.edited,
            )
        )
    said += [
        Message(
            "In the paired audit of {rubric}, {n:,} {n:question is|questions are} tied or not "
            "graded. The interval allows for either result, so settling that narrows it.",
            rubric=(titles or {}).get(name, name),
            n=audit.unsettled,
        )
        for name, audit in comparison.audits.items()
        if audit.source and audit.unsettled
    ]
    said += [
        Message(
            "The judge versions differ ({base} and {new}), so a change may be the judge's.",
            base=base,
            new=new,
        )
        for base, new in dict.fromkeys(comparison.judges.values())
    ]
    return said


def not_compared(names: Iterable[str]) -> list[Message]:
    listed = ", ".join(names)
    said = Message("Not compared, as only one run has them: {names}.", names=listed)
    return [said] if listed else []


def wins(comparison: Comparison, tally: Wins) -> Message:
    return Message(
        "Side by side, {judge} prefers “{new}” {won:,} times and “{base}” {lost:,} times, with "
        "{ties:,} ties and {unscored:,} unscored. Share won: {share} ({interval}).",
        judge=tally.judge,
        new=comparison.new,
        base=comparison.base,
        won=tally.new,
        lost=tally.base,
        ties=tally.ties,
        unscored=tally.unscored,
        share=value(tally.share),
        interval=interval(tally.share),
    )


def people_wins(comparison: Comparison) -> list[Message]:
    if not (tally := comparison.people_pairwise):
        return []
    said = Message(
        "On the {n:,} of {total:,} pairs that they graded, people prefer “{new}” {won:,} times and "
        "“{base}” {lost:,} times, with {ties:,} ties. Share won: {share} ({interval}).",
        n=tally.share.n,
        total=tally.share.n + tally.unscored,
        new=comparison.new,
        base=comparison.base,
        won=tally.new,
        lost=tally.base,
        ties=tally.ties,
        share=value(tally.share),
        interval=interval(tally.share),
    )
    return [said]
