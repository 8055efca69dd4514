"""What the screens call labels and causes, and how they write an estimate."""

from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Rubric
from evalcore.stats.estimate import Estimate

_LABELS = {
    "pass": Message("Pass"),
    "fail": Message("Fail"),
    "first": Message("First is better"),
    "second": Message("Second is better"),
    "tie": Message("Tie"),
}
_CAUSES = {
    "retrieval_miss": Message("Retrieval miss"),
    "hallucination": Message("Hallucination"),
    "incomplete": Message("Incomplete"),
    "refusal": Message("Refusal"),
}


def label_name(rubric: Rubric, label: str) -> Message:
    built_in = _LABELS.get(label) if rubric.scale in ("pass_fail", "pair") else None
    return built_in or Message("{text}", text=label)


def cause_name(cause: str) -> Message:
    return _CAUSES.get(cause) or Message("{text}", text=cause)


def figure(estimate: Estimate, pattern: str = ".0%") -> str:
    """The value with its interval, as `85% (82% – 87%)`."""
    if estimate.value is None:
        return "–"
    bounds = (
        "" if estimate.low is None else f" ({estimate.low:{pattern}} – {estimate.high:{pattern}})"
    )
    return f"{estimate.value:{pattern}}{bounds}"
