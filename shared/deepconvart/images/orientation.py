"""Turn pixels upright."""

from typing import NamedTuple

import cv2

from deepconvart.images import Pixels


class Orientation(NamedTuple):
    """How to turn pixels upright: transpose them, then mirror them, and then flip them upside down."""

    transposed: bool = False
    mirrored: bool = False
    inverted: bool = False

    @classmethod
    def of_exif(cls, orientation: int) -> Orientation:
        return cls(orientation in {5, 6, 7, 8}, orientation in {2, 3, 6, 7}, orientation in {3, 4, 7, 8})

    def apply(self, pixels: Pixels) -> Pixels:
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.mirrored or self.inverted:
            pixels = cv2.flip(pixels, 0 if not self.mirrored else -1 if self.inverted else 1)
        return pixels
