"""List the kinds of video that are read and written."""

from collections.abc import Mapping
from typing import NamedTuple

# These extensions are looked for. Each maps to the one that suits its result.
MOVIE_EXTENSIONS = dict.fromkeys(["webm", "mkv"], "webm") | dict.fromkeys(
    ["mp4", "m4v", "mov", "3gp", "3g2", "avi", "mts", "m2ts", "m2t", "ts", "mpg", "mpeg", "vob", "wmv", "flv"], "mp4"
)


class VideoFormat(NamedTuple):
    muxer: str
    media_type: str
    codec: str
    options: Mapping[str, str]
    pixels: str = "yuv420p"
    sound: str | None = None  # This encodes sound that cannot be copied.
    copied: tuple[str, ...] = ()  # Browsers play sound of these codecs in this container.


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
