"""Giving memory back to the system around the largest pictures. At other times it is kept, for speed."""

import ctypes
import sys
from collections.abc import Callable

LARGE = 25_000_000  # pixels

releasers: list[Callable[[], None]] = []  # each frees buffers that its owner can make again


def release_memory(pixels: int | None = None) -> None:
    """Free caches and trim the heap, around a step that takes much memory. A step with few `pixels` is left alone."""
    if pixels is not None and pixels <= LARGE:
        return
    for release in releasers:
        release()
    # glibc keeps what is freed in blocks of under 32 MB, which is how Pillow holds a picture.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
