"""Estimates of a painting's price and time."""

from typing import NamedTuple

from deepconvart.images import Size
from deepconvart.settings import CanvasSettings

FINISHING_SECONDS = 0.5  # per megapixel of the canvas, for the subject, the dictionary and the technique
ENLARGING_SECONDS = 0.04  # per megapixel of the result


class CostEstimate(NamedTuple):
    megapixels: float  # what is charged for
    seconds: float  # on two slow cores, once the pictures are decoded


def canvas_cost(photo: Size, output: Size, settings: CanvasSettings, seconds_per_megapixel: float) -> CostEstimate:
    """Estimate the cost of a method whose time grows with the canvas's area."""
    canvas = settings.canvas_size(photo).area / 1e6
    seconds = canvas * (seconds_per_megapixel + FINISHING_SECONDS) + output.area / 1e6 * ENLARGING_SECONDS
    return CostEstimate(max(canvas, output.area / 1e6), seconds)


def slow_canvas_cost(photo: Size, output: Size, settings: CanvasSettings, seconds: float) -> CostEstimate:
    """Estimate the cost of a canvas that takes many seconds. Each of them is charged as a megapixel."""
    rest = canvas_cost(photo, output, settings, seconds_per_megapixel=1)
    return CostEstimate(rest.megapixels + seconds, rest.seconds + seconds)
