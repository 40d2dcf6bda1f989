"""UStyle (Siddique et al. 2025): move an underwater photo into another's water, and keep it a photograph."""

from math import sqrt
from typing import Literal

import numpy as np
from pydantic import Field

from deepconvart import extras
from deepconvart.images import Picture, Pixels, Size, filters
from deepconvart.images.resize import resize
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.methods.ustyle import depth
from deepconvart.runtime.models import MODELS
from deepconvart.settings import Images, Settings
from deepconvart.stages.task import Canvas, Task
from deepconvart.styles.style import Style
lazy from deepconvart.methods.ustyle.transfer import transfer_water

WORKING_AREA = 512 * 384
STRIDE = MODELS["ustyle"].stride
STRENGTH = 0.85  # the last of the way costs most of the likeness to the photo
RADIUS, EPSILON = 16, 0.008**2  # of the guided filter


class UStyleSettings(Settings):
    depth: Images = Field(
        default=(),
        max_length=1,
        json_schema_extra={"maxItems": 1},
        title="Depth map",
        description="The photo's depth, as 8- or 16-bit grey. By default it is estimated.",
    )
    depth_bright: Literal["near", "far"] = Field(
        default="near", title="Bright in the depth map", description="Whether the depth map is bright near or far."
    )


def paint(task: Task[UStyleSettings]) -> Canvas:
    settings, paintings = task.settings, task.style.paintings()
    extras.require("full", "ustyle")
    photo = at_working_size(task.photo)
    if settings.depth:
        nearness = depth.read_map(settings.depth[0], task.picture, Size.of(photo), settings.depth_bright == "far")
    else:
        nearness = depth.estimate(photo)
    water = np.sum([share * estimate_waterbody(pixels) for pixels, share in paintings], axis=0)
    task.report(0.2)
    weight = depth.farness(nearness) * settings.style_weight
    return Canvas(transfer_waterbody(resize(task.photo, task.output), photo, nearness, water, weight))


def transfer_waterbody(
    large: Pixels, photo: Pixels, nearness: filters.Field, water: Pixels, weight: filters.Field
) -> Pixels:
    """Change the photo at its working size, and give the same change to a copy of any size."""
    decoded = transfer_water(photo, depth.water_colour(photo, nearness), water, STRENGTH * weight)
    return filters.guided_filter(large, decoded, RADIUS, EPSILON)


def estimate_waterbody(pixels: Pixels) -> Pixels:
    small = at_working_size(pixels)
    return depth.water_colour(small, depth.estimate(small))


def at_working_size(pixels: Pixels) -> Pixels:
    return resize(pixels, _working_size(Size.of(pixels)))


def _validate(_: Style, settings: UStyleSettings, photo: Picture | None) -> None:
    if photo and settings.depth:
        depth.read_map(settings.depth[0], photo, _working_size(photo.size), settings.depth_bright == "far")


def _working_size(size: Size) -> Size:
    scale = sqrt(WORKING_AREA / size.area)
    return Size(*(min(max(round(side * scale / STRIDE), 2), 64) * STRIDE for side in size))


USTYLE = Method(
    title="UStyle",
    summary="For underwater photos: gives the water the colour of another photo's, and leaves near things their own.",
    settings=UStyleSettings,
    paint=paint,
    input_size=lambda photo, _: _working_size(photo),
    estimate_cost=lambda _, output, __: CostEstimate(output.area / 1e6, 3 + 0.3 * output.area / 1e6),
    tiers=(Tier("ustyle", credits=4, extra="full"),),
    photographic=True,
    needs="painting",
    validate=_validate,
)
