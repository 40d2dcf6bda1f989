"""Read a movie's packets with FFmpeg, which can open nothing but the one file that Python gives it."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer

from deepconvart.errors import VideoError

# FFmpeg raises these for a bad file. Its other errors, such as a missing option or too little memory, are ours.
DAMAGE = (
    av.error.InvalidDataError,
    av.error.EOFError,
    av.error.ArgumentError,
    av.error.PatchWelcomeError,
    av.error.DecoderNotFoundError,
    av.error.NotImplementedError,
    av.error.ExternalError,
    av.error.OverflowError,
    av.error.PermissionError,  # This is the old code -1.
    av.error.OSError,  # This is FFmpeg's own. An error of the disk arrives as Python raised it.
)
# These have no index or stated length, may lose packets, and restart their clock where recordings were joined.
STREAM_FORMATS = {"mpegts", "mpeg"}
MAX_STEP_BACK, MAX_STEP_FORWARD = 0.1, 10  # A larger step, in seconds, is a restart of the clock.
MAX_STREAM_SKEW = 0.5  # Streams whose clocks jump by the same time, to within this many seconds, jump together.
MAX_LEADING_FRAMES = 16  # H.264 and HEVC reorder no more frames than this.

type Packet = av.Packet[Any]


class Extent(NamedTuple):
    """This measures the frames that are shown. Its times are in the stream's ticks."""

    frames: int
    duration: int
    last_time: int


def open_container(file: BinaryIO, demuxer: str) -> InputContainer:
    options = {"protocol_whitelist": "none", "format_whitelist": demuxer}
    options |= {"enable_drefs": "0"} if demuxer == "mov" else {}
    with _demuxing():
        return av.open(file, "r", demuxer, container_options=options)


def read_packets(container: InputContainer, video: av.VideoStream) -> Iterator[Packet]:
    """Yield the packets of all streams. The video's begin at its first key frame, as none before it can be decoded."""
    packets: Iterator[Packet] = (each for each in container.demux() if each.size)
    has_started = False
    with _demuxing():
        for packet in _on_one_clock(packets) if container.format.name in STREAM_FORMATS else packets:
            has_started = has_started or (packet.stream is video and packet.is_keyframe)
            if has_started or packet.stream is not video:
                yield packet


def measure(container: InputContainer, video: av.VideoStream, first_time: int | None) -> Extent:
    """Count the frames from the one at `first_time`. A header's count may be false, and the price rests on this."""
    is_stream = container.format.name in STREAM_FORMATS
    frames, durations, times, end = 0, 0, list[int](), 0.0
    for packet in read_packets(container, video):
        if packet.is_corrupt and not is_stream:
            raise VideoError("is truncated or damaged")
        time = packet.dts if packet.pts is None else packet.pts
        if time is not None and packet.time_base:
            end = max(end, float((time + (packet.duration or 0)) * packet.time_base))
        if packet.stream is not video or packet.is_discard:
            continue
        # A clip that was cut without encoding may keep frames that refer to the part that is gone.
        if frames < MAX_LEADING_FRAMES and None not in (packet.pts, first_time) and (time or 0) < (first_time or 0):
            continue
        frames, durations = frames + 1, durations + (packet.duration or 1)
        if time is not None:
            times = [min([time, *times]), max([time, *times])]
    # Matroska's demuxer stops without an error at the end of a truncated file.
    if not is_stream and end + 0.1 < 0.9 * (container.duration or 0) / av.time_base:
        raise VideoError("is truncated")
    first, last = times or (0, 0)
    return Extent(frames, max(1, durations, (last - first) * frames // max(1, frames - 1)), last)


@contextmanager
def _demuxing() -> Iterator[None]:
    """A demuxer needs little memory, so it runs out only when a header claims an absurd size."""
    try:
        yield
    except av.error.MemoryError as error:
        raise VideoError("is damaged") from error


def _on_one_clock(packets: Iterator[Packet]) -> Iterator[Packet]:
    """Shift the timestamps after each restart of the clock, so that every stream continues where it left off."""
    offsets, expected = dict[int, Fraction](), dict[int, Fraction]()
    for packet in packets:
        index = packet.stream_index
        if packet.dts is not None and packet.stream is not None and packet.stream.type in {"video", "audio"}:
            tick = tick_of(packet.stream)
            time, offset = packet.dts * tick, offsets.get(index, Fraction())
            if not -MAX_STEP_BACK <= time + offset - expected.get(index, time) <= MAX_STEP_FORWARD:
                offset = expected[index] - time
                shared = (each for other, each in offsets.items() if other != index)
                offsets[index] = offset = next(
                    (each for each in shared if abs(each - offset) < MAX_STREAM_SKEW), offset
                )
            shift_packet(packet, round(offset / tick))
            expected[index] = (packet.dts + (packet.duration or 0)) * tick
        yield packet


def shift_packet(packet: Packet, ticks: int) -> None:
    packet.pts = None if packet.pts is None else packet.pts + ticks
    packet.dts = None if packet.dts is None else packet.dts + ticks


def tick_of(stream: av.stream.Stream) -> Fraction:
    """Return the unit of a stream's timestamps, in seconds."""
    if not stream.time_base:
        raise VideoError("is damaged")
    return Fraction(stream.time_base.num, stream.time_base.den)
