"""Fields whose headers a team may have used for something else.

Each reader gives None for a value that is not such a field, and that value stays metadata.
"""

import functools
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.links import is_web_link
from evalcore.domain.questions import Golden
from evalcore.formats import chats, columns, values
from evalcore.formats.marks import check_points
from evalcore.formats.tables.table import header_key, too_long

_LIST_MARKER = re.compile(
    r"^\s*(?:[-*+]\s+|-(?=[^\W\d_])|[•·●▪①-⑳]|\d{1,2}(?:[.．](?!\d)|[)）、])|[(（]\d{1,2}[)）])"
)


def key_points_of(value: Any) -> tuple[str, ...] | None:
    """A list, or a text with one point a line."""
    if isinstance(value, str):
        value = values.literal(value)
    if isinstance(value, str):
        lines = () if values.says_nothing(value) else value.splitlines()
        value = [_LIST_MARKER.sub("", line).strip() for line in lines]
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        return None
    points = tuple(dict.fromkeys(filter(str.strip, value)))
    check_points(len(points))
    if any(len(point) > limits.FIELD_CHARACTERS for point in points):
        raise too_long()
    return points


def _moment_of(value: Any) -> datetime | None:
    with suppress(InputError):
        return (at := values.moment(value)) and values.in_utc(at)
    return None


def _link_of(value: Any) -> str | None:
    return value.strip() if isinstance(value, str) and is_web_link(value.strip()) else None


def _duration_of(value: Any) -> float | None:
    with suppress(InputError):
        number = values.number(value)
        return number if number is not None and number >= 0 else None
    return None


READERS: dict[str, Callable[[Any], Any]] = {
    "history": chats.history_of,
    "messages": chats.chat_of,
    "key_points": key_points_of,
    "conversation_id": lambda value: None if isinstance(value, list | dict) else value,
    "asked_at": _moment_of,
    "trace_url": _link_of,
    "first_token_ms": _duration_of,
}
_FIELDS = {header_key(word): field for field in READERS for word in columns.spellings_of(field)}


@functools.lru_cache(maxsize=limits.COLUMNS)
def field_of(header: str) -> str | None:
    return _FIELDS.get(header_key(header))


def can_be(field: str, value: Any) -> bool:
    try:
        return READERS[field](value) is not None
    except InputError:
        # It is past a limit, which is reported when its row is read.
        return True


def from_metadata(golden: Golden, metadata: Mapping[str, Any]) -> Golden:
    """The question with the history and key points that an earlier release kept as metadata."""
    for header, value in metadata.items():
        if (field := field_of(header)) not in ("history", "messages", "key_points"):
            continue
        with suppress(InputError):
            found = READERS[field](value)
            if isinstance(found, chats.Chat):
                field, found = "history", found.history
            if found and not getattr(golden, field):
                rest = {name: each for name, each in golden.metadata.items() if name != header}
                golden = replace(golden, metadata=rest, **{field: found})
    return golden
