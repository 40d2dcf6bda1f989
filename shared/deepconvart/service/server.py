"""The whole service in one process: the site, the API, the public media and the workers."""

import os
import signal
import socket
from threading import Thread

import uvicorn
from fastapi import FastAPI, HTTPException, Response
from PIL import Image
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from deepconvart import site_files
from deepconvart.painting import paint
from deepconvart.service import site
from deepconvart.service.adapters.stores import FolderStore
from deepconvart.service.api.app import create_app
from deepconvart.service.connections import BoundedConnection
from deepconvart.service.context import Service
from deepconvart.service.workers import local_workers

SHUTDOWN_SECONDS = 10  # for requests under way; a job that is cut off runs again


class SiteFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        if scope["path"].startswith("/v1/"):  # the API's mistakes are not for the site to answer
            raise HTTPException(404)
        response = await super().get_response(site_files.pages().get(path, path), scope)
        response.headers.update(
            {"Content-Security-Policy": site.content_security_policy(), "Cache-Control": "no-cache"}
        )
        return response


def create_local_app(service: Service) -> FastAPI:
    assert isinstance(service.media, FolderStore)
    service.media.root.mkdir(exist_ok=True)
    app = create_app(service)
    app.mount("/media", StaticFiles(directory=service.media.root))
    app.mount("/", GZipMiddleware(SiteFiles(directory=site_files.FOLDER, html=True)))  # as CloudFront does
    return app


def _warm_up() -> None:
    """Compile the graphs and grow their buffers now, so that the first visitor's sliders do not stall."""
    blank = Image.new("RGB", (1024, 768))
    paint(blank, "udnie", stroke=0.5)
    paint(blank, "udnie", style_weight=0.5)


def create_server(service: Service) -> uvicorn.Server:
    config = uvicorn.Config(
        create_local_app(service),
        http=BoundedConnection,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        access_log=False,
        log_level="warning",
        server_header=False,
    )
    return uvicorn.Server(config)


def serve(service: Service, listener: socket.socket) -> None:
    Thread(target=_warm_up).start()
    try:
        with local_workers(service):
            create_server(service).run([listener])
    except KeyboardInterrupt:
        # An orderly exit would wait for some jobs' threads, and abort on others that are in native code.
        os._exit(128 + signal.SIGINT)
