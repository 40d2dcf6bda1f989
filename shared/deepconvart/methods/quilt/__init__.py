"""Texture transfer by quilting: the photo is rebuilt from pieces of the painting, in ever smaller blocks."""

import cv2
import numpy as np
from pydantic import Field

from deepconvart.errors import StyleError
from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate, slow_canvas_cost
from deepconvart.methods.quilt.quilting import Guide, Quilt
from deepconvart.settings import CanvasSettings
from deepconvart.stages.task import Canvas, Task
from deepconvart.styles.style import Style

SOURCE_AREA = 256**2  # a larger painting is shrunk to this; each block searches all of it
SHRINKING, MIN_BLOCK = 2 / 3, 8
FIRST_ALPHA, LAST_ALPHA = 0.1, 0.2  # the paper ends at 0.9, where little of a photo is left to recognise
GUIDE_BLUR = 1
SECONDS_PER_BLOCK = 0.003
DONE = 0.9


class QuiltSettings(CanvasSettings):
    block: int = Field(
        default=24,
        ge=MIN_BLOCK,
        le=128,
        title="Block size",
        description="The side of the first pass's blocks, in pixels. It should just exceed the texture's elements.",
    )
    passes: int = Field(
        default=3, ge=1, le=5, title="Passes", description="Each pass has blocks of two thirds the last one's size."
    )

    @property
    def blocks(self) -> list[int]:
        return [max(MIN_BLOCK, round(self.block * SHRINKING**index)) for index in range(self.passes)]


def paint(task: Task[QuiltSettings]) -> Canvas:
    settings, source = task.settings, _source(task.style.paintings(), task.settings.block)
    photo, random = task.canvas_photo, np.random.default_rng(settings.seed)
    source_light = _light(source)
    guides = source_light, _matched(_light(photo), source_light)
    work = np.cumsum([0, *(block**-2.0 for block in settings.blocks)])
    painting = None
    for index, block in enumerate(settings.blocks):
        alpha = FIRST_ALPHA + (LAST_ALPHA - FIRST_ALPHA) * index / max(settings.passes - 1, 1)
        quilt = Quilt(source, Size.of(photo), block, guide=Guide(*guides, alpha, painting))
        for share in quilt.lay(random):
            task.report(DONE * float(np.interp(share, [0, 1], work[index : index + 2]) / work[-1]))
        task.report(DONE * float(work[index + 1] / work[-1]), painting := quilt.pixels)
    assert painting is not None
    weight = settings.eased_weight
    return Canvas(cv2.addWeighted(painting, weight, photo, 1 - weight, 0), DONE)


def check_sample(sample: Pixels, block: int) -> None:
    if min(sample.shape[:2]) < block:
        shape = "{}x{}".format(*Size.of(sample))
        raise StyleError(f"The sample is {shape}, which is smaller than a block of {block}: choose a smaller block")


def _validate(style: Style, settings: QuiltSettings, _: Picture | None) -> None:
    for pixels, _share in style.paintings():
        check_sample(pixels, settings.block)


def _source(paintings: list[tuple[Pixels, float]], block: int) -> Pixels:
    QUILT.check_blend(len(paintings), masks=0)
    ((pixels, _),) = paintings
    check_sample(pixels, block)
    size = Size.of(pixels)
    return resize(pixels, size.with_area(max(SOURCE_AREA, size.area * (block / min(size)) ** 2), max_scale=1))


def _light(pixels: Pixels) -> Pixels:
    return cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (0, 0), GUIDE_BLUR)


def _matched(light: Pixels, like: Pixels) -> Pixels:
    """Give `light` the mean and deviation of `like`, or a texture of low contrast would lose the picture."""
    gain = like.std() / max(light.std(), 1)
    return np.rint((light - light.mean()) * gain + like.mean()).clip(0, 255).astype(np.uint8)


def _estimate_cost(photo: Size, output: Size, settings: QuiltSettings) -> CostEstimate:
    blocks = sum(settings.canvas_size(photo).area / (block * 5 / 6) ** 2 for block in settings.blocks)
    return slow_canvas_cost(photo, output, settings, blocks * SECONDS_PER_BLOCK)


QUILT: Method[QuiltSettings] = Method(
    title="Quilt",
    summary="Rebuilds the photo from small pieces of the painting or texture itself, like a mosaic.",
    settings=QuiltSettings,
    paint=paint,
    estimate_cost=_estimate_cost,
    tiers=(Tier("quilt", credits=1, slow=True),),
    needs="painting",
    blends=False,
    validate=_validate,
)
