"""Decode a movie's frames, and show them as a player does: deinterlaced, cropped, upright and in sRGB."""

import struct
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter
from PIL import Image

from deepconvart.images import Pixels, Size, hdr
from deepconvart.images.colour import flatten
from deepconvart.images.demuxing import DAMAGE, Packet
from deepconvart.images.orientation import Orientation
from deepconvart.images.resize import resize

MAX_FRAME_PIXELS = 8192 * 4320
BT709, UNSPECIFIED, BT601 = 1, 2, 6
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders ignore a WebM's transparency.
FIELD_ORDERS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}  # The keys are the interlaced values of AVFieldOrder.
MAX_STRETCH = 0.01  # A frame this near the clip's shape fills it.


class Decoded(NamedTuple):
    frame: av.VideoFrame
    time: int | None  # This and the duration are in the stream's ticks.
    duration: int
    pixel_aspect: Fraction  # This is the codec's, which the container may override.


class Decoder:
    """This decodes a stream's packets, and counts the frames that it had to patch or skip."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.damaged, self._codec, self._aspects = 0, stream.cctx, dict[int | None, Fraction]()
        self._has_output, self._is_avi = False, stream.container.format.name == "avi"
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and stream.cctx.name in ALPHA_DECODERS:
            codec = av.CodecContext.create(ALPHA_DECODERS[stream.cctx.name], "r")
            assert isinstance(codec, av.VideoCodecContext)
            self._codec = codec
        self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._codec.thread_type = "SLICE"  # With frame threads, errors arrive late or never.
        if self._codec.name == "h264":
            self._codec.thread_count = 1  # With slice threads, it does not conceal errors.

    def decode(self, packet: Packet | None) -> list[Decoded]:
        """Return the frames that are ready, in display order. None ends the stream."""
        try:
            frames = self._codec.decode(packet)
        except DAMAGE:
            if not self._codec.is_open:
                raise
            self.damaged += self._has_output or bool(packet and packet.is_keyframe)  # A cut leaves others at the start.
            return []
        aspect = _to_fraction(self._codec.sample_aspect_ratio)
        if packet is not None and not packet.is_discard:
            self._aspects[packet.pts] = aspect  # A frame leaves the decoder some packets later.
        self.damaged += sum(bool(each.is_corrupt or each.decode_error_flags) for each in frames)
        self._has_output = self._has_output or bool(frames)
        return [
            Decoded(each, self._time_of(each), each.duration, self._aspects.pop(each.pts, aspect)) for each in frames
        ]

    def _time_of(self, frame: av.VideoFrame) -> int | None:
        if self._is_avi:  # It stores no times of display, and FFmpeg's guesses ignore the reordering of frames.
            return frame.dts
        return frame.best_effort_timestamp if frame.pts is None else frame.pts


class Deinterlacer:
    """This makes one whole frame of each interlaced one. It holds a frame back, since it looks at the next."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        # Codecs such as Motion JPEG and FFV1 may leave it to the container to say that they are interlaced.
        self._field_order = None if first.interlaced_frame else FIELD_ORDERS.get(stream.cctx.field_order)
        self._graph: Graph | None = None
        self._layout, self._waiting = (0, 0, ""), deque[Decoded]()

    def push(self, decoded: Decoded) -> Iterator[Decoded]:
        frame = decoded.frame
        layout = (frame.width, frame.height, frame.format.name)
        is_interlaced = (frame.interlaced_frame or self._field_order) and min(frame.width, frame.height) >= 8
        if layout != self._layout or not is_interlaced:
            yield from self.flush()
        if not is_interlaced:
            yield decoded
            return
        if self._graph is None:
            self._graph, self._layout = Graph(), layout
            source = self._graph.add_buffer(frame, time_base=Fraction(1))
            bwdif = self._graph.add("bwdif", mode="send_frame", parity=self._field_order or "auto")
            self._graph.link_nodes(source, bwdif, self._graph.add("buffersink")).configure()
        frame.pts = 0  # The filter drops frames that have no timestamp. Their real ones wait in the queue.
        self._waiting.append(decoded)
        self._graph.vpush(frame)
        yield from self._pull(self._graph)

    def flush(self) -> Iterator[Decoded]:
        if (graph := self._graph) is not None:
            self._graph = None
            graph.vpush(None)
            yield from self._pull(graph)

    def _pull(self, graph: Graph) -> Iterator[Decoded]:
        with suppress(av.error.BlockingIOError, av.error.EOFError):
            while True:
                frame = graph.vpull()
                yield self._waiting.popleft()._replace(frame=frame)


class Renderer:
    """This converts frames to upright sRGB pixels. Each gets the `size` at which the first is shown."""

    def __init__(self, stream: av.VideoStream, first: Decoded) -> None:
        self._reformatter, self._first_size = VideoReformatter(), Size(first.frame.width, first.frame.height)
        self._aspects = {first.pixel_aspect: _to_fraction(stream.sample_aspect_ratio)}
        self._margins = _margins(stream, self._first_size)
        self._is_bitmap = stream.cctx.name == "rawvideo"
        self.size = self._shown_size(first)

    def render(self, decoded: Decoded) -> Pixels:
        """Return a frame's pixels. One of another shape is fitted between black bars."""
        frame, shown, turn = decoded.frame, self._shown_size(decoded), _turn(decoded.frame)
        across, down = self.size.width / shown.width, self.size.height / shown.height
        fitted = self.size if abs(across / down - 1) < MAX_STRETCH else shown.scaled(min(across, down))
        stored = Size(*fitted[::-1]) if turn.transposed else fitted
        if (window := self._window(frame)) == (slice(0, frame.height), slice(0, frame.width)):
            pixels = self._to_srgb(frame, stored)
        else:
            pixels = resize(np.ascontiguousarray(self._to_srgb(frame, Size(frame.width, frame.height))[window]), stored)
        pixels = turn.apply(pixels)
        if fitted == self.size:
            return pixels
        spare = (self.size.height - fitted.height, self.size.width - fitted.width, 0)
        return np.pad(pixels, [(each // 2, each - each // 2) for each in spare])

    def _window(self, frame: av.VideoFrame) -> tuple[slice, slice]:
        top, bottom, left, right = self._margins if (frame.width, frame.height) == self._first_size else (0, 0, 0, 0)
        return slice(top, frame.height - bottom), slice(left, frame.width - right)

    def _shown_size(self, decoded: Decoded) -> Size:
        height, width = (each.stop - each.start for each in self._window(decoded.frame))
        size = Size(max(1, round(width * self._aspects.get(decoded.pixel_aspect, decoded.pixel_aspect))), height)
        return Size(*size[::-1]) if _turn(decoded.frame).transposed else size

    def _to_srgb(self, frame: av.VideoFrame, size: Size) -> Pixels:
        if frame.colorspace == UNSPECIFIED:  # Players make the same guess.
            frame.colorspace = BT709 if frame.height >= 720 else BT601
        has_alpha = frame.format.has_palette or any(each.is_alpha for each in frame.format.components)
        converted = self._reformatter.reformat(frame, *size, "rgba" if has_alpha else "rgb24", interpolation="BICUBIC")
        samples, space = converted.to_ndarray(), hdr.ColourSpace.of_codes(frame.color_primaries, frame.color_trc)
        pixels = hdr.to_srgb(np.ascontiguousarray(samples[..., :3]), space)
        # Screen recorders fill the unused byte of a 32-bit bitmap with zeros.
        if not has_alpha or (self._is_bitmap and not samples[..., 3].any()):
            return pixels
        return np.asarray(flatten(Image.fromarray(np.dstack([pixels, samples[..., 3]]))))


def _to_fraction(aspect: av.AVRational) -> Fraction:
    """Return a pixel aspect ratio, which is 1 if it is not stated."""
    return Fraction(aspect.num, aspect.den) if aspect and aspect.num > 0 < aspect.den else Fraction(1)


def _margins(stream: av.VideoStream, size: Size) -> tuple[int, int, int, int]:
    """Return the pixels that the container crops from the top, bottom, left and right, unless they leave nothing."""
    top, bottom, left, right = struct.unpack_from("<4I", stream.cctx.coded_side_data.get("frame_cropping", bytes(16)))
    return (top, bottom, left, right) if top + bottom < size.height and left + right < size.width else (0, 0, 0, 0)


def _turn(frame: av.VideoFrame) -> Orientation:
    matrix = frame.side_data.get(Type.DISPLAYMATRIX)
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3) if matrix else np.eye(3)
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)
