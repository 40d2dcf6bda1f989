"""Enlarging with the scan's own detail: first what its strokes have below a canvas pixel, then its finest grain."""

from math import ceil, log
from typing import Any

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import luma, overlay_part, sharpen, to_bytes
from deepconvart.images.resize import resize
from deepconvart.memory import release_memory
from deepconvart.methods.brushwork.atlas import Atlas
from deepconvart.methods.brushwork.placements import STEP, draw, magnified
from deepconvart.stages.enlarge import MAX_STEP, MIN_STEP, NEUTRAL, SPARED_SKIN, add_light, photo_detail, resampled
from deepconvart.stages.task import Task

STROKE_DETAIL = 1.25  # over 1, since blending the patches weakens it
GRAIN, GRAIN_SPREAD = 1.3, 1.2
GRAIN_LIMIT = 9  # in 8-bit levels; what is stronger is the edge of a shape, and not grain
SHARPENING = 0.5


def enlarge_with_grain(task: Task[Any], painting: Pixels, placements: Pixels, atlas: Atlas) -> Pixels:
    canvas, weight, subject = Size.of(painting), task.settings.eased_weight, task.subject
    scale = max(task.output) / max(canvas)
    scan_scale = max(1, min(scale, atlas.full_scale))
    scan, placements = atlas.pixels(scan_scale), magnified(placements, scan_scale)

    def with_texture(picture: Pixels, size: Size, texture: Pixels, amount: float, spared: float = 0) -> Pixels:
        release_memory(size.area)
        drawn = draw(placements, texture, size, (STEP * size.width / canvas.width, STEP * size.height / canvas.height))
        if subject and spared:
            overlay_part(drawn, np.full_like(drawn, NEUTRAL), spared * subject.skin)
        larger = resampled(task, picture, size)
        add_light(larger, drawn, weight * amount)
        if subject and subject.faces.any() and max(Size.of(picture)) < max(Size.of(task.photo)):
            add_light(larger, photo_detail(task, Size.of(picture), size, share=0), weight)
        return larger

    if scan_scale > 1:
        finer = cv2.addWeighted(scan, 1, resize(atlas.pixels(1), Size.of(scan)), -1, NEUTRAL)
        painting = with_texture(painting, canvas.scaled(scan_scale), finer, STROKE_DETAIL, SPARED_SKIN)
    rest, grain = scale / scan_scale, _grain(scan)
    count = ceil(log(rest, MAX_STEP)) if rest > MIN_STEP else 0
    for step in range(1, count + 1):
        size = task.output.scaled(rest ** (step / count - 1))
        painting = with_texture(sharpen(painting, SHARPENING, 0.8), size, grain, GRAIN)
    return resize(painting, task.output)


def _grain(scan: Pixels) -> Pixels:
    finest = cv2.subtract(luma(scan), cv2.GaussianBlur(luma(scan), (0, 0), GRAIN_SPREAD), dtype=cv2.CV_32F)
    return to_bytes(NEUTRAL + GRAIN_LIMIT * np.tanh(finest / GRAIN_LIMIT))
