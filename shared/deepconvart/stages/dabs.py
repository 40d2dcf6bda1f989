"""Turning a photo's smooth shading into flat dabs of paint that follow its forms (after Hertzmann 1998)."""

import cv2
import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import Field, edge_directions, luma, overlay, sharpen, smooth_along
from deepconvart.styles.tones import LEVELS

DRAG = (1, 2.2)  # in pixels
SHARPENING = 0.6
DENSITY = 0.9  # dabs in a square of their width
REACHES = (0.6, 1.6)  # half of a dab's length, in widths
TOLERANCE, MAX_TOLERANCE = 3, 40  # a dab stops where the photo differs by this many levels for each pixel of its width
# No two dabs are mixed alike. These are the deviations of their lightness and warmth, as shares of their colour.
TINTS = np.array([[0.03, 0.03, 0.03], [0.018, -0.006, -0.018]])
TINTED_BLACK = 50  # in 8-bit levels; added before tinting, so that dabs show on dark skin too


def paint_dabs(photo: Pixels, box: tuple[slice, slice], mask: Field, width: float, seed: int) -> Pixels:
    """Return the box of the photo, in dabs wherever the mask is above 0.

    Dabs are placed over the whole photo, so that they stay put when a video's box or width changes.
    """
    random = np.random.default_rng(seed).random((int(DENSITY * mask.size / width**2), 5))
    places = (random[:, :2] * mask.shape).astype(int)
    inside = mask[*places.T] > 0
    places, random = places[inside] - [each.start for each in box], random[inside]

    directions = edge_directions(photo[box])
    flat = smooth_along(cv2.bilateralFilter(photo[box], 5, 30, 2), directions, DRAG)
    colours = flat[*places.T].astype(float)
    colours += (colours + TINTED_BLACK) * ((random[:, 2:4] - 0.5) * 12**0.5 @ TINTS)
    steps = directions[*places.T] * width * np.interp(random[:, 4:], (0, 1), REACHES)
    starts, ends = (np.rint(places[:, ::-1] + sign * steps).astype(int).tolist() for sign in (1, -1))
    dabbed, thickness = flat.copy(), round(width)
    for start, end, colour in zip(starts, ends, colours.tolist(), strict=True):
        cv2.line(dabbed, start, end, colour, thickness)

    opacities = np.exp(-((LEVELS / min(TOLERANCE * width, MAX_TOLERANCE)) ** 2))
    opacity = cv2.LUT(luma(cv2.absdiff(dabbed, flat)), opacities)
    return sharpen(cv2.GaussianBlur(overlay(flat, dabbed, opacity), (3, 3), 0.6), SHARPENING, 1.2)
