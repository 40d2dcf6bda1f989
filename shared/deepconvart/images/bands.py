"""Converting a decoded image to arrays, a band of rows at a time: a whole copy of the largest photo takes 800 MB."""

from collections.abc import Iterator
from math import ceil, floor

import numpy as np
from PIL import Image

from deepconvart.images import Pixels, Size
from deepconvart.images.colour import to_srgb

BAND_PIXELS = 2_000_000


def rows_in_bands(size: Size, pixels: int = BAND_PIXELS) -> Iterator[slice]:
    rows = max(1, pixels // size.width)
    return (slice(top, min(top + rows, size.height)) for top in range(0, size.height, rows))


def to_arrays(image: Image.Image, size: Size, deep: bool, use_profile: bool) -> tuple[Pixels, Pixels | None]:
    """Return the image's sRGB pixels, and its alpha if any pixel is transparent, at a size no larger than its own."""
    deep = deep and image.mode.startswith("I;16")
    pixels = np.empty(size[::-1], np.uint16) if deep else np.empty((size.height, size.width, 3), np.uint8)
    alpha, step = None, image.height / size.height
    margin = 0 if size == image.size else ceil(step)  # as far as the filter reaches
    for rows in rows_in_bands(size, BAND_PIXELS * size.area // (image.width * image.height)):
        top, bottom = rows.start * step, min(rows.stop * step, image.height)
        first = max(0, floor(top) - margin)
        band = image.crop((0, first, image.width, min(ceil(bottom) + margin, image.height)))
        if not use_profile:
            band.info.pop("icc_profile", None)
        band, opacity = (Image.fromarray(np.asarray(band, np.uint16)), None) if deep else to_srgb(band)
        if margin:
            box, shrunk = (0, top - first, image.width, bottom - first), (size.width, rows.stop - rows.start)
            if opacity:
                band.putalpha(opacity)  # so that hidden colours are left out of the average
            band = band.resize(shrunk, Image.Resampling.HAMMING, box)
            if opacity:
                band, opacity = band.convert("RGB"), band.getchannel("A")
        pixels[rows] = np.asarray(band)
        if opacity:
            alpha = np.full(size[::-1], 255, np.uint8) if alpha is None else alpha
            alpha[rows] = np.asarray(opacity)
    return pixels, alpha
