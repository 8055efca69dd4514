"""The last few large tables that were read, for the next screen or figure that needs them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# A run of 100,000 answers makes tables of about 20 MB each.
_KEPT = 8


class RecentResults:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Hashable, tuple[object, Any]] = {}

    def get(self, name: Hashable, version: object, work: Callable[[], T]) -> T:
        """The result by this name, worked out again once `version` changes. Never alter it."""
        with self._lock:
            held = self._kept.get(name)
        result: T = held[1] if held and held[0] == version else work()
        with self._lock:
            self._kept.pop(name, None)
            self._kept = dict([*self._kept.items(), (name, (version, result))][-_KEPT:])
        return result
