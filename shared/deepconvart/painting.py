"""Painting a photo from start to finish: what the Python call, the command and the service share."""

import itertools
import warnings
from collections.abc import Callable
from dataclasses import replace
from math import sqrt
from typing import Any

from PIL import Image

from deepconvart.errors import SettingError, SizeWarning
from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.crop import crop_picture, largest_within
from deepconvart.images.decode import MAX_SIDE, ImageSource, label, read_picture
from deepconvart.images.filters import overlay_part, to_bytes
from deepconvart.images.paper import advise_dpi
from deepconvart.images.resize import downsample, resize
from deepconvart.methods import DEFAULT_METHOD, canvas, configure, retouch
from deepconvart.methods.base import Method, ProgressCallback, Settings, Task, unwatched
from deepconvart.methods.framing import frame
from deepconvart.methods.regions import REGION_SIDE, find_regions, paint_regions
from deepconvart.methods.subject import Subject, detect_subject
from deepconvart.styles.load import StyleSource, load_style
from deepconvart.styles.style import Style

MAX_OUTPUT_PIXELS = 50_000_000
SUBJECT_SIDE = 1536  # at which `find_subject` refines its mask's edges
FRAMING_SIDE = 640  # at which a print's subject is looked for


def paint(
    photo: ImageSource,
    style: StyleSource,
    *,
    method: str = DEFAULT_METHOD,
    progress: ProgressCallback = unwatched,
    watch: Callable[[Image.Image], None] = unwatched,
    **settings: Any,
) -> Image.Image:
    """Repaint a photo, given as a path, bytes or a PIL image, in a style: see `load_style`.

    The result is upright and sRGB, with the photo's transparency. `progress` is told the share of the work that is
    done, and `watch` is shown the picture as `gatys` refines it; either may raise to stop the work. Bad input raises
    a `DeepConvArtError`.
    """
    chosen, checked = configure(method, settings)
    loaded = load_style(style)
    if checked.style_weight:
        chosen.prepare(checked)
    picture = read_photo(photo, chosen, checked)
    result = paint_picture(picture, loaded, chosen, checked, progress, lambda each: watch(Image.fromarray(each)))
    if not (checked.output_size or checked.print_size) and result.size != picture.size:
        limit, (width, height) = MAX_OUTPUT_PIXELS // 10**6, result.size
        message = f"{label(photo, 'photo')} is over {limit} megapixels, so it was painted at {width}x{height}"
        warnings.warn(message, SizeWarning, stacklevel=2)
    return result.to_image()


def find_subject(photo: ImageSource) -> Image.Image:
    """Return a grey image of the photo's size, white on its people and animals. It can be passed as a `mask`."""
    picture = visible(read_picture(photo, needed=lambda size: size.with_long_side(SUBJECT_SIDE)))
    size = output_size(picture.size, Settings())
    mask = detect_subject(resize(picture.pixels, size.with_long_side(min(SUBJECT_SIDE, max(size))))).mask
    return Image.fromarray(resize(to_bytes(255 * mask), size))


def regions(photo: ImageSource, count: int = 5) -> list[Image.Image]:
    """Return up to `count` masks: the subject and the background, if there is a subject, and then the background's
    regions of like colour and texture, largest first."""
    picture = visible(read_picture(photo, needed=lambda size: size.with_long_side(REGION_SIDE)))
    return [Image.fromarray(mask) for mask in find_regions(picture.pixels, count)]


def read_photo(photo: ImageSource, method: Method[Any], settings: Settings, side: int | None = None) -> Picture:
    """Decode as much of a photo as its painting needs, and crop it if it is for a print. See `output_size`."""

    def needed(size: Size, shown: bool = True) -> Size:
        kept, output = painted_part(size, settings), output_size(size, settings, side)
        most = max(output, method.reads(kept, settings)) if shown else method.reads(kept, settings)
        return most if kept == size else size.scaled(max(most) / max(kept))

    picture = read_picture(photo, needed=needed, needed_if_opaque=lambda size: needed(size, settings.shows_photo))
    if not settings.print_size:
        return picture
    small = downsample(visible(picture).pixels, picture.size.with_long_side(FRAMING_SIDE))
    return crop_picture(picture, frame(small, picture.size, output_size(picture.size, settings)))


def paint_picture(
    picture: Picture,
    style: Style,
    method: Method[Any],
    settings: Settings,
    report: ProgressCallback = unwatched,
    show: Callable[[Pixels], None] = unwatched,
    subject: Subject | None = None,
    side: int | None = None,
) -> Picture:
    """Paint a photo from `read_photo`. A caller that paints it several times may pass its `subject`."""
    picture, size, started = visible(picture), output_size(picture.whole_size, settings, side), itertools.count()
    subject = subject or canvas.subject_for(picture.pixels, settings)

    def paint_whole(style: Style) -> Pixels:
        before, wholes = next(started), max(1, len(settings.mask))
        task = Task(picture, style, settings, size, lambda share: report((before + share) / wholes), show, subject)
        return run(method, task)

    if settings.mask:
        pixels = paint_regions(picture, resize(picture.pixels, size), style, settings.mask, paint_whole)
    else:
        pixels = paint_whole(style)
    if subject and dict(settings)["subject"] == "photo":
        pixels = overlay_part(pixels, resize(picture.pixels, size), subject.mask)
    report(1)
    alpha = None if picture.alpha is None else resize(picture.alpha, size)
    return Picture(pixels, alpha, size, _dpi(picture, settings, size), crop=picture.crop)


def run(method: Method[Any], task: Task[Any]) -> Pixels:
    """A method's work, with the settings that all methods take."""
    weight = task.settings.style_weight
    if weight == 0:
        return resize(task.photo, task.output)
    pixels = method.paint(task)
    if task.settings.preserve_color:
        natural = task.subject.mask if task.subject and task.settings.subject != "painted" else None
        pixels = retouch.keep_colours(pixels, resize(task.photo, Size.of(pixels)), natural)
    if weight < retouch.FADE:
        pixels = retouch.fade(pixels, resize(task.photo, Size.of(pixels)), weight)
    return pixels


def painted_part(photo: Size, settings: Settings) -> Size:
    """The size of what is left of a photo once it is cropped for a print."""
    return largest_within(photo, output_size(photo, settings)) if settings.print_size else photo


def print_pixels(settings: Settings) -> Size | None:
    """Those of the print, if one is asked for, before it is turned to suit a photo."""
    if not (paper := settings.paper):
        return None

    def fits(dpi: int) -> bool:
        return paper.pixels(dpi).area <= MAX_OUTPUT_PIXELS and max(paper.pixels(dpi)) <= MAX_SIDE

    size = paper.pixels(dpi := settings.print_dpi)
    if not fits(dpi):
        limit = f"{MAX_SIDE:,} a side" if size.area <= MAX_OUTPUT_PIXELS else f"{MAX_OUTPUT_PIXELS // 10**6} megapixels"
        raise SettingError(
            f"print_size={paper.name} at {dpi} dpi is {size.width}x{size.height} pixels, which is over {limit}: "
            f"{advise_dpi(dpi, fits) or 'choose a smaller print'}"
        )
    return size


def output_size(photo: Size, settings: Settings, side: int | None = None) -> Size:
    """The result's size or, for a preview, its shape with the long side `side`."""
    if size := print_pixels(settings):
        crosswise = (size.width - size.height) * (photo.width - photo.height) < 0
        size = Size(*size[::-1]) if crosswise else size
        return size.with_long_side(side) if side else size
    if side:
        return photo.with_long_side(side)
    largest = Size(*(max(1, int(side * sqrt(MAX_OUTPUT_PIXELS / photo.area))) for side in photo))
    if settings.output_size is None:
        return photo if photo.area <= MAX_OUTPUT_PIXELS else largest
    if settings.output_size > max(largest):
        raise SettingError(
            f"output_size={settings.output_size} is over {MAX_OUTPUT_PIXELS // 10**6} megapixels: "
            f"the most for this photo is {max(largest)}"
        )
    return photo.with_long_side(settings.output_size)


def _dpi(photo: Picture, settings: Settings, size: Size) -> tuple[float, float] | None:
    if printed := print_pixels(settings):  # a preview has the print's size in inches
        dpi = settings.print_dpi * max(size) / max(printed)
        return dpi, dpi
    return (settings.dpi, settings.dpi) if settings.dpi else photo.dpi


def visible(picture: Picture) -> Picture:
    """With what transparency hides filled in."""
    if picture.alpha is None:
        return picture
    return replace(picture, pixels=retouch.fill_transparent(picture.pixels, picture.alpha))
