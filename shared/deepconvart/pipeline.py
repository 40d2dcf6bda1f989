"""The stages of painting a photo, in order. The Python call, the command and the service all come through here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from deepconvart.images import Picture, Pixels
from deepconvart.images.filters import overlay_part
from deepconvart.images.resize import resize
from deepconvart.images.sources import ImageSource
from deepconvart.methods.base import Method
from deepconvart.progress import ProgressCallback, report, subrange
from deepconvart.settings import CanvasSettings, Settings
from deepconvart.stages.colour import fade, preserve_colour
from deepconvart.stages.enlarge import enlarge
from deepconvart.stages.media import apply_technique
from deepconvart.stages.natural import paint_subject
from deepconvart.stages.photo import read_photo
from deepconvart.stages.regions import read_regions
from deepconvart.stages.sizes import output_dpi, output_size
from deepconvart.stages.subject import Subject, subject_for
from deepconvart.stages.task import Canvas, Task
from deepconvart.styles.style import Style


class Painted(NamedTuple):
    photo: Picture  # as it was decoded
    result: Picture


def paint_photo(
    source: ImageSource | Picture,
    style: Style,
    method: Method[Any],
    settings: Settings,
    *,
    side: int | None = None,
    subject: Subject | None = None,
    progress: ProgressCallback | None = None,
    watch: Callable[[Pixels], None] | None = None,
) -> Painted:
    """Run every stage. `side` is a preview's long side.

    To paint one photo in several styles, pass it as `read_photo` returns it, with its `subject`.
    """
    photo = source if isinstance(source, Picture) else read_photo(source, settings, method.input_size, side)
    subject = subject or subject_for(photo.pixels, settings)
    size = output_size(photo.whole_size, settings, side)
    regions = read_regions(photo, style, settings.mask, size)
    result = resize(photo.pixels, size).copy() if settings.mask else photo.pixels

    for index, region in enumerate(regions):
        part = subrange(progress, index / len(regions), (index + 1) / len(regions))
        task = Task(photo, region.style, settings, size, subject, part, watch)
        canvas = stylise(method, task)
        painting = enlarge(task, canvas)
        painting = preserve_colour(task, painting)
        painting = fade(task, painting)
        result = painting if region.opacity is None else overlay_part(result, painting, region.opacity)

    if subject and dict(settings)["subject"] == "photo":
        result = overlay_part(result, resize(photo.pixels, size), subject.mask)
    report(progress, 1)
    alpha = None if photo.alpha is None else resize(photo.alpha, size)
    return Painted(photo, Picture(result, alpha, size, output_dpi(photo, settings, size), crop=photo.crop))


def stylise(method: Method[Any], task: Task[Any]) -> Canvas:
    """Paint the canvas by the method, then paint the subject as the settings ask, then add the medium's marks."""
    if task.settings.style_weight == 0:
        return Canvas(resize(task.photo, task.output))
    if method.crops_frames:
        task = replace(task, style=task.style.unframed)
    canvas = method.paint(task)
    if not isinstance(task.settings, CanvasSettings):
        return canvas
    pixels = paint_subject(task, canvas.pixels)
    pixels = apply_technique(task, pixels)
    return canvas._replace(pixels=pixels)
