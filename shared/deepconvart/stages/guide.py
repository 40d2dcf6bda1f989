"""The guide of the layers: the photo's light and dark in the painting's range, and its edges."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, blur, luma, overlay, to_bytes
from deepconvart.images.resize import downsample
from deepconvart.styles.tones import LEVELS, Tones

EDGE_AREA = 256 * 192
MIN_EDGE_GRADIENT = 40  # a gradient; in a photo with no stronger ones, noise must not count as edges

# Black and white points are set by the photo, but no further in than these, so that night and fog are not stretched.
BLACK_POINT, WHITE_POINT = 60, 205
KEY_SHARE = 0.75  # how far the photo's overall brightness moves toward the painting's
MEANS, MIN_GAMMAS, MAX_GAMMA = (55, 95), (0.95, 0.45), 1.5  # a photo with a low mean is brightened less
CLARITY, CLARITY_SPREAD = 0.9, 0.022  # local contrast, at a share of the long side, which keeps forms readable
CLARITY_LIMIT = 16  # in 8-bit levels; more would put a halo around strong edges

BROAD_SPREAD = 0.022  # of the long side
BROAD_RETURN = 0.6  # the share of a layer's drift in broad light and dark that is undone
PLAIN_LIMIT, EDGE_LIMIT = 14, 32  # how far a stroke may depart from the guide's luma, in 8-bit levels
NIGHT_GAP = (10, 60)  # over this range of levels below the painting's mean, all of the drift comes to be undone

MIN_RANGE, MIN_LIGHT = 175, 212  # of a result's luma
DULL_LIGHTS, MAX_LIFTS = (
    (80, 150),
    (2, 1.25),
)  # a dark painting is not made a bright one, but a very dull scan is lifted
MAX_DENSITY = 6


class Guide:
    """The photo as the painting's tones would show it, with no strokes. `weight` fades from the photo to that."""

    def __init__(self, photo: Pixels, tones: Tones, colour_map: Pixels, weight: float) -> None:
        """`colour_map` comes from `fit_colours`."""
        self.photo, self.tones, self.colour_map, self.weight = photo, tones, colour_map, weight
        grey = luma(photo)
        curve = LEVELS + weight * (_tone_curve(grey, tones) - LEVELS)
        toned = cv2.LUT(grey, to_bytes(curve))
        local = cv2.addWeighted(toned, 1, blur(toned, CLARITY_SPREAD * max(grey.shape)), -1, 128)
        boost = 128 + weight * CLARITY_LIMIT * np.tanh((LEVELS - 128) * CLARITY / CLARITY_LIMIT)
        self.luma = cv2.addWeighted(toned, 1, cv2.LUT(local, to_bytes(boost)), 1, -128)
        self.edges = find_edges(photo)
        self.night = float(np.interp(tones.mean - cv2.mean(self.luma)[0], NIGHT_GAP, (0, 1)))

    def pixels(self, size: Size) -> Pixels:
        """Return the guide in colour."""
        return self._coloured(downsample(self.luma, size))

    def calm_colours(self, painting: Pixels, share: float) -> Pixels:
        """Move the colours of plain places toward the guide's, and keep their light and dark."""
        return overlay(painting, self._coloured(luma(painting)), share * (1 - self.edges))

    def restrain(self, painting: Pixels, size: Size, strength: float = 1) -> Pixels:
        """Bring the painting's light and dark, as seen at `size`, back toward the guide's.

        A network gives every photo the painting's own brightness and contrast. That turns night to day, fills a plain
        sky with motifs, and lets dark strokes swallow outlines.
        """
        current, wanted = luma(downsample(painting, size)), downsample(self.luma, size)
        drift = cv2.subtract(current, wanted, dtype=cv2.CV_32F)
        broad = blur(drift, BROAD_SPREAD * max(size))
        limit = cv2.resize(PLAIN_LIMIT + (EDGE_LIMIT - PLAIN_LIMIT) * self.edges, size)
        allowed = (1 - BROAD_RETURN) * (1 - self.night) * broad + limit * np.tanh((drift - broad) / limit)
        shift = self._relighting(current, to_bytes(current + strength * (allowed - drift)))
        return cv2.add(painting, cv2.resize(shift, Size.of(painting)), dtype=cv2.CV_8U)

    def _coloured(self, light: Pixels) -> Pixels:
        coloured = cv2.transform(downsample(self.photo, Size.of(light)), self.colour_map)
        return cv2.add(coloured, self._relighting(luma(coloured), light), dtype=cv2.CV_8U)

    def _relighting(self, current: Pixels, wanted: Pixels) -> Pixels:
        """Return the change of colour from one luma to another.

        It follows the painting's ramp, since grey would be muddy.
        """
        return cv2.subtract(self.tones.colour(wanted), self.tones.colour(current), dtype=cv2.CV_16S)


def fit_colours(photo: Pixels, painting: Pixels) -> Pixels:
    """Return the affine map, (3, 4), that best turns the photo's colours into those of its painting."""
    given, wanted = (each[::2, ::2].reshape(-1, 3).astype(float) for each in (photo, painting))
    covariance = np.cov(given, wanted, rowvar=False, bias=True) if len(given) > 1 else np.zeros((6, 6))
    slopes = np.linalg.solve(covariance[:3, :3] + 10 * np.eye(3), covariance[:3, 3:]).T
    return np.column_stack([slopes, wanted.mean(0) - slopes @ given.mean(0)])


def raise_contrast(painting: Pixels, tones: Tones, weight: float) -> Pixels:
    """Give a pale or dull style a least range: brighter paper, and denser pigment on it. Others are unchanged."""
    lightest, darkest = max(tones.lightest, 2), max(tones.darkest, 1)
    lift = float(np.clip(MIN_LIGHT / lightest, 1, np.interp(lightest, DULL_LIGHTS, MAX_LIFTS)))
    wanted = max(1 - MIN_RANGE / (lift * lightest), 0.15)  # the darkest tone, as a share of the lightest
    density = np.clip(np.log(wanted) / min(np.log(darkest / lightest), -1e-3), 1, MAX_DENSITY)
    darkening = weight * lift * (LEVELS - lightest * (LEVELS / lightest) ** density).clip(min=0)
    darker = cv2.cvtColor(cv2.LUT(luma(painting), to_bytes(darkening)), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(painting, 1 + weight * (lift - 1), darker, -1, 0)


def _tone_curve(grey: Pixels, tones: Tones) -> Pixels:
    """Map the photo's luma to the painting's range. A gamma moves the middle tones, so that black stays dark."""
    sample = grey[::6, ::6]
    black, white = np.quantile(sample, [0.02, 0.98])
    black, white = min(black, BLACK_POINT), max(white, WHITE_POINT)
    levels, span = ((LEVELS - black) / (white - black)).clip(0.01, 1), max(tones.lightest - tones.darkest, 1)
    own, wanted = np.clip([levels[sample].mean(), (tones.mean - tones.darkest) / span], 0.05, 0.95)
    gamma = np.clip((np.log(wanted) / np.log(own)) ** KEY_SHARE, np.interp(sample.mean(), MEANS, MIN_GAMMAS), MAX_GAMMA)
    return (tones.darkest + span * levels**gamma).astype(np.float32)


def find_edges(photo: Pixels) -> Field:
    """Return the strength of the photo's edges, from 0 to 1, at a small size."""
    size = Size.of(photo).with_area(EDGE_AREA, max_scale=1)
    small = cv2.GaussianBlur(downsample(photo, size), (5, 5), 0.8)
    across, down = (cv2.Sobel(small, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    slope = cv2.GaussianBlur(np.sqrt(cv2.transform(across * across + down * down, np.ones((1, 3)))), (0, 0), 2)
    return (slope / max(float(np.quantile(slope[::2, ::2], 0.85)), MIN_EDGE_GRADIENT)).clip(0, 1)
