"""Hatching that keeps the tone: a mark shows where the picture is darker than a field of evenly spread thresholds."""

import cv2
import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import Field, blur, luma
from deepconvart.stages.media.sheet import PAPER_LUMA, Sheet

INK_LUMA = 14
ANGLES = (-52, -20, 38)  # in degrees, of the hatching in the lights, the middle tones and the darks
STROKE_LENGTH, STROKE_WIDTH = 24, 1.5  # in pixels
TOOTH = 0.45  # the paper's grain, against the strokes
PRESSURE, SKIN_PRESSURE = 44, 20  # how far a stroke departs from the middle tone, in 8-bit levels

PERIOD = 3.9  # in pixels, between engraved lines
SWELL = 0.04  # in pixels a level: lines bend with the light and dark, and so seem to follow the form
CROSSED_FROM = 0.5  # the darkness at which a second layer of lines begins
SKIN_LINES = 0.7


def chalk(picture: Pixels, sheet: Sheet) -> Pixels:
    light = luma(picture).astype(np.float32)
    darkness = _darkness(light)
    zones = blur(darkness, 3) * (len(ANGLES) - 0.5) + 0.3 * sheet.noise(30) - 0.3
    shares = [(1.3 - abs(zones.clip(0, len(ANGLES) - 1) - index)).clip(0, 1) for index in range(len(ANGLES))]
    strokes = sum(share * _streaks(sheet, angle) for share, angle in zip(shares, ANGLES, strict=True))
    pressure = (PRESSURE + (SKIN_PRESSURE - PRESSURE) * sheet.skin) * (1 - 0.7 * sheet.eyes)
    marks = np.tanh(strokes + TOOTH * sheet.noise(1.3)) * pressure * (5 * darkness * (1 - darkness)).clip(0, 1)
    return sheet.relit(picture, light - marks)


def engraving(picture: Pixels, sheet: Sheet) -> Pixels:
    light = luma(picture).astype(np.float32)
    darkness, bend = _darkness(light), SWELL * blur(light, 4.5) + 0.5 * sheet.noise(14)
    first = np.minimum(darkness, CROSSED_FROM + (darkness - CROSSED_FROM) / 2)
    second = 1 - (1 - darkness) / (1 - first)
    across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in sheet.size))
    flat = down + bend + 4 * sheet.noise(90)
    slanted = 0.6 * across + 0.8 * down + 1.5 * bend + 5 * sheet.noise(70)
    ground, figure = _lines(flat, first), _lines(slanted, first)
    ink = ground + (sheet.subject > 0.5) * (figure - ground)
    ink = 1 - (1 - ink) * (1 - _lines(0.8 * across - 0.6 * down + bend, second))
    share = (1 - (1 - SKIN_LINES) * sheet.skin) * (1 - 0.7 * sheet.eyes)
    return sheet.relit(picture, light - share * (ink - darkness) * (PAPER_LUMA - INK_LUMA))


def _darkness(light: Field) -> Field:
    return ((PAPER_LUMA - light) / (PAPER_LUMA - INK_LUMA)).clip(0, 0.99)


def _streaks(sheet: Sheet, angle: float) -> Pixels:
    """Return noise that is stretched along an angle."""
    noise = sheet.random.standard_normal((256, 256), np.float32)
    turn = np.diag([1 / STROKE_LENGTH, 1 / STROKE_WIDTH]) @ cv2.getRotationMatrix2D((0, 0), angle, 1)
    return cv2.warpAffine(noise, turn, sheet.size, None, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, cv2.BORDER_WRAP)


def _lines(distance: Pixels, width: Field) -> Field:
    """Return the share of each pixel that is covered by lines of this width, which is a share of their period."""
    from_centre = abs(distance % PERIOD - PERIOD / 2)
    half = width * PERIOD / 2
    return (np.minimum(from_centre + 0.6, half) - np.maximum(from_centre - 0.6, -half)).clip(0) / 1.2
