"""Content hashes that are the same on every machine and in every release.

A saved hash says that a set is unchanged, or that a judge need not be paid again. So a field that
is added to a dataclass must leave the hash of every existing value as it was.
"""

import dataclasses
import hashlib
import json
from typing import Any

# As a dataclass field's `metadata`, this keeps the field out of every hash.
UNHASHED = {"hashed": False}
# From 2,048 bytes hashlib lets go of the interpreter and takes it straight back. An import that
# does so for every row keeps other threads from ever asking for their turn.
_PIECE = 2047


def hash_of(*parts: object) -> str:
    """SHA-256 of JSON-like values, dates and dataclasses, whatever the order of their keys."""
    return hash_of_json(as_hashed(parts))


def as_hashed(value: object) -> str:
    """The JSON that a hash is taken of."""
    return _ENCODER.encode(value)


def hash_of_json(written: str) -> str:
    text, digest = written.encode(), hashlib.sha256()
    for start in range(0, len(text), _PIECE):
        digest.update(text[start : start + _PIECE])
    return digest.hexdigest()


def hashed_fields(value: Any) -> Any:
    """The value as plain JSON, with each dataclass reduced to the fields that a hash covers.

    A field at its default is left out, unless its class names it in `ORIGINAL_FIELDS`. That tuple
    holds the fields that the class had when its hashes were first saved, and it never changes.
    """
    if dataclasses.is_dataclass(value):
        original = getattr(value, "ORIGINAL_FIELDS", ())
        return {
            field.name: hashed_fields(getattr(value, field.name))
            for field in dataclasses.fields(value)
            if field.metadata != UNHASHED
            and (field.name in original or getattr(value, field.name) != default_of(field))
        }
    if isinstance(value, dict):
        return {key: hashed_fields(each) for key, each in value.items()}
    return [hashed_fields(each) for each in value] if isinstance(value, list | tuple) else value


def default_of(field: dataclasses.Field[Any]) -> Any:
    factory = field.default_factory
    return field.default if factory is dataclasses.MISSING else factory()


def _as_json(value: object) -> object:
    return hashed_fields(value) if dataclasses.is_dataclass(value) else str(value)


_ENCODER = json.JSONEncoder(sort_keys=True, default=_as_json, check_circular=False)
