"""What is done to the pixels before and after a method paints."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, luma, overlay_part, to_bytes
from deepconvart.images.resize import resize

NOISE = 2  # in 8-bit levels
MIN_CONTRAST = 12  # the least contrast, in 8-bit levels, that leaves brushwork visible
FADE = 0.25  # the style weight below which the result fades to the photo


def add_noise(pixels: Pixels, strength: float, seed: int) -> Pixels:
    """Add faint grey noise. Without it, a network fills smooth areas with mechanical hatching."""
    size = Size.of(pixels)
    noise = np.random.default_rng(seed).standard_normal(size.scaled(1 / 4)[::-1], np.float32)
    levels = np.rint(resize(noise * (NOISE * strength), size)).astype(np.int16)
    return cv2.add(pixels, cv2.merge([levels] * 3), dtype=cv2.CV_8U)


def fill_transparent(pixels: Pixels, alpha: Pixels) -> Pixels:
    """Give transparent pixels the visible ones' mean colour, since files keep anything at all under them."""
    mean, hidden = np.rint(cv2.mean(pixels, alpha)[:3]), (alpha == 0).view(np.uint8)
    return cv2.copyTo(np.full_like(pixels, mean), hidden, pixels)  # in place, since the pixels may be 150 MB


def keep_colours(painting: Pixels, photo: Pixels, natural: Field | None) -> Pixels:
    """The painting's light and dark, at the photo's brightness and contrast, in the photo's colours.

    `natural` is the mask of a subject that already has its own brightness.
    """
    result, light = cv2.cvtColor(photo, cv2.COLOR_RGB2YCrCb), luma(painting)
    rest = None if natural is None else cv2.resize((natural < 0.5).astype(np.uint8), Size.of(photo))
    (wanted_mean, wanted_deviation), (mean, deviation) = (
        np.array(cv2.meanStdDev(each, mask=rest))[:, 0, 0] for each in (result, light)
    )
    gain = max(wanted_deviation, min(deviation, MIN_CONTRAST)) / max(deviation, 1)
    matched = cv2.LUT(light, to_bytes((np.arange(256) - mean) * gain + wanted_mean))
    light = matched if natural is None else overlay_part(matched, light, natural)
    return cv2.cvtColor(cv2.insertChannel(light, result, 0), cv2.COLOR_YCrCb2RGB)


def fade(painting: Pixels, photo: Pixels, style_weight: float) -> Pixels:
    """A network that paints a photo in its own style comes close to it; this closes the gap."""
    share = style_weight / FADE
    return cv2.addWeighted(painting, share, photo, 1 - share, 0)
