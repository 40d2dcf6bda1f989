"""StyleBank: each style is one learned filter. A blend fuses the filters linearly, so it costs no more than one."""

from functools import partial

from deepconvart.images import Pixels
from deepconvart.methods import canvas
from deepconvart.methods.base import Method, Task, Tier
from deepconvart.methods.canvas import CanvasSettings
from deepconvart.methods.retouch import roughen
from deepconvart.runtime.painter import paint_once


def paint(task: Task[CanvasSettings]) -> Pixels:
    bank, weight = task.style.description("stylebank"), task.settings.eased_weight
    photo = canvas.begin(task)
    painting = paint_once(roughen(photo, weight, task.settings.seed), bank, "stylebank", weight, memory=task.memory)
    return canvas.finish(task, painting, photo)


STYLEBANK = Method(
    title="StyleBank",
    summary="Paints with a filter that was learnt from one painting, and so with its own motifs. Presets have one.",
    settings=CanvasSettings,
    paint=paint,
    reads=canvas.reads,
    effort=partial(canvas.effort, seconds_a_megapixel=0.4),
    tiers=(Tier("stylebank", credits=1, video=True),),
    needs="bank",
)
