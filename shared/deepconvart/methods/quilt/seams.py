"""The cheapest cut through an overlap, by dynamic programming."""

import numpy as np

from deepconvart.images import Pixels


def cheapest_seams(errors: Pixels) -> Pixels:
    """Return, for each of `errors` (count, length, width), the seam's column in each row.

    It moves by one column at most.
    """
    count, length, width = errors.shape
    costs = np.full((length, count, width + 2), np.inf, np.float32)
    costs[..., 1:-1] = errors.swapaxes(0, 1)
    turns = np.empty((length, count, width + 2), np.int8)
    for row in range(1, length):
        above = costs[row - 1]
        costs[row, :, 1:-1] += np.minimum(np.minimum(above[:, :-2], above[:, 2:]), above[:, 1:-1])
    left, straight, right = costs[..., :-2], costs[..., 1:-1], costs[..., 2:]
    turns[..., 1:-1] = np.where(straight <= np.minimum(left, right), 0, np.where(left <= right, -1, 1))

    seams, every = np.empty((length, count), int), np.arange(count)
    seams[-1] = costs[-1].argmin(1)
    for row in range(length - 2, -1, -1):
        seams[row] = seams[row + 1] + turns[row, every, seams[row + 1]]
    return seams.T - 1
