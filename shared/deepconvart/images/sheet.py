"""Laying out labelled pictures of one size on a sheet."""

from dataclasses import dataclass
from math import ceil, log, sqrt
from typing import NamedTuple

import numpy as np
from PIL import Image

from deepconvart.images import Picture, Size
from deepconvart.images.colour import flatten
from deepconvart.images.text import TextRenderer, TextStyle

PAPER, INK, QUIET, ACCENT, RULE = (248, 244, 236), (33, 28, 23), (103, 94, 83), (173, 58, 30), (217, 208, 192)
SHAPE = 4 / 3  # that the sheet comes near, in width to height
GAP_COST = 1.5  # of a share of empty places, against the logarithm of a wrong shape
MIN_FONT_SIZE, FONT_SHARE = 11, 1 / 26  # in pixels, and of the side of a square of a tile's area

# In units of the type's size.
MARGIN, GUTTER, HEADING, MIN_CELL_WIDTH = 3.5, 1.6, 6.4, 15
LINES = (1.55, 2.8, 4.0)  # the baselines of a label, below its tile
LABEL = 4.5


class Label(NamedTuple):
    title: str
    credit: str = ""
    name: str = ""


@dataclass(frozen=True)
class Layout:
    tile: Size
    count: int
    columns: int

    @classmethod
    def best(cls, tile: Size, count: int) -> Layout:
        """Return the layout whose sheet has a pleasant shape and a nearly full last row."""

        def badness(layout: Layout) -> float:
            gaps = layout.rows * layout.columns / count - 1
            return abs(log(layout.size.width / layout.size.height / SHAPE)) + GAP_COST * gaps

        return min((cls(tile, count, columns) for columns in range(1, count + 1)), key=badness)

    def units(self, length: float) -> int:
        return round(length * max(MIN_FONT_SIZE, sqrt(self.tile.area) * FONT_SHARE))

    @property
    def rows(self) -> int:
        return ceil(self.count / self.columns)

    @property
    def cell(self) -> Size:
        """The size of a tile with its label."""
        return Size(max(self.tile.width, self.units(MIN_CELL_WIDTH)), self.tile.height + self.units(LABEL))

    @property
    def size(self) -> Size:
        left, top = self.corner(self.rows - 1, self.columns - 1)
        return Size(left + self.cell.width + self.units(MARGIN), top + self.cell.height + self.units(MARGIN - 0.5))

    def corner(self, row: int, column: int) -> tuple[int, int]:
        across, down = (side + self.units(GUTTER) for side in self.cell)
        return self.units(MARGIN) + column * across, self.units(MARGIN) + self.units(HEADING) + row * down


class Sheet:
    def __init__(self, layout: Layout, title: str, subtitle: str) -> None:
        self.layout, self._text, self._placed = layout, TextRenderer(), 0
        self._pixels = np.full((layout.size.height, layout.size.width, 3), PAPER, np.uint8)
        units, margin = layout.units, layout.units(MARGIN)
        width, rule = layout.size.width - 2 * margin, margin + units(HEADING - GUTTER)
        self._text.write(self._pixels, title, margin, margin + units(1.6), width, TextStyle(units(2.1), INK))
        self._text.write(self._pixels, subtitle, margin, margin + units(3.6), width, TextStyle(units(0.95), QUIET))
        self._pixels[rule : rule + units(0.1), margin:-margin] = RULE

    def add(self, picture: Picture, label: Label) -> None:
        """Put a picture in the next place. What is transparent in it is white."""
        layout, units = self.layout, self.layout.units
        (left, top), (width, height) = layout.corner(*divmod(self._placed, layout.columns)), layout.tile
        self._pixels[top : top + height, left : left + width] = np.asarray(flatten(picture.to_image()))
        pens = TextStyle(units(1), INK, 500), TextStyle(units(0.82), QUIET), TextStyle(units(0.82), ACCENT)
        lines = [(text, pen) for text, pen in zip(label, pens, strict=True) if text]
        for (text, pen), baseline in zip(lines, LINES, strict=False):
            self._text.write(self._pixels, text, left, top + height + units(baseline), layout.cell.width, pen)
        self._placed += 1

    def to_image(self, dpi: int | None) -> Image.Image:
        return Picture(self._pixels, None, self.layout.size, (dpi, dpi) if dpi else None).to_image()
