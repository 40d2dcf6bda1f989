"""A painting's patch dictionary, and the projection of a picture onto it.

Each atom is the mean of a cluster of patches and has no position, so a preset can hold the dictionary without holding
the painting. Projection leaves only colours and edges that the painting has, which removes a network's colour fringes.
"""

from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import to_bytes
from deepconvart.images.patches import (
    COEFFICIENTS,
    MEANS,
    OPPONENT_COLOURS,
    SHAPES,
    contrasts,
    dct_basis,
    multiply,
    nearest,
)
from deepconvart.images.resize import resize

SIDE = 8  # of a patch; patches overlap by half
STEP = SIDE // 2
SCALES = (1, 0.58, 0.33)  # of the painting, for each level's dictionary
ATOMS = (512, 192, 128)
SAMPLES_PER_ATOM = 12
READ_AREA = 512 * 384  # of the painting, when its patches are taken
MAX_ENLARGEMENT = 1.2
CONTRAST_OFFSET = 10  # added to a patch's contrast when clusters are seeded, so that plain patches get some atoms too

DOWN, ACROSS = COEFFICIENTS.index((1, 0, 0)), COEFFICIENTS.index((0, 1, 0))
MEAN_WEIGHT = 0.55  # of a patch's mean colour in a comparison; its shape counts fully
CONTRAST = 1.4  # averaging flattens, so a bolder atom is asked for
ATOM_COLOUR = 0.65  # the atom's share of a patch's mean colour
COLOURED_CONTRASTS = (8, 45)  # plainer patches keep their own, or a smooth sky would break into bands


def at_patch_scale(painting: Pixels) -> Pixels:
    """Resize a painting so that its marks are about as large as those of a canvas."""
    return resize(painting, Size.of(painting).with_area(READ_AREA, MAX_ENLARGEMENT).at_least(SIDE))


def learn_dictionary(painting: Pixels, level: int) -> Pixels:
    """Return the atoms, (count, SIDE, SIDE, 3), in random order: one round of k-means on random patches."""
    size = Size.of(painting).scaled(SCALES[level]).at_least(SIDE)
    every, random = _patches(resize(painting, size)), np.random.default_rng(0)
    count, samples = ATOMS[level], SAMPLES_PER_ATOM * ATOMS[level]
    patches = every[random.integers(every.shape[0], size=samples), random.integers(every.shape[1], size=samples)]
    keys, poses = _keys(_coefficients(patches))
    for pose in range(8):  # all are turned to one pose, so that no atom is spent on another's mirror image
        flipped = _in_pose(patches[poses == pose], pose % 4)
        patches[poses == pose] = _in_pose(flipped, pose & 4)
    chances = contrasts(keys) + CONTRAST_OFFSET
    seeds = random.choice(samples, count, replace=False, p=chances / chances.sum())
    clusters = nearest(keys, keys[seeds])
    order = np.argsort(clusters, kind="stable")
    _, starts, counts = np.unique(clusters[order], return_index=True, return_counts=True)
    atoms = np.add.reduceat(patches[order], starts, dtype=np.float32) / counts[:, None, None, None]
    return np.rint(atoms[np.resize(random.permutation(len(atoms)), count)]).astype(np.uint8)


class Dictionary:
    def __init__(self, atoms: Pixels) -> None:
        self._keys = _keys(_coefficients(atoms))[0]
        self._means = atoms.mean((1, 2), dtype=np.float32)
        taper = np.sin((np.arange(SIDE, dtype=np.float32) + 0.5) * np.pi / SIDE) ** 2  # overlapping tapers sum to 1
        shapes = (atoms - self._means[:, None, None]) * np.outer(taper, taper)[..., None]
        shapes = np.rint(shapes).clip(-128, 127).astype(np.int8)
        self._shapes = np.concatenate([_in_pose(shapes, pose) for pose in range(8)])

    def project(self, picture: Pixels) -> Pixels:
        """Replace each patch by its nearest atom, in the nearest of its eight flips and turns."""
        height, width = picture.shape[:2]
        padded = cv2.copyMakeBorder(
            picture, STEP, STEP + -height % SIDE, STEP, STEP + -width % SIDE, cv2.BORDER_REFLECT
        )
        grid = _patches(padded)[::STEP, ::STEP]
        rows, columns = grid.shape[:2]
        coefficients = np.concatenate([_coefficients(grid[row : row + 8]) for row in range(0, rows, 8)])
        keys, poses = _keys(coefficients, CONTRAST)
        found = nearest(keys, self._keys)

        shapes, chosen = np.zeros(padded.shape, np.int16), (poses * len(self._keys) + found).reshape(rows, columns)
        for row, column in product(range(2), repeat=2):  # the patches of each of these four grids do not overlap
            part = self._shapes.take(chosen[row::2, column::2], axis=0).swapaxes(1, 2)
            part = part.reshape(len(part) * SIDE, -1, 3)
            shapes[row * STEP :, column * STEP :][: part.shape[0], : part.shape[1]] += part

        def interpolated(values: Pixels) -> Pixels:
            """Interpolate a value for each patch to one for each pixel."""
            large = cv2.resize(values.reshape(rows, columns, 3), None, fx=STEP, fy=STEP)
            return large[STEP // 2 :, STEP // 2 :][:height, :width]

        # A plain patch may get a bold atom for its colour alone. Repeated across a sky, that would show the grid.
        own_contrasts = contrasts(keys)
        strengths = to_bytes(255 * own_contrasts / (contrasts(self._keys)[found] + 1))
        strengths = interpolated(cv2.merge([strengths] * 3))
        detail = cv2.multiply(shapes[STEP:, STEP:][:height, :width], strengths, scale=1 / 255, dtype=cv2.CV_16S)
        own = multiply(coefficients[:, : len(MEANS)], np.linalg.inv(OPPONENT_COLOURS).T / SIDE)
        shares = np.interp(own_contrasts, COLOURED_CONTRASTS, (0, ATOM_COLOUR)).astype(np.float32)[:, None]
        means = to_bytes(own + shares * (self._means[found] - own))
        return cv2.add(interpolated(means), detail, dtype=cv2.CV_8U)


def _patches(pixels: Pixels) -> Pixels:
    return np.moveaxis(sliding_window_view(pixels, (SIDE, SIDE), (0, 1)), 2, -1)


def _in_pose(patches: Pixels, pose: int) -> Pixels:
    """Flip and turn patches. The pose's bit 4 transposes. Then bit 1 flips vertically, and bit 2 horizontally."""
    turned = patches.swapaxes(1, 2) if pose & 4 else patches
    return turned[:, :: -1 if pose & 1 else 1, :: -1 if pose & 2 else 1]


def _coefficients(patches: Pixels) -> Pixels:
    return multiply(patches.reshape(-1, len(_BASIS)).astype(np.float32), _BASIS)


def _keys(coefficients: Pixels, contrast: float = 1) -> tuple[Pixels, Pixels]:
    """Return each patch's key in the standard pose, and the pose that turns the standard one into its own.

    In the standard pose a patch darkens to the right, and less steeply downward. A flip only changes the signs of DCT
    coefficients, and a transposition only their order.
    """
    flips = (coefficients[:, DOWN] < 0) + 2 * (coefficients[:, ACROSS] < 0)
    weights = np.array([MEAN_WEIGHT] * len(MEANS) + [contrast] * len(SHAPES), np.float32)
    keys = coefficients * (_SIGNS * weights)[flips]
    steep = keys[:, DOWN] > keys[:, ACROSS]
    keys[steep] = keys[steep][:, _TRANSPOSED]
    return keys, flips + 4 * steep


_BASIS = dct_basis(SIDE)
_SIGNS = np.array([[(-1) ** (p % 2 * u + p // 2 * v) for u, v, _ in COEFFICIENTS] for p in range(4)], np.float32)
_TRANSPOSED = [COEFFICIENTS.index((v, u, c)) for u, v, c in COEFFICIENTS]
