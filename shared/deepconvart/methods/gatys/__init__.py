"""Gatys et al. 2016: optimise the pixels against VGG. Starting from DeepConvArt's result, it needs few steps."""

from time import monotonic
from typing import Literal

from pydantic import Field

from deepconvart import extras
from deepconvart.images import Pixels, Size
from deepconvart.methods import deepconvart
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate, slow_canvas_cost
from deepconvart.methods.deepconvart import DeepConvArtSettings
from deepconvart.settings import CanvasSettings
from deepconvart.stages.enlarge import enlarge
from deepconvart.stages.layers import SINGLE_PASS
from deepconvart.stages.task import Canvas, Task
lazy from deepconvart.methods.gatys.optimise import optimise_image

MAX_AREA = 1280**2  # of the canvas that is optimised; VGG's gradients take gigabytes
WHOLE_AREA, STRIPS_COST = 600_000, 1.5  # a CPU reads a larger canvas in strips, which takes this much longer
SECONDS_PER_MEGAPIXEL_STEP = 10  # with the coarse steps that go with it
DONE = 0.95  # the share of the time before the canvas is enlarged


class GatysSettings(CanvasSettings):
    steps: int = Field(
        default=60,
        ge=1,
        le=1000,
        title="Steps",
        description="Steps of optimisation at the painted size. Half as many come first, at half of it.",
    )
    time_limit: int | None = Field(
        default=None,
        ge=1,
        le=86400,
        title="Time limit",
        description="Seconds after which optimising stops, and the best picture so far is finished.",
    )
    backbone: Literal["vgg16", "vgg19"] = Field(
        default="vgg16", title="Backbone", description="The network that judges the picture."
    )

    def canvas_size(self, photo: Size) -> Size:
        """Return the size that is optimised. In this method `stroke` scales the painting, not the canvas."""
        return self.detail_size(photo).with_area(MAX_AREA, max_scale=1)


def paint(task: Task[GatysSettings]) -> Canvas:
    settings, paintings = task.settings, task.style.paintings()
    deadline = monotonic() + (settings.time_limit or float("inf"))
    extras.require("full", "gatys")
    painting = start = _initial_image(task)
    for share, painting in optimise_image(start, task.canvas_photo, paintings, settings):
        task.report(DONE * share, painting)
        if monotonic() > deadline:
            break
    return Canvas(painting, DONE)


def _initial_image(task: Task[GatysSettings]) -> Pixels:
    """Return a single pass of DeepConvArt 2, at the size of the canvas that is optimised."""
    settings = DeepConvArtSettings(**task.settings.model_dump(include={*CanvasSettings.model_fields}) | SINGLE_PASS)
    single_pass = Task(task.picture, task.style, settings, Size.of(task.canvas_photo))
    return enlarge(single_pass, deepconvart.paint(single_pass, attends=True))


def _estimate_cost(photo: Size, output: Size, settings: GatysSettings) -> CostEstimate:
    area = settings.canvas_size(photo).area
    step = area / 1e6 * SECONDS_PER_MEGAPIXEL_STEP * (STRIPS_COST if area > WHOLE_AREA else 1)
    optimising = min(settings.steps * step, settings.time_limit or float("inf"))
    return slow_canvas_cost(photo, output, settings, optimising + 2 * step)  # and the targets


GATYS = Method(
    title="Gatys",
    summary="Refines DeepConvArt's result stroke by stroke. It takes minutes.",
    settings=GatysSettings,
    paint=paint,
    estimate_cost=_estimate_cost,
    tiers=(Tier("gatys", credits=1, extra="full", gpu=True),),
    needs="painting",
)
