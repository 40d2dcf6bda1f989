"""Callers who stall, over real sockets. The server's patience is cut from many seconds to a fraction of one."""

import json
import socket
import time
from contextlib import ExitStack, suppress
from threading import Thread
from types import SimpleNamespace

import pytest

from deepconvart.service import connections, server
from deepconvart.service.api import middleware

HEALTH = b"GET /v1/health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


def beginning(path="/v1/jobs", kind="multipart/form-data; boundary=b", length=900_000):
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\r\n".encode()
    )


@pytest.fixture
def running(laptop, monkeypatch):
    monkeypatch.setattr(server, "SHUTDOWN_SECONDS", 0.2)
    monkeypatch.setattr(connections, "WATCH_SECONDS", 0.05)
    uvicorn = server.create_server(laptop.service)
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as callers:
        (thread := Thread(target=uvicorn.run, args=([listener],), daemon=True)).start()

        def call(sent=b""):
            caller = callers.enter_context(socket.create_connection(listener.getsockname(), timeout=5))
            caller.sendall(sent)
            return caller

        def stop():
            uvicorn.should_exit = True
            thread.join(5)
            return not thread.is_alive()

        yield SimpleNamespace(call=call, stop=stop, state=uvicorn.server_state)
        assert stop()


def answer(caller):
    """All that comes until the server closes the connection."""
    with suppress(ConnectionResetError):
        return caller.makefile("rb").read()
    return b""


def code(caller):
    return json.loads(answer(caller).partition(b"\r\n\r\n")[2])["code"]


def until(condition):
    deadline = time.monotonic() + 5
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_stalled_body_is_refused_and_its_connection_closed(running, monkeypatch):
    monkeypatch.setattr(middleware, "STALL_SECONDS", 0.2)
    callers = [running.call(beginning()), running.call(beginning("/v1/uploads", "application/json") + b"{")]
    assert [code(caller) for caller in callers] == ["request_timeout"] * 2


@pytest.mark.parametrize(("piece", "status"), [(1, b"408"), (2000, b"422")])
def test_a_slow_body_is_taken_and_a_trickle_is_not(running, monkeypatch, piece, status):
    monkeypatch.setattr(middleware, "STALL_SECONDS", 0.5)
    caller = running.call(beginning("/v1/uploads", "application/json", 20 * piece))
    with suppress(ConnectionError):
        for _ in range(20):
            time.sleep(0.05)
            caller.sendall(b" " * piece)
    assert caller.recv(12).endswith(status)


def test_a_caller_who_sends_no_whole_head_or_takes_no_reply_is_dropped(running, laptop, monkeypatch):
    for name in ("HEAD_SECONDS", "REPLY_SECONDS"):
        monkeypatch.setattr(connections, name, 0.3)
    laptop.service.media.put("large", bytes(30_000_000))
    callers = [running.call(sent) for sent in (b"", HEALTH[:20], HEALTH.replace(b"v1/health", b"media/large"))]
    assert [answer(caller) for caller in callers[:2]] == [b"", b""]
    until(lambda: not running.state.connections)
    assert len(answer(callers[2])) < 30_000_000


def test_idle_connections_make_way_and_requests_are_bounded(running, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 4)
    monkeypatch.setattr(middleware, "MAX_REQUESTS", 2)
    idle = [running.call() for _ in range(4)]
    assert answer(running.call(HEALTH)).startswith(b"HTTP/1.1 200")
    assert answer(idle[0]) == b""
    for _ in range(2):
        running.call(beginning())
    until(lambda: len(running.state.tasks) == 2)
    assert code(running.call(HEALTH)) == "busy"


def test_a_stalled_upload_does_not_hold_up_a_shutdown(running):
    caller = running.call(beginning())
    until(lambda: running.state.tasks)
    assert running.stop()
    assert b'"busy"' in caller.recv(4096)
