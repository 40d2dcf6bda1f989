"""Image quilting (Efros and Freeman 2001): lay blocks of a source so that they agree where they overlap."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from deepconvart.images import Pixels, Size
from deepconvart.methods.quilt.seams import cheapest_seams
from deepconvart.methods.quilt.search import Search

Mode = Literal["random", "overlap", "seam"]

TOLERANCE = 0.1  # any block within this share of the least error may be chosen
SLACK = 1  # in squared levels a sample; without it, the one exact match would always win and copy the source
# A guided block's place in the source is made this much worse for the next ones, or it would fill a whole sky.
WEAR, WORN_PIXELS, RECOVERY = 0.3, 3, 0.85
MIDDLE = np.float32(128)


class Place(NamedTuple):
    top: int
    left: int
    laid: tuple[bool, ...]  # whether its left, top, right and bottom overlap blocks that are laid before it


class Guide(NamedTuple):
    """The correspondence maps of texture transfer: blocks are also chosen for how well `source` matches `target`."""

    source: Pixels
    target: Pixels
    alpha: float  # the share of the error that is about fitting in, with the neighbours and with `previous`
    previous: Pixels | None


@dataclass
class Quilt:
    source: Pixels
    size: Size
    block: int
    mode: Mode = "seam"
    wrap: bool = False
    guide: Guide | None = None

    def __post_init__(self) -> None:
        self.overlap = 0 if self.mode == "random" else max(2, self.block // 6)
        layers, target = [self.source], [np.zeros((*self.size[::-1], 3), np.uint8)]
        if self.guide:
            layers.append(self.guide.source)
            target = [target[0] if self.guide.previous is None else self.guide.previous, self.guide.target]
        self._layers = np.dstack(layers) - MIDDLE
        self._search = Search(self._layers, self.block)
        self._wear = np.zeros(self._search.positions, np.float32)
        self._canvas = np.pad(np.dstack(target), [(0, self.block), (0, self.block), (0, 0)], mode="symmetric")
        self._owners = np.zeros(self._canvas.shape[:2], np.int32)

    @property
    def pixels(self) -> Pixels:
        return np.ascontiguousarray(self._canvas[: self.size.height, : self.size.width, :3])

    @property
    def seams(self) -> Pixels:
        """A mask that is True where one block meets another."""
        owners = self._owners[: self.size.height, : self.size.width]
        return (np.diff(owners, axis=0, append=owners[-1:]) != 0) | (np.diff(owners, append=owners[:, -1:]) != 0)

    def lay(self, random: Generator) -> Iterator[float]:
        """Lay the blocks, and yield the share that is done as it goes."""
        waves, laid = self._waves(), 0
        total, weighing = sum(map(len, waves)), cache(self._weights)
        for wave in waves:
            windows = [self._window(place) for place in wave]
            old = np.stack([self._canvas[window] for window in windows]) - MIDDLE
            new = np.stack([self._choose(x, weighing(p.laid), p.laid, random) for x, p in zip(old, wave, strict=True)])
            taken = self._cut(old[..., :3] - new[..., :3], wave)
            for window, block, mask in zip(windows, (new[..., :3] + MIDDLE).astype(np.uint8), taken, strict=True):
                laid += 1
                self._canvas[(*window, slice(3))] = np.where(mask[..., None], block, self._canvas[window][..., :3])
                self._owners[window] = np.where(mask, laid, self._owners[window])
            self._wear *= RECOVERY
            yield laid / total

    def _waves(self) -> list[list[Place]]:
        """Group the blocks into slanted lines.

        Those of a line do not touch, so their seams can be cut together, with the same result as in raster order.
        """
        tops, lefts = (self._starts(length) for length in self.size[::-1])
        waves = defaultdict(list)
        for row, top in enumerate(tops):
            for column, left in enumerate(lefts):
                laid = (column > 0, row > 0, self.wrap and left == lefts[-1], self.wrap and top == tops[-1])
                waves[row * (len(lefts) if self.wrap else 2) + column].append(Place(top, left, laid))
        return [waves[index] for index in sorted(waves)]

    def _starts(self, length: int) -> list[int]:
        step = self.block - self.overlap
        if self.wrap:  # spread so that the last block overlaps the first
            count = ceil(length / step)
            return [index * length // count for index in range(count)]
        return list(range(0, max(length - self.overlap, 1), step))

    def _window(self, place: Place) -> tuple[slice, slice] | tuple[Pixels, ...]:
        if not self.wrap:
            return np.s_[place.top : place.top + self.block, place.left : place.left + self.block]
        offsets = np.arange(self.block)
        return np.ix_((place.top + offsets) % self.size.height, (place.left + offsets) % self.size.width)

    def _weights(self, laid: tuple[bool, ...]) -> Pixels:
        """Return each sample's weight in a block's error. Each term of the error is a mean over its own samples."""
        strips = np.zeros((self.block, self.block), np.float32)
        for side in np.flatnonzero(laid).tolist():
            _from_side(strips, side)[:, : self.overlap] = 1
        colour = strips / max(3 * float(strips.sum()), 1)
        if self.guide is None:
            return np.dstack([colour] * 3)
        whole = np.full_like(strips, 1 / self.block**2)
        colour = self.guide.alpha * (colour + (self.guide.previous is not None) * whole / 3)
        return np.dstack([colour] * 3 + [(1 - self.guide.alpha) * whole])

    def _choose(self, old: Pixels, weights: Pixels, laid: tuple[bool, ...], random: Generator) -> Pixels:
        if self.guide or (self.overlap and any(laid)):
            errors = self._search.errors(old, weights, bytes(laid))
            errors += self._wear
            least = max(cv2.minMaxLoc(errors)[0], 0)
            good = np.flatnonzero(errors <= least * (1 + TOLERANCE) + SLACK)
            top, left = divmod(good[random.integers(len(good))], errors.shape[1])
            if self.guide:
                near = tuple(slice(max(0, at - WORN_PIXELS), at + WORN_PIXELS + 1) for at in (top, left))
                self._wear[near] += WEAR * least
        else:
            top, left = random.integers(self._search.positions)
        return self._layers[top : top + self.block, left : left + self.block]

    def _cut(self, differences: Pixels, wave: list[Place]) -> Pixels:
        """Return a mask for each block, which is True on the new side of all its seams."""
        taken = np.ones(differences.shape[:3], bool)
        cuts = [(index, side) for index, place in enumerate(wave) for side in range(4) if place.laid[side]]
        if not (cuts and self.overlap):
            return taken
        seams = np.full((len(cuts), self.block), self.overlap // 2)
        if self.mode == "seam":
            errors = np.einsum("nhwc,nhwc->nhw", differences, differences)
            seams = cheapest_seams(np.stack([_from_side(errors[i], side)[:, : self.overlap] for i, side in cuts]))
        for (index, side), beyond in zip(cuts, np.arange(self.overlap) >= seams[..., None], strict=True):
            _from_side(taken[index], side)[:, : self.overlap] &= beyond
        return taken


def _from_side(square: Pixels, side: int) -> Pixels:
    """Return a view whose left is the square's left, top, right or bottom."""
    return (square.T if side % 2 else square)[:, :: -1 if side > 1 else 1]
