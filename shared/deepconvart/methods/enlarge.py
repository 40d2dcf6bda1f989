"""Enlarging a painting so that it keeps its look and gains real detail: resample it, then repaint it faithfully."""

from math import ceil, log

import cv2

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, overlay_part
from deepconvart.images.resize import resize
from deepconvart.memory import make_room
from deepconvart.runtime.painter import paint_once
from deepconvart.runtime.weights import Arrays

SLIGHT = 1.2  # an enlargement this small is as sharp without repainting
LARGEST_STEP = 2.4
SMOOTHING = 0.6  # the deviation of a blur that keeps the decoder's pixel-sized grit from being enlarged too
SEAM_MARGIN = 48  # seams differ in their low frequencies, which are replaced


def steps_between(start: Size, end: Size) -> list[Size]:
    """The sizes to repaint at, evenly spaced and ending at `end`."""
    ratio = max(end) / max(start)
    if ratio <= SLIGHT:
        return []
    count = ceil(log(ratio, LARGEST_STEP))
    return [end.scaled(ratio ** (step / count - 1)) for step in range(1, count + 1)]


def enlarge(painting: Pixels, photo: Pixels, style: Arrays, detail: float, spared: Field | None) -> Pixels:
    """Enlarge the painting to the photo's size, working in the share `detail` of what only the photo shows.

    `spared` is the share of the repainting that each place does without.
    """
    small, large = Size.of(painting), Size.of(photo)
    make_room(large.area)
    strokes = cv2.GaussianBlur(painting, (5, 5), SMOOTHING)
    drafted = draft(strokes, photo, detail)
    repainted = paint_once(drafted, style, "lite", boldness=0, margin=SEAM_MARGIN)
    make_room(large.area)
    if spared is not None:
        overlay_part(repainted, drafted, spared)
    del drafted  # it may be 150 MB

    # Each repainting would raise the contrast a little, so the smaller painting's low frequencies are put back.
    coarse = small.scaled(1 / 2)
    drift = cv2.subtract(resize(painting, coarse), resize(repainted, coarse), dtype=cv2.CV_16S)
    return cv2.add(repainted, resize(drift, large), dtype=cv2.CV_8U)


def draft(painting: Pixels, photo: Pixels, detail: float) -> Pixels:
    """As `enlarge`, without the repainting that sharpens the strokes."""
    without_photo = cv2.addWeighted(painting, 1, resize(photo, Size.of(painting)), -detail, 0, dtype=cv2.CV_16S)
    return cv2.addWeighted(resize(without_photo, Size.of(photo)), 1, photo, detail, 0, dtype=cv2.CV_8U)
