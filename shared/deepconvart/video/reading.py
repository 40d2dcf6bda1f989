"""Opening a clip, whether it is a movie or an animated GIF or WebP."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images import Pixels, Size
from deepconvart.images.colour import flatten
from deepconvart.images.decode import HEAD_BYTES, demuxer_of, labelling_errors, read_picture
from deepconvart.images.decoders import decoding
from deepconvart.images.movies import DAMAGE, Clip, Frame, Item, check_area, open_movie
from deepconvart.images.resize import resize

VideoSource = str | PathLike[str] | bytes

UNREADABLE = "is damaged, or is not an MP4, MOV, WebM, GIF or WebP that can be read"
MILLISECOND = Fraction(1, 1000)
HURRIED, USUAL_DELAY = 10, 100  # in milliseconds: browsers show an animation's frame of no more than one for the other


@contextmanager
def open_clip(source: VideoSource) -> Iterator[Clip]:
    """It is measured without being decoded, but for its first frame."""
    with ExitStack() as stack:
        with _labelling_errors(source):
            file = _open(source)
            demuxer = demuxer_of(stack.enter_context(file).read(HEAD_BYTES))
            clip = open_movie(file, demuxer, stack) if demuxer else _animation(file)

        def items(unnamed: Iterator[Item] = clip.items) -> Iterator[Item]:
            with _labelling_errors(source):
                yield from unnamed

        clip.items = items()
        yield clip


@contextmanager
def _labelling_errors(source: VideoSource) -> Iterator[None]:
    with labelling_errors(source, "video"):
        try:
            yield
        except DAMAGE as error:
            raise VideoError(UNREADABLE) from error


def _open(source: VideoSource) -> BinaryIO:
    try:
        return BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser().open("rb")
    except OSError as error:
        raise VideoError(f"cannot be read: {error.strerror}") from None


@contextmanager
def _decoding_animation() -> Iterator[None]:
    try:
        with decoding():
            yield
    except TooLargeError:
        raise
    except ImageError as error:
        raise VideoError(UNREADABLE) from error


def _animation(file: BinaryIO) -> Clip:
    with _decoding_animation():
        image = Image.open(file, formats=("GIF", "WEBP"))
    check_area(Size(*image.size))
    with _decoding_animation():
        count, loops = getattr(image, "n_frames", 1), image.info.get("loop", 1)

    def frame(index: int) -> Pixels:
        with _decoding_animation():
            image.seek(index)
        check_area(Size(*image.size))
        with _decoding_animation():
            image.load()
        return np.asarray(flatten(read_picture(image).to_image()))

    def frames() -> Iterator[Frame]:
        time = 0
        for index in range(count):
            pixels = resize(frame(index), size)  # a GIF may grow
            delay = round(image.info.get("duration", 0))
            yield Frame(pixels, time, delay := delay if delay > HURRIED else USUAL_DELAY)
            time += delay

    size = Size.of(frame(0))
    plays = loops + 1 if image.format == "GIF" and image.info.get("loop") else loops  # a GIF counts its repeats
    return Clip(size, count, MILLISECOND, Fraction(1000, USUAL_DELAY), frames(), loops=plays)
