"""Reading pictures as phones, cameras and editors save them."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from deepconvart.errors import ImageError, SettingError, TooLargeError, VideoError
from deepconvart.images import Picture, Size
from deepconvart.images.colour import to_srgb

ImageSource = str | PathLike[str] | bytes | Image.Image

MAX_BYTES = 100_000_000
MAX_PIXELS = 210_000_000
MAX_SIDE = 65_500  # JPEG's limit; a thinner, longer strip would be padded to many times its size
DECODING_SECONDS = 0.04e-6  # a pixel, on two slow cores
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF", "BMP")  # JPEG includes MPO
STILL_BRANDS = {b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"mif2", b"msf1", b"avif", b"avis"}
HEAD_BYTES = 12
DECODER_FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, OverflowError, struct.error)

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is below that of today's phones
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_picture(
    source: ImageSource, role: str = "photo", needed: Callable[[Size], Size] | None = None, deep: bool = False
) -> Picture:
    """Decode a picture's first frame.

    `needed` is told the picture's size before its pixels are decoded. It may raise to refuse it, or return a smaller
    size, which lets a JPEG decode faster. `role` names in errors a source that has no file name. With `deep`,
    16-bit grey stays as it is, in one channel.
    """
    with _naming_faults(source, role):
        if isinstance(source, Image.Image):
            return _decode(source.copy(), _check_size(source), deep)
        with _open(source) as image:
            stored = _check_size(image)
            if needed:
                image.draft(None, needed(stored))
            return _decode(image, stored, deep)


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
    except (ImageError, VideoError) as error:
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


def demuxer_of(head: bytes) -> str | None:
    """For a file that begins as a movie does. The decoder is told this, and is never left to guess."""
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return "matroska"
    if head[4:8] in {b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip"} and head[8:12] not in STILL_BRANDS:
        return "mov"
    return None


def is_moving(path: Path) -> bool:
    """Whether it is a movie or an animation. A file that cannot be read is not: reading it will say why."""
    with suppress(*DECODER_FAULTS, Image.DecompressionBombError), path.expanduser().open("rb") as file:
        head = file.read(HEAD_BYTES)
        return bool(demuxer_of(head)) or getattr(Image.open(file, formats=("GIF", "WEBP")), "is_animated", False)
    return False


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
    if demuxer := demuxer_of(source):
        from deepconvart.images.movies import first_frame  # PyAV is slow to import

        return Image.fromarray(first_frame(source, demuxer))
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


def _decode(image: Image.Image, stored: Size, deep: bool) -> Picture:
    image.load()
    before, orientation = image.size, image.info.get("original_orientation") or 1  # HEIF arrives turned already
    with suppress(*DECODER_FAULTS):  # a damaged EXIF block says nothing, and viewers show the pixels as stored
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if orientation == 1 else orientation
        ImageOps.exif_transpose(image, in_place=True)
    upright = stored if image.size == before else Size(stored.height, stored.width)
    if deep and image.mode.startswith("I;16"):
        return Picture(np.asarray(image, np.uint16), None, upright)
    colours, alpha = to_srgb(image)
    opacity = None if alpha is None else np.asarray(alpha)
    return Picture(np.asarray(colours), opacity, upright, _dpi(image), orientation)


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if all(1 < each < 2**16 for each in (across, down)) else None  # 0 and 1 mean "not set"
