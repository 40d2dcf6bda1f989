"""Open a clip, whether it is a movie or an animated GIF, WebP, PNG or AVIF."""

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
from deepconvart.images.colour_tags import stated_colour_space
from deepconvart.images.decode import label, labelling_errors, open_animation, to_picture
from deepconvart.images.decoders import RAW_REFUSAL, decoding
from deepconvart.images.demuxing import DAMAGE
from deepconvart.images.movies import Clip, Frame, Item, check_area, open_movie
from deepconvart.images.resize import resize
from deepconvart.images.signatures import HEAD_BYTES, demuxer_of, has_raw_signature
from deepconvart.images.sources import MAX_BYTES

VideoSource = str | PathLike[str] | bytes

UNREADABLE = "is damaged, or is not an MP4, MOV, WebM, AVI, MTS or other video or animation that can be read"
MILLISECOND = Fraction(1, 1000)
# Browsers give the default delay to a frame whose own is below the minimum. Both are in milliseconds.
MIN_DELAY, DEFAULT_DELAY = 11, 100


@contextmanager
def open_clip(source: VideoSource) -> Iterator[Clip]:
    """Measure a clip, decoding only its first frame."""
    with ExitStack() as stack:
        with _labelling_errors(source):
            file = stack.enter_context(_open(source))
            if has_raw_signature(head := file.read(HEAD_BYTES)):
                raise VideoError(RAW_REFUSAL)
            demuxer = demuxer_of(head)
            clip = open_movie(lambda: _open(source), demuxer, stack) if demuxer else _read_animation(file)

        def items(unnamed: Iterator[Item] = clip.items) -> Iterator[Item]:
            with _labelling_errors(source):
                yield from unnamed

        clip.items = items()
        yield clip


def damage_notice(source: VideoSource, clip: Clip) -> str | None:
    """Return a sentence about the damage that has been passed over, if there was any."""
    parts = [f"{count} damaged {kind}{'s' * (count > 1)}" for kind, count in sorted((+clip.damage).items())]
    return f"{label(source, 'video')} has {' and '.join(parts)}, which had to be patched or skipped" if parts else None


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
        yield
    except TooLargeError:
        raise
    except ImageError as error:
        raise VideoError(UNREADABLE) from error


def _read_animation(file: BinaryIO) -> Clip:
    file.seek(0)
    head = file.read(MAX_BYTES)  # The colour tags are in here.
    file.seek(0)
    with _decoding_animation():
        image = open_animation(file)
    check_area(Size(*image.size))
    with _decoding_animation(), decoding():
        # An animated PNG may begin with a picture that is only for viewers that cannot play it.
        indices = range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1))
    if image.format in {"PNG", "AVIF"} and indices.stop == 1:
        raise VideoError(UNREADABLE)
    space, loops = stated_colour_space(image, head), _loops(image)

    def frame(index: int) -> Pixels:
        with _decoding_animation(), decoding():
            image.seek(index)
        check_area(stored := Size(*image.size))
        with _decoding_animation(), decoding():
            image.load()
        return np.asarray(flatten(to_picture(image, space, stored, stored, deep=False).to_image()))

    def frames() -> Iterator[Frame]:
        time = 0
        for index in indices:
            pixels = resize(frame(index), size)  # A GIF may grow.
            delay = round(image.info.get("duration", 0))
            if delay < (1 if image.format == "AVIF" else MIN_DELAY):
                delay = DEFAULT_DELAY
            yield Frame(pixels, time, delay)
            time += delay

    size = Size.of(frame(indices[0]))
    return Clip(size, len(indices), MILLISECOND, Fraction(1000, DEFAULT_DELAY), frames(), loops=loops)


def _loops(image: Image.Image) -> int:
    """Return how often an animation plays. A GIF counts only its repeats, and Pillow gives no count for an AVIF."""
    loops = image.info.get("loop", 0 if image.format == "AVIF" else 1)
    return loops + 1 if image.format == "GIF" and image.info.get("loop") else loops
