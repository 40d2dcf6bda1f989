"""What every request passes through: who may call, how much they may send, and the log line."""

import time
from urllib.parse import urlsplit
from uuid import uuid4

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deepconvart.service.api.replies import problem_reply
from deepconvart.service.config import AwsConfig, ServiceConfig
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem
from deepconvart.service.signing import same

SMALL_BODY = 1_000_000  # a route that takes files raises `request.state.body_limit`
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}


class Gateway:
    def __init__(self, app: ASGIApp, config: ServiceConfig) -> None:
        self.app, self.config = app, config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, received, status = Request(scope), 0, None
        request.state.started, request.state.body_limit = time.monotonic(), SMALL_BODY
        request_id = getattr(scope.get("aws.context"), "aws_request_id", None) or str(uuid4())
        log.thread_safe_append_keys(request_id=request_id)

        async def receive_within_limit() -> Message:
            nonlocal received
            _check_length(request, int(request.headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check_length(request, received)
            return message

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in (HEADERS | {"X-Request-Id": request_id}).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._check_origin(request)
            await self.app(scope, receive_within_limit, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, Problem):
                log.exception("request failed")
            if status is None:
                await problem_reply(request, error)(scope, receive, send_with_headers)
        milliseconds = round(1000 * (time.monotonic() - request.state.started))
        # The route's pattern, since a caller may put anything in the path.
        route = getattr(scope.get("route"), "path", None)
        log.info("request", method=request.method, route=route, status=status, milliseconds=milliseconds)
        return None

    def _check_origin(self, request: Request) -> None:
        if isinstance(self.config, AwsConfig):
            secret = self.config.origin_secret
            if not (secret and same(secret.get_secret_value(), request.headers.get("x-origin-secret", ""))):
                raise Problem("forbidden", "Call this API through its site's address.")
        elif not self.config.public:
            # The studio has no limits, so neither a proxy nor another site's page in the owner's browser may use it.
            origin, proxied = request.headers.get("origin"), "x-forwarded-for" in request.headers
            foreign = origin and urlsplit(origin).netloc != request.url.netloc
            if request.url.hostname not in LOOPBACK or proxied or foreign:
                raise Problem(
                    "forbidden", "This studio answers only its own machine. To share it, serve with --public."
                )


def _check_length(request: Request, length: int) -> None:
    if length > request.state.body_limit:
        megabytes = request.state.body_limit / 1e6
        raise Problem("request_too_large", f"This request may have {megabytes:g} MB. Send large files by /v1/uploads.")
