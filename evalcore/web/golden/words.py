"""What the screens call statuses, origins, difficulties and moments."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.web.i18n import plain, t

# By the name of the filter, then by the stored value.
_WORDS = {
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
DIFFICULTIES = tuple(_WORDS["difficulty"])


def word(facet: str, value: str | None) -> str:
    """Plain text. A value that the team made up is shown as it is."""
    known = _WORDS.get(facet, {}).get(value or "")
    return plain(known) if known else value or ""


def when(moment: datetime) -> str:
    """A stored time, on the visitor's own clock."""
    local = moment.replace(tzinfo=UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    return f"{local:%Y-%m-%d %H:%M}"


def told(messages: Iterable[str]) -> str:
    """Markdown, a line a message."""
    return "  \n".join(map(t, messages))
