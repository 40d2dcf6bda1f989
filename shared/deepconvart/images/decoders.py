"""Calling Pillow's decoders, which are set up by global variables and fail in many ways."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from traceback import walk_tb

from PIL import Image, UnidentifiedImageError
from pillow_heif import options as heif_options
from pillow_heif import register_heif_opener

from deepconvart.errors import ImageError, TooLargeError

MAX_PIXELS = 210_000_000
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, OverflowError, struct.error)
# Pillow's parsers also trip over bad values with these, which anywhere else are the marks of a bug.
SLIPS = (TypeError, LookupError, AttributeError)

register_heif_opener()


class _Settings:
    """Ours, for as long as any thread is decoding. The rest of the program keeps its own at other times."""

    # Pillow's own limit is below that of today's phones. A HEIF's thumbnail is no substitute for the picture.
    OURS = (
        (Image, "MAX_IMAGE_PIXELS", MAX_PIXELS),
        *((heif_options, name, False) for name in ("THUMBNAILS", "DEPTH_IMAGES", "AUX_IMAGES")),
    )

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._theirs = [(module, name, getattr(module, name)) for module, name, _ in self.OURS]
                for setting in self.OURS:
                    setattr(*setting)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for setting in self._theirs:
                    setattr(*setting)


_SETTINGS = _Settings()


@contextmanager
def decoding() -> Iterator[None]:
    """Put only Pillow's own calls inside, since their failures are blamed on the file."""
    try:
        with _SETTINGS:
            yield
    except Image.DecompressionBombError:
        raise TooLargeError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise ImageError("is not a readable JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image") from None
    except (*DAMAGE, *SLIPS) as error:
        *_, (frame, _) = walk_tb(error.__traceback__)
        if isinstance(error, SLIPS) and not frame.f_globals["__name__"].startswith(("PIL.", "pillow_heif.")):
            raise
        cause = " ".join(str(error).split())
        if "out of memory" in cause.lower():
            raise MemoryError(cause) from error
        raise ImageError(f"is truncated or damaged ({cause})") from error
