"""Bounds on the local server's connections, which uvicorn holds for as long as a caller likes."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 512  # with a temporary file for each request, this is within the usual 1,024 open files
HEAD_SECONDS, REPLY_SECONDS = 20, 60  # for a request's head to arrive, and for a reply to move at all
WATCH_SECONDS = 1


class BoundedConnection(H11Protocol):
    """A connection that is dropped when it stalls. A request's body is timed by the middleware, which can answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._active_at, self._state = self.loop.time(), self._progress()
        self._watch()
        if len(self.connections) > MAX_CONNECTIONS:
            idle = (each for each in self.connections if isinstance(each, BoundedConnection) and not each._serving)
            min(idle, key=lambda each: each._active_at)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    @property
    def _serving(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _progress(self) -> tuple[object, int]:
        return self.cycle, self.transport.get_write_buffer_size()

    def _watch(self) -> None:
        before, self._state = self._state, self._progress()
        unsent = self._state[1]
        if self._state != before or (self._serving and not unsent):
            self._active_at = self.loop.time()
        self._timer = self.loop.call_later(WATCH_SECONDS, self._watch)
        if self.loop.time() - self._active_at > (REPLY_SECONDS if unsent else HEAD_SECONDS):
            self._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
