"""Dividing a photo into regions, which can be passed as masks."""

import cv2
import numpy as np

from deepconvart.errors import SettingError
from deepconvart.images import Pixels, Size
from deepconvart.images.filters import guided_filter, to_bytes
from deepconvart.images.resize import resize
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import pad
from deepconvart.stages.subject import detect_subject

HALF = 128
MAX_REGIONS = 12
REGION_SIDE = 512
# How much a position's colour and place count in clustering, beside its embedding.
COLOUR_WEIGHT, PLACE_WEIGHT = 1.5, 0.3
ITERATIONS = 15


def find_regions(photo: Pixels, count: int) -> list[Pixels]:
    """Return 8-bit masks at a long side of 512: any subject and its background, then the background's regions."""
    if not 2 <= count <= MAX_REGIONS:
        raise SettingError(f"count={count}: a photo can be divided into 2 to {MAX_REGIONS} regions")
    small = resize(photo, Size.of(photo).with_long_side(REGION_SIDE))
    subject = to_bytes(255 * detect_subject(small).mask)
    if subject.max() < HALF or subject.min() >= HALF:
        return _divide(small, np.ones_like(subject, bool), count)
    return [subject, ~subject, *(_divide(small, subject < HALF, count - 2) if count > 3 else [])]


def _divide(small: Pixels, included: Pixels, count: int) -> list[Pixels]:
    """Return masks that share out the included pixels, largest first: k-means on StyleBank's embedding."""
    padded = pad(small)
    embedding = engine_for("stylebank").run("embed", {"pixels": padded})["embedding"]
    grid = Size.of(embedding)
    colour = cv2.cvtColor(resize(padded, grid), cv2.COLOR_RGB2Lab)
    place = np.dstack(np.meshgrid(np.arange(grid.width), np.arange(grid.height)))
    texture = cv2.GaussianBlur(np.ascontiguousarray(embedding), (0, 0), 1.5)  # regions, not single edges
    features = np.hstack(
        [_normalised(texture, 1), _normalised(colour, COLOUR_WEIGHT), _normalised(place, PLACE_WEIGHT)]
    )

    sampled = resize(pad(included.astype(np.float32)), grid).ravel() > 0
    centres = _cluster(features[sampled] if sampled.sum() >= count else features, count)
    labels = np.linalg.norm(features[:, None] - centres, axis=2).argmin(1).reshape(grid[::-1])
    votes = cv2.GaussianBlur(np.eye(count, dtype=np.float32)[labels] * 255, (0, 0), 0.8)
    snapped = guided_filter(padded, resize(votes, grid.scaled(2)), radius=3, epsilon=1e-3)  # to the photo's own edges
    labels = cv2.medianBlur(snapped[: small.shape[0], : small.shape[1]].argmax(2).astype(np.uint8), 5)
    masks = [((labels == each) & included).astype(np.uint8) * 255 for each in np.unique(labels[included])]
    return sorted(masks, key=cv2.countNonZero, reverse=True)


def _normalised(features: Pixels, weight: float) -> Pixels:
    """Return one row for each position, with a total deviation of `weight`."""
    rows = features.reshape(-1, features.shape[2]).astype(np.float32)
    rows -= rows.mean(0)
    return rows * weight / (np.sqrt(rows.var(0).sum()) + 1e-3)


def _cluster(features: Pixels, count: int) -> Pixels:
    cv2.setRNGSeed(0)  # OpenCV's generator belongs to this thread
    until = (cv2.TERM_CRITERIA_MAX_ITER, ITERATIONS, 0)
    return cv2.kmeans(features, count, None, until, 2, cv2.KMEANS_PP_CENTERS)[2]
