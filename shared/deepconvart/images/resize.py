"""Resampling."""

import cv2
import numpy as np

from deepconvart.images import Picture, Pixels, Size


def resize(pixels: Pixels, size: Size) -> Pixels:
    """Shrink by averaging, which cannot alias; enlarge bicubically."""
    current = Size.of(pixels)
    if size == current:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size.area < current.area else cv2.INTER_CUBIC)


def downsample(pixels: Pixels, size: Size) -> Pixels:
    """Return a small copy to analyse.

    It is faster than `resize`, since it averages by a whole factor, but may alias.
    """
    return pixels if size == Size.of(pixels) else resize(cv2.resize(pixels, size.scaled(2)), size)


def halve_toward(pixels: Pixels, size: Size) -> Pixels:
    """Halve a picture for as long as it stays larger than `size`. That averages as `resize` does, but much faster."""
    while min(np.divide(Size.of(pixels), size)) >= 3:
        pixels = cv2.resize(pixels, Size.of(pixels).scaled(1 / 2))
    return pixels


def shrink(picture: Picture, long_side: int, same_print: bool = False) -> Picture:
    """Reduce a picture to a long side.

    With `same_print`, the dpi falls with the pixels, so that the copy prints as large as the picture.
    """
    size = picture.size.with_long_side(min(long_side, max(picture.size)))
    alpha = None if picture.alpha is None else resize(picture.alpha, size)
    dpi, scale = picture.dpi, max(size) / max(picture.size) if same_print else 1
    return Picture(resize(picture.pixels, size), alpha, size, dpi and (dpi[0] * scale, dpi[1] * scale))
