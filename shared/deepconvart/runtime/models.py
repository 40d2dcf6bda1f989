"""The facts about each network that loading, running, exporting and training share. Nothing here imports torch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from deepconvart.architecture import BANK_CHANNELS, STRIDE
from deepconvart.runtime.backbones import RESNET50, VGG16, VGG19, Backbone
lazy from deepconvart.networks.deepconvart import DeepConvArt
lazy from deepconvart.networks.stylebank import StyleBank
lazy from deepconvart.networks.subject import SubjectNet
lazy from deepconvart.networks.ustyle import UStyle


@dataclass(frozen=True)
class ModelSpec:
    build: Callable[[], Any]  # returns the untrained torch module
    weights: str  # the name of the file with our own weights
    backbone: Backbone | None = None  # frozen, and downloaded rather than shipped
    graphs: tuple[str, ...] = ()  # the entry points in `networks.graphs` that an engine runs
    levels: tuple[int, ...] = ()  # the channels of the features that are restyled, coarsest first
    stride: int = STRIDE  # the sides of its input are multiples of this
    tile_side: int = 1536  # a picture of more than this square's area is painted in tiles
    tile_margin: int = 0  # how far a tile's cut edge disturbs the result, in pixels
    int8: bool = True  # whether training records the ranges that the int8 engine needs


_LITE = ModelSpec(
    build=lambda: DeepConvArt("lite"),
    weights="deepconvart-lite.safetensors",
    graphs=("describe", "measure", "paint", "paint_attending"),
    levels=(192, 128, 64),
    tile_margin=112,
)
_VGG = ModelSpec(
    build=lambda: DeepConvArt("vgg"),
    weights="deepconvart-vgg.safetensors",
    backbone=VGG16,
    graphs=_LITE.graphs,
    levels=(512, 512, 256),
    tile_side=1280,
    tile_margin=176,
)
# Weights record the key of their spec as their `architecture`. So those that are loaded for "vgg" may be of "vgg19".
MODELS = {
    "lite": _LITE,
    "vgg": _VGG,
    "vgg19": replace(_VGG, build=lambda: DeepConvArt("vgg", 19), backbone=VGG19),
    "stylebank": ModelSpec(
        build=lambda: StyleBank(),
        weights="stylebank.safetensors",
        graphs=("embed", "measure", "paint"),
        levels=(BANK_CHANNELS,),
        tile_margin=96,
    ),
    "subject": ModelSpec(
        build=lambda: SubjectNet(), weights="subject.safetensors", graphs=("detect",), stride=32, int8=False
    ),
    "ustyle": ModelSpec(build=lambda: UStyle(), weights="ustyle.safetensors", backbone=RESNET50, stride=32, int8=False),
}
