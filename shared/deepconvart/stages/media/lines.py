"""Outlines, by a difference of Gaussians that is smoothed along the edges (Kang et al. 2007)."""

import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import blur, luma, overlay, smooth_along
from deepconvart.stages.media.sheet import Sheet

SPREADS = (0.75, 1.7)  # in pixels
REACHES = (1, 2, 3.5)
THRESHOLD, FULL = 1.0, 4.5  # the differences, in 8-bit levels, at which a line begins and is fully dark
SKIN_THRESHOLD = 2.2  # a faint line on skin is a wrinkle
BUSY, BUSY_SPREAD = 0.6, 8  # among many lines only the strongest are drawn
PRESSURE = 0.18  # how much a line's weight wanders
INK_LUMA = 30


def outlines(picture: Pixels, sheet: Sheet) -> Pixels:
    grey = 16 * np.sqrt(luma(sheet.forms), dtype=np.float32)  # so that a dark face gets as many lines as a light one
    valleys = smooth_along(blur(grey, SPREADS[1]) - blur(grey, SPREADS[0]), sheet.directions, REACHES)
    threshold = THRESHOLD + (SKIN_THRESHOLD - THRESHOLD) * sheet.skin * (1 - sheet.eyes)
    threshold += BUSY * blur(valleys.clip(0), BUSY_SPREAD)
    opacity = ((valleys * (1 + PRESSURE * sheet.noise(12)) - threshold) / (FULL - THRESHOLD)).clip(0, 1) * sheet.inside
    return overlay(picture, np.minimum(picture, sheet.tones.ramp[INK_LUMA].astype(np.uint8)), opacity)
