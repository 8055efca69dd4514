"""The names that people give to sets, runs, judges and themselves."""

import unicodedata

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.text import normalise


def checked_name(name: str) -> str:
    """The name without the space around it, if it can be shown on one line."""
    name = name.strip()
    if not name:
        raise InputError("A name cannot be empty.")
    if len(name) > limits.NAME_CHARACTERS:
        raise InputError(
            "A name can have at most {limit} characters.", limit=limits.NAME_CHARACTERS
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError("A name cannot hold line breaks or control characters.")
    return name


def is_same_person(name: str, other: str) -> bool:
    return normalise(name) == normalise(other)
