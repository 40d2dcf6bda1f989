"""Call the picture decoders, which are set up by global variables and fail in many ways."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from traceback import walk_tb

from PIL import Image, PngImagePlugin, UnidentifiedImageError
from pillow_heif import options as heif_options
from pillow_heif import register_heif_opener

from deepconvart.errors import ImageError, TooLargeError

MAX_PIXELS = 210_000_000
MAX_METADATA_BYTES = 16_000_000  # This limits each profile or text in a PNG, once it is inflated.
RAW_REFUSAL = "is a camera RAW file: develop it first, and export it as a JPEG or TIFF"
DATA_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, OverflowError, struct.error)
# The libraries' parsers also raise these for bad values. From any other code they mean a bug.
PARSER_ERRORS = (TypeError, LookupError, AttributeError, ZeroDivisionError)
LIBRARIES = ("PIL.", "pillow_heif.", "tifffile.", "imagecodecs.")

register_heif_opener()
for _name in ("tifffile", "imagecodecs"):  # With no handler, their remarks on odd metadata would be printed.
    logging.getLogger(_name).addHandler(logging.NullHandler())


class _Settings:
    """Apply our settings while any thread is decoding, and restore the program's own afterwards."""

    # Pillow's own limit is below that of today's phones. A HEIF's thumbnail is no substitute for the picture.
    OVERRIDES = (
        (Image, "MAX_IMAGE_PIXELS", MAX_PIXELS),
        (PngImagePlugin, "MAX_TEXT_CHUNK", MAX_METADATA_BYTES),
        *((heif_options, name, False) for name in ("THUMBNAILS", "DEPTH_IMAGES", "AUX_IMAGES")),
    )

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._saved = [(module, name, getattr(module, name)) for module, name, _ in self.OVERRIDES]
                for setting in self.OVERRIDES:
                    setattr(*setting)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for setting in self._saved:
                    setattr(*setting)


_SETTINGS = _Settings()


@contextmanager
def decoding() -> Iterator[None]:
    """Report a decoder's failures as faults of the file. Put only the decoder's own calls inside."""
    try:
        with _SETTINGS:
            yield
    except Image.DecompressionBombError:
        raise TooLargeError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise ImageError("is not a readable JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image") from None
    except (*DATA_ERRORS, *PARSER_ERRORS) as error:
        *_, (frame, _) = walk_tb(error.__traceback__)
        if isinstance(error, PARSER_ERRORS) and not frame.f_globals["__name__"].startswith(LIBRARIES):
            raise
        cause = " ".join(str(error).split())
        if "out of memory" in cause.lower():
            raise MemoryError(cause) from error
        raise ImageError(f"is truncated or damaged ({cause})") from error
