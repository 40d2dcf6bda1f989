"""DeepConvArt 1 and 2: an encoder, a transfer of feature statistics and a decoder, run once for each layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from deepconvart.architecture import Encoder
from deepconvart.images import Pixels, Size
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate, canvas_cost
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays
from deepconvart.stages.layers import LayeredSettings, paint_in_layers
from deepconvart.stages.task import Canvas, Task
from deepconvart.styles.description import describe, mix, without_attention

SECONDS_PER_MEGAPIXEL = {"lite": 0.3, "vgg": 2.5}


class EnhanceSettings(LayeredSettings):
    enhance: float = Field(
        default=0.5, ge=0, le=1, title="Boldness", description="How boldly strokes replace the photo's detail."
    )


class DeepConvArtSettings(EnhanceSettings):
    encoder: Encoder = Field(
        default="lite",
        title="Encoder",
        description="The network that reads both pictures. vgg is the paper's; it is slower, and needs the full extra.",
    )


def paint(task: Task[DeepConvArtSettings], attends: bool, forward: Callable[..., Pixels] = paint_once) -> Canvas:
    """Paint by DeepConvArt 2 if it `attends`, or else by 1. An ablation may replace the `forward` pass."""
    encoder = task.settings.encoder
    return Canvas(paint_layers(task, weighted_description(task, encoder), encoder, attends, forward))


def paint_layers(
    task: Task[Any], style: Arrays, encoder: Encoder, attends: bool, forward: Callable[..., Pixels] = paint_once
) -> Pixels:
    weight = task.settings.eased_weight

    def paint_pass(draft: Pixels, usual: float, running_moments: Arrays | None) -> Pixels:
        enhance = float(np.interp(task.settings.enhance, [0, 0.5, 1], [0, usual, 1]))
        return forward(draft, style, encoder, enhance * weight, weight * attends, running_moments)

    return paint_in_layers(task, paint_pass)


def weighted_description(task: Task[Any], encoder: Encoder) -> Arrays:
    """Return the style's description. A weaker style lies between the painting's and the photo's own."""
    full, weight = task.style.description(encoder), task.settings.eased_weight
    if weight == 1:
        return full
    return full | mix([without_attention(full), describe(task.canvas_photo, encoder)], [weight, 1 - weight])


def _estimate_cost(photo: Size, output: Size, settings: DeepConvArtSettings) -> CostEstimate:
    return canvas_cost(photo, output, settings, SECONDS_PER_MEGAPIXEL[settings.encoder] * settings.painted_area)


def _method(number: int, summary: str) -> Method[DeepConvArtSettings]:
    name = f"deepconvart{number}"
    return Method(
        title=f"DeepConvArt {number}",
        summary=summary,
        settings=DeepConvArtSettings,
        paint=partial(paint, attends=number == 2),
        estimate_cost=_estimate_cost,
        precompile=lambda settings: engine_for(settings.encoder).precompile(
            "paint_attending" if number == 2 else "paint"
        ),
        tiers=(
            Tier(f"{name}/vgg", credits=4, when={"encoder": "vgg"}, extra="full", gpu=True),
            Tier(name, credits=1, video=True),
        ),
    )


DEEPCONVART1 = _method(1, "Gives the photo the painting's overall colours and texture. The fastest method.")
DEEPCONVART2 = _method(2, "Paints each part of the photo like the part of the painting that it most resembles.")
