"""Runs the networks' graphs on arrays, on the fastest engine that this machine has."""

import ctypes
import platform
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Protocol

lazy import torch

from deepconvart import extras
from deepconvart.architecture import ModelName
from deepconvart.config import current_config
from deepconvart.runtime.weights import Arrays, load_weights, weights_path
lazy from deepconvart.runtime.openvino_engine import OpenVinoEngine
lazy from deepconvart.runtime.torch_engine import TorchEngine

_loading = Lock()


class Engine(Protocol):
    def precompile(self, graph: str) -> None:
        """Get a graph ready in the background, because it will be run soon."""

    def run(self, graph: str, inputs: Arrays) -> Arrays:
        """Run one of its spec's `graphs`, ignoring inputs that it lacks. Threads may share an engine."""


def engine_for(network: ModelName) -> Engine:
    with _loading:  # or two threads would each load and compile it
        return _load_engine(network, weights_path(network), engine_name())


def engine_name() -> str:
    name = current_config().engine
    return _fastest_engine() if name == "auto" else name


@cache
def _load_engine(network: ModelName, path: Path, name: str) -> Engine:
    if name == "torch":
        extras.require("full", "The torch engine")
        return TorchEngine(load_weights(network, path))
    return OpenVinoEngine(load_weights(network, path), int8=name == "int8")


@cache
def _fastest_engine() -> str:
    if extras.installed("full") and _has_cuda():
        return "torch"
    return "int8" if platform.machine().lower() in {"x86_64", "amd64"} else "float32"


def _has_cuda() -> bool:
    try:  # importing torch takes longer than painting, so look for the driver first
        ctypes.CDLL("nvcuda.dll" if platform.system() == "Windows" else "libcuda.so.1")
    except OSError:
        return False
    return torch.cuda.is_available()
