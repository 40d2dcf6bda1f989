"""Resampling."""

import cv2

from deepconvart.images import Picture, Pixels, Size


def resize(pixels: Pixels, size: Size) -> Pixels:
    """Shrink by averaging, which cannot alias; enlarge bicubically."""
    current = Size.of(pixels)
    if size == current:
        return pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size.area < current.area else cv2.INTER_CUBIC)


def glance(pixels: Pixels, size: Size) -> Pixels:
    """A quick small copy to analyse. Averaging by a whole factor is much faster than by any other."""
    return pixels if size == Size.of(pixels) else resize(cv2.resize(pixels, size.scaled(2)), size)


def shrink(picture: Picture, long_side: int) -> Picture:
    size = picture.size.with_long_side(min(long_side, max(picture.size)))
    alpha = None if picture.alpha is None else resize(picture.alpha, size)
    return Picture(resize(picture.pixels, size), alpha, size, picture.dpi)
