"""Limiting concurrent work, so that overload gives a prompt 503 and not a backlog of half-done requests."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from weakref import WeakValueDictionary

import anyio

from deepconvart.errors import ServiceError


class ConcurrencyLimiter:
    def __init__(self, max_concurrent: int, timeout: float) -> None:
        self._slots, self._timeout = anyio.Semaphore(max_concurrent), timeout
        self._max_concurrent = max_concurrent
        self._own_slots: WeakValueDictionary[str, anyio.Semaphore] = WeakValueDictionary()

    async def run[T](self, work: Callable[[], T], caller: str | None = None) -> T:
        """Run `work` in a thread when its turn comes. Waiting takes no thread.

        A caller's further requests wait apart, so that they do not all come before another caller's first.
        """
        own = [self._own_slots.setdefault(caller, anyio.Semaphore(self._max_concurrent))] if caller else []
        async with AsyncExitStack() as held:
            try:
                with anyio.fail_after(self._timeout):
                    for slots in (*own, self._slots):
                        await held.enter_async_context(slots)
            except TimeoutError:
                raise ServiceError("busy", "The painter is busy. Try again in a moment.", retry_after=2) from None
            return await anyio.to_thread.run_sync(work)
