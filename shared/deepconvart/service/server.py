"""The whole service in one process: the API, the public media and the workers."""

import socket

import uvicorn
from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from deepconvart.runtime import engine_for
from deepconvart.service.api.app import create_app
from deepconvart.service.context import Service
from deepconvart.service.seams.stores import FolderStore
from deepconvart.service.workers import local_workers


def create_local_app(service: Service) -> FastAPI:
    assert isinstance(service.media, FolderStore)
    service.media.root.mkdir(exist_ok=True)
    app = create_app(service)
    app.mount("/media", StaticFiles(directory=service.media.root))
    return app


def serve(service: Service, listener: socket.socket) -> None:
    for graph in ("paint_attending", "paint"):
        engine_for("lite").prepare(graph)
    config = uvicorn.Config(create_local_app(service), access_log=False, log_level="warning", server_header=False)
    with local_workers(service):
        uvicorn.Server(config).run([listener])
