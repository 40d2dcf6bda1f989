"""Read a movie as upright sRGB frames, with the sound's packets between them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from fractions import Fraction
from io import BytesIO
from itertools import chain
from typing import BinaryIO, NamedTuple

import av
from av.container import InputContainer

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images import Pixels, Size
from deepconvart.images.demuxing import DAMAGE, Packet, measure, open_container, read_packets, shift_packet, tick_of
from deepconvart.images.movie_frames import MAX_FRAME_PIXELS, Decoded, Decoder, Deinterlacer, Renderer

MAX_PACKETS_BEFORE_FRAME = 300  # A file that gives no frame by then is refused, which bounds the time to measure it.


class Frame(NamedTuple):
    pixels: Pixels
    time: int  # This and the duration are in the clip's `tick`.
    duration: int


type Item = Frame | Packet  # A clip is a sequence of frames and packets of sound.


class Sound(NamedTuple):
    stream: av.AudioStream
    reread: Callable[[], Iterator[Packet]]  # This reads the packets separately from the clip's items.


@dataclass
class Clip:
    size: Size  # This is the size at which it is shown.
    frames: int
    tick: Fraction
    rate: Fraction  # This is the mean number of frames a second.
    items: Iterator[Item]
    sound: Sound | None = None
    loops: int = 0  # An animation plays this many times, or for ever if it is 0.
    damage: Counter[str] = field(default_factory=Counter)  # This counts the damaged parts of each kind so far.


def first_frame(movie: bytes, demuxer: str) -> Pixels:
    try:
        with ExitStack() as stack:
            clip = open_movie(lambda: BytesIO(movie), demuxer, stack)
            return next(item for item in clip.items if isinstance(item, Frame)).pixels
    except DAMAGE as error:
        raise ImageError("is a video that is truncated or damaged") from error
    except VideoError as error:
        raise ImageError(str(error)) from error


def open_movie(open_file: Callable[[], BinaryIO], demuxer: str, stack: ExitStack) -> Clip:
    """Measure a movie, and decode only its first frame. Each pass over it calls `open_file`."""
    return _Movie(open_file, demuxer, stack).to_clip()


def check_area(size: Size) -> None:
    if size.area > MAX_FRAME_PIXELS:
        raise TooLargeError("is over the limit of 8K, or 35 megapixels a frame")


class _Movie:
    def __init__(self, open_file: Callable[[], BinaryIO], demuxer: str, stack: ExitStack) -> None:
        self._open_file, self._demuxer, self._stack = open_file, demuxer, stack
        self._damage = Counter[str]()
        first = _decode_first_frame(*self._open())
        self._container, self._video = self._open()
        self._renderer, self._deinterlacer = Renderer(self._video, first), Deinterlacer(self._video, first.frame)
        check_area(self._renderer.size)
        # An AVI's frames are timed as they leave the decoder, so their times are not those of its packets or sound.
        self._extent = measure(*self._open(), None if demuxer == "avi" else first.time)
        self._sound = next((each for each in self._container.streams.audio if each.cctx is not None), None)
        # A recording's clock may begin at any time. The clip begins with its first frame or its sound.
        self._tick = tick_of(self._video)
        starts = [(first.time or 0) * self._tick]
        if self._sound is not None and self._sound.start_time is not None and demuxer != "avi":
            starts.append(self._sound.start_time * tick_of(self._sound))
        self._start = max(Fraction(), min(starts))

    def to_clip(self) -> Clip:
        if not (frames := self._extent.frames):
            raise VideoError("has no frames")
        rate = frames / (self._extent.duration * self._tick)
        sound = None if self._sound is None else Sound(self._sound, self._reread_sound)
        return Clip(self._renderer.size, frames, self._tick, rate, self._items(), sound, damage=self._damage)

    def _open(self) -> tuple[InputContainer, av.VideoStream]:
        file = self._stack.enter_context(self._open_file())
        container = self._stack.enter_context(open_container(file, self._demuxer))
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.cctx is None:
            raise VideoError("has no picture, or none in a codec that can be read")
        check_area(Size(stream.cctx.width, stream.cctx.height))
        return container, stream

    def _reread_sound(self) -> Iterator[Packet]:
        assert self._sound is not None
        return (each for each in read_packets(*self._open()) if each.stream_index == self._sound.index)

    def _items(self) -> Iterator[Item]:
        start, mean_duration = round(self._start / self._tick), max(1, self._extent.duration // self._extent.frames)
        frame, count = None, 0
        for item in self._decode():
            if not isinstance(item, Decoded):
                yield item
                continue
            if (count := count + 1) > self._extent.frames:
                raise VideoError("is damaged")
            time = (0 if frame is None else frame.time + frame.duration) if item.time is None else item.time - start
            time = time if frame is None else max(time, frame.time + 1)
            duration = mean_duration if self._demuxer == "avi" else item.duration or mean_duration
            yield (frame := Frame(self._renderer.render(item), time, duration))
        # If the last frames are lost, the one before them stays until the end.
        if (
            frame
            and self._damage["frame"]
            and count < self._extent.frames
            and self._extent.last_time - start > frame.time
        ):
            yield frame._replace(time=self._extent.last_time - start)

    def _decode(self) -> Iterator[Decoded | Packet]:
        decoder, sound = Decoder(self._video), self._sound
        for packet in chain(read_packets(self._container, self._video), [None]):
            if packet is None or packet.stream is self._video:
                for decoded in decoder.decode(packet):
                    yield from self._deinterlacer.push(decoded)
                self._damage["frame"] = decoder.damaged
            elif sound is not None and packet.stream_index == sound.index:
                shift_packet(packet, 0 if self._demuxer == "avi" else -round(self._start / tick_of(sound)))
                yield packet
        yield from self._deinterlacer.flush()


def _decode_first_frame(container: InputContainer, video: av.VideoStream) -> Decoded:
    decoder, attempts = Decoder(video), 0
    for packet in chain((each for each in read_packets(container, video) if each.stream is video), [None]):
        if frames := decoder.decode(packet):
            return frames[0]
        if (attempts := attempts + (packet is None or not packet.is_discard)) > MAX_PACKETS_BEFORE_FRAME:
            break
    raise VideoError("is damaged" if decoder.damaged else "has no frames")
