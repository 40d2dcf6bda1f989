"""DeepConvArt 1 and 2: lay the strokes at the chosen size, then enlarge the painting to the size of the result."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from deepconvart.architecture import Encoder
from deepconvart.images import Pixels, Size
from deepconvart.methods import canvas
from deepconvart.methods.base import CostEstimate, Method, Task, Tier
from deepconvart.methods.layers import LayeredSettings, paint_in_layers
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays

SECONDS_PER_MEGAPIXEL = {"lite": 0.3, "vgg": 2.5}


class BoldSettings(LayeredSettings):
    enhance: float = Field(
        default=0.5, ge=0, le=1, title="Boldness", description="How boldly strokes replace the photo's detail."
    )


class DeepConvArtSettings(BoldSettings):
    encoder: Encoder = Field(
        default="lite",
        title="Encoder",
        description="The network that reads both pictures. vgg is the paper's; it is slower, and needs the full extra.",
    )


def paint(task: Task[DeepConvArtSettings], attends: bool) -> Pixels:
    encoder, photo = task.settings.encoder, canvas.begin(task)
    style = canvas.weighted_description(task, photo, encoder)
    painting = paint_canvas(task, photo, style, encoder, attends)
    return canvas.finish(task, painting, photo)


def paint_canvas(task: Task[Any], photo: Pixels, style: Arrays, encoder: Encoder, attends: bool) -> Pixels:
    weight = task.settings.eased_weight

    def paint_pass(draft: Pixels, usual: float, memory: Arrays | None) -> Pixels:
        boldness = float(np.interp(task.settings.enhance, [0, 0.5, 1], [0, usual, 1]))
        return paint_once(draft, style, encoder, boldness * weight, weight * attends, memory=memory)

    return paint_in_layers(task, photo, paint_pass)


def _estimate_cost(photo: Size, output: Size, settings: DeepConvArtSettings) -> CostEstimate:
    return canvas.estimate_cost(
        photo, output, settings, SECONDS_PER_MEGAPIXEL[settings.encoder] * settings.painted_area
    )


def _method(number: int, summary: str) -> Method[DeepConvArtSettings]:
    name = f"deepconvart{number}"
    return Method(
        title=f"DeepConvArt {number}",
        summary=summary,
        settings=DeepConvArtSettings,
        paint=partial(paint, attends=number == 2),
        reads=canvas.reads,
        estimate_cost=_estimate_cost,
        prepare=lambda settings: engine_for(settings.encoder).prepare("paint_attending" if number == 2 else "paint"),
        tiers=(
            Tier(f"{name}/vgg", credits=4, when={"encoder": "vgg"}, extra="full", gpu=True),
            Tier(name, credits=1, video=True),
        ),
    )


DEEPCONVART1 = _method(1, "Gives the photo the painting's overall colours and texture. The fastest method.")
DEEPCONVART2 = _method(2, "Paints each part of the photo like the part of the painting that it most resembles.")
