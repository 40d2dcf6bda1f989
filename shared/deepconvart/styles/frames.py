"""What in a scan is not the painting's brushwork: a frame or mat, and the places of signatures and captions."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import downsample

ANALYSIS_SIDE = 256
MAX_FRAME_WIDTH = 0.27  # of a side
STEP = 7  # in 8-bit levels; a smaller change across a line is not an edge
STRAIGHT = 0.85  # the share of a line's middle along which a frame's edge must run
PLAIN = 4  # in 8-bit levels: most of a mat is this near to one colour
MARGIN = 0.012  # of a side, which is cut inside that edge for its shadow
# As shares of the height and width. Signatures, seals and titles are nearly always in a corner or at an edge.
UPPER_CORNER, LOWER_CORNER, FOOT, SIDE = (0.3, 0.15), (0.22, 0.18), (0.12, 1), (1, 0.06)


def without_frame(scan: Pixels) -> Pixels:
    """Crop each side to the innermost straight edge that runs along it."""
    if min(Size.of(scan)) < ANALYSIS_SIDE // 4:
        return scan
    small = downsample(scan, Size(ANALYSIS_SIDE, ANALYSIS_SIDE))
    sides = [np.rot90(small, turns) for turns in range(4)]
    widths = [_frame_width(side) for side in sides]
    framed = np.count_nonzero(widths) >= 3  # a lone edge may be a horizon or a tree
    top, right, bottom, left = (
        width if framed or _is_mat(side, width) else 0 for side, width in zip(sides, widths, strict=True)
    )
    width, height = Size.of(scan)
    return scan[round(top * height) : round((1 - bottom) * height), round(left * width) : round((1 - right) * width)]


def unsigned(size: Size) -> Pixels:
    """Return a mask that is 0 where a painting may bear writing, and 1 elsewhere."""
    mask = np.ones(size[::-1], np.uint8)
    for view, shares in ((mask, UPPER_CORNER), (mask[::-1], LOWER_CORNER), (mask[::-1], FOOT), (mask, SIDE)):
        down, across = np.multiply(shares, mask.shape).astype(int)
        view[:down, :across] = view[:down, ::-1][:, :across] = 0
    return mask


def _frame_width(small: Pixels) -> float:
    """Return the frame's share of the height, at the top."""
    depth = int(MAX_FRAME_WIDTH * ANALYSIS_SIDE)
    band = small[: depth + 3, depth : ANALYSIS_SIDE - depth]
    change = cv2.subtract(band[3:], band[:-3], dtype=cv2.CV_32F)
    steps = abs(change).max(2) > STEP
    alike = (change * change.mean(1, keepdims=True)).sum(2) > 0  # texture changes both ways, and an edge one way
    edges = np.flatnonzero((steps & alike).mean(1) > STRAIGHT)
    return (edges[-1] + 2) / ANALYSIS_SIDE + MARGIN if len(edges) else 0


def _is_mat(small: Pixels, width: float) -> bool:
    """Return whether the top of the picture is plain, but for any caption."""
    band = small[: round(width * ANALYSIS_SIDE) + 1]
    return bool(np.median(abs(band - np.median(band, (0, 1)))) < PLAIN)
