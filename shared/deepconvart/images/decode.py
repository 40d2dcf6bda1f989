"""Reading pictures as phones, cameras and editors save them."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from deepconvart.errors import ImageError, SettingError, TooLargeError
from deepconvart.images import Picture, Size
from deepconvart.images.colour import to_srgb

ImageSource = str | PathLike[str] | bytes | Image.Image

MAX_BYTES = 100_000_000
MAX_PIXELS = 210_000_000
MAX_SIDE = 65_500  # JPEG's limit; a thinner, longer strip would be padded to many times its size
DECODING_SECONDS = 0.04e-6  # a pixel, on two slow cores
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF", "BMP")  # JPEG includes MPO
DECODER_FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, OverflowError, struct.error)

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is below that of today's phones
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_picture(source: ImageSource, role: str = "photo", needed: Callable[[Size], Size] | None = None) -> Picture:
    """Decode a picture's first frame.

    `needed` is told the picture's size before its pixels are decoded. It may raise to refuse it, or return a smaller
    size, which lets a JPEG decode faster. `role` names in errors a source that has no file name.
    """
    with _naming_faults(source, role):
        if isinstance(source, Image.Image):
            return _decode(source.copy(), _check_size(source))
        with _open(source) as image:
            stored = _check_size(image)
            if needed:
                image.draft(None, needed(stored))
            return _decode(image, stored)


def read_size(source: bytes, role: str = "photo") -> Size:
    """A picture's size as stored, from its header alone."""
    with _naming_faults(source, role), _open(source) as image:
        return _check_size(image)


@contextmanager
def _naming_faults(source: ImageSource, role: str) -> Iterator[None]:
    try:
        yield
    except SettingError:
        raise
    except ImageError as error:
        raise type(error)(f"{label(source, role)} {error}") from None
    except Image.DecompressionBombError:
        raise TooLargeError(f"{label(source, role)} is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        kinds = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP"
        raise ImageError(f"{label(source, role)} is not a readable {kinds} image") from None
    except DECODER_FAULTS as error:
        raise ImageError(f"{label(source, role)} is truncated or damaged ({' '.join(str(error).split())})") from error


def label(source: ImageSource, role: str) -> str:
    """What to call a source in a message."""
    return f"The {role}" if isinstance(source, bytes | Image.Image) else str(source)


def _open(source: str | PathLike[str] | bytes) -> Image.Image:
    if not isinstance(source, bytes):
        try:
            with Path(source).expanduser().open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ImageError(f"cannot be read: {error.strerror}") from None
    if not source:
        raise ImageError("is empty")
    if len(source) > MAX_BYTES:
        raise TooLargeError(f"is over the limit of {MAX_BYTES // 10**6} MB")
    return Image.open(BytesIO(source), formats=FORMATS)


def _check_size(image: Image.Image) -> Size:
    size = Size(*image.size)
    if size.area > MAX_PIXELS:
        raise Image.DecompressionBombError
    if max(size) > MAX_SIDE:
        raise TooLargeError(f"is over the limit of {MAX_SIDE:,} pixels a side")
    if not size.area:
        raise ImageError("has no pixels")
    return size


def _decode(image: Image.Image, stored: Size) -> Picture:
    image.load()
    before = image.size
    with suppress(*DECODER_FAULTS):  # a damaged EXIF block says nothing, and viewers show the pixels as stored
        ImageOps.exif_transpose(image, in_place=True)
    upright = stored if image.size == before else Size(stored.height, stored.width)
    colours, alpha = to_srgb(image)
    return Picture(np.asarray(colours), None if alpha is None else np.asarray(alpha), upright, _dpi(image))


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if all(1 < each < 2**16 for each in (across, down)) else None  # 0 and 1 mean "not set"
