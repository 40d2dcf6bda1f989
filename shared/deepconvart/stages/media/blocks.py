"""A ground of rectangles in the painting's own colours, as Mondrian, Klee and Klimt laid them."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from deepconvart.images import Pixels
from deepconvart.images.filters import LUMA, luma, overlay, to_bytes
from deepconvart.stages.media.sheet import Sheet

SIDES = (14, 150)  # in pixels, at a `block_size` of 0 and of 1
JOINTS = (0.6, 2)  # likewise, half of the width of the lines between blocks
CANDIDATES = 5  # random colours, among which a block takes the nearest in luma
NEARNESS = 5  # in 8-bit levels; colours that are about as near are mixed, so that a video's blocks do not jump
OWN_TONE, DETAIL = 0.4, 0.85  # the picture's share of a block's mean luma, and of the light and dark within it
JOINT_LUMA = 25


def blocks(picture: Pixels, sheet: Sheet) -> Pixels:
    side, joint = (float(np.interp(sheet.technique.block_size, (0, 1), each)) for each in (SIDES, JOINTS))
    boxes = list(_divide([0, 0], [*sheet.size[::-1]], side, sheet.random))
    light, labels = luma(picture), np.empty(picture.shape[:2], np.intp)
    for label, box in enumerate(boxes):
        labels[box] = label
    means = np.array([light[box].mean() for box in boxes])[:, None]

    candidates = sheet.random.choice(sheet.colours, (len(boxes), CANDIDATES))
    chances = np.exp(-abs(candidates @ LUMA - means) / NEARNESS)
    colours = np.einsum("bc,bcd->bd", chances / chances.sum(1, keepdims=True), candidates)
    colours += OWN_TONE * (means - colours @ LUMA[:, None]) - DETAIL * means
    ground = to_bytes(colours.astype(np.float32)[labels] + np.float32(DETAIL) * light[..., None])

    from_joint = cv2.distanceTransform(_interiors(labels), cv2.DIST_L1, 3)
    lines = sheet.technique.joints * (joint + 0.5 - from_joint).clip(0, 1)
    ground = overlay(ground, sheet.tones.colour(np.full_like(light, JOINT_LUMA)), lines)
    return overlay(ground, picture, np.maximum(sheet.subject, sheet.faces))


def _divide(start: list[int], end: list[int], side: float, random: Generator) -> Iterator[tuple[slice, ...]]:
    """Cut a rectangle at random, mostly across its length, until the pieces have about this side."""
    lengths = np.subtract(end, start) * random.uniform(0.6, 1.4, 2)
    if lengths.max() < side * random.uniform(1, 2.2):
        yield tuple(map(slice, start, end, strict=True))
        return
    axis, first_end, second_start = lengths.argmax(), end.copy(), start.copy()
    first_end[axis] = second_start[axis] = start[axis] + round((end[axis] - start[axis]) * random.uniform(0.3, 0.7))
    yield from _divide(start, first_end, side, random)
    yield from _divide(second_start, end, side, random)


def _interiors(labels: Pixels) -> Pixels:
    same = [np.diff(labels, axis=axis, prepend=labels.take([0], axis)) == 0 for axis in (0, 1)]
    return (same[0] & same[1]).astype(np.uint8)
