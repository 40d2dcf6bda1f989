"""Reading pictures as phones, cameras and editors save them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from io import BytesIO
from numbers import Real
from os import PathLike
from pathlib import Path
from threading import Lock

from PIL import ExifTags, Image

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images import Picture, Size
from deepconvart.images.bands import to_arrays
from deepconvart.images.decoders import MAX_PIXELS, decoding
from deepconvart.images.orientation import Orientation
from deepconvart.memory import LARGE, release_memory

ImageSource = str | PathLike[str] | bytes | Image.Image

MAX_BYTES = 100_000_000
MAX_COSTLY_PIXELS = 105_000_000  # which fit a function of 3 GB
MAX_SIDE = 65_500  # JPEG's limit; a thinner, longer strip would be padded to many times its size
DECODING_SECONDS = 0.04e-6  # a pixel, on two slow cores
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF", "BMP")  # JPEG includes MPO
STILL_BRANDS = {b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"mif2", b"msf1", b"avif", b"avis"}
HEAD_BYTES = 12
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
    with ExitStack() as alone, labelling_errors(source, role), _open(source) as image:
        stored = _check_size(image)
        needed = needed if image.has_transparency_data else needed_if_opaque or needed
        wanted = needed(stored) if needed else stored
        if image is not source:
            image.draft(None, wanted)
        if (area := Size(*image.size).area) > LARGE:  # it is read alone, and shrunk as it is converted
            alone.enter_context(_reading_large)
            release_memory(area)
            alone.callback(release_memory, area)  # once the image is closed
        return _decode(image, stored, wanted, deep)


def read_size(source: bytes, role: str = "photo") -> Size:
    """A picture's size as stored, from its header alone."""
    with labelling_errors(source, role), _open(source) as image:
        return _check_size(image)


@contextmanager
def labelling_errors(source: ImageSource, role: str) -> Iterator[None]:
    """Inside, a refusal has no subject, as in "is empty"."""
    try:
        yield
    except (ImageError, VideoError) as error:
        raise type(error)(f"{label(source, role)} {error}") from error.__cause__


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
    with suppress(OSError, ImageError), path.expanduser().open("rb") as file:
        if demuxer_of(file.read(HEAD_BYTES)):
            return True
        with decoding():
            return getattr(Image.open(file, formats=("GIF", "WEBP")), "is_animated", False)
    return False


def _open(source: ImageSource) -> AbstractContextManager[Image.Image]:
    if isinstance(source, Image.Image):
        return nullcontext(source)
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
    with decoding():
        return closing(Image.open(BytesIO(source), formats=FORMATS))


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
    """Whether its decoder takes 12 to 20 bytes a pixel, where others take 4 to 11."""
    bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample) or [image.info.get("bit_depth", 8)]
    channels = len(image.getbands())
    rich = channels == 4 or (channels == 3 and bits[0] > 8)
    return image.format in {"WEBP", "AVIF"} or (image.format in {"HEIF", "TIFF"} and rich)


def _decode(image: Image.Image, stored: Size, wanted: Size, deep: bool) -> Picture:
    with decoding():
        image.load()
    orientation, size = 1, Size(*image.size)
    with suppress(ImageError), decoding():  # a damaged EXIF block says nothing, and viewers show the pixels as stored
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    pixels, alpha = to_arrays(image, Size(*map(min, size, wanted, strict=True)) if size.area > LARGE else size, deep)
    turn = Orientation.of_exif(orientation)
    return Picture(
        turn.apply(pixels),
        None if alpha is None else turn.apply(alpha),
        Size(*stored[::-1]) if turn.transposed else stored,
        _dpi(image),
        image.info.get("original_orientation") or orientation,  # HEIF arrives turned already
    )


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    across, down = (float(each) if isinstance(each, Real) else 0 for each in image.info.get("dpi", (0, 0)))
    # A PNG counts whole pixels a metre, so 300 is read as 299.9994.
    across, down = (round(each, 0) if abs(each - round(each, 0)) < PNG_DPI_ERROR else each for each in (across, down))
    return (across, down) if all(1 < each < 2**16 for each in (across, down)) else None  # 0 and 1 mean "not set"
