"""Resampling."""

import cv2

from deepconvart.images import Pixels, Size


def resize(pixels: Pixels, size: Size) -> Pixels:
    """Shrink by averaging, which cannot alias; enlarge bicubically."""
    current = Size.of(pixels)
    if size == current:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size.area < current.area else cv2.INTER_CUBIC)
