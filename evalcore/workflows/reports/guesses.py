"""Saying so wherever a retrieval figure is only a guess from the golden answer's keywords."""

from evalcore.domain.messages import Message
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.results import Report


def labelled(title: str, name: str, *results: Report | Comparison) -> str:
    """The title of a metric, with a note if any of its scores in these results are guesses."""
    if not any(each.guessed(name) for each in results):
        return title
    if all(each.guessed(name) >= _checked(each, name) for each in results):
        return Message("{metric} (guessed)", metric=title)
    return Message("{metric} (partly guessed)", metric=title)


def warning(found: Report | Comparison) -> list[Message]:
    """Nothing where no figure that is shown rests on a guess."""
    if not (count := max(map(found.guessed, found.metrics), default=0)):
        return []
    said = Message(
        "For {n:,} {n:answer|answers}, retrieval is not measured but guessed from the golden "
        "answer's keywords, and may be far off. Give those questions evidence or a source "
        "document.",
        n=count,
    )
    return [said]


def _checked(found: Report | Comparison, name: str) -> int:
    if isinstance(found, Report):
        return sum(found.matched_on.values())
    return found.metrics[name].difference.n if name in found.metrics else 0
