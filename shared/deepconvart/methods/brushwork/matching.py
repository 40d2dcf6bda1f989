"""Finding the painting's patch for each cell: PatchMatch (Barnes et al. 2009), with turns and flips.

Half of the cells, in a chequerboard, improve at once, so each step is a few array operations.
"""

from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import edge_directions
from deepconvart.images.patches import MEANS, contrasts, dct_basis, multiply, nearest
from deepconvart.methods.brushwork.placements import STEP, centres, grid_shape, moved, place

TAPS = 6  # a patch is compared at this many points a side
CANDIDATES = 1536  # random patches, among which each cell's first match is the nearest
MEAN_WEIGHT = 0.55  # of a patch's mean colour in a comparison; its shape counts fully
NOISE = 20  # is added to each squared distance, so that the factors below also decide among near-perfect matches
COHERENCE = 0.8  # the factor for each neighbour whose patch is continued, which keeps strokes whole
SAME_PLACE = 2.5  # in pixels
RICHNESS, CONTRAST_OFFSET = 0.9, 18  # a cost is divided by this power of a patch's contrast, or flat ones would win
CALM, BOLDER = 25, 2  # a patch costs more if its contrast is over CALM + BOLDER x the layers', so a sky stays calm
REUSE, REUSE_CELL = 0.05, 8  # the cost of a place for each time that it is used more than the mean
NUDGES = (1.2, 3)  # deviations of random moves, in pixels
NEIGHBOURS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


class Matcher:
    def __init__(self, painting: Pixels, chances: Pixels, layers: Pixels, random: Generator) -> None:
        self.painting, self.chances, self.random = _soften(painting), chances, random
        shape = grid_shape(Size.of(layers))
        self.upright = place(centres(shape), np.broadcast_to([1, 0], (*shape, 2)))
        own = contrasts(_keys(_soften(layers), self.upright.reshape(-1, 3, 2))).reshape(shape)
        self.boldest = CALM + BOLDER * cv2.blur(own, (3, 3))

    def first_matches(self, target: Pixels) -> Pixels:
        """Return each cell's nearest random patch.

        Patches are compared along their own edges, so strokes follow the target's forms.
        """
        running = self.chances.cumsum(dtype=float)
        drawn = np.searchsorted(running, self.random.uniform(0, running[-1], CANDIDATES), "right")
        origins = np.column_stack(np.unravel_index(drawn, self.chances.shape)[::-1])
        reversals, flips = self.random.choice([-1, 1], (2, CANDIDATES))
        candidates = place(origins, _at(edge_directions(self.painting), origins) * reversals[:, None], flips)

        cells = centres(grid_shape(Size.of(target)))
        aligned = place(cells, _at(edge_directions(target), cells)).reshape(-1, 3, 2)
        wanted, keys = _keys(_soften(target), aligned), _keys(self.painting, candidates)
        chosen, plainest = nearest(wanted, keys), np.argsort(contrasts(keys))[: CANDIDATES // 8]
        too_bold = contrasts(keys)[chosen] > self.boldest.ravel()
        chosen[too_bold] = plainest[nearest(wanted, keys[plainest])[too_bold]]
        found = candidates[chosen]
        found[:, :2] = aligned[:, :2].swapaxes(1, 2) @ found[:, :2]
        return found.reshape(*cells.shape[:2], 3, 2)

    def improve(self, placements: Pixels, target: Pixels, others: Pixels) -> None:
        """Let each cell try its placement in `others`, its neighbours' continuations and small moves."""
        shape, target = placements.shape[:2], _soften(target)
        for parity in range(2):
            cells = np.argwhere(np.indices(shape).sum(0) % 2 == parity)
            beside = ((cells + step).clip(0, np.subtract(shape, 1)) for step in NEIGHBOURS)
            continued = [moved(placements[*each.T], STEP * (cells - each)[:, ::-1]) for each in beside]
            wanted, reuse = _keys(target, self.upright[*cells.T]), self._reuse(placements)
            cost = partial(self._costs, wanted, self.boldest[*cells.T], continued, reuse)

            best = placements[*cells.T]
            lowest = cost(best)
            for trial in (others[*cells.T], *continued, *NUDGES):
                if not isinstance(trial, np.ndarray):
                    trial = moved(best, self.random.normal(0, trial, (len(best), 2)))
                costs = cost(trial)
                better = costs < lowest
                best[better], lowest[better] = trial[better], costs[better]
            placements[*cells.T] = best

    def _costs(self, wanted: Pixels, boldest: Pixels, continued: list[Pixels], reuse: Pixels, trial: Pixels) -> Pixels:
        keys, origins = _keys(self.painting, trial), trial[:, 2]
        difference, contrast = keys - wanted, contrasts(keys)
        costs = (np.einsum("ij,ij->i", difference, difference) + NOISE) / (contrast + CONTRAST_OFFSET) ** RICHNESS
        costs *= np.maximum(contrast / boldest, 1) ** 4
        for neighbour in continued:
            costs[np.hypot(*(origins - neighbour[:, 2]).T) < SAME_PLACE] *= COHERENCE
        return np.where(_at(self.chances, origins), costs * _at(reuse, origins / REUSE_CELL - 0.5), np.inf)

    def _reuse(self, placements: Pixels) -> Pixels:
        """Return a factor that grows with each place's use, which keeps one motif from filling a sky."""
        shape = np.floor_divide(self.chances.shape, REUSE_CELL) + 1
        places = (placements[..., 2, ::-1].reshape(-1, 2) // REUSE_CELL).astype(int)
        counts = np.bincount(np.ravel_multi_index(places.T, shape, "clip"), minlength=shape.prod())
        return 1 + REUSE * cv2.GaussianBlur(counts.reshape(shape) / counts.mean(), (3, 3), 0)


def _keys(picture: Pixels, placements: Pixels) -> Pixels:
    points = multiply(placements.reshape(-1, 6), _POINTS).reshape(len(placements), -1, 2)
    batches = (points[start : start + 4096] for start in range(0, len(points), 4096))
    taps = (cv2.remap(picture, each, None, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT) for each in batches)
    return np.vstack([multiply(each.reshape(len(each), -1).astype(np.float32), _BASIS) for each in taps])


def _soften(picture: Pixels) -> Pixels:
    """Blur a picture, since taps are two pixels apart and would alias."""
    return cv2.GaussianBlur(picture, (5, 5), 0.8)


def _at(field: Pixels, points: Pixels) -> Pixels:
    columns, rows = np.moveaxis(np.rint(points).astype(int), -1, 0)
    return field[rows.clip(0, field.shape[0] - 1), columns.clip(0, field.shape[1] - 1)]


_OFFSETS = (np.arange(TAPS) - (TAPS - 1) / 2) * 2 * STEP / TAPS
_POINTS = np.kron([np.tile(_OFFSETS, TAPS), _OFFSETS.repeat(TAPS), np.ones(TAPS**2)], np.eye(2)).astype(np.float32)
_BASIS = dct_basis(TAPS)
_BASIS[:, : len(MEANS)] *= MEAN_WEIGHT
