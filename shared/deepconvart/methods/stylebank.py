"""StyleBank: each style is one learned filter. A blend fuses the filters linearly, so it costs no more than one."""

from deepconvart.images import Pixels, Size
from deepconvart.methods import canvas
from deepconvart.methods.base import CostEstimate, Method, Task, Tier
from deepconvart.methods.layers import LayeredSettings, paint_in_layers
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays

SECONDS_PER_MEGAPIXEL = 0.4
FULL_BOLDNESS = 0.5  # a bank has no boldness, so a layer that is gentler than this takes a share of the bank


def paint(task: Task[LayeredSettings]) -> Pixels:
    bank, weight = task.style.description("stylebank"), task.settings.eased_weight

    def paint_pass(draft: Pixels, boldness: float, memory: Arrays | None) -> Pixels:
        return paint_once(draft, bank, "stylebank", weight * min(1, boldness / FULL_BOLDNESS), memory=memory)

    photo = canvas.begin(task)
    return canvas.finish(task, paint_in_layers(task, photo, paint_pass), photo)


def _estimate_cost(photo: Size, output: Size, settings: LayeredSettings) -> CostEstimate:
    return canvas.estimate_cost(photo, output, settings, SECONDS_PER_MEGAPIXEL * settings.painted_area)


STYLEBANK = Method(
    title="StyleBank",
    summary="Paints with a filter that was learnt from one painting, and so with its own motifs. Presets have one.",
    settings=LayeredSettings,
    paint=paint,
    reads=canvas.reads,
    estimate_cost=_estimate_cost,
    prepare=lambda _: engine_for("stylebank").prepare("paint"),
    tiers=(Tier("stylebank", credits=1, video=True),),
    needs="bank",
)
