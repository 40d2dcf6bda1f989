"""Opening a clip, whether it is a movie or an animated GIF or WebP."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from PIL import Image, ImageSequence

from deepconvart.errors import ImageError, VideoError
from deepconvart.images import Size
from deepconvart.images.colour import flatten
from deepconvart.images.decode import DECODER_FAULTS, HEAD_BYTES, demuxer_of, label, read_picture
from deepconvart.images.movies import Clip, Frame, Item, check_area, open_movie
from deepconvart.images.resize import resize

VideoSource = str | PathLike[str] | bytes

MILLISECOND = Fraction(1, 1000)
HURRIED, USUAL_DELAY = 10, 100  # in milliseconds: browsers show an animation's frame of no more than one for the other


@contextmanager
def open_clip(source: VideoSource) -> Iterator[Clip]:
    """It is measured without being decoded, but for its first frame."""
    with ExitStack() as stack:
        with _naming_faults(source):
            file = BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser().open("rb")
            demuxer = demuxer_of(stack.enter_context(file).read(HEAD_BYTES))
            clip = open_movie(file, demuxer, stack) if demuxer else _animation(file)

        def items(unnamed: Iterator[Item] = clip.items) -> Iterator[Item]:
            with _naming_faults(source):
                yield from unnamed

        clip.items = items()
        yield clip


@contextmanager
def _naming_faults(source: VideoSource) -> Iterator[None]:
    called = label(source, "video")
    try:
        yield
    except (VideoError, ImageError) as error:
        raise type(error)(f"{called} {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise VideoError(f"{called} cannot be read: {error.strerror}") from None
    except (av.FFmpegError, Image.DecompressionBombError, *DECODER_FAULTS) as error:
        raise VideoError(f"{called} is damaged, or is not an MP4, MOV, WebM, GIF or WebP that can be read") from error


def _animation(file: BinaryIO) -> Clip:
    image = Image.open(file, formats=("GIF", "WEBP"))
    check_area(Size(*image.size))

    def frames() -> Iterator[Frame]:
        time = 0
        for each in ImageSequence.Iterator(image):
            check_area(Size(*each.size))
            pixels = resize(np.asarray(flatten(read_picture(each).to_image())), size)  # a GIF may grow
            delay = round(each.info.get("duration", 0))
            yield Frame(pixels, time, delay := delay if delay > HURRIED else USUAL_DELAY)
            time += delay

    size, count, loops = read_picture(image).size, getattr(image, "n_frames", 1), image.info.get("loop", 1)
    plays = loops + 1 if image.format == "GIF" and image.info.get("loop") else loops  # a GIF counts its repeats
    return Clip(size, count, MILLISECOND, Fraction(1000, USUAL_DELAY), frames(), loops=plays)
