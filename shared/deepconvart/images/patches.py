"""Comparing small patches by their lowest DCT coefficients."""

import cv2
import numpy as np

from deepconvart.images import Pixels

OPPONENT_COLOURS = np.array([[0.3, 0.59, 0.11], [0.5, -0.42, -0.08], [-0.17, -0.33, 0.5]], np.float32)
# Each is (vertical frequency, horizontal frequency, channel).
MEANS = [(0, 0, channel) for channel in range(3)]
SHAPES = [(u, v, c) for c, limit in enumerate((6, 2, 2)) for u in range(limit) for v in range(limit - u) if u + v]
COEFFICIENTS = MEANS + SHAPES

UNTHREADED_PRODUCT = 2**18  # multiplications, up to which OpenBLAS uses one thread
CACHED_DISTANCES = 2**17  # as many as fit the processor's cache


def dct_basis(side: int) -> Pixels:
    """Return the matrix from a flattened RGB patch to its `COEFFICIENTS`."""
    cosines = cv2.dct(np.eye(side, dtype=np.float32), flags=cv2.DCT_ROWS).T
    return np.stack([np.kron(np.kron(cosines[u], cosines[v]), OPPONENT_COLOURS[c]) for u, v, c in COEFFICIENTS], 1)


def contrasts(coefficients: Pixels) -> Pixels:
    shapes = coefficients[:, len(MEANS) :]
    return np.sqrt(np.einsum("ij,ij->i", shapes, shapes))


def multiply(rows: Pixels, matrix: Pixels) -> Pixels:
    """Return `rows @ matrix`, in blocks that wake none of OpenBLAS's threads.

    Those spin for a while after each product, which takes a core from OpenVINO and OpenCV.
    """
    block, result = max(1, UNTHREADED_PRODUCT // matrix.size), np.empty((len(rows), matrix.shape[1]), np.float32)
    whole = len(rows) - len(rows) % block
    np.matmul(
        rows[:whole].reshape(-1, block, len(matrix)), matrix, out=result[:whole].reshape(-1, block, len(matrix.T))
    )
    result[whole:] = rows[whole:] @ matrix
    return result


def nearest(queries: Pixels, keys: Pixels) -> Pixels:
    """Return the index of each query's nearest key, by Euclidean distance."""
    table = np.vstack([keys.T, -0.5 * (keys**2).sum(1)])  # with the queries' column of ones, it subtracts the lengths
    queries, batch = np.hstack([queries, np.ones((len(queries), 1), np.float32)]), CACHED_DISTANCES // len(keys)
    return np.concatenate([multiply(queries[i : i + batch], table).argmax(1) for i in range(0, len(queries), batch)])
