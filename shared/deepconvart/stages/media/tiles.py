"""A mosaic. Tiles are set in rows that follow the outlines, as in Roman work, and are smaller on faces."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import blur, to_bytes
from deepconvart.images.resize import resize
from deepconvart.stages.media.sheet import Sheet

SCALE = 2  # tiles are cut on a larger sheet, which smooths their edges
SIDES = (17, 8)  # in its pixels: of the ground's tiles, and of those of faces
MIN_OUTLINE_LENGTH = 50  # in pixels
TINTS = np.array([[0.055, 0.055, 0.055], [0.02, 0, -0.02]])  # how much stones differ in lightness and in warmth
GROUT, GROUT_SHARE, GROUT_DARKENING = np.array([120, 112, 100], np.float32), 0.35, 0.62


def tiles(picture: Pixels, sheet: Sheet) -> Pixels:
    size = sheet.size.scaled(SCALE)
    distances, fine = _from_outlines(sheet, size), cv2.resize(sheet.faces, size) > 0.3
    centres = np.where(fine, *(_centres(distances, side) for side in SIDES[::-1]))
    centres[0, 0] = 0
    _, labels = cv2.distanceTransformWithLabels(centres, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    colours = blur(picture, 1)[*(np.argwhere(centres == 0) // SCALE).T]
    colours = to_bytes(colours * (1 + sheet.random.standard_normal((len(colours), 2)) @ TINTS))
    borders = cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).clip(0, 1)
    rounded = (3 * cv2.GaussianBlur(borders, (0, 0), 1.2) - 0.6).clip(0, 1)
    stones, joints = resize(colours.take(labels.astype(np.intp) - 1, axis=0), sheet.size), resize(rounded, sheet.size)
    grout = GROUT_DARKENING * ((1 - GROUT_SHARE) * stones.astype(np.float32) + GROUT_SHARE * GROUT)
    laid = stones + joints[..., None] * (grout - stones) + 3 * sheet.noise(1.5)[..., None]
    return to_bytes(laid + blur(picture - laid, 12))  # the grout must not darken the picture


def _from_outlines(sheet: Sheet, size: Size) -> Pixels:
    """Return each pixel's distance from the nearest long outline.

    A video has only its border, so that its tiles stay put.
    """
    edges = np.full(size[::-1], 255, np.uint8)
    if not sheet.is_video:
        found, _ = cv2.findContours(cv2.Canny(blur(sheet.forms, 1.5), 40, 110), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.polylines(edges, [SCALE * line for line in found if len(line) > 2 * MIN_OUTLINE_LENGTH], False, 0)
    cv2.rectangle(edges, (0, 0), (size.width - 1, size.height - 1), 0)
    return cv2.distanceTransform(edges, cv2.DIST_L2, 5)


def _centres(distances: Pixels, side: int) -> Pixels:
    """Return a picture that is 0 at the centres of tiles of this side, and 1 elsewhere."""
    bands = ((distances / side + 0.5).astype(np.uint8) % 2).astype(np.uint8)
    centres = np.ones_like(bands)
    for row in cv2.findContours(bands, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = row[:, 0]
        along = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T).cumsum()
        places = np.linspace(0, along[-1], max(1, round(along[-1] / side / 1.08)), endpoint=False)
        centres[*points[np.searchsorted(along, places)].T[::-1]] = 0
    return centres
