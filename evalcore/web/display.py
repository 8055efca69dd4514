"""What the screens call stored values, and how they write moments and estimates."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Rubric
from evalcore.stats.estimate import Estimate
from evalcore.web.i18n import plain, t

# These are keyed by the field's name, and then by the stored value.
_VALUE_NAMES = {
    "status": {
        "draft": Message("Draft"),
        "approved": Message("Approved"),
        "stale": Message("Stale"),
        "rejected": Message("Rejected"),
    },
    "origin": {
        "user": Message("A real user"),
        "expert": Message("An expert"),
        "generated": Message("An LLM"),
        "failure": Message("A failed answer"),
    },
    "difficulty": {"easy": Message("Easy"), "medium": Message("Medium"), "hard": Message("Hard")},
}
DIFFICULTIES = tuple(_VALUE_NAMES["difficulty"])
_LABELS = {
    "pass": Message("Pass"),
    "fail": Message("Fail"),
    "first": Message("First is better"),
    "second": Message("Second is better"),
    "tie": Message("Tie"),
}


def value_name(field: str, value: str | None) -> str:
    """A stored value's name, as plain text. A value that the team made up is shown as it is."""
    known = _VALUE_NAMES.get(field, {}).get(value or "")
    return plain(known) if known else value or ""


def when(moment: datetime) -> str:
    """A stored time, on the visitor's own clock."""
    local = moment.replace(tzinfo=UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    return f"{local:%Y-%m-%d %H:%M}"


def today() -> date:
    """By the visitor's own clock."""
    return (datetime.now(UTC) - timedelta(minutes=st.context.timezone_offset or 0)).date()


def message_lines(messages: Iterable[str]) -> str:
    """The messages as Markdown, each on its own line."""
    return "  \n".join(map(t, messages))


def label_name(rubric: Rubric, label: str) -> Message:
    built_in = _LABELS.get(label) if rubric.scale in ("pass_fail", "pair") else None
    return built_in or Message("{text}", text=label)


def figure(estimate: Estimate, pattern: str = ".0%") -> str:
    """The value with its interval, as `85% (82% – 87%)`."""
    if estimate.value is None:
        return "–"
    bounds = (
        "" if estimate.low is None else f" ({estimate.low:{pattern}} – {estimate.high:{pattern}})"
    )
    return f"{estimate.value:{pattern}}{bounds}"
