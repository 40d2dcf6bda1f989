"""Pictures in and out. Inside the library, pixels are upright 8-bit sRGB."""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Any, NamedTuple

from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[Any]  # uint8, (height, width, 3); OpenCV's own annotations do not keep the dtype


class Size(NamedTuple):
    width: int
    height: int

    @classmethod
    def of(cls, pixels: Pixels) -> Size:
        return cls(pixels.shape[1], pixels.shape[0])

    @property
    def area(self) -> int:
        return self.width * self.height

    def scaled(self, factor: float) -> Size:
        return Size(max(1, round(self.width * factor)), max(1, round(self.height * factor)))

    def with_area(self, area: float, max_scale: float = inf) -> Size:
        return self.scaled(min(sqrt(area / self.area), max_scale))

    def at_least(self, side: int) -> Size:
        return Size(max(self.width, side), max(self.height, side))

    def with_long_side(self, length: float) -> Size:
        return self.scaled(length / max(self))


class Crop(NamedTuple):
    """A part of an upright picture, in shares of its width and height."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    alpha: Pixels | None  # (height, width), or None if the picture is opaque
    size: Size  # of the original, which may have been decoded smaller
    dpi: tuple[float, float] | None = None
    orientation: int = 1  # the EXIF value by which the stored pixels were turned upright
    crop: Crop | None = None  # the part of the photo that it shows, if it was cropped
    uncropped: Size | None = None  # its size before that

    @property
    def whole_size(self) -> Size:
        return self.uncropped or self.size

    def to_image(self) -> Image.Image:
        image = Image.fromarray(self.pixels)
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        if self.dpi:
            image.info["dpi"] = self.dpi
        return image
