"""The forms in which a caller may pass a picture."""

from io import TextIOBase
from os import PathLike
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from deepconvart.errors import ImageError

ImageSource = str | PathLike[str] | bytes | BinaryIO | Image.Image | NDArray[Any]

MAX_BYTES = 100_000_000
KINDS = "a path, bytes, a file opened with 'rb', a PIL image or a NumPy array"
OVERSHOOT = 0.25  # Resampling and sharpening leave floats a little outside 0 to 1.


def is_image_source(value: object) -> bool:
    return isinstance(value, str | PathLike | bytes | Image.Image | np.ndarray) or is_binary_file(value)


def read_if_open(source: Any, limit: int = MAX_BYTES + 1) -> Any:
    """Return the bytes of an open binary file, from its start as Pillow reads it. Other sources pass unchanged."""
    if not is_binary_file(source):
        return source
    if source.closed or not source.readable():
        raise ImageError("A file that is passed must be open for reading")
    if source.seekable():
        source.seek(0)
    return source.read(limit)


def array_to_image(array: NDArray[Any]) -> Image.Image:
    """Convert a grey, RGB or RGBA array. Grey keeps 16 bits, which a depth map needs."""
    samples = array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array
    if not samples.size or not (samples.ndim == 2 or (samples.ndim == 3 and samples.shape[2] in {3, 4})):
        raise ImageError(f"has the shape {array.shape}: give (height, width), with 3 or 4 channels last for colour")
    if samples.dtype == np.uint8:
        return Image.fromarray(samples)
    if samples.dtype.type is np.uint16:
        levels = samples / np.float32(2**16 - 1)
    elif samples.dtype.kind in "fb":
        levels = samples.astype(np.float32)
        if not -OVERSHOOT <= levels.min() <= levels.max() <= 1 + OVERSHOOT:
            raise ImageError(f"has floats from {levels.min():g} to {levels.max():g}: scale them to between 0 and 1")
    else:
        raise ImageError(f"is an array of {samples.dtype}: give uint8, uint16, bool, or floats from 0 to 1")
    depth = np.uint16 if samples.ndim == 2 else np.uint8
    levels *= np.iinfo(depth).max
    return Image.fromarray(levels.round(out=levels).clip(0, np.iinfo(depth).max, out=levels).astype(depth))


def is_binary_file(value: object) -> bool:
    return hasattr(value, "readable") and not isinstance(value, TextIOBase)
