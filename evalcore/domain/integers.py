"""Refusing a whole number that the database could not hold, wherever it is among the arguments."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from evalcore.domain.errors import InputError

_LIMIT = 2**63


def check_integers(named: Mapping[str, Any]) -> None:
    for name, value in named.items():
        if _holds_oversized(value):
            raise InputError("{place}: a whole number in it is too large.", place=name)


def _holds_oversized(value: Any) -> bool:
    parts: Iterable[Any] = ()
    if isinstance(value, int):
        return not -_LIMIT <= value < _LIMIT
    if isinstance(value, list | tuple):
        parts = value
    elif isinstance(value, dict):
        # What has text for keys is the user's own data, such as a row, and has its own checks.
        parts = (pair for pair in value.items() if isinstance(pair[0], int))
    elif is_dataclass(value):
        parts = (getattr(value, field.name) for field in fields(value))
    return any(map(_holds_oversized, parts))
