"""Flat fields of ink, and watercolour's glazes (after Bousseau et al. 2006)."""

import cv2
import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import blur, displace, luma, overlay, smooth_along, to_bytes
from deepconvart.stages.media.sheet import Sheet

INK_STEP, INK_EDGE = 44, 9  # in 8-bit levels, between a print's tones; and how sharply they meet
SKIN_STEPS = 0.55
WOOD_GRAIN = 2.5  # in 8-bit levels

GLAZE, GLAZE_EDGE = 0.26, 7  # the optical density of one glaze, and how sharply it ends
GLAZED = 0.8  # the share of the shading that is laid in glazes
GLAZE_WANDER = 0.16  # in glazes
WOBBLE = 0.9  # in pixels
WET = 3  # in pixels: how far colour runs where the paper was wet
# A wash is never mixed evenly. These are the deviations of its density toward blue and toward rose, by channel.
PIGMENTS = np.array([[0.12, -0.05], [0.01, 0.06], [-0.13, -0.02]], np.float32)
SHADOW_COLOUR = np.array([0.05, 0.01, -0.1], np.float32)  # painters mix their greys with blue
DARK_EDGES, POOLING, GRANULATION = 2.2, 0.12, 0.06
TOOTH = 0.007  # the deviation of the paper's own lightness, as a share of it


def flat(picture: Pixels, sheet: Sheet) -> Pixels:
    smooth = smooth_along(cv2.medianBlur(picture, 3), sheet.directions, (1, 2))
    light = luma(smooth).astype(np.float32)
    stepped = INK_STEP * _steps((light + 21) / INK_STEP, INK_EDGE) - 21
    shift = (stepped - light) * (1 - (1 - SKIN_STEPS) * sheet.skin) + WOOD_GRAIN * sheet.noise(1.5)
    return overlay(cv2.add(smooth, cv2.merge([shift] * 3), dtype=cv2.CV_8U), picture, sheet.eyes)


def wash(picture: Pixels, sheet: Sheet) -> Pixels:
    loose = 1 - np.maximum(sheet.eyes, 0.6 * sheet.skin)
    moved = displace(picture, WOBBLE * sheet.noise(5, (2,)) * loose[..., None], cv2.INTER_LINEAR)
    wet = (sheet.noise(70) - 0.2).clip(0, 1) * (1 - sheet.subject)
    density = cv2.log(sheet.paper / np.maximum(overlay(moved, blur(moved, WET), wet), 4, dtype=np.float32)).clip(0)

    pigments = cv2.transform(sheet.noise(75, (2,)) + sheet.noise(28, (2,)) / 2, PIGMENTS) + SHADOW_COLOUR
    density *= 1 + pigments * ((1 - sheet.tones.monochrome) * (1 - sheet.skin) * (1 - sheet.subject / 2))[..., None]

    grey = blur(cv2.transform(density, np.full((1, 3), 1 / 3)), 0.8) + 0.01
    wander = GLAZE_WANDER * (sheet.noise(48) + sheet.noise(11) / 3 + sheet.noise(2.5) / 7) * (grey / GLAZE).clip(0, 1)
    glazed = GLAZE * _steps(np.sqrt(grey / GLAZE) * 1.5 + wander * loose, GLAZE_EDGE) ** 2 / 2.25
    glazed = grey + (glazed - grey) * GLAZED * loose * (1 - wet)
    glazed += DARK_EDGES * loose * (glazed - blur(glazed, 2)).clip(0, 0.12)
    pools = POOLING * loose * (sheet.noise(45) + sheet.noise(14) / 2)
    uneven, tooth = 1 + (pools + GRANULATION * sheet.noise(1.5)) / (1 + grey), TOOTH * sheet.noise(2)
    return to_bytes(sheet.paper * cv2.exp(-density * (glazed / grey * uneven)[..., None] + tooth[..., None]))


def _steps(values: Pixels, sharpness: float) -> Pixels:
    """Round to whole numbers, softly."""
    whole = np.floor(values)
    return whole + 0.5 + 0.5 * np.tanh(sharpness * (values - whole - 0.5))
