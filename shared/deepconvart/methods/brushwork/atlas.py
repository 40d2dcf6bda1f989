"""The paintings that patches are taken from, laid one below another in a single picture."""

from collections.abc import Iterator
from math import sqrt

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import luma
from deepconvart.images.resize import downsample, resize
from deepconvart.stages.guide import raise_contrast
from deepconvart.styles.frames import unsigned
from deepconvart.styles.style import Painting, Style
from deepconvart.styles.tones import Tones

MIN_SIDE = 128  # of a painting that has patches enough
MIN_MARKED, MARK_CONTRAST = 0.3, 12  # likewise, the share that is near a mark of this many 8-bit levels
MAX_ELONGATION = 3  # of the part of a scroll that is used
MAX_ENLARGEMENT = 1.5  # a small scan gets smaller strokes, not blurred ones
MAX_PAINTINGS = 8  # of a blend; those with the least shares only colour the layers


def has_scans(style: Style) -> bool:
    return all(isinstance(part, Painting) for part, _ in _parts(style))


def has_strokes(style: Style) -> bool:
    """Return whether the scans have enough patches. Those of a tiny or mostly flat painting would show their seams."""
    scans = [part.pixels for part, _ in _parts(style) if isinstance(part, Painting)]
    return all(min(Size.of(scan)) >= MIN_SIDE and _marked_share(scan) >= MIN_MARKED for scan in scans)


class Atlas:
    """The scans of a style, in one picture.

    At scale 1, each painting has the given area, so that its strokes keep their size relative to the picture.
    """

    def __init__(self, style: Style, area: int) -> None:
        self._parts = [(_middle(part.paintings()[0][0]), part.tones, share) for part, share in _parts(style)]
        scans = [Size.of(scan) for scan, _, _ in self._parts]
        scales = [min(sqrt(area / size.area), MAX_ENLARGEMENT) for size in scans]
        self._sizes = np.array([size.scaled(scale) for size, scale in zip(scans, scales, strict=True)])
        self._tops = np.cumsum([0, *self._sizes[:, 1]])
        self.full_scale = 1 / min(scales)  # at which the largest scan has all its pixels

    def pixels(self, scale: float) -> Pixels:
        return self._join([raise_contrast(resize(scan, size), tones, 1) for (scan, tones, _), size in self._at(scale)])

    def chances(self, scale: float, margin: int) -> Pixels:
        """Return each pixel's chance of being the centre of a first patch. It is 0 where no patch may be centred."""
        kernel = np.ones((2 * margin + 1,) * 2, np.uint8)
        masks = [(cv2.erode(unsigned(size), kernel, borderValue=0), share) for (*_, share), size in self._at(scale)]
        return self._join([mask * np.float32(share / mask.sum()) for mask, share in masks])

    def _at(self, scale: float) -> Iterator[tuple[tuple[Pixels, Tones, float], Size]]:
        widths, heights = np.rint(scale * self._sizes[:, 0]), np.diff(np.rint(scale * self._tops))
        return zip(self._parts, map(Size, widths.astype(int), heights.astype(int), strict=True), strict=True)

    @staticmethod
    def _join(pictures: list[Pixels]) -> Pixels:
        width = max(each.shape[1] for each in pictures)
        return np.vstack([cv2.copyMakeBorder(x, 0, 0, 0, width - x.shape[1], cv2.BORDER_CONSTANT) for x in pictures])


def _parts(style: Style) -> list[tuple[Style, float]]:
    return sorted((part for part in style.parts() if part[1] > 0), key=lambda part: -part[1])[:MAX_PAINTINGS]


def _marked_share(scan: Pixels) -> float:
    light = luma(downsample(scan, Size(448, 448)))
    ranges = cv2.morphologyEx(cv2.normalize(light, light, 0, 255, cv2.NORM_MINMAX), cv2.MORPH_GRADIENT, np.ones((7, 7)))
    return float((ranges > MARK_CONTRAST).mean())


def _middle(scan: Pixels) -> Pixels:
    top, left = (max(0, side - MAX_ELONGATION * min(Size.of(scan))) // 2 for side in scan.shape[:2])
    return scan[top : len(scan) - top, left : scan.shape[1] - left]
