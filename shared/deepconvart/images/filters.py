"""Laying one picture over another, blurring, and filters that follow edges."""

from math import ceil

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.bands import rows_in_bands
from deepconvart.images.resize import resize

Field = Pixels  # float32, (height, width), from 0 to 1

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
CACHED_PIXELS = 2**18
FLOW_SPREAD = 3  # of the structure tensor's blur, in pixels of a half-sized picture


def luma(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def to_bytes(values: Pixels) -> Pixels:
    """Round and clip to 8 bits."""
    return cv2.addWeighted(values, 1, values, 0, 0, dtype=cv2.CV_8U)


def blur(values: Pixels, deviation: float) -> Pixels:
    """Apply a Gaussian blur. A wide one is done on a smaller copy, so that its cost does not grow with its width."""
    size, halvings = Size.of(values), max(0, int(np.log2(deviation / 1.5)))
    for _ in range(halvings):
        values = cv2.resize(values, Size.of(values).scaled(1 / 2))
    values = cv2.GaussianBlur(values, (0, 0), deviation / 2**halvings)
    return cv2.resize(values, size) if halvings else values


def sharpen(pixels: Pixels, amount: float, deviation: float) -> Pixels:
    return cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), deviation), -amount, 0)


def edge_directions(pixels: Pixels) -> Pixels:
    """Return a unit vector along the local edges for each pixel: the minor axis of the structure tensor."""
    small = cv2.resize(pixels, Size.of(pixels).scaled(1 / 2))
    across, down = (cv2.Scharr(small, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    # Averaging the doubled angle keeps the opposite gradients of a line's two sides from cancelling.
    doubled = [cv2.transform(each, np.ones((1, 3))) for each in (across * across - down * down, 2 * across * down)]
    cosine, sine = (cv2.resize(blur(each, FLOW_SPREAD), Size.of(pixels)) for each in doubled)
    return cv2.merge(cv2.polarToCart(None, cv2.phase(cosine, sine) / 2 + np.pi / 2))  # type: ignore[call-overload]


def smooth_along(pixels: Pixels, directions: Pixels, reaches: tuple[float, ...]) -> Pixels:
    """Blur along the directions by line integral convolution, with taps at these distances ahead and behind."""
    for reach in reaches:
        ahead, behind = (displace(pixels, directions * sign, cv2.INTER_LINEAR) for sign in (reach, -reach))
        pixels = cv2.addWeighted(ahead, 0.5, behind, 0.5, 0)
    return pixels


def displace(pixels: Pixels, offsets: Pixels, interpolation: int) -> Pixels:
    """Warp a picture. `offsets` says where each pixel comes from, relative to itself."""
    return cv2.remap(pixels, offsets, None, interpolation | cv2.WARP_RELATIVE_MAP, None, cv2.BORDER_REPLICATE)


def overlay(base: Pixels, top: Pixels, opacity: Field) -> Pixels:
    """Blend `top` over `base`. `opacity` may be of a smaller size."""
    share = cv2.resize(opacity, Size.of(base), interpolation=cv2.INTER_LINEAR)
    return cv2.blendLinear(top, base, share, 1 - share)


def overlay_part(base: Pixels, top: Pixels, opacity: Field) -> Pixels:
    """Blend as `overlay` does, but in place, and only where the opacity is above 0.

    It works in bands that fit the processor's cache, so a large picture needs no array of floats of its own size.
    """
    scale, flags = np.divide(base.shape[:2], opacity.shape), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    columns = np.flatnonzero(opacity.any(0))
    if not columns.size:
        return base
    left, right = max(0, int(scale[1] * (columns[0] - 1))), ceil(scale[1] * (columns[-1] + 2))
    for rows in rows_in_bands(Size.of(base), CACHED_PIXELS):
        down, across = (np.array([rows.start, left]) + 0.5) / scale - 0.5
        if opacity[max(0, int(down)) : ceil(rows.stop / scale[0]) + 1].any():
            box, placement = np.s_[rows, left:right], np.array([[1 / scale[1], 0, across], [0, 1 / scale[0], down]])
            share = cv2.warpAffine(opacity, placement, Size.of(base[box]), flags=flags, borderMode=cv2.BORDER_REPLICATE)
            base[box] = cv2.blendLinear(top[box], base[box], share, 1 - share)
    return base


def guided_filter(guide: Pixels, source: Pixels, radius: int, epsilon: float) -> Pixels:
    """Return the source, remade as a locally linear function of the guide's colours (He et al. 2010).

    The function is fitted at the source's size and applied at the guide's, so a small source gets all the guide's
    detail. The radius is in the source's pixels, and `epsilon` is a variance on a scale of 0 to 1.
    """

    def mean(x: Pixels) -> Pixels:
        return cv2.blur(x.reshape(*x.shape[:2], -1), (2 * radius + 1,) * 2).reshape(x.shape)

    colours = resize(guide, Size.of(source)).astype(np.float32)
    both = np.dstack([colours, source.astype(np.float32)])
    means = mean(both)
    covariance = mean(colours[..., None] * both[..., None, :]) - means[..., :3, None] * means[..., None, :]
    slopes = _solve(covariance[..., :3] + np.eye(3, dtype=np.float32) * epsilon * 255**2, covariance[..., 3:])
    offsets = means[..., 3:] - np.einsum("hwi,hwio->hwo", means[..., :3], slopes)

    def enlarged(x: Pixels) -> Pixels:
        return cv2.resize(mean(np.ascontiguousarray(x)), Size.of(guide), interpolation=cv2.INTER_LINEAR)

    channels, results = cv2.split(guide), []
    for output in range(offsets.shape[2]):  # one at a time, since each field may be 200 MB
        total = enlarged(offsets[..., output])
        for index, channel in enumerate(channels):
            total += cv2.multiply(enlarged(slopes[..., index, output]), channel, dtype=cv2.CV_32F)
        results.append(to_bytes(total))
    return cv2.merge(results)


def _solve(matrices: Pixels, right: Pixels) -> Pixels:
    """Solve symmetric 3x3 systems by cofactors. LAPACK, called for each pixel, is several times slower."""
    rows = [matrices[..., index, :] for index in range(3)]
    cofactors = np.stack([np.cross(rows[index - 2], rows[index - 1]) for index in range(3)], -2)
    determinant = np.einsum("hwi,hwi->hw", rows[0], cofactors[..., 0, :])
    return np.einsum("hwij,hwjo->hwio", cofactors, right) / determinant[..., None, None]
