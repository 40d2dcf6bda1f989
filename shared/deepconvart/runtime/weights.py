"""Where weights come from: our own ship in the package, pretrained backbones come from the hub or a folder."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from deepconvart import extras
from deepconvart.architecture import Encoder
from deepconvart.config import read_config
from deepconvart.errors import UnavailableError

Arrays = dict[str, NDArray[Any]]

FOLDER = Path(__file__).parent.parent / "weights"
RANGE = "range:"  # before a convolution's weight name, it names the lowest and highest input of each channel


class Backbone(NamedTuple):
    name: str
    revision: str


VGG16 = Backbone("timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f")
VGG16_CONVOLUTIONS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24)


class Weights(NamedTuple):
    parameters: Arrays
    ranges: Arrays


def weights_path(encoder: Encoder) -> Path:
    return FOLDER / f"deepconvart-{encoder}.safetensors"


def load_weights(encoder: Encoder) -> Weights:
    stored = {name: array.astype(np.float32) for name, array in load_file(weights_path(encoder)).items()}
    ranges = {name.removeprefix(RANGE): stored.pop(name) for name in list(stored) if name.startswith(RANGE)}
    if encoder == "vgg":
        names = [f"features.{index}.{kind}" for index in VGG16_CONVOLUTIONS for kind in ("weight", "bias")]
        stored |= {f"encoder.{name}": array for name, array in load_backbone(VGG16, names).items()}
    return Weights(stored, ranges)


def load_backbone(backbone: Backbone, names: list[str]) -> Arrays:
    extras.require("full", f"The pretrained network {backbone.name}")
    folder = read_config().backbones_dir
    try:
        with safe_open(folder / backbone.name / "model.safetensors" if folder else _download(backbone), "np") as file:
            return {name: file.get_tensor(name) for name in names}
    except (OSError, SafetensorError) as error:
        raise UnavailableError(
            f"Cannot load {backbone.name} from {folder or 'huggingface.co'}: {str(error).splitlines()[0]}"
        ) from error


def _download(backbone: Backbone) -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(backbone.name, "model.safetensors", revision=backbone.revision)
