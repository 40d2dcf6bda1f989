"""Rebuilding a layered painting from a real one's patches, coarse to fine (Wexler et al. 2007; Texler et al. 2020)."""

from typing import NamedTuple

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, blur, overlay, sharpen
from deepconvart.images.resize import resize
from deepconvart.methods.brushwork.atlas import Atlas
from deepconvart.methods.brushwork.matching import Matcher
from deepconvart.methods.brushwork.placements import STEP, draw, enlarged, grid_shape
from deepconvart.progress import ProgressCallback
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.dictionary import SCALES
from deepconvart.styles.style import Style

COARSE = 0.5  # the first level's scale
ROUNDS = 2
FINE_PULL = 0.9  # the layers' share of the fine level's target, where a painter would take a small brush
PULL = 0.5  # the share of that which holds between rounds
DRIFT, DRIFT_SPREAD = 24, 4  # in 8-bit levels and pixels: how far the patches' broad colour may be from their target's
SHARPENING = 0.5  # makes up for interpolating and blending
SMALL_BRUSH, SMALL_BRUSH_SPREAD = 0.78, 0.7  # on edges, this share of the layers returns, but for their finest texture


class Rebuilt(NamedTuple):
    pixels: Pixels
    placements: Pixels


def from_patches(layers: Pixels, detail: Field, atlas: Atlas, seed: int, report: ProgressCallback) -> Rebuilt:
    """Rebuild the layers from the scans.

    `detail` is 1 where the layers must be followed closely, and 0 where they need not be.
    """
    canvas, random = Size.of(layers), np.random.default_rng(seed)

    def match(scale: float, painting: Pixels, target: Pixels, start: Pixels | None) -> Rebuilt:
        matcher = Matcher(painting, atlas.chances(scale, STEP), resize(layers, Size.of(target)), random)
        first = matcher.first_matches(target)
        placements = first.copy() if start is None else start
        for done in range(ROUNDS):
            report(scale**2 * (done + 1) / (ROUNDS + 1))
            matcher.improve(placements, target, first)
            drawn = draw(placements, painting, Size.of(target))
            drawn = _recoloured(drawn, target)
            target = overlay(drawn, target, PULL * detail)
        return Rebuilt(drawn, placements)

    coarse = match(COARSE, atlas.pixels(COARSE), resize(layers, canvas.scaled(COARSE)), None)
    painting, start = atlas.pixels(1), enlarged(coarse.placements, 1 / COARSE, grid_shape(canvas))
    fine = match(1, painting, overlay(draw(start, painting, canvas), layers, FINE_PULL * detail), start)
    return fine._replace(pixels=_with_outlines(sharpen(fine.pixels, SHARPENING, 1), layers, detail))


def from_dictionaries(layers: Pixels, detail: Field, style: Style, description: Arrays) -> Pixels:
    """Rebuild the layers for a style that has no scan.

    Atoms are smooth, so a last pass of the network gives back the texture.
    """
    canvas, picture = Size.of(layers), layers
    for level, scale in reversed(list(enumerate(SCALES))):
        size = canvas.scaled(scale)
        target = overlay(resize(picture, size), resize(layers, size), FINE_PULL * detail)
        picture = style.dictionary(level).project(target)
    return _with_outlines(paint_once(picture, description, "lite", enhance=0), layers, detail)


def _with_outlines(picture: Pixels, layers: Pixels, detail: Field) -> Pixels:
    followed = cv2.add(picture, _difference(layers, picture, SMALL_BRUSH_SPREAD), dtype=cv2.CV_8U)
    return overlay(picture, followed, SMALL_BRUSH * detail)


def _recoloured(picture: Pixels, target: Pixels) -> Pixels:
    small = Size.of(picture).scaled(1 / 2)
    drift = _difference(resize(target, small), resize(picture, small), DRIFT_SPREAD / 2)
    return cv2.add(picture, cv2.resize(drift - DRIFT * np.tanh(drift / DRIFT), Size.of(picture)), dtype=cv2.CV_8U)


def _difference(target: Pixels, picture: Pixels, spread: float) -> Pixels:
    return blur(cv2.subtract(target, picture, dtype=cv2.CV_32F), spread)
