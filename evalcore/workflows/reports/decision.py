"""Is the new run better? One sentence, and what to do next, for any screen, command or download."""

from dataclasses import dataclass
from typing import Literal

from evalcore.domain.messages import Message
from evalcore.workflows.reports import comparison_wording, wording
from evalcore.workflows.reports.comparison import Change, Comparison, PairedAudit
from evalcore.workflows.reports.coverage import Titles

Answer = Literal["better", "worse", "unknown"]

# A first round of fewer questions says little about a judge's mistakes. Where there is no plan, a
# round is an hour or so of grading.
_FEWEST, _UNPLANNED = 30, 50


@dataclass(frozen=True, slots=True)
class Decision:
    """The `sentence` is about one `rubric`, and says whether it is `by_people` or the judge alone.

    `others` has a sentence for each other rubric that is known to go another way. `next_step` goes
    with a button: to grade the paired audit if it `is_open`, or else to `draw` so many questions.
    """

    answer: Answer
    rubric: str
    by_people: bool
    sentence: Message
    others: list[Message]
    next_step: Message | None
    is_open: bool
    draw: int | None


def decide(comparison: Comparison, titles: Titles = None, rubric: str | None = None) -> Decision:
    """Unless it is named, the rubric is the one that says most."""
    ranked = rubrics_of(comparison)
    rubric = rubric or next(iter(ranked), "correctness")
    change, audit = _change(comparison, rubric), comparison.audits.get(rubric)
    answer, by_people = _answer(change), f"{rubric}_corrected" in comparison.metrics
    others = [
        _sentence(comparison, name, titles)
        for name in ranked
        if _answer(_change(comparison, name)) not in (answer, "unknown")
    ]
    if audit:
        next_step, draw = _next_step(audit, answer, by_people=by_people)
    else:
        draw = min(_UNPLANNED, comparison.questions)
        next_step = Message("No judge has rated both runs. People can compare them without one.")
    sentence, is_open = _sentence(comparison, rubric, titles), bool(audit and audit.is_open)
    return Decision(answer, rubric, by_people, sentence, others, next_step, is_open, draw)


def rubrics_of(comparison: Comparison) -> list[str]:
    """Those that can be decided on: first any that people have begun on, then correctness."""
    roles = {name: each.role for name, each in comparison.coverage[comparison.new].items()}
    audits = comparison.audits
    return sorted(audits, key=lambda name: (not audits[name].source, roles.get(name) != "correct"))


def _change(comparison: Comparison, rubric: str) -> Change | None:
    change = comparison.metrics.get(f"{rubric}_corrected") or comparison.metrics.get(rubric)
    return change if change and change.difference.low is not None else None


def _answer(change: Change | None) -> Answer:
    outcome = change and change.outcome
    return "better" if outcome == "better" else "worse" if outcome == "worse" else "unknown"


def _sentence(comparison: Comparison, rubric: str, titles: Titles) -> Message:
    if (change := _change(comparison, rubric)) is None:
        return comparison_wording.conclusion(wording.in_front(comparison))
    found, audit = change.difference, comparison.audits.get(rubric)
    counts = {"n": found.n, "total": audit.questions if audit else comparison.questions}
    ends = {"value": found.value, "low": found.low, "high": found.high}
    said = {
        "new": comparison.new,
        "base": comparison.base,
        "rubric": (titles or {}).get(rubric, rubric),
        "figure": Message(
            "{value:+.1f} points ({low:+.1f} to {high:+.1f})",
            **{name: 100 * (end or 0) for name, end in ends.items()},
        ),
        "basis": Message("corrected by people on {n:,} of {total:,} questions", **counts)
        if f"{rubric}_corrected" in comparison.metrics
        else Message("by the judge alone, on {n:,} of {total:,} questions", **counts),
    }
    if change.outcome == "better":
        return Message("“{new}” is better than “{base}” on {rubric}: {figure}, {basis}.", **said)
    if change.outcome == "worse":
        return Message("“{new}” is worse than “{base}” on {rubric}: {figure}, {basis}.", **said)
    return Message(
        "It is not yet known whether “{new}” is better than “{base}” on {rubric}: {figure}, "
        "{basis}.",
        **said,
    )


def _next_step(
    audit: PairedAudit, answer: Answer, *, by_people: bool
) -> tuple[Message | None, int | None]:
    if audit.is_open:
        said = Message(
            "People have graded {finished:,} of the {drawn:,} questions drawn. A round counts once "
            "it is finished, so that stopping at a lucky moment cannot decide it.",
            finished=audit.finished,
            drawn=audit.drawn,
        )
        return said, None
    if audit.identical == audit.questions:
        return Message("The two runs gave the same answers, so there is nothing to grade."), None
    if by_people and answer != "unknown":
        return None, None
    if audit.more:
        more = min(audit.left, audit.more if by_people else max(audit.more, _FEWEST))
        if by_people:
            return Message(
                "About {n:,} more {n:question|questions} should settle it.", n=more
            ), more
        said = Message(
            "If the judge is right, people can confirm it by grading both answers to about {n:,} "
            "{n:question|questions}.",
            n=more,
        )
        return said, more
    draw = min(_UNPLANNED, audit.left) or None
    if not by_people:
        said = Message(
            "A judge can miss a difference, or invent one. To find out, people can grade both "
            "answers to {n:,} {n:question|questions}.",
            n=draw,
        )
        return said, draw
    if draw:
        return Message(
            "The runs look too close to tell: if this difference holds, even the {n:,} "
            "{n:question|questions} left would not settle it. More grades still narrow the range.",
            n=audit.left,
        ), draw
    return Message("The runs are too close to tell on these questions. None is left to draw."), None
