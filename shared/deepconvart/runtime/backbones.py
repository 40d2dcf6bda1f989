"""Pretrained networks, from huggingface.co or from the folder that the user names."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deepconvart import extras
from deepconvart.config import Config
from deepconvart.errors import UnavailableError
from deepconvart.files import write_atomically

FILE = "model.safetensors"


class Backbone(NamedTuple):
    name: str
    revision: str
    tensors: tuple[str, ...]  # those that we use, all float32


VGG16 = Backbone(
    "timm/vgg16.tv_in1k",
    "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    tuple(f"features.{n}.{kind}" for n in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24) for kind in ("weight", "bias")),
)


def load_backbone(backbone: Backbone) -> dict[str, NDArray[Any]]:
    extras.require("full", f"The pretrained network {backbone.name}")
    folder = Config.read().backbones_dir
    path = folder.expanduser() / backbone.name / FILE if folder else _cached(backbone)
    try:
        with safe_open(path, "np") as file:
            return {name: file.get_tensor(name) for name in backbone.tensors}
    except (OSError, SafetensorError) as error:
        raise UnavailableError(f"Cannot read {backbone.name} from {path}: {error}") from error


def _cached(backbone: Backbone) -> Path:
    path = user_cache_path("deepconvart", appauthor=False) / backbone.name / backbone.revision / FILE
    if not path.exists():
        try:
            tensors = _download(backbone)
        except Exception as error:  # the hub's client raises its HTTP library's errors, whichever that is
            raise UnavailableError(
                f"Cannot download {backbone.name} from huggingface.co ({type(error).__name__}). "
                "Connect once, or set DEEPCONVART_BACKBONES_DIR"
            ) from error
        write_atomically(path, save(tensors))
    return path


def _download(backbone: Backbone) -> dict[str, NDArray[Any]]:
    """Read only the bytes that we use: most of such a file is its classifier."""
    from huggingface_hub import get_session, hf_hub_url

    url = hf_hub_url(backbone.name, FILE, revision=backbone.revision)

    def read(start: int, end: int) -> bytes:
        response = get_session().get(url, headers={"Range": f"bytes={start}-{end - 1}"}, timeout=60)
        response.raise_for_status()
        return response.content

    data = 8 + int.from_bytes(read(0, 8), "little")
    header = json.loads(read(8, data))
    return {
        name: np.frombuffer(read(*(data + n for n in header[name]["data_offsets"])), "<f4").reshape(
            header[name]["shape"]
        )
        for name in backbone.tensors
    }
