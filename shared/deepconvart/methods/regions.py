"""A style for each region: the masks that say where, and regions that are found in the photo itself."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from deepconvart.errors import ImageError, SettingError
from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.auxiliary import MAX_AUXILIARY_SIDE, read_auxiliary
from deepconvart.images.crop import crop_pixels
from deepconvart.images.decode import ImageSource, label
from deepconvart.images.filters import Field, guided_filter, overlay, to_bytes
from deepconvart.images.resize import resize
from deepconvart.methods.subject import detect_subject
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import pad
from deepconvart.styles.style import Style

FEATHER = 0.003  # the deviation of a mask's blur, as a share of the long side
MIN_MASK_LEVEL = 8  # in 8-bit levels: a mask with nothing brighter is taken for a mistake
HALF = 128
MAX_REGIONS = 12
REGION_SIDE = 512
EMBEDDING_STRIDE = 8
# How much a position's colour and place count in clustering, beside its embedding.
COLOUR_WEIGHT, PLACE_WEIGHT = 1.5, 0.3
ROUNDS = 15


def paint_regions(
    photo: Picture, unpainted: Pixels, style: Style, masks: Sequence[ImageSource], paint: Callable[[Style], Pixels]
) -> Pixels:
    """One mask is for the whole style or blend. Several are for the blend's styles in turn, whose weights then say how
    they share the places where masks overlap."""
    parts = [(style, 1.0)] if len(masks) == 1 else style.parts()
    check_mask_count(len(masks), len(parts))
    size = Size.of(unpainted).with_long_side(min(MAX_AUXILIARY_SIDE, max(Size.of(unpainted))))
    fields = [_read_mask(mask, photo, size) for mask in masks]
    claims = [field * np.float32(share) for field, (_, share) in zip(fields, parts, strict=True)]
    covered = np.minimum(sum(field * claim.any() for field, claim in zip(fields, claims, strict=True)), 1)
    scale = covered / np.maximum(sum(claims), 1e-12)

    result, laid = unpainted, 1 - covered
    for (part, _), claim in zip(parts, claims, strict=True):
        laid = laid + claim * scale
        result = overlay(result, paint(part), claim * scale / np.maximum(laid, 1e-12))
    return result


def check_mask_count(masks: int, styles: int) -> None:
    if masks not in {0, 1, styles}:
        raise SettingError(f"mask: give one for each style, or one for all, not {masks} for {styles}")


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
    features = np.hstack([_spread(texture, 1), _spread(colour, COLOUR_WEIGHT), _spread(place, PLACE_WEIGHT)])

    sampled = resize(pad(included.astype(np.float32)), grid).ravel() > 0
    centres = _cluster(features[sampled] if sampled.sum() >= count else features, count)
    labels = np.linalg.norm(features[:, None] - centres, axis=2).argmin(1).reshape(grid[::-1])
    votes = cv2.GaussianBlur(np.eye(count, dtype=np.float32)[labels] * 255, (0, 0), 0.8)
    snapped = guided_filter(padded, resize(votes, grid.scaled(2)), radius=3, epsilon=1e-3)  # to the photo's own edges
    labels = cv2.medianBlur(snapped[: small.shape[0], : small.shape[1]].argmax(2).astype(np.uint8), 5)
    masks = [((labels == each) & included).astype(np.uint8) * 255 for each in np.unique(labels[included])]
    return sorted(masks, key=cv2.countNonZero, reverse=True)


def _read_mask(source: ImageSource, photo: Picture, size: Size) -> Field:
    """What is white or, in a mask with transparency, what is opaque."""
    mask = read_auxiliary(source, "mask", photo)
    if mask.alpha is not None:
        levels = mask.alpha
    else:
        levels = mask.pixels / 257 if mask.pixels.ndim == 2 else cv2.cvtColor(mask.pixels, cv2.COLOR_RGB2GRAY)
    if levels.max() < MIN_MASK_LEVEL:
        raise ImageError(f"{label(source, 'mask')} selects nothing: make it white where the style applies")
    field = resize(crop_pixels(levels, photo.crop), size).clip(0, 255).astype(np.float32) / 255
    return cv2.GaussianBlur(field, (0, 0), FEATHER * max(size))


def _spread(features: Pixels, weight: float) -> Pixels:
    """One row for each position, with a total deviation of `weight`."""
    rows = features.reshape(-1, features.shape[2]).astype(np.float32)
    rows -= rows.mean(0)
    return rows * weight / (np.sqrt(rows.var(0).sum()) + 1e-3)


def _cluster(features: Pixels, count: int) -> Pixels:
    cv2.setRNGSeed(0)  # OpenCV's generator belongs to this thread
    until = (cv2.TERM_CRITERIA_MAX_ITER, ROUNDS, 0)
    return cv2.kmeans(features, count, None, until, 2, cv2.KMEANS_PP_CENTERS)[2]
