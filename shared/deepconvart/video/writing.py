"""Writing frames and sound to a file. It is a new container, so no tag of the source, and no location, gets into it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from deepconvart.errors import OutputError, VideoError
from deepconvart.images import Pixels, Size
from deepconvart.images.movies import BT709, DAMAGE, Clip, Frame, Item
from deepconvart.video.formats import VideoFormat

LIMITED_RANGE, SRGB_TRANSFER = 1, 13
SOUND_RATE = 48_000


class Writer:
    def __init__(self, container: OutputContainer, format: VideoFormat, clip: Clip, size: Size) -> None:
        self.container, self.format, self.tick, self.reformatter = container, format, clip.tick, VideoReformatter()
        video = container.add_stream(format.codec, clip.rate.limit_denominator(1001), dict(format.options))
        assert isinstance(video, av.VideoStream)
        codec = video.cctx
        codec.width, codec.height, codec.pix_fmt = *size, format.pixels
        video.time_base = codec.time_base = clip.tick
        codec.max_b_frames = 0  # reordering would shift the last frames of a clip of variable rate
        if format.pixels == "yuv420p":
            codec.colorspace, codec.color_primaries = BT709, BT709
            codec.color_range, codec.color_trc = LIMITED_RANGE, SRGB_TRANSFER
        self.video, self.durations = video, dict[int, int]()
        self.copies_sound = clip.sound is not None and clip.sound.cctx.name in format.copied
        self.sound = None if clip.sound is None or format.sound is None else self._add_sound(clip.sound, format.sound)

    def write(self, item: Item) -> None:
        if isinstance(item, Frame):
            frame = self._convert(item.pixels)
            frame.pts, frame.time_base, self.durations[item.time] = item.time, self.tick, item.duration
            self._mux_video(frame)
        elif self.sound is not None and self.copies_sound:
            item.stream = self.sound
            self.container.mux(item)
        elif self.sound is not None:
            try:
                decoded = item.decode()
            except DAMAGE as error:
                raise VideoError("The video's sound is damaged") from error
            for samples in decoded:
                assert isinstance(samples, av.AudioFrame)
                self.container.mux(self.sound.encode(samples))

    def flush(self) -> None:
        self._mux_video(None)
        if self.sound is not None and not self.copies_sound:
            self.container.mux(self.sound.encode(None))

    def _mux_video(self, frame: av.VideoFrame | None) -> None:
        for packet in self.video.encode(frame):
            packet.duration = self.durations.pop(packet.pts or 0, 0)
            self.container.mux(packet)

    def _convert(self, pixels: Pixels) -> av.VideoFrame:
        if self.format.pixels == "pal8":
            image = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE)
            palette = np.full((256, 4), 255, np.uint8)  # ARGB
            palette[:, 1:] = np.resize(np.array(image.getpalette(), np.uint8), (256, 3))
            return av.VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")
        if self.format.pixels == "bgra":
            return av.VideoFrame.from_ndarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA).view(np.uint8), "bgra")
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
        return self.reformatter.reformat(frame, format="yuv420p", dst_colorspace=BT709, dst_color_range=LIMITED_RANGE)

    def _add_sound(self, source: av.AudioStream, encoder: str) -> av.AudioStream:
        if self.copies_sound:
            return self.container.add_stream_from_template(source)
        layout = "mono" if source.cctx.channels == 1 else "stereo"
        stream = self.container.add_stream(encoder, SOUND_RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        return stream


@contextmanager
def open_writer(file: BinaryIO, format: VideoFormat, clip: Clip, size: Size) -> Iterator[Writer]:
    """`file` is a real one, with a name: an MP4's index is moved to the front, so that it plays while it loads."""
    options = {
        "gif": {"loop": str({0: 0, 1: -1}.get(clip.loops, clip.loops - 1))},
        "webp": {"loop": str(clip.loops)},
        "webm": {},
    }.get(format.muxer, {"movflags": "+faststart"})
    container = av.open(f"file:{file.name}", "w", format.muxer, container_options=options)
    try:
        yield (writer := Writer(container, format, clip, size))
        writer.flush()
        container.close()
    except DAMAGE as error:  # such as times or a size that this format cannot hold
        if isinstance(error, OSError):
            raise
        raise OutputError(f"The video cannot be saved as {format.muxer}: {error.strerror}") from error
    finally:
        with suppress(av.FFmpegError):
            container.close()
