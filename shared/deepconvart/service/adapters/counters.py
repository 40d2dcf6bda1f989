"""Counters for quotas, kept apart from the database so that visitors do not wake it."""

import time
from collections import Counter, defaultdict
from threading import Lock
from typing import Protocol


def end_of(window: int) -> int:
    """Return the time at which the current window of this many seconds ends. A day's ends at midnight UTC."""
    return (int(time.time()) // window + 1) * window


class Counters(Protocol):
    def add(self, name: str, amount: int, limit: int, until: int) -> bool:
        """Add to the counter that lasts until that time, unless it would pass the limit. True if it was added."""


class MemoryCounters:
    def __init__(self) -> None:
        self._windows: dict[int, Counter[str]] = defaultdict(Counter)
        self._lock = Lock()

    def add(self, name: str, amount: int, limit: int, until: int) -> bool:
        with self._lock:
            for ended in [end for end in self._windows if end <= time.time()]:
                del self._windows[ended]
            if self._windows[until][name] + amount > limit:
                return False
            self._windows[until][name] += amount
            return True
