"""A network's weights: our own, which ship in the package or were trained by the user, joined by its backbone's."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deepconvart.architecture import Runnable
from deepconvart.config import current_config
from deepconvart.errors import UnavailableError
from deepconvart.runtime.backbones import RESNET50, VGG16, VGG19, load_backbone

Arrays = dict[str, NDArray[Any]]
Trained = Literal[Runnable, "ustyle"]

SHIPPED = Path(__file__).parent.parent / "weights"
FILES: dict[Trained, str] = {
    "lite": "deepconvart-lite.safetensors",
    "vgg": "deepconvart-vgg.safetensors",
    "stylebank": "stylebank.safetensors",
    "subject": "subject.safetensors",
    "ustyle": "ustyle.safetensors",
}
BACKBONES = {"vgg": VGG16, "vgg19": VGG19, "ustyle": RESNET50}  # by architecture
RANGE = "range:"  # before a convolution's weight name, it names the lowest and highest input of each channel


class Weights(NamedTuple):
    architecture: str
    parameters: Arrays
    ranges: Arrays


def weights_path(network: Trained) -> Path:
    folder = current_config().weights_dir
    if folder is None:
        return SHIPPED / FILES[network]
    trained = [name for name in FILES.values() if (folder.expanduser() / name).exists()]
    if not trained:
        raise UnavailableError(f"DEEPCONVART_WEIGHTS_DIR is {folder}, which holds no trained network")
    return (folder.expanduser() if FILES[network] in trained else SHIPPED) / FILES[network]


def read_weights(network: Trained, path: Path) -> Weights:
    """Our own part alone."""
    try:
        with safe_open(path, "np") as file:
            stored = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
            architecture = (file.metadata() or {}).get("architecture", network)
    except (OSError, SafetensorError) as error:
        raise UnavailableError(f"Cannot read the weights {path}: {error}") from error
    ranges = {name.removeprefix(RANGE): stored.pop(name) for name in list(stored) if name.startswith(RANGE)}
    return Weights(architecture, stored, ranges)


def load_weights(network: Trained, path: Path | None = None) -> Weights:
    own = read_weights(network, path or weights_path(network))
    return own._replace(parameters=own.parameters | backbone_of(own.architecture))


def backbone_of(architecture: str) -> Arrays:
    backbone = load_backbone(BACKBONES[architecture]) if architecture in BACKBONES else {}
    return {f"encoder.{name}": array for name, array in backbone.items()}


def pack_weights(weights: Weights) -> bytes:
    stored = weights.parameters | {RANGE + name: array for name, array in weights.ranges.items()}
    halved = {name: array.astype(np.float16, order="C") for name, array in stored.items()}
    return save(halved, {"architecture": weights.architecture})


@cache
def fingerprint(network: Trained, path: Path) -> str:
    """Of the parameters alone, so that new int8 ranges do not outdate what was learnt against them."""
    parameters = read_weights(network, path).parameters
    return hashlib.sha256(b"".join(parameters[name].tobytes() for name in sorted(parameters))).hexdigest()
