"""Read pictures as phones, cameras and editors save them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from io import BytesIO
from numbers import Real
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images import Picture, Size, hdr, jpeg, png
from deepconvart.images.bands import to_arrays
from deepconvart.images.colour_tags import stated_colour_space
from deepconvart.images.decoders import MAX_PIXELS, RAW_REFUSAL, decoding
from deepconvart.images.deep import read_deep_rgb
from deepconvart.images.orientation import Orientation
from deepconvart.images.signatures import HEAD_BYTES, PNG_SIGNATURE, TIFF_SIGNATURES, demuxer_of, has_raw_signature
from deepconvart.images.sources import KINDS, MAX_BYTES, ImageSource, array_to_image, is_image_source, read_if_open
from deepconvart.memory import LARGE, release_memory
lazy from deepconvart.images.movies import first_frame  # PyAV and tifffile are slow to import.
lazy from deepconvart.images.tiff import UnusualTiff, open_unusual

MAX_COSTLY_PIXELS = 105_000_000  # This many fit a function of 3 GB.
MAX_SIDE = 65_500  # This is JPEG's limit. A thinner, longer strip would be padded to many times its size.
DECODING_SECONDS = 0.04e-6  # A pixel takes this long on two slow cores.
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF", "BMP")  # JPEG includes MPO.
ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
PNG_DPI_ERROR = 0.013

_reading_large = Lock()


def read_picture(
    source: ImageSource,
    role: str = "photo",
    needed: Callable[[Size], Size] | None = None,
    deep: bool = False,
    needed_if_opaque: Callable[[Size], Size] | None = None,
) -> Picture:
    """Decode a picture's first frame.

    `needed` is told the picture's size before its pixels are decoded. It may raise to refuse it, or return a smaller
    size, which saves time and memory. `needed_if_opaque` replaces it for a picture without transparency. `role` names
    in errors a source that has no file name. With `deep`, 16-bit grey stays as it is, in one channel.
    """
    contents = read_if_open(source)
    with ExitStack() as exclusive, labelling_errors(source, role), ExitStack() as opened:
        if not is_image_source(source):
            raise ImageError(f"must be {KINDS}, not {type(source).__name__}")
        if isinstance(source, Image.Image | np.ndarray):
            file, image = None, source if isinstance(source, Image.Image) else array_to_image(source)
        else:
            image = opened.enter_context(closing(_open(file := _read_file(contents))))
        stored = _check_size(image)
        needed = needed if image.has_transparency_data else needed_if_opaque or needed
        wanted = needed(stored) if needed else stored
        if file:
            image.draft(None, wanted)
        if (area := Size(*image.size).area) > LARGE:  # It is read alone, and shrunk as it is converted.
            exclusive.enter_context(_reading_large)
            release_memory(area)
            exclusive.callback(release_memory, area)  # This runs once the image is closed.
        if (loaded := _load(image, file, wanted)) is not image:
            opened.callback(loaded.close)
        space = stated_colour_space(loaded, file)
        return to_picture(loaded, space, stored, wanted, deep, file)


def read_size(source: bytes, role: str = "photo") -> Size:
    """Return a picture's size as stored, from its header alone."""
    with labelling_errors(source, role), closing(_open(_read_file(source))) as image:
        return _check_size(image)


@contextmanager
def labelling_errors(source: ImageSource, role: str) -> Iterator[None]:
    """Put the source's name before each refusal that is raised inside, such as "is empty"."""
    try:
        yield
    except (ImageError, VideoError) as error:
        raise type(error)(f"{label(source, role)} {error}") from error.__cause__


def label(source: ImageSource, role: str) -> str:
    """Return the name of a source for a message."""
    return str(source) if isinstance(source, str | PathLike) else f"The {role}"


def is_moving(path: Path) -> bool:
    """Return whether a file is a movie or an animation. One that cannot be read is not, and reading it will say why."""
    with suppress(OSError, ImageError), path.expanduser().open("rb") as file:
        if demuxer_of(file.read(HEAD_BYTES)):
            return True
        file.seek(0)
        image = open_animation(file)
        with decoding():
            return getattr(image, "is_animated", False)
    return False


def open_animation(file: BinaryIO) -> Image.Image:
    """Read the header of a file in one of the formats that can hold an animation."""
    is_png = file.read(len(PNG_SIGNATURE)) == PNG_SIGNATURE
    file.seek(0)
    file = BytesIO(png.without_bad_chunks(file.read())) if is_png else file
    with decoding():
        return Image.open(file, formats=ANIMATED_FORMATS)


def _read_file(source: str | PathLike[str] | bytes) -> bytes:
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
    return png.without_bad_chunks(source) if source.startswith(PNG_SIGNATURE) else source


def _open(file: bytes) -> Image.Image:
    """Read a picture's header. A movie gives its first frame."""
    if has_raw_signature(file):
        raise ImageError(RAW_REFUSAL)
    if demuxer := demuxer_of(file):
        return Image.fromarray(first_frame(file, demuxer))
    if file.startswith(TIFF_SIGNATURES) and (tiff := open_unusual(file)):
        return tiff
    with decoding():
        return Image.open(BytesIO(file), formats=FORMATS)


def _check_size(image: Image.Image) -> Size:
    size = Size(*image.size)
    if size.area > MAX_PIXELS:
        raise TooLargeError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels")
    if size.area > MAX_COSTLY_PIXELS and _is_costly(image):
        limit = f"{MAX_COSTLY_PIXELS // 10**6} megapixels for its kind"
        raise TooLargeError(f"is over the limit of {limit}: save it as a JPEG or PNG")
    if max(size) > MAX_SIDE:
        raise TooLargeError(f"is over the limit of {MAX_SIDE:,} pixels a side")
    if not size.area:
        raise ImageError("has no pixels")
    return size


def _is_costly(image: Image.Image) -> bool:
    """Return whether its decoder takes 12 to 20 bytes a pixel, where others take 4 to 11."""
    bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample) or [image.info.get("bit_depth", 8)]
    channels = len(image.getbands())
    rich = channels == 4 or (channels == 3 and bits[0] > 8)
    return image.format in {"WEBP", "AVIF"} or (image.format in {"HEIF", "TIFF"} and rich)


def _load(image: Image.Image, file: bytes | None, wanted: Size) -> Image.Image:
    """Decode the pixels, and return the image that holds them."""
    if file and image.format == "TIFF" and isinstance(image, UnusualTiff):
        return image.decode()
    try:
        with decoding():
            image.load()
    except ImageError:
        if not file or image.format not in {"JPEG", "MPO"}:
            raise
        image.close()
        if not (completed := jpeg.with_end_marker(file)):
            raise
        image = _open(completed)
        image.draft(None, wanted)
        return _load(image, None, wanted)
    return image


def to_picture(
    image: Image.Image, space: hdr.ColourSpace | None, stored: Size, wanted: Size, deep: bool, file: bytes | None = None
) -> Picture:
    """Convert a loaded image to upright sRGB. With no `space`, its ICC profile applies. `file` may have more bits."""
    orientation, size = 1, Size(*image.size)
    with suppress(ImageError), decoding():  # With a damaged EXIF block, viewers show the pixels as they are stored.
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    size = Size(*map(min, size, wanted, strict=True)) if size.area > LARGE else size
    pixels, alpha = to_arrays(image, size, deep, use_profile=space is None)
    if space and space != hdr.SRGB and pixels.ndim == 3:
        samples = read_deep_rgb(image, file) if file and image.width * image.height <= LARGE else None
        pixels = hdr.to_srgb(pixels if samples is None else samples, space)
    turn = Orientation.of_exif(orientation)
    return Picture(
        turn.apply(pixels),
        None if alpha is None else turn.apply(alpha),
        Size(*stored[::-1]) if turn.transposed else stored,
        _dpi(image),
        image.info.get("original_orientation") or orientation,  # A HEIF is turned by its decoder.
    )


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    across, down = (float(each) if isinstance(each, Real) else 0 for each in image.info.get("dpi", (0, 0)))
    # A PNG counts whole pixels a metre, so 300 is read as 299.9994.
    across, down = (round(each, 0) if abs(each - round(each, 0)) < PNG_DPI_ERROR else each for each in (across, down))
    return (across, down) if all(1 < each < 2**16 for each in (across, down)) else None  # 0 and 1 mean "not set".
