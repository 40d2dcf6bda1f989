"""StyleBank: each style is one learned filter. A blend fuses the filters linearly, so it costs no more than one."""

from deepconvart.images import Pixels, Size
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate, canvas_cost
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays
from deepconvart.stages.layers import LayeredSettings, paint_in_layers
from deepconvart.stages.task import Canvas, Task

SECONDS_PER_MEGAPIXEL = 0.4
FULL_ENHANCE = 0.5  # a bank has no `enhance`, so a layer that is gentler than this takes a share of the bank


def paint(task: Task[LayeredSettings]) -> Canvas:
    bank, weight = task.style.description("stylebank"), task.settings.eased_weight

    def paint_pass(draft: Pixels, enhance: float, running_moments: Arrays | None) -> Pixels:
        return paint_once(
            draft, bank, "stylebank", weight * min(1, enhance / FULL_ENHANCE), running_moments=running_moments
        )

    return Canvas(paint_in_layers(task, paint_pass))


def _estimate_cost(photo: Size, output: Size, settings: LayeredSettings) -> CostEstimate:
    return canvas_cost(photo, output, settings, SECONDS_PER_MEGAPIXEL * settings.painted_area)


STYLEBANK = Method(
    title="StyleBank",
    summary="Paints with a filter that was learnt from one painting, and so with its own motifs. Presets have one.",
    settings=LayeredSettings,
    paint=paint,
    estimate_cost=_estimate_cost,
    precompile=lambda _: engine_for("stylebank").precompile("paint"),
    tiers=(Tier("stylebank", credits=1, video=True),),
    needs="bank",
)
