"""Content hashes that are the same on every machine and in every release."""

import hashlib
import json
from dataclasses import asdict, is_dataclass


def digest(*parts: object) -> str:
    """SHA-256 of JSON-like values and dataclasses, whatever the order of their keys."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)
