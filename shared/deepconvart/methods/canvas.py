"""What the methods share that lay strokes on a canvas of the chosen size, and then enlarge it."""

from math import sqrt
from typing import Any, Literal

from pydantic import Field

from deepconvart.architecture import Encoder
from deepconvart.images import Pixels, Size
from deepconvart.images.resize import downsample, resize
from deepconvart.methods.base import CostEstimate, Settings, Task
from deepconvart.methods.enlarge import MAX_STEP, enlarge
from deepconvart.methods.faces import soften_faces
from deepconvart.methods.media import apply_technique
from deepconvart.methods.media.sheet import Sheet
from deepconvart.methods.natural import make_natural
from deepconvart.methods.subject import Subject, detect_subject
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.description import describe, mix, without_attention

PANORAMA = 2  # a picture more elongated than this would be painted too thin to recognise
EASING = 0.6  # the networks show little below a weight of a third; this spreads the effect over the whole range
SEEN_DETAIL, UNSEEN_DETAIL = 0.6, 0.3
PAINTED = 0.6  # about the share of the time that is spent once a network has painted the canvas
FINISHING_SECONDS = 0.5  # a megapixel of the canvas, for the subject, the dictionary and the technique
ENLARGING_SECONDS = 0.04  # a megapixel of the result


class CanvasSettings(Settings):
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
    subject: Literal["natural", "painted", "photo"] = Field(
        default="natural",
        title="People and pets",
        description="natural paints them in their own colours, painted treats them like the rest, "
        "and photo leaves them as they are.",
    )
    gentle_faces: bool = Field(
        default=True, title="Gentle on faces", description="Find faces, and paint them less boldly than the rest."
    )

    @property
    def eased_weight(self) -> float:
        return self.style_weight**EASING

    @property
    def shows_photo(self) -> bool:
        return self.style_weight < 1 or bool(self.mask) or self.preserve_color or self.subject == "photo"

    @property
    def network_only(self) -> bool:
        """Whether a preset's technique is left out."""
        return False

    def detail(self, seen: bool) -> float:
        """The share of the photo's detail that an enlargement works in, up to `size` if `seen`, or else beyond it."""
        return max(1 - self.eased_weight, SEEN_DETAIL if seen else UNSEEN_DETAIL)

    def detail_size(self, photo: Size) -> Size:
        """The long side is `size`, but a panorama gets the area of a 2:1 picture, if it has that many pixels."""
        panoramic = min(self.size * sqrt(max(photo) / min(photo) / PANORAMA), max(photo))
        return photo.with_long_side(max(self.size, panoramic))

    def canvas_size(self, photo: Size) -> Size:
        return self.detail_size(photo).scaled(1 / self.stroke)


def reads(photo: Size, settings: CanvasSettings) -> Size:
    return settings.detail_size(photo).scaled(MAX_STEP / min(settings.stroke, 1))


def estimate_cost(photo: Size, output: Size, settings: CanvasSettings, seconds_per_megapixel: float) -> CostEstimate:
    canvas = settings.canvas_size(photo).area / 1e6
    seconds = canvas * (seconds_per_megapixel + FINISHING_SECONDS) + output.area / 1e6 * ENLARGING_SECONDS
    return CostEstimate(max(canvas, output.area / 1e6), seconds)


def estimate_long_cost(photo: Size, output: Size, settings: CanvasSettings, seconds: float) -> CostEstimate:
    """For a canvas that takes many seconds. Each of them is charged as a megapixel."""
    rest = estimate_cost(photo, output, settings, seconds_per_megapixel=1)
    return CostEstimate(rest.megapixels + seconds, rest.seconds + seconds)


def subject_for(photo: Pixels, settings: Settings) -> Subject | None:
    """Find the photo's subject, if the settings use it."""
    if not isinstance(settings, CanvasSettings) or not settings.style_weight:
        return None
    if settings.subject == "painted" and not settings.gentle_faces:
        return None
    subject = detect_subject(downsample(photo, settings.detail_size(Size.of(photo))))
    return subject if settings.gentle_faces else subject._replace(faces=0 * subject.faces)


def begin(task: Task[Any]) -> Pixels:
    """The photo at the canvas's size."""
    return resize(task.photo, task.settings.canvas_size(Size.of(task.photo)))


def finish(task: Task[Any], painting: Pixels, photo: Pixels, done: float = PAINTED) -> Pixels:
    """From the painted canvas, and the photo at its size, to the result. `done` is the share of the time so far."""
    painting = finish_canvas(task, painting, photo)
    # A video enlarges its frames once they are steady.
    return enlarge(task, painting, done) if task.memory is None else painting


def finish_canvas(task: Task[Any], painting: Pixels, photo: Pixels) -> Pixels:
    """Paint the subject as the settings ask, and then the marks of the style's medium."""
    settings, painting = task.settings, _finish_subject(task, painting, photo)
    if settings.network_only or not any(task.style.technique):
        return painting
    return apply_technique(painting, Sheet(task, photo), settings.eased_weight)


def _finish_subject(task: Task[Any], painting: Pixels, photo: Pixels) -> Pixels:
    """Soften the faces that are painted like the rest, and give a natural subject its own look."""
    settings, subject = task.settings, task.subject
    if subject is None:
        return painting
    painting = soften_faces(painting, photo, subject.faces * painted_like_the_rest(subject, settings))
    if settings.subject == "painted":
        return painting
    return make_natural(painting, photo, subject, task.style.tones.monochrome, settings.eased_weight, settings.seed)


def painted_like_the_rest(subject: Subject, settings: CanvasSettings) -> Pixels | float:
    """Return 0 where the subject will be given back its own look, and 1 elsewhere, at the size of its faces' map."""
    return 1 if settings.subject == "painted" else 1 - downsample(subject.mask, Size.of(subject.faces)).clip(0, 1)


def weighted_description(task: Task[Any], photo: Pixels, encoder: Encoder) -> Arrays:
    """A gentler style lies between the painting's description and the photo's own."""
    full, weight = task.style.description(encoder), task.settings.eased_weight
    return (
        full if weight == 1 else full | mix([without_attention(full), describe(photo, encoder)], [weight, 1 - weight])
    )
