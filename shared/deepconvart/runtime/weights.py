"""Loading a network's weights: our own, which are bundled or were trained by the user, and its backbone's."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deepconvart.architecture import ModelName
from deepconvart.config import current_config
from deepconvart.errors import UnavailableError
from deepconvart.runtime.backbones import load_backbone
from deepconvart.runtime.models import MODELS

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).parent.parent / "weights"
RANGE = "range:"  # before a convolution's weight name, it names the lowest and highest input of each channel


class Weights(NamedTuple):
    architecture: str
    parameters: Arrays
    ranges: Arrays


def weights_path(network: ModelName) -> Path:
    """Return the user's trained weights if DEEPCONVART_WEIGHTS_DIR has them, or else the shipped ones."""
    folder, file = current_config().weights_dir, MODELS[network].weights
    if folder is None:
        return SHIPPED / file
    trained = {spec.weights for spec in MODELS.values() if (folder.expanduser() / spec.weights).exists()}
    if not trained:
        raise UnavailableError(f"DEEPCONVART_WEIGHTS_DIR is {folder}, which holds no trained network")
    return (folder.expanduser() if file in trained else SHIPPED) / file


def read_weights(network: ModelName, path: Path) -> Weights:
    """Read our own weights, without the backbone's."""
    try:
        with safe_open(path, "np") as file:
            stored = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
            architecture = (file.metadata() or {}).get("architecture", network)
    except (OSError, SafetensorError) as error:
        raise UnavailableError(f"Cannot read the weights {path}: {error}") from error
    ranges = {name.removeprefix(RANGE): stored.pop(name) for name in list(stored) if name.startswith(RANGE)}
    return Weights(architecture, stored, ranges)


def load_weights(network: ModelName, path: Path | None = None) -> Weights:
    own = read_weights(network, path or weights_path(network))
    return own._replace(parameters=own.parameters | backbone_of(own.architecture))


def backbone_of(architecture: str) -> Arrays:
    backbone = MODELS[architecture].backbone
    return {f"encoder.{name}": array for name, array in load_backbone(backbone).items()} if backbone else {}


def pack_weights(weights: Weights) -> bytes:
    stored = weights.parameters | {RANGE + name: array for name, array in weights.ranges.items()}
    halved = {name: array.astype(np.float16, order="C") for name, array in stored.items()}
    return save(halved, {"architecture": weights.architecture})


@cache
def fingerprint(network: ModelName, path: Path) -> str:
    """Return a hash of the parameters.

    It leaves out the int8 ranges, so that new ones do not outdate learned styles.
    """
    parameters = read_weights(network, path).parameters
    return hashlib.sha256(b"".join(parameters[name].tobytes() for name in sorted(parameters))).hexdigest()
