"""Painting coarse to fine. A network's strokes have a fixed size in pixels, so broad ones need a small canvas."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from pydantic import Field

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import edge_directions, overlay, sharpen, smooth_along
from deepconvart.images.resize import resize
from deepconvart.runtime.weights import Arrays
from deepconvart.settings import CanvasSettings
from deepconvart.stages.guide import Guide, fit_colours, raise_contrast
from deepconvart.stages.natural import painted_like_the_rest
from deepconvart.stages.task import Task


class Layer(NamedTuple):
    scale: float  # of the canvas
    enhance: float  # when the setting of that name is at its default
    detail: float = 0  # the share of the guide that replaces the layer below, on the photo's edges
    plain: float = 1  # the layer's opacity where the photo has no edges


LAYERS = {
    1: [Layer(1, 0.5)],
    2: [Layer(0.5, 0.8), Layer(1, 0.35, 0.65, 0.6)],
    3: [Layer(0.29, 0.9), Layer(0.58, 0.8, 0.75, 0.9), Layer(1, 0.45, 0.5, 0.4)],
    4: [Layer(0.17, 0.9), Layer(0.29, 0.9, 0.5), Layer(0.58, 0.8, 0.55, 0.8), Layer(1, 0.45, 0.4, 0.4)],
}
SINGLE_PASS: dict[str, Any] = {"layers": 1, "subject": "painted"}  # the settings with which the paper paints
NOISE = 2  # in 8-bit levels
FACE_DETAIL = 0.6  # as `Layer.detail`, for a whole face; eyes get all of it
PLAIN_COLOUR = 0.4  # the guide's share of the colour in plain places, where a layer would scatter the painting's
DRAG, DRAG_SHARPENING = (0.75, 1.5), 0.5  # the last draft is dragged along its edges, by these many pixels
LAST_RESTRAINT, LAST_RESTRAINT_SCALE = 0.85, 0.29  # the last layer's fine strokes are left as they are
PROJECTION = 0.8  # the share of the last layer that its projection replaces
GRAIN, GRAIN_SPREAD = 0.6, 0.8  # atoms are smooth, so this share of the layer's finest texture stays
ENLARGED_DETAIL = 0.55  # against a single pass; more of the photo would show through the broad strokes as speckle

# One pass of a network: from a draft, the layer's `enhance` and its running moments to a painting.
Pass = Callable[[Pixels, float, Arrays | None], Pixels]


class LayeredSettings(CanvasSettings):
    layers: int = Field(
        default=3,
        ge=1,
        le=len(LAYERS),
        title="Layers",
        description="Coats of paint, from broad strokes to fine. More are looser; 1 stays close to the photo.",
    )

    @property
    def painted_area(self) -> float:
        """The area of all layers, in canvases."""
        return sum(layer.scale**2 for layer in LAYERS[self.layers])

    @property
    def network_only(self) -> bool:
        return self.layers == 1

    def detail(self, seen: bool) -> float:
        return max(1 - self.eased_weight, super().detail(seen) * (1 if self.layers == 1 else ENLARGED_DETAIL))


def paint_in_layers(task: Task[Any], paint_pass: Pass) -> Pixels:
    """Paint the canvas with one pass of a network for each layer."""
    photo = task.canvas_photo
    settings, style, canvas = task.settings, task.style, Size.of(photo)
    weight, (first, *later) = settings.eased_weight, LAYERS[settings.layers]

    def paint(draft: Pixels, layer: Layer) -> Pixels:
        moments = None if task.running_moments is None else task.running_moments.setdefault(layer.scale, {})
        return paint_pass(draft, layer.enhance, moments)

    small = resize(photo, canvas.scaled(first.scale))
    painting = paint(add_noise(small, weight, settings.seed), first)
    if not later:
        return painting

    guide = Guide(photo, style.tones, fit_colours(small, painting), weight)
    painting = guide.calm_colours(painting, PLAIN_COLOUR)
    for layer in later:
        size = canvas.scaled(layer.scale)
        below = resize(guide.restrain(painting, Size.of(painting)), size)
        draft = overlay(below, guide.pixels(size), _guide_share(task, guide, layer))
        if size == canvas:
            dragged = sharpen(smooth_along(draft, edge_directions(draft), DRAG), DRAG_SHARPENING, 1.2)
            draft = cv2.addWeighted(draft, 1 - weight, dragged, weight, 0)
        painting = overlay(draft, paint(draft, layer), layer.plain + (1 - layer.plain) * guide.edges)

    painting = guide.restrain(painting, canvas.scaled(LAST_RESTRAINT_SCALE), LAST_RESTRAINT)
    smooth = sharpen(painting, -GRAIN, GRAIN_SPREAD)
    change = cv2.subtract(style.dictionary().project(painting), smooth, dtype=cv2.CV_16S)
    painting = cv2.addWeighted(painting, 1, change, weight * PROJECTION, 0, dtype=cv2.CV_8U)
    return raise_contrast(painting, style.tones, weight)


def add_noise(pixels: Pixels, strength: float, seed: int) -> Pixels:
    """Add faint grey noise. Without it, a network fills smooth areas with mechanical hatching."""
    size = Size.of(pixels)
    noise = np.random.default_rng(seed).standard_normal(size.scaled(1 / 4)[::-1], np.float32)
    levels = np.rint(resize(noise * (NOISE * strength), size)).astype(np.int16)
    return cv2.add(pixels, cv2.merge([levels] * 3), dtype=cv2.CV_8U)


def _guide_share(task: Task[Any], guide: Guide, layer: Layer) -> Pixels:
    share = layer.detail * guide.edges
    if (subject := task.subject) and task.settings.gentle_faces:
        # A natural face is restored later, and needs strokes to take from.
        faces = np.maximum(FACE_DETAIL * subject.faces, subject.eyes) * painted_like_the_rest(subject, task.settings)
        share = np.maximum(share, cv2.resize(faces, Size.of(share)))
    return 1 - guide.weight * (1 - share)
