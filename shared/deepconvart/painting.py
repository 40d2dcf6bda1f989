"""The library's calls that paint a photo or find masks for it."""

import warnings
from collections.abc import Callable
from typing import Any, Unpack

from PIL import Image

from deepconvart.errors import SizeWarning
from deepconvart.images.decode import label
from deepconvart.images.filters import to_bytes
from deepconvart.images.resize import resize
from deepconvart.images.sources import ImageSource
from deepconvart.keywords import SettingKeywords
from deepconvart.methods import DEFAULT_METHOD, configure, flat_settings
from deepconvart.pipeline import paint_photo
from deepconvart.progress import ProgressCallback
from deepconvart.settings import Settings, describe_setting
from deepconvart.stages.photo import read_reduced
from deepconvart.stages.segmentation import REGION_SIDE, find_regions
from deepconvart.stages.sizes import MAX_OUTPUT_PIXELS, output_size
from deepconvart.stages.subject import detect_subject
from deepconvart.styles.load import StyleSource, load_style

SUBJECT_SIDE = 1536  # at which `find_subject` refines its mask's edges


def _listing_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """Add the settings to a function's docstring, for `help`."""
    lines = (f"{name}: {describe_setting(setting)}" for name, setting in flat_settings().items())
    function.__doc__ = "\n".join([function.__doc__ or "", "Settings, of which each method takes some:", *lines])
    return function


@_listing_settings
def paint(
    photo: ImageSource,
    style: StyleSource,
    *,
    method: str = DEFAULT_METHOD,
    progress: ProgressCallback | None = None,
    watch: Callable[[Image.Image], None] | None = None,
    **settings: Unpack[SettingKeywords],
) -> Image.Image:
    """Repaint a photo in a style: see `load_style`.

    A picture is a path, bytes, an open binary file, a PIL image or a NumPy array.

    The result is upright and sRGB, with the photo's transparency. `progress` is told the share of the work that is
    done, and `watch` is shown the picture as `gatys` refines it; either may raise to stop the work. Bad input raises
    a `DeepConvArtError`.
    """
    chosen, checked = configure(method, settings)
    loaded = load_style(style)
    if checked.style_weight and chosen.precompile:
        chosen.precompile(checked)
    show = (lambda pixels: watch(Image.fromarray(pixels))) if watch else None
    picture, result = paint_photo(photo, loaded, chosen, checked, progress=progress, watch=show)
    if not (checked.output_size or checked.print_size) and result.size != picture.size:
        limit, (width, height) = MAX_OUTPUT_PIXELS // 10**6, result.size
        message = f"{label(photo, 'photo')} is over {limit} megapixels, so it was painted at {width}x{height}"
        warnings.warn(message, SizeWarning, stacklevel=2)
    return result.to_image()


def find_subject(photo: ImageSource) -> Image.Image:
    """Return a grey image of the photo's size, white on its people and animals. It can be passed as a `mask`."""
    picture = read_reduced(photo, SUBJECT_SIDE)
    size = output_size(picture.size, Settings())
    mask = detect_subject(resize(picture.pixels, size.with_long_side(min(SUBJECT_SIDE, max(size))))).mask
    return Image.fromarray(resize(to_bytes(255 * mask), size))


def regions(photo: ImageSource, count: int = 5) -> list[Image.Image]:
    """Return up to `count` masks: the subject and the background, if there is a subject, and then the background's
    regions of like colour and texture, largest first."""
    picture = read_reduced(photo, REGION_SIDE)
    return [Image.fromarray(mask) for mask in find_regions(picture.pixels, count)]
