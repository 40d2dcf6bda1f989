"""Laying one picture over another, and the guided filter."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize

Field = Pixels  # float32, (height, width), from 0 to 1


def overlay(base: Pixels, top: Pixels, opacity: Field) -> Pixels:
    """`opacity` may be of a smaller size."""
    share = cv2.resize(opacity, Size.of(base), interpolation=cv2.INTER_LINEAR)
    return cv2.blendLinear(top, base, share, 1 - share)


def guided_filter(guide: Pixels, source: Pixels, radius: int, epsilon: float) -> Pixels:
    """The source, remade as a locally linear function of the guide's colours (He et al. 2010).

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
        results.append(cv2.add(total, 0, dtype=cv2.CV_8U))  # type: ignore[call-overload]
    return cv2.merge(results)


def _solve(matrices: Pixels, right: Pixels) -> Pixels:
    """For symmetric 3x3 matrices, by cofactors: LAPACK, called for each pixel, is several times slower."""
    rows = [matrices[..., index, :] for index in range(3)]
    cofactors = np.stack([np.cross(rows[index - 2], rows[index - 1]) for index in range(3)], -2)
    determinant = np.einsum("hwi,hwi->hw", rows[0], cofactors[..., 0, :])
    return np.einsum("hwij,hwjo->hwio", cofactors, right) / determinant[..., None, None]
