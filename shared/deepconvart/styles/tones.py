"""A painting's range of light and dark, and its usual colour at each lightness."""

import cv2
import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import LUMA

SAMPLES = 4096
LEVELS = np.arange(256, dtype=np.float32)
RAMP_SMOOTHING = 20  # in 8-bit levels
# A painting whose colours stray from its ramp by less than this range, in 8-bit levels, is of one colour.
COLOURFULNESS = (4, 6)


def sample_colours(painting: Pixels) -> Pixels:
    """Return the colours of random pixels, (SAMPLES, 3), without their positions."""
    pixels = painting.reshape(-1, 3)
    return pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLES)]


class Tones:
    def __init__(self, colours: Pixels) -> None:
        luma = colours @ LUMA
        levels, chroma = np.rint(luma).astype(int), colours - luma[:, None]
        self.mean = float(luma.mean())
        self.darkest, self.lightest = map(float, np.quantile(luma, [0.01, 0.985]))

        nearness = np.exp(-0.5 * ((LEVELS[:, None].astype(float) - LEVELS) / RAMP_SMOOTHING) ** 2)
        sums = np.stack([np.bincount(levels, channel, len(LEVELS)) for channel in chroma.T], 1)
        usual = nearness @ sums / (nearness @ np.bincount(levels, minlength=len(LEVELS)))[:, None]
        # The painting's colour at each luma, (256, 3). Chroma shrinks where it would leave the gamut and change luma.
        room = np.where(usual < 0, LEVELS[:, None], 255 - LEVELS[:, None]) / np.maximum(abs(usual), 1e-3)
        self.ramp = (LEVELS[:, None] + usual * room.min(1, keepdims=True).clip(max=1)).astype(np.float32)
        # 1 for a drawing or print in one colour, and 0 for a painting in several.
        self.monochrome = float(np.interp(np.sqrt(((chroma - usual[levels]) ** 2).mean()), COLOURFULNESS, (1, 0)))

    def colour(self, luma: Pixels) -> Pixels:
        """Return the painting's usual colour for each pixel of an 8-bit grey picture."""
        return cv2.applyColorMap(luma, np.rint(self.ramp).astype(np.uint8)[:, None])
