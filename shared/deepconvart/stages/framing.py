"""Choosing the part of a photo that fills a print of another shape."""

from typing import NamedTuple

import cv2
import numpy as np

from deepconvart.images import Crop, Pixels, Size
from deepconvart.images.crop import largest_within
from deepconvart.images.resize import resize
from deepconvart.stages.subject import Subject, detect_subject

STEPS = 1000  # the places that are tried, along the side that is cut
TIE = 0.02  # scores that differ by less are equal, so that a passer-by's face does not move the crop
HAIR = 0.7  # how far a head reaches above its face, in faces
HAT = 1.5  # the same, for as much as the subject's mask shows there
EARS = 0.3  # the same, to each side and below
ROOM = 0.08  # that is left around a head if it can be, as a share of the crop
CROWN = 0.25  # the top share of a figure, which stands for its head if no face is seen


class Box(NamedTuple):
    """A weighted rectangle, whose edges are shares of the photo's sides."""

    left: float
    top: float
    right: float
    bottom: float
    weight: float


def frame(photo: Pixels, whole: Size, shape: Size) -> Crop:
    """Return the largest crop of this shape, around the subject. `photo` is a small copy of one of the size `whole`."""
    if (kept := largest_within(whole, shape)) == whole:
        return Crop(0, 0, 1, 1)
    return place(detect_subject(photo), kept.width / whole.width, kept.height / whole.height)


def place(subject: Subject, width: float, height: float) -> Crop:
    """Keep faces first, then eyes, heads, room around them, and most of the subject. Centre on what is left."""
    axis, share = (0, width) if width < height else (1, height)
    starts = np.linspace(0, 1 - share, STEPS + 1)
    mask = resize(subject.mask, Size.of(subject.faces))
    faces = _boxes(subject.faces)
    heads = [_head(face, mask) for face in faces] or [_crown(figure, mask) for figure in _boxes(mask)]
    for boxes, room in ((faces, 0), (_boxes(subject.eyes), 0), (heads, 0), (heads, ROOM * share)):
        if boxes:
            starts = _best(starts, _boxes_kept(boxes, axis, starts, share, room))
    if mask.any():
        starts = _best(starts, _mass_kept(mask.sum(axis), starts, share))
    start = float(starts[len(starts) // 2])
    return Crop(start, 0, width, height) if axis == 0 else Crop(0, start, width, height)


def _best(starts: Pixels, scores: Pixels) -> Pixels:
    return starts[scores >= scores.max() - TIE]


def _boxes_kept(boxes: list[Box], axis: int, starts: Pixels, share: float, room: float) -> Pixels:
    """Return, for each start, the weighted share of the boxes that is kept. Half a face is worse than none of it."""
    table = np.array(boxes)
    low, high = (table[:, axis] - room).clip(0, 1), (table[:, axis + 2] + room).clip(0, 1)
    overlap = np.minimum(high, starts[:, None] + share) - np.maximum(low, starts[:, None])
    inside = (overlap / np.minimum(high - low, share)).clip(0, 1)
    return (inside * (2 * inside - 1)) @ table[:, 4] / table[:, 4].sum()


def _mass_kept(profile: Pixels, starts: Pixels, share: float) -> Pixels:
    places, before = np.linspace(0, 1, len(profile) + 1), np.cumsum([0, *profile]) / profile.sum()
    return np.interp(starts + share, places, before) - np.interp(starts, places, before)


def _boxes(field: Pixels) -> list[Box]:
    width, height = Size.of(field)
    _, _, parts, _ = cv2.connectedComponentsWithStats((field > 0.5).astype(np.uint8))
    return [Box(x / width, y / height, (x + w) / width, (y + h) / height, area) for x, y, w, h, area in parts[1:]]


def _head(face: Box, mask: Pixels) -> Box:
    width, height = face.right - face.left, face.bottom - face.top
    above = _extent(mask, face._replace(top=face.top - HAT * height))
    top = min(face.top - HAIR * height, above.top)
    return Box(face.left - EARS * width, top, face.right + EARS * width, face.bottom + EARS * height, face.weight)


def _crown(figure: Box, mask: Pixels) -> Box:
    return _extent(mask, figure._replace(bottom=figure.top + CROWN * (figure.bottom - figure.top)))


def _extent(mask: Pixels, box: Box) -> Box:
    """Return the subject's bounding box within a box or, where there is no subject, the box's last row."""
    width, height = Size.of(mask)
    left, top = round(box.left * width), max(0, round(box.top * height))
    rows, columns = np.nonzero(mask[top : round(box.bottom * height) + 1, left : round(box.right * width)] > 0.5)
    if not rows.size:
        return box._replace(top=box.bottom - 1 / height)
    across, down = left + columns, top + rows
    return Box(
        across.min() / width, down.min() / height, (across.max() + 1) / width, (down.max() + 1) / height, box.weight
    )
