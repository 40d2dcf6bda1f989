"""Masks, which give each region of a photo its own style."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from deepconvart.errors import ImageError, SettingError
from deepconvart.images import Picture, Size
from deepconvart.images.auxiliary import read_auxiliary
from deepconvart.images.crop import crop_pixels
from deepconvart.images.decode import label
from deepconvart.images.filters import Field, luma, to_bytes
from deepconvart.images.resize import resize
from deepconvart.images.sources import ImageSource
from deepconvart.styles.style import Style

FEATHER = 0.003  # the deviation of a mask's blur, as a share of the long side
MASK_SIDE = 1024  # a feathered mask has no finer detail
MIN_MASK_LEVEL = 8  # in 8-bit levels: a mask with nothing brighter is taken for a mistake


class Region(NamedTuple):
    style: Style
    opacity: Field | None = None  # over the photo and the earlier regions; None if it covers the whole picture


def read_regions(photo: Picture, style: Style, masks: Sequence[ImageSource], output: Size) -> list[Region]:
    """Pair the masks with their styles. Without masks, the one region is the whole picture.

    One mask is for the whole style or blend. Several are for the blend's styles in turn, whose weights then say how
    they share the places where masks overlap.
    """
    if not masks:
        return [Region(style)]
    parts = [(style, 1.0)] if len(masks) == 1 else style.parts()
    check_mask_count(len(masks), len(parts))
    size = output.with_long_side(min(MASK_SIDE, max(output)))
    fields = [_read_mask(mask, photo, size) for mask in masks]
    claims = [field * np.float32(share) for field, (_, share) in zip(fields, parts, strict=True)]
    covered = np.minimum(sum(field * claim.any() for field, claim in zip(fields, claims, strict=True)), 1)
    scale = covered / np.maximum(sum(claims), 1e-12)
    regions, laid = [], 1 - covered
    for (part, _), claim in zip(parts, claims, strict=True):
        laid = laid + claim * scale
        regions.append(Region(part, claim * scale / np.maximum(laid, 1e-12)))
    return regions


def check_mask_count(masks: int, styles: int) -> None:
    if masks not in {0, 1, styles}:
        raise SettingError(f"mask: give one for each style, or one for all, not {masks} for {styles}")


def _read_mask(source: ImageSource, photo: Picture, size: Size) -> Field:
    """Return a feathered mask of what is white or, in a file with transparency, of what is opaque."""
    mask = read_auxiliary(source, "mask", photo)
    if mask.alpha is not None:
        levels = mask.alpha
    else:
        levels = to_bytes(mask.pixels / 257) if mask.pixels.ndim == 2 else luma(mask.pixels)
    if levels.max() < MIN_MASK_LEVEL:
        raise ImageError(f"{label(source, 'mask')} selects nothing: make it white where the style applies")
    field = resize(crop_pixels(levels, photo.crop), size).clip(0, 255).astype(np.float32) / 255
    return cv2.GaussianBlur(field, (0, 0), FEATHER * max(size))
