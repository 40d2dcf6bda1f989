"""Every method's settings as keywords, for editors and type checkers. A test generates this file."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from deepconvart.images.sources import ImageSource


class SettingKeywords(TypedDict, total=False):
    style_weight: float
    preserve_color: bool
    output_size: int | None
    print_size: str | None
    dpi: int | None
    seed: int
    mask: ImageSource | Sequence[ImageSource] | None
    size: int
    stroke: float
    subject: Literal["natural", "painted", "photo"]
    gentle_faces: bool
    layers: int
    enhance: float
    encoder: Literal["lite", "vgg"]
    steps: int
    time_limit: int | None
    backbone: Literal["vgg16", "vgg19"]
    block: int
    passes: int
    depth: ImageSource | Sequence[ImageSource] | None
    depth_bright: Literal["near", "far"]
