"""A network's weights: our own, which ship in the package, joined by its pretrained backbone's."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from deepconvart.architecture import Encoder
from deepconvart.runtime.backbones import VGG16, load_backbone

Arrays = dict[str, NDArray[Any]]

FOLDER = Path(__file__).parent.parent / "weights"
RANGE = "range:"  # before a convolution's weight name, it names the lowest and highest input of each channel


class Weights(NamedTuple):
    parameters: Arrays
    ranges: Arrays


def weights_path(encoder: Encoder) -> Path:
    return FOLDER / f"deepconvart-{encoder}.safetensors"


def load_weights(encoder: Encoder) -> Weights:
    stored = {name: array.astype(np.float32) for name, array in load_file(weights_path(encoder)).items()}
    ranges = {name.removeprefix(RANGE): stored.pop(name) for name in list(stored) if name.startswith(RANGE)}
    if encoder == "vgg":
        stored |= {f"encoder.{name}": array for name, array in load_backbone(VGG16).items()}
    return Weights(stored, ranges)
