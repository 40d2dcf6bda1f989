"""A clip from start to finish. Decoding, painting and encoding overlap, a few frames apart, so memory is constant."""

import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Unpack

from deepconvart.errors import DamageWarning, SettingError, VideoError
from deepconvart.files import check_not_input, find_format, replacing
from deepconvart.images import Pixels, Size
from deepconvart.images.movie_frames import MAX_FRAME_PIXELS
from deepconvart.images.movies import Frame, Item
from deepconvart.images.sources import is_binary_file, read_if_open
from deepconvart.keywords import SettingKeywords
from deepconvart.memory import release_memory
from deepconvart.methods import DEFAULT_METHOD, METHODS, configure
from deepconvart.methods.base import Method
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback, report
from deepconvart.settings import CanvasSettings, Settings
from deepconvart.stages.sizes import output_size
from deepconvart.styles.load import StyleSource, load_style
from deepconvart.styles.style import Style
from deepconvart.video.formats import FORMATS, VideoFormat
from deepconvart.video.frames import FramePainter
from deepconvart.video.reading import VideoSource, damage_notice, open_clip
from deepconvart.video.writing import Writer, open_writer

QUEUED, QUEUED_BYTES = 8, 100_000_000  # the most frames and packets of sound in each queue, and the most that they hold
# On two slow cores, for a megapixel of the source, of the canvas and of the result.
DECODING_SECONDS, PAINTING_SECONDS, ENCODING_SECONDS, FRAME_SECONDS = 0.03, 0.4, 0.08, 0.02
LAYERS_COST = 2.5  # against a single pass
FRAMES_PER_PICTURE = 10  # that cost as much as one picture of their size


def paint_video(
    clip: VideoSource | BinaryIO,
    style: StyleSource,
    output: str | PathLike[str],
    *,
    method: str = DEFAULT_METHOD,
    progress: ProgressCallback | None = None,
    **settings: Unpack[SettingKeywords],
) -> None:
    """Repaint a video or an animation, given as a path, bytes or an open binary file, into the file `output`.

    `progress` may raise to stop it. The file is whole or, on any failure, as it was.
    """
    path, name = Path(output).expanduser(), getattr(clip, "name", None) if is_binary_file(clip) else clip
    check_not_input(path, [Path(name)] if isinstance(name, str | PathLike) else [])
    if not isinstance(source := read_if_open(clip, limit=-1), str | PathLike | bytes):
        raise VideoError(f"The video must be a path, bytes or a file opened with 'rb', not {type(clip).__name__}")
    format = find_format(path.suffix, FORMATS)
    _, notice = paint_clip(source, load_style(style), *configure(method, settings), path, format, progress)
    if notice:
        warnings.warn(notice, DamageWarning, stacklevel=2)


def paint_clip(
    source: VideoSource,
    style: Style,
    method: Method[Any],
    settings: Settings,
    path: Path,
    format: VideoFormat,
    progress: ProgressCallback | None,
) -> tuple[Size, str | None]:
    """Paint the clip into a file. Return the result's size, and a notice if the clip was damaged."""
    settings = check_settings(method, settings)
    with open_clip(source) as clip, replacing(path) as file:
        size = frame_size(clip.size, settings)
        release_memory(max(size.area, clip.size.area))
        painter = FramePainter(style, method, settings, size)
        frame_bytes = 3 * (clip.size.area + max(size.area, settings.canvas_size(clip.size).area))
        queued = max(1, min(QUEUED, QUEUED_BYTES // frame_bytes))
        with (
            open_writer(file, format, clip, size) as writer,
            ThreadPoolExecutor(1) as encoder,
            closing(_read_ahead(clip.items, queued)) as items,
        ):
            writing: deque[Future[None]] = deque()
            done = 0
            for item in items:
                painting = painter.paint(item.pixels) if isinstance(item, Frame) else None
                writing.append(encoder.submit(_write, writer, painter, item, painting))
                if len(writing) > queued:
                    writing.popleft().result()
                done += painting is not None
                report(progress, done / (clip.frames + 1))
            for each in writing:
                each.result()
    report(progress, 1)
    return size, damage_notice(source, clip)


def check_settings(method: Method[Any], settings: Settings) -> CanvasSettings:
    if not (method.tier(settings).video and isinstance(settings, CanvasSettings)):
        able = [name for name, each in METHODS.items() if any(tier.video for tier in each.tiers)]
        raise SettingError(f"A video is painted by {', '.join(able)}, with the lite encoder")
    for name in ("mask", "print_size", "dpi"):
        if getattr(settings, name):
            raise SettingError(f"A video has no setting '{name}'")
    return settings


def frame_size(shown: Size, settings: Settings) -> Size:
    """Return the result's size, with the even sides that players need."""
    size = output_size(shown, settings)
    if size.area > MAX_FRAME_PIXELS:
        raise SettingError(f"output_size={settings.output_size} is over a video's limit of 8K")
    return Size(*(max(2, side - side % 2) for side in size))


def estimate_cost(shown: Size, frames: int, settings: CanvasSettings) -> CostEstimate:
    sizes = shown, settings.canvas_size(shown), frame_size(shown, settings)
    source, canvas, result = (size.area / 1e6 for size in sizes)
    painting = canvas * PAINTING_SECONDS * (1 if settings.network_only else LAYERS_COST)
    seconds = FRAME_SECONDS + source * DECODING_SECONDS + painting + result * ENCODING_SECONDS
    return CostEstimate(frames * max(canvas, result) / FRAMES_PER_PICTURE, frames * seconds)


def _write(writer: Writer, painter: FramePainter, item: Item, painting: Pixels | None) -> None:
    if isinstance(item, Frame) and painting is not None:
        item = item._replace(pixels=painter.enlarge(painting, item.pixels))
    writer.write(item)


def _read_ahead(items: Iterator[Item], queued: int) -> Generator[Item]:
    with ThreadPoolExecutor(1) as decoder:
        coming = deque(decoder.submit(next, items, None) for _ in range(queued))
        while (item := coming.popleft().result()) is not None:
            coming.append(decoder.submit(next, items, None))
            yield item
