"""The last few things that were slow to read, for the next screen or figure that needs them."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")

# A run of 100,000 answers makes tables of about 20 MB each.
_KEPT = 12


@dataclass(slots=True)
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: object = field(default_factory=object)
    result: Any = None


class RecentResults:
    def __init__(self) -> None:
        self._slot = lru_cache(maxsize=_KEPT)(lambda _: _Slot())

    def get(self, name: Hashable, version: object, work: Callable[[], T]) -> T:
        """The result by this name, worked out again once `version` changes. Never alter it."""
        slot = self._slot(name)
        with slot.lock:  # Whoever asks meanwhile waits, and does not do the same work.
            if slot.version != version:
                slot.result, slot.version = work(), version
            result: T = slot.result
            return result
