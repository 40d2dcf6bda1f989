"""Taking turns at the processor, so that overload means a prompt 503, not a slow pile of half-done work."""

from collections.abc import Callable
from typing import TypeVar

import anyio

from deepconvart.service.problems import Problem

T = TypeVar("T")


class Turns:
    def __init__(self, at_once: int, patience_seconds: float) -> None:
        self._slots, self._patience = anyio.Semaphore(at_once), patience_seconds

    async def run(self, work: Callable[[], T]) -> T:
        """Run `work` in a thread when its turn comes. Waiting takes no thread."""
        try:
            with anyio.fail_after(self._patience):
                await self._slots.acquire()
        except TimeoutError:
            raise Problem("busy", "The painter is busy. Try again in a moment.", retry_after=2) from None
        try:
            return await anyio.to_thread.run_sync(work)
        finally:
            self._slots.release()
