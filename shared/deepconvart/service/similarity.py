"""Whether a result is nearly its photo. It is judged when the job runs, since the photo is deleted afterwards."""

import cv2
import numpy as np

from deepconvart.images import Picture, Pixels
from deepconvart.images.crop import crop_pixels
from deepconvart.images.resize import halve_toward, resize
from deepconvart.styles.style import Painting, Style

SIDE = 512
DETAIL_BLUR, WINDOW = 2, 4  # in pixels at that side
NOISE = 4  # a variance in 8-bit levels, below which detail is not seen

# Of the photo's detail. Paintings at full strength keep 0.2 to 0.7, and faint ones over 0.75.
MAX_KEPT, MAX_KEPT_IN_OWN_COLOURS, MAX_KEPT_WITHOUT_STROKES = 0.8, 0.74, 0.6
MIN_ADDED = 0.06  # in doublings of the detail's energy; a blurred photo gains none
OWN_COLOURS, SAME_PICTURE = 20, 8  # the most that four fifths of the picture shift, in 8-bit levels


def resembles_photo(photo: Picture, result: Picture, style: Style) -> bool:
    """Return whether the result keeps most of the photo's detail.

    Colours alone decide nothing, since a painting may keep them.
    """
    size = result.size.with_long_side(min(SIDE, max(result.size)))
    before, after = (resize(halve_toward(each.pixels, size), size) for each in (photo, result))
    seen = np.ones(size[::-1], bool) if result.alpha is None else resize(result.alpha, size) > 0
    if not seen.any():
        return False
    old, new = _detail(before), _detail(after)
    old_energy, new_energy, shared = (_blur(x, WINDOW)[seen] for x in (old * old, new * new, old * new))

    def shift(pixels: Pixels) -> float:
        return float(
            np.percentile(np.abs(_blur(before.astype(np.float32) - resize(pixels, size), WINDOW)).mean(2)[seen], 80)
        )

    # SSIM's contrast and structure terms, weighted so that areas that are flat in both do not count.
    energy = old_energy + new_energy + 2 * NOISE
    kept = (2 * shared / energy).sum() / max((1 - 2 * NOISE / energy).sum(), 1e-6)
    if shift(after) > OWN_COLOURS:
        return bool(kept > MAX_KEPT)
    # The strokes of a photo that is its own style are more of the photo, however little of its detail stays in place.
    paintings = [(crop_pixels(x.pixels, photo.crop), share) for x, share in style.parts() if isinstance(x, Painting)]
    if sum(share for pixels, share in paintings if shift(pixels) < SAME_PICTURE) > 0.5:
        return True
    added = np.log2((new_energy + NOISE) / (old_energy + NOISE)).clip(0).mean()
    return bool(kept > (MAX_KEPT_WITHOUT_STROKES if added < MIN_ADDED else MAX_KEPT_IN_OWN_COLOURS))


def _detail(pixels: Pixels) -> Pixels:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return grey - _blur(grey, DETAIL_BLUR)


def _blur(values: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(values, (0, 0), sigma)
