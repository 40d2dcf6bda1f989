"""Cropping a picture, and whatever goes with it."""

from dataclasses import replace

import numpy as np

from deepconvart.images import Crop, Picture, Pixels, Size


def largest_within(size: Size, shape: Size) -> Size:
    """Return the largest size of this shape that fits within `size`."""
    return shape.scaled(min(size.width / shape.width, size.height / shape.height))


def crop_picture(picture: Picture, crop: Crop) -> Picture:
    size = Size(max(1, round(picture.size.width * crop.width)), max(1, round(picture.size.height * crop.height)))
    alpha = None if picture.alpha is None else crop_pixels(picture.alpha, crop)
    return replace(
        picture, pixels=crop_pixels(picture.pixels, crop), alpha=alpha, size=size, crop=crop, uncropped=picture.size
    )


def crop_pixels(pixels: Pixels, crop: Crop | None) -> Pixels:
    if crop is None:
        return pixels
    width, height = Size.of(pixels)
    return np.ascontiguousarray(pixels[_span(crop.top, crop.height, height), _span(crop.left, crop.width, width)])


def _span(start: float, share: float, length: int) -> slice:
    count = max(1, round(share * length))
    first = min(round(start * length), length - count)
    return slice(first, first + count)
