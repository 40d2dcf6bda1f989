"""Write frames and sound to a new container, so that no tag or location of the source gets into it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from deepconvart.errors import OutputError
from deepconvart.images import Pixels, Size
from deepconvart.images.demuxing import DAMAGE
from deepconvart.images.movie_frames import BT709
from deepconvart.images.movies import Clip, Frame, Item
from deepconvart.video.formats import VideoFormat
from deepconvart.video.sound import add_sound

LIMITED_RANGE, SRGB_TRANSFER = 1, 13


class Writer:
    def __init__(self, container: OutputContainer, format: VideoFormat, clip: Clip, size: Size) -> None:
        self.container, self.format, self.tick, self.reformatter = container, format, clip.tick, VideoReformatter()
        video = container.add_stream(format.codec, clip.rate.limit_denominator(1001), dict(format.options))
        assert isinstance(video, av.VideoStream)
        codec = video.cctx
        codec.width, codec.height, codec.pix_fmt = *size, format.pixels
        video.time_base = codec.time_base = clip.tick
        codec.max_b_frames = 0  # Reordering would shift the last frames of a clip of variable rate.
        if format.pixels == "yuv420p":
            codec.colorspace, codec.color_primaries = BT709, BT709
            codec.color_range, codec.color_trc = LIMITED_RANGE, SRGB_TRANSFER
        self.video, self.durations = video, dict[int, int]()
        self.sound = add_sound(container, format, clip)

    def write(self, item: Item) -> None:
        if isinstance(item, Frame):
            frame = self._convert(item.pixels)
            frame.pts, frame.time_base, self.durations[item.time] = item.time, self.tick, item.duration
            self._mux_video(frame)
        elif self.sound is not None:
            self.sound.write(item)

    def flush(self) -> None:
        self._mux_video(None)
        if self.sound is not None:
            self.sound.flush()

    def _mux_video(self, frame: av.VideoFrame | None) -> None:
        for packet in self.video.encode(frame):
            packet.duration = self.durations.pop(packet.pts or 0, 0)
            self.container.mux(packet)

    def _convert(self, pixels: Pixels) -> av.VideoFrame:
        if self.format.pixels == "pal8":
            image = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE)
            palette = np.full((256, 4), 255, np.uint8)  # The order is ARGB.
            palette[:, 1:] = np.resize(np.array(image.getpalette(), np.uint8), (256, 3))
            return av.VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")
        if self.format.pixels == "bgra":
            return av.VideoFrame.from_ndarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA).view(np.uint8), "bgra")
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
        return self.reformatter.reformat(frame, format="yuv420p", dst_colorspace=BT709, dst_color_range=LIMITED_RANGE)


@contextmanager
def open_writer(file: BinaryIO, format: VideoFormat, clip: Clip, size: Size) -> Iterator[Writer]:
    """Yield a writer. `file` must have a name, since FFmpeg reopens an MP4 to move its index to the front."""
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
    except DAMAGE as error:  # The format cannot hold the clip's times or size.
        if isinstance(error, OSError):
            raise
        raise OutputError(f"The video cannot be saved as {format.muxer}: {error.strerror}") from error
    finally:
        with suppress(av.FFmpegError):
            container.close()
