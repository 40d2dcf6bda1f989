"""Painting a photo from start to finish: what the Python call, the command and the service share."""

import warnings
from collections.abc import Callable
from math import sqrt
from typing import Any

from PIL import Image

from deepconvart.errors import SettingError, SizeWarning
from deepconvart.images import Picture, Size
from deepconvart.images.decode import ImageSource, label, read_picture
from deepconvart.images.resize import resize
from deepconvart.methods import DEFAULT_METHOD, configure, retouch
from deepconvart.methods.base import Method, Settings, Task
from deepconvart.styles.load import StyleSource, load_style
from deepconvart.styles.style import Style

MAX_OUTPUT_PIXELS = 50_000_000

Report = Callable[[float], None]


def unwatched(_: float) -> None:
    """The report of work whose progress no one follows."""


def paint(
    photo: ImageSource,
    style: StyleSource,
    *,
    method: str = DEFAULT_METHOD,
    progress: Report = unwatched,
    **settings: Any,
) -> Image.Image:
    """Repaint a photo, given as a path, bytes or a PIL image, in a style: see `load_style`.

    The result is upright and sRGB, with the photo's transparency. `progress` is told the share of the work that is
    done. Bad input raises a `DeepConvArtError`.
    """
    chosen, checked = configure(method, settings)
    loaded = load_style(style)
    picture = read_photo(photo, chosen, checked)
    result = paint_picture(picture, loaded, chosen, checked, progress)
    if checked.output_size is None and result.size != picture.size:
        limit, (width, height) = MAX_OUTPUT_PIXELS // 10**6, result.size
        message = f"{label(photo, 'photo')} is over {limit} megapixels, so it was painted at {width}x{height}"
        warnings.warn(message, SizeWarning, stacklevel=2)
    return result.to_image()


def read_photo(photo: ImageSource, method: Method[Any], settings: Settings) -> Picture:
    return read_picture(photo, needed=lambda size: max(output_size(size, settings), method.reads(size, settings)))


def paint_picture(
    picture: Picture, style: Style, method: Method[Any], settings: Settings, report: Report = unwatched
) -> Picture:
    size = output_size(picture.size, settings)
    photo = picture.pixels if picture.alpha is None else retouch.fill_hidden(picture.pixels, picture.alpha)
    if settings.style_weight == 0:
        pixels = resize(photo, size)
    else:
        pixels = method.paint(Task(photo, style, settings, size, report))
        if settings.preserve_color:
            pixels = retouch.keep_colours(pixels, resize(photo, size))
        if settings.style_weight < retouch.FADE:
            pixels = retouch.fade(pixels, resize(photo, size), settings.style_weight)
    report(1)
    return Picture(pixels, None if picture.alpha is None else resize(picture.alpha, size), size, picture.dpi)


def output_size(photo: Size, settings: Settings) -> Size:
    largest = Size(*(max(1, int(side * sqrt(MAX_OUTPUT_PIXELS / photo.area))) for side in photo))
    if settings.output_size is None:
        return photo if photo.area <= MAX_OUTPUT_PIXELS else largest
    if settings.output_size > max(largest):
        raise SettingError(
            f"output_size={settings.output_size} is over {MAX_OUTPUT_PIXELS // 10**6} megapixels: "
            f"the most for this photo is {max(largest)}"
        )
    return photo.with_long_side(settings.output_size)
