"""Finds a photo's people and animals, with their faces, eyes and skin."""

from typing import NamedTuple

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field
from deepconvart.images.resize import downsample
from deepconvart.runtime import engine_for
from deepconvart.runtime.models import MODELS
from deepconvart.settings import CanvasSettings, Settings

STRIDE = MODELS["subject"].stride
INPUT_AREA = 320 * 320
MAX_INPUT_SIDE = 1024  # pixels along a panorama, which is squeezed beyond that
MASK_RAMP = (0.25, 0.75)  # probabilities below this range count as no, and above it as yes
PART_RAMP = (0.08, 0.7)  # the same for faces, eyes and skin, which fade out more softly

# A part of the mask fades in as each of these measures crosses its range.
SHARE_OF_PHOTO = (0.004, 0.01)
SHARE_OF_LARGEST = (0.04, 0.1)
CONFIDENCE = (0.6, 0.8)

# The spreads are in cells of the network's maps.
EDGE_SPREAD = 1.0  # of the band in which the photo's colours decide
COLOUR_SPREAD = 2.0  # of the neighbourhood whose colours are compared
NOISE = 12.0  # colours that differ by less are not told apart
CLUTTER = 12  # how much more the background's variance counts: a halo shows on a plain one, and a busy one misleads
COLOUR_WEIGHT = 2.0  # of the colours' evidence against the network's, in the middle of the band
SHARPNESS = 1.6


class Subject(NamedTuple):
    """A photo's people and animals. Each map has the photo's aspect ratio, and `mask` has its size."""

    mask: Field  # people and animals, without specks and distant passers-by
    faces: Field  # of everyone, and of animals
    eyes: Field  # soft spots on eyes, a person's mouth and an animal's nose
    skin: Field  # people's bare skin


def subject_for(photo: Pixels, settings: Settings) -> Subject | None:
    """Find the photo's subject, or return None if the settings do not use it."""
    if not isinstance(settings, CanvasSettings) or not settings.style_weight:
        return None
    if settings.subject == "painted" and not settings.gentle_faces:
        return None
    subject = detect_subject(downsample(photo, settings.detail_size(Size.of(photo))))
    return subject if settings.gentle_faces else subject._replace(faces=0 * subject.faces)


def detect_subject(photo: Pixels) -> Subject:
    size = Size.of(photo)
    scaled = size.with_area(INPUT_AREA)
    seen = Size(*(STRIDE * max(1, round(min(side, MAX_INPUT_SIDE) / STRIDE)) for side in scaled))
    small = downsample(photo, seen)
    subject, *parts = engine_for("subject").run("detect", {"pixels": small})["maps"]
    part_size = size.with_long_side(min(max(size), max(seen) / 2))
    faces, eyes, skin = (_ramp(cv2.resize(part, part_size), PART_RAMP) for part in parts)
    return Subject(_mask(photo, small, subject), faces, eyes, skin)


def _mask(photo: Pixels, small: Pixels, probability: Field) -> Field:
    presence = _presence(probability)
    if not presence.any():
        return np.zeros(photo.shape[:2], np.float32)
    return _refine(photo, small, _ramp(probability, MASK_RAMP) * (presence > 0)) * _enlarge(_spread(presence), photo)


def _presence(probability: Field) -> Field:
    """Return how much each connected part counts. It varies smoothly, so that a part does not pop in a video."""
    count, found = cv2.connectedComponents((probability > MASK_RAMP[0]).astype(np.uint8))
    labels, weights = found.astype(np.intp), _ramp(probability, MASK_RAMP).ravel()
    areas = np.bincount(labels.ravel(), weights, count)
    confidence = np.bincount(labels.ravel(), weights * probability.ravel(), count) / areas.clip(min=1e-6)
    presence = _ramp(areas / labels.size, SHARE_OF_PHOTO) * _ramp(confidence, CONFIDENCE)
    presence *= _ramp(areas / max((areas * presence).max(), 1e-6), SHARE_OF_LARGEST)
    return presence[labels]


def _spread(presence: Field) -> Field:
    """Extend each part's value over the band into which its edge may move."""
    return np.where(presence > 0, presence, cv2.dilate(presence, np.ones((7, 7), np.uint8)))


def _refine(photo: Pixels, small: Pixels, coarse: Field) -> Field:
    """Assign each pixel near the edge to the side whose local colour it has, by a linear discriminant for each cell."""
    colours = cv2.resize(small, Size.of(coarse), interpolation=cv2.INTER_AREA).astype(np.float32)
    (inner, inner_variance), (outer, outer_variance) = (_local_colour(colours, side) for side in (coarse, 1 - coarse))
    contrast = inner - outer
    variance = inner_variance + CLUTTER * outer_variance + NOISE**2
    slopes = 2 * contrast / ((contrast**2).sum(2) + variance)[..., None]
    evidence = _enlarge(-(slopes * (inner + outer) / 2).sum(2), photo)
    for slope, channel in zip(cv2.split(slopes), cv2.split(photo), strict=True):
        evidence += _enlarge(slope, photo) * channel
    prior = _enlarge(2 * cv2.GaussianBlur(coarse, (7, 7), EDGE_SPREAD) - 1, photo)
    score = prior + COLOUR_WEIGHT * evidence.clip(-1, 1) * (1 - prior**2)
    return _ramp(score, (-1 / SHARPNESS, 1 / SHARPNESS))


def _local_colour(colours: Pixels, share: Field) -> tuple[Pixels, Pixels]:
    """Return the mean and the variance of the nearby colours, counting mostly cells that are clear of the edge."""
    weight = cv2.GaussianBlur(share, (7, 7), EDGE_SPREAD) ** 8 + 1e-6
    terms = np.dstack([colours, (colours**2).sum(2)]) * weight[..., None]
    means = cv2.GaussianBlur(terms, (0, 0), COLOUR_SPREAD) / cv2.GaussianBlur(weight, (0, 0), COLOUR_SPREAD)[..., None]
    return means[..., :3], (means[..., 3] - (means[..., :3] ** 2).sum(2)).clip(min=0)


def _enlarge(field: Field, photo: Pixels) -> Field:
    return cv2.resize(field, Size.of(photo), interpolation=cv2.INTER_LINEAR)


def _ramp(values: Pixels, limits: tuple[float, float]) -> Field:
    low, high = limits
    return ((values.astype(np.float32, copy=False) - low) / (high - low)).clip(0, 1)
