"""Placements: for each cell of a grid over the canvas, the patch of a painting that is laid there.

A placement is a (3, 2) matrix. It takes `(x, y, 1)`, a point relative to the cell's centre, to a point of the painting.
So a patch may be turned by any angle or flipped, and the same placements can be drawn at any resolution.
"""

from itertools import product
from math import ceil

import cv2
import numpy as np

from deepconvart.images import Pixels, Size

STEP = 6  # between cells, in pixels; a patch is twice as wide
WINDOW_POWER = 4  # a higher one blends less of the neighbouring patches, which blurs less and shows more seams
MAX_BAND_WIDTH = 2**14  # OpenCV remaps fewer than 32,768 columns at once


def grid_shape(size: Size) -> tuple[int, int]:
    """Return the rows and columns of cells. The first cell's centre is the picture's corner."""
    return ceil(size.height / STEP) + 1, ceil(size.width / STEP) + 1


def centres(shape: tuple[int, int]) -> Pixels:
    return STEP * np.moveaxis(np.indices(shape, np.float32)[::-1], 0, -1) - 0.5


def place(origins: Pixels, directions: Pixels, flips: Pixels | int = 1) -> Pixels:
    """Return placements whose x axis points in each direction. A flip of -1 reverses the y axis."""
    across = directions[..., ::-1] * [-1, 1] * np.expand_dims(flips, -1)
    return np.stack([directions, across, origins], -2, dtype=np.float32)


def moved(placements: Pixels, offsets: Pixels) -> Pixels:
    """Return the placements that continue these at an offset on the canvas."""
    result = placements.copy()
    result[..., 2, :] += offsets[..., :1] * placements[..., 0, :] + offsets[..., 1:] * placements[..., 1, :]
    return result


def enlarged(placements: Pixels, scale: float, shape: tuple[int, int]) -> Pixels:
    """Return the same patches for a canvas and a painting that are both larger by `scale`."""
    wanted = (centres(shape) + 0.5) / scale
    cells = np.minimum(np.rint(wanted / STEP).astype(int), np.subtract(placements.shape[1::-1], 1))
    return magnified(moved(placements[cells[..., 1], cells[..., 0]], wanted - STEP * cells), scale)


def magnified(placements: Pixels, scale: float) -> Pixels:
    """Return placements at the same points of a painting that is larger by `scale`."""
    result = placements.copy()
    result[..., 2, :] = (result[..., 2, :] + 0.5) * scale - 0.5
    return result


def draw(placements: Pixels, painting: Pixels, size: Size, step: tuple[float, float] = (STEP, STEP)) -> Pixels:
    """Blend the overlapping patches into a picture, on which the cells are `step` pixels apart, across and down."""
    result = np.empty((*size[::-1], *painting.shape[2:]), np.uint8)
    (columns, across, right), (rows, down, lower) = (_cells(*each) for each in zip(size, step, strict=True))
    for row, left in product(np.unique(rows), range(0, size.width, MAX_BAND_WIDTH)):
        ys, xs = slice(*np.searchsorted(rows, [row, row + 1])), slice(left, left + MAX_BAND_WIDTH)
        corners = []
        for below, beside in product(range(2), repeat=2):
            x_axes, y_axes, origins = placements[row + below, columns[xs] + beside].swapaxes(0, 1)
            line = origins + (across[xs, None] - beside * step[0]) * x_axes
            points = line.ravel() + (down[ys, None] - below * step[1]) * y_axes.ravel()
            points = points.reshape(len(points), -1, 2)
            corners.append(cv2.remap(painting, points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))
        sideways, downward = np.meshgrid(right[xs], lower[ys])
        top, bottom = (cv2.blendLinear(corners[x], corners[x + 1], 1 - sideways, sideways) for x in (0, 2))
        result[ys, xs] = cv2.blendLinear(top, bottom, 1 - downward, downward)
    return result


def _cells(length: int, step: float) -> tuple[Pixels, Pixels, Pixels]:
    """Return, for each pixel along a side, the cell before it, its distance from that, and the next cell's share."""
    cells, offsets = np.divmod(np.arange(length, dtype=np.float32) + 0.5, step)
    return cells.astype(int), offsets, 1 / (1 + np.tan(offsets / step * np.pi / 2 + 1e-3) ** -WINDOW_POWER)
