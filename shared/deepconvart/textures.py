"""Growing a texture from a sample, by quilting."""

from typing import NamedTuple, get_args

import numpy as np
from PIL import Image

from deepconvart.errors import SettingError
from deepconvart.images import Size
from deepconvart.images.colour import flatten
from deepconvart.images.decode import MAX_SIDE, read_picture
from deepconvart.images.sources import ImageSource
from deepconvart.methods.quilt import MIN_BLOCK, check_sample
from deepconvart.methods.quilt.quilting import Mode, Quilt
from deepconvart.progress import ProgressCallback, report
from deepconvart.stages.sizes import MAX_OUTPUT_PIXELS

MAX_SAMPLE_PIXELS = 2048**2  # each block searches all of it
SEAM_COLOUR = (255, 0, 0)


class Texture(NamedTuple):
    image: Image.Image
    seams: Image.Image  # the same, with the seams drawn on it


def texture(
    sample: ImageSource,
    size: tuple[int, int],
    *,
    mode: Mode = "seam",
    block: int | None = None,
    wrap: bool = False,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> Texture:
    """Grow a texture of a width and height.

    With `wrap`, it tiles. A block is by default a quarter of the sample's side.
    """
    wanted, pixels = Size(*size), np.asarray(flatten(read_picture(sample, "sample", _check_area).to_image()))
    block = max(MIN_BLOCK, min(pixels.shape[:2]) // 4) if block is None else block
    if mode not in get_args(Mode):
        raise SettingError(f"mode='{mode}': choose from {', '.join(get_args(Mode))}")
    if block < MIN_BLOCK or seed < 0:
        raise SettingError(f"block must be at least {MIN_BLOCK}, and seed at least 0")
    if min(wanted) < 1 or max(wanted) > MAX_SIDE or wanted.area > MAX_OUTPUT_PIXELS:
        raise SettingError(f"size must be from 1x1 to {MAX_OUTPUT_PIXELS // 10**6} megapixels and {MAX_SIDE:,} a side")
    if wrap and min(wanted) < 2 * block:
        raise SettingError(f"A tile that wraps needs sides of at least two blocks, {2 * block}: choose a smaller block")
    check_sample(pixels, block)

    quilt = Quilt(pixels, wanted, block, mode, wrap)
    for share in quilt.lay(np.random.default_rng(seed)):
        report(progress, share)
    image, marked = Image.fromarray(quilt.pixels), Image.fromarray(quilt.pixels)
    marked.paste(SEAM_COLOUR, mask=Image.fromarray(quilt.seams))
    return Texture(image, marked)


def _check_area(size: Size) -> Size:
    if size.area > MAX_SAMPLE_PIXELS:
        raise SettingError("A sample may have 4 megapixels: crop a typical part of it")
    return size
