"""Pretrained networks, from huggingface.co or from the folder that the user names."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
lazy import huggingface_hub as hub
lazy from httpx2 import HTTPError

from deepconvart import extras
from deepconvart.config import current_config
from deepconvart.errors import UnavailableError
from deepconvart.files import is_writable, write_atomically

FILE = "model.safetensors"


class Backbone(NamedTuple):
    name: str
    revision: str
    tensors: str  # a pattern for the names of those that we use, all float32
    file: str = FILE  # in the cache


VGG16 = Backbone(
    "timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f", r"features\.(1?\d|2[0-4])\.\w+"
)  # to conv5_1
VGG19 = Backbone("timm/vgg19.tv_in1k", "6ee3e2c532177d3b28c99c0eb12b069f160879c7", r"features\.(1?\d|2[0-8])\.\w+")
WHOLE_VGG16 = VGG16._replace(tensors=r"features\..*", file="features.safetensors")
RESNET50 = Backbone("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef", r"(?!fc\.).*(?<!_tracked)")


def load_backbone(backbone: Backbone) -> dict[str, NDArray[Any]]:
    extras.require("full", f"The pretrained network {backbone.name}")
    folder = current_config().backbones_dir
    path = folder.expanduser() / backbone.name / FILE if folder else _cached(backbone)
    try:
        with safe_open(path, "np") as file:
            return {name: file.get_tensor(name) for name in _used(backbone, file.keys())}
    except (OSError, SafetensorError) as error:
        raise UnavailableError(f"Cannot read {backbone.name} from {path}: {error}") from error


def _cached(backbone: Backbone) -> Path:
    name = Path(backbone.name, backbone.revision, backbone.file)
    path = user_cache_path("deepconvart", appauthor=False) / name
    if not path.exists() and not is_writable(path):  # as on Lambda
        path = _temporary_folder().name / name
    if not path.exists():
        try:
            tensors = _download(backbone)
        except (HTTPError, OSError) as error:
            raise UnavailableError(
                f"Cannot download {backbone.name} from huggingface.co ({type(error).__name__}). "
                "Connect once, or set DEEPCONVART_BACKBONES_DIR"
            ) from error
        write_atomically(path, save(tensors))
    return path


@cache
def _temporary_folder() -> TemporaryDirectory[str]:
    """Return a folder that lasts as long as the process."""
    return TemporaryDirectory()


def _download(backbone: Backbone) -> dict[str, NDArray[Any]]:
    """Download only the tensors that we use. Most of such a file is its classifier, which would not fit on Lambda."""
    tensors = hub.parse_safetensors_file_metadata(backbone.name, FILE, revision=backbone.revision).tensors
    used = {name: tensors[name] for name in _used(backbone, tensors)}
    start, end = min(x.data_offsets[0] for x in used.values()), max(x.data_offsets[1] for x in used.values())
    with hub.HfFileSystem().open(f"{backbone.name}@{backbone.revision}/{FILE}", cache_type="none") as file:
        file.seek(start - max(each.data_offsets[1] for each in tensors.values()), os.SEEK_END)
        span = file.read(end - start)
    return {name: np.ndarray(each.shape, "<f4", span, each.data_offsets[0] - start) for name, each in used.items()}


def _used(backbone: Backbone, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(backbone.tensors, name)]
