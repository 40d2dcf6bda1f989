"""Where to cut a picture that is too large to paint at once."""

from itertools import product
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from deepconvart.architecture import STRIDE

Region = tuple[slice, slice]


class Tile(NamedTuple):
    window: Region  # of the picture: what the network sees
    kept: Region  # of the window: what is far enough from its cut edges to be right


def tile(height: int, width: int, area: int, margin: int) -> list[Tile]:
    """Return windows of one shape and about `area` pixels at most, whose kept parts cover the picture once.

    The sides and the margin are multiples of the stride, and so is each origin, which keeps the strokes aligned.
    """
    side = max(int(sqrt(area)), area // min(height, width))
    return [
        Tile((rows[0], columns[0]), (rows[1], columns[1]))
        for rows, columns in product(_spans(height, side, margin), _spans(width, side, margin))
    ]


def sample(height: int, width: int, area: int, side: int) -> list[Region]:
    """Return evenly spread patches: the whole picture, or about `area` pixels of it."""
    density = min(1, sqrt(area / (height * width)))

    def spread(length: int) -> list[slice]:
        patch = min(side, length)
        starts = np.linspace(0, (length - patch) // STRIDE, ceil(density * length / patch)).astype(int) * STRIDE
        return [slice(start, start + patch) for start in starts]

    return list(product(spread(height), spread(width)))


def _spans(length: int, side: int, margin: int) -> list[Region]:
    if length <= side:
        return [(slice(0, length), slice(0, length))]
    count = ceil((length - 2 * margin) / (side - 2 * margin))
    step = ceil((length - 2 * margin) / count / STRIDE) * STRIDE
    window = step + 2 * margin
    spans, covered = [], 0
    while covered < length:
        start = min(max(covered - margin, 0), length - window)
        end = length if start + window == length else start + window - margin
        spans.append((slice(start, start + window), slice(covered - start, end - start)))
        covered = end
    return spans
