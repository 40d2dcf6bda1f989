"""The kinds of video that are read and written."""

from collections.abc import Mapping
from typing import NamedTuple

MOVIE_EXTENSIONS = {"mp4": "mp4", "m4v": "mp4", "mov": "mp4", "webm": "webm", "mkv": "webm"}  # each with its result's


class VideoFormat(NamedTuple):
    muxer: str
    media_type: str
    codec: str
    options: Mapping[str, str]
    pixels: str = "yuv420p"
    sound: str | None = None  # the encoder, for sound that cannot be copied
    copied: tuple[str, ...] = ()  # the codecs of sound that browsers play in this container


MP4 = VideoFormat(
    "mp4", "video/mp4", "libx264", {"crf": "21", "preset": "superfast"}, sound="aac", copied=("aac", "mp3", "mp3float")
)
FORMATS = {
    "mp4": MP4,
    "mov": MP4._replace(muxer="mov", media_type="video/quicktime"),
    "webm": VideoFormat(
        "webm",
        "video/webm",
        "libvpx-vp9",
        {"crf": "30", "b": "0", "deadline": "realtime", "cpu-used": "7", "row-mt": "1"},
        sound="libopus",
        copied=("opus", "vorbis"),
    ),
    "gif": VideoFormat("gif", "image/gif", "gif", {}, pixels="pal8"),
    "webp": VideoFormat("webp", "image/webp", "libwebp_anim", {"quality": "85", "compression_level": "1"}, "bgra"),
}
