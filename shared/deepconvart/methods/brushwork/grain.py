"""Enlarging with the scan's own detail: first what its strokes have below a canvas pixel, then its finest grain."""

from math import ceil, log

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, luma, overlay_part, sharpen, to_bytes
from deepconvart.images.resize import resize
from deepconvart.methods.brushwork.atlas import Atlas
from deepconvart.methods.brushwork.placements import STEP, draw, magnified
from deepconvart.methods.enlarge import LARGEST_STEP, SLIGHT, draft

STROKE_DETAIL = 1.25  # over 1, since blending the patches weakens it
GRAIN, GRAIN_SPREAD = 1.3, 1.2
GRAIN_LIMIT = 9  # in 8-bit levels; what is stronger is the edge of a shape, and not grain
SHARPENING = 0.7
FACE_DETAIL = 0.8  # the photo's share of the detail on eyes and lips


def enlarge_with_grain(
    painting: Pixels, photo: Pixels, output: Size, placements: Pixels, atlas: Atlas, weight: float, eyes: Field | None
) -> Pixels:
    canvas = Size.of(painting)
    scale = max(output) / max(canvas)
    if scale <= SLIGHT:
        return resize(painting, output)

    def add(picture: Pixels, size: Size, texture: Pixels, amount: float, at: float) -> Pixels:
        drawn = draw(magnified(placements, at), texture, size, (STEP * size.width / canvas.width, STEP * size.height / canvas.height))
        drawn = drawn if drawn.ndim == 3 else cv2.cvtColor(drawn, cv2.COLOR_GRAY2RGB)
        larger = cv2.addWeighted(resize(picture, size), 1, drawn, weight * amount, -128 * weight * amount)
        if weight < 1:
            larger = cv2.addWeighted(larger, weight, draft(picture, resize(photo, size), 1), 1 - weight, 0)
        if eyes is not None:
            overlay_part(larger, draft(picture, resize(photo, size), FACE_DETAIL), eyes)
        return larger

    own = max(1, min(scale, atlas.full_scale))
    scan = atlas.pixels(own)
    if own > 1:
        finer = cv2.addWeighted(scan, 1, resize(atlas.pixels(1), Size.of(scan)), -1, 128)
        painting = add(painting, canvas.scaled(own), finer, STROKE_DETAIL, own)
    grain = cv2.subtract(luma(scan), cv2.GaussianBlur(luma(scan), (0, 0), GRAIN_SPREAD), dtype=cv2.CV_32F)
    grain = to_bytes(128 + GRAIN_LIMIT * np.tanh(grain / GRAIN_LIMIT))
    count = ceil(log(scale / own, LARGEST_STEP)) if scale > SLIGHT * own else 0
    for step in range(1, count + 1):
        size = output.scaled((scale / own) ** (step / count - 1))
        painting = add(sharpen(painting, SHARPENING, 0.8), size, grain, GRAIN, own)
    return resize(painting, output)
