"""DeepConvArt 1 and 2: lay the strokes at the chosen size, then enlarge the painting to the size of the result."""

from functools import cache, partial
from itertools import accumulate, pairwise
from math import sqrt

from pydantic import Field

from deepconvart.architecture import Encoder
from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.methods.base import Effort, Method, Settings, Task, Tier
from deepconvart.methods.enlarge import enlarge, steps_between
from deepconvart.methods.retouch import roughen
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.description import describe, mix, without_patterns
from deepconvart.styles.style import Style

EASING = 0.6  # the network shows little below a weight of a third; this spreads the effect over the whole range
SECONDS_A_MEGAPIXEL = {"lite": 0.3, "vgg": 2.5, "result": 0.5}
PANORAMA = 2  # a picture more elongated than this would be painted too thin to recognise
# The share of the photo's own detail that is worked in while the painting is enlarged: up to `size`, and beyond it.
SEEN_DETAIL, UNSEEN_DETAIL = 0.6, 0.3


class DeepConvArtSettings(Settings):
    encoder: Encoder = Field(
        default="lite",
        title="Encoder",
        description="The network that reads both pictures. vgg is the paper's; it is slower, and needs the full extra.",
    )
    size: int = Field(
        default=768,
        ge=256,
        le=2048,
        title="Detail",
        description="The long side at which the photo is painted. Larger keeps more of its detail.",
    )
    stroke: float = Field(
        default=1, ge=0.5, le=2, title="Brush size", description="The size of the strokes, relative to the picture."
    )
    enhance: float = Field(
        default=0.5, ge=0, le=1, title="Boldness", description="How boldly strokes replace the photo's detail."
    )


def paint(task: Task[DeepConvArtSettings], attends: bool) -> Pixels:
    settings, weight = task.settings, task.settings.style_weight**EASING
    seen = _seen_size(Size.of(task.photo), settings)
    canvas = seen.scaled(1 / settings.stroke)
    sizes = [canvas, *steps_between(canvas, task.output)]
    if len(sizes) > 1:
        engine_for("lite").prepare("paint")

    sketch = roughen(resize(task.photo, canvas), weight, settings.seed)
    styles = cache(partial(_weighted_style, task.style, weight, sketch))
    painting = paint_once(
        sketch, styles(settings.encoder), settings.encoder, settings.enhance * weight, weight * attends
    )

    done = list(accumulate(size.area for size in sizes))
    for step, (small, large) in enumerate(pairwise(sizes)):
        task.report(done[step] / done[-1])
        detail = max(1 - weight, SEEN_DETAIL if max(small) < max(seen) else UNSEEN_DETAIL)
        painting = enlarge(painting, resize(task.photo, large), styles("lite"), detail)
    return resize(painting, task.output)


def _seen_size(photo: Size, settings: DeepConvArtSettings) -> Size:
    """The long side is `size`, but a panorama gets the area of a 2:1 picture, if it has that many pixels."""
    panoramic = min(settings.size * sqrt(max(photo) / min(photo) / PANORAMA), max(photo))
    return photo.with_long_side(max(settings.size, panoramic))


def _reads(photo: Size, settings: DeepConvArtSettings) -> Size:
    return _seen_size(photo, settings).scaled(2 / min(settings.stroke, 1))  # twice, so that averaging does the rest


def _effort(photo: Size, output: Size, settings: DeepConvArtSettings) -> Effort:
    canvas = _seen_size(photo, settings).scaled(1 / settings.stroke)
    seconds = canvas.area * SECONDS_A_MEGAPIXEL[settings.encoder] + output.area * SECONDS_A_MEGAPIXEL["result"]
    return Effort(max(canvas.area, output.area) / 1e6, seconds / 1e6)


def _weighted_style(style: Style, weight: float, sketch: Pixels, encoder: Encoder) -> Arrays:
    """A gentler style lies between the painting's description and the photo's own."""
    full = style.description(encoder)
    return (
        full if weight == 1 else full | mix([without_patterns(full), describe(sketch, encoder)], [weight, 1 - weight])
    )


def _method(number: int, summary: str) -> Method[DeepConvArtSettings]:
    name = f"deepconvart{number}"
    return Method(
        title=f"DeepConvArt {number}",
        summary=summary,
        settings=DeepConvArtSettings,
        paint=partial(paint, attends=number == 2),
        reads=_reads,
        effort=_effort,
        tiers=(Tier(f"{name}/vgg", credits=4, when={"encoder": "vgg"}, extra="full", gpu=True), Tier(name, credits=1)),
    )


DEEPCONVART1 = _method(1, "Gives the photo the painting's overall colours and texture. The fastest method.")
DEEPCONVART2 = _method(2, "Paints each part of the photo like the part of the painting that it most resembles.")
