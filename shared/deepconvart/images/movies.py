"""Reading MP4, MOV and WebM as upright sRGB frames, with the sound's packets between them."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images import Pixels, Size, hdr
from deepconvart.images.turning import Turn

MAX_FRAME_PIXELS = 8192 * 4320
BT709, UNSPECIFIED, BT601 = 1, 2, 6
# Nothing but the one file that Python has opened can be read, whatever it refers to.
SEALED = {
    "matroska": {"protocol_whitelist": "none", "format_whitelist": "matroska"},
    "mov": {"protocol_whitelist": "none", "format_whitelist": "mov", "enable_drefs": "0"},
}
# What FFmpeg says of a bad file. Its other errors, such as a missing option or too little memory, are ours.
DAMAGE = (
    av.error.InvalidDataError,
    av.error.EOFError,
    av.error.ArgumentError,
    av.error.PatchWelcomeError,
    av.error.DecoderNotFoundError,
    av.error.NotImplementedError,
    av.error.ExternalError,
    av.error.OverflowError,
    av.error.PermissionError,  # the old code -1
    av.error.OSError,  # FFmpeg's own: an error of the disk arrives as Python raised it
)


class Frame(NamedTuple):
    pixels: Pixels
    time: int  # this and its duration are in the clip's `tick`
    duration: int


type Item = Frame | av.Packet[Any]  # of a clip, in order: a frame, or a piece of its sound


@dataclass
class Clip:
    size: Size  # as shown
    frames: int
    tick: Fraction
    rate: Fraction  # the mean number of frames a second
    items: Iterator[Item]
    sound: av.AudioStream | None = None
    loops: int = 0  # how often an animation plays, where 0 is for ever


def first_frame(movie: bytes, demuxer: str) -> Pixels:
    try:
        with ExitStack() as stack:
            return next(x for x in open_movie(BytesIO(movie), demuxer, stack).items if isinstance(x, Frame)).pixels
    except DAMAGE as error:
        raise ImageError("is a video that is truncated or damaged") from error


def open_movie(file: BinaryIO, demuxer: str, stack: ExitStack) -> Clip:
    def reopen() -> tuple[InputContainer, av.VideoStream]:
        file.seek(0)
        container = stack.enter_context(av.open(file, "r", demuxer, container_options=SEALED[demuxer]))
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.cctx is None:
            raise VideoError("has no picture, or none in a codec that can be read")
        check_area(Size(stream.cctx.width, stream.cctx.height))
        stream.cctx.options = {"max_pixels": str(MAX_FRAME_PIXELS), "err_detect": "explode"}
        return container, stream

    try:
        frames, ticks = _count_frames(*reopen())
    except av.error.MemoryError as error:  # nothing is decoded yet, so a header has claimed an absurd size
        raise VideoError("is damaged") from error
    container, stream = reopen()
    first, stretch = next(container.decode(stream), None), stream.sample_aspect_ratio or 1
    if first is None or not stream.time_base:
        raise VideoError("has no frames")
    tick = Fraction(stream.time_base.num, stream.time_base.den)
    size = Size(max(1, round(first.width * stretch)), first.height)
    check_area(size)

    container, stream = reopen()
    stream.cctx.thread_type = "SLICE"  # with frame threads, errors arrive late or never
    sound = next((each for each in container.streams.audio if each.cctx is not None), None)
    items = _decode(container, stream, sound, size, frames)
    shown = Size(*size[::-1]) if _turn(first).transposed else size
    return Clip(shown, frames, tick, frames / (max(ticks, 1) * tick), items, sound)


def _count_frames(container: InputContainer, stream: av.VideoStream) -> tuple[int, int]:
    """The frames, and the ticks that they last. A header's count may be absent or false, and the price rests on it."""
    frames, ticks, end = 0, 0, 0.0
    for packet in container.demux():
        if packet.is_corrupt:
            raise VideoError("is truncated or damaged")
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream and packet.size and not packet.is_discard:
            frames, ticks = frames + 1, ticks + (packet.duration or 1)
    if end + 0.1 < 0.9 * (container.duration or 0) / av.time_base:  # Matroska's demuxer stops without an error
        raise VideoError("is truncated")
    return frames, ticks


def _decode(
    container: InputContainer, stream: av.VideoStream, sound: av.AudioStream | None, size: Size, most: int
) -> Iterator[Item]:
    reformatter, latest = VideoReformatter(), None
    for packet in container.demux(stream, *filter(None, [sound])):
        if packet.stream is not stream:
            if packet.dts is not None:
                yield packet
            continue
        for frame in packet.decode():
            assert isinstance(frame, av.VideoFrame)
            if frame.is_corrupt or (most := most - 1) < 0:
                raise VideoError("is damaged")
            latest = (frame.pts or 0) if latest is None else max(frame.pts or 0, latest + 1)
            yield Frame(_turn(frame).apply(_to_srgb(frame, size, reformatter)), latest, frame.duration or 0)


def _to_srgb(frame: av.VideoFrame, size: Size, reformatter: VideoReformatter) -> Pixels:
    if frame.colorspace == UNSPECIFIED:  # as players do
        frame.colorspace = BT709 if frame.height >= 720 else BT601
    pixels = reformatter.reformat(frame, *size, "rgb24", interpolation="BICUBIC").to_ndarray()
    return hdr.to_srgb(np.ascontiguousarray(pixels), hdr.ColourSpace.of_codes(frame.color_primaries, frame.color_trc))


def _turn(frame: av.VideoFrame) -> Turn:
    matrix = frame.side_data.get(Type.DISPLAYMATRIX)
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3) if matrix else np.eye(3)
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)


def check_area(size: Size) -> None:
    if size.area > MAX_FRAME_PIXELS:
        raise TooLargeError("is over the limit of 8K, or 35 megapixels a frame")
