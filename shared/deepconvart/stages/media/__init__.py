"""Drawn and printed media. A network copies a medium's texture; its rules, such as bare paper, are applied here."""

from typing import Any

import cv2

from deepconvart.images import Pixels
from deepconvart.images.filters import blur
from deepconvart.stages.media.blocks import blocks
from deepconvart.stages.media.hatching import chalk, engraving
from deepconvart.stages.media.lines import outlines
from deepconvart.stages.media.sheet import Sheet
from deepconvart.stages.media.tiles import tiles
from deepconvart.stages.media.underpainting import underpainting
from deepconvart.stages.media.washes import flat, wash
from deepconvart.stages.task import Task

MARKS = (flat, blocks, wash, chalk, engraving, outlines, tiles)  # in order; each is named after a technique's field
SKIN_SPREAD = 6  # in pixels


def apply_technique(task: Task[Any], painting: Pixels) -> Pixels:
    """Add the marks of the style's medium, if it has a technique."""
    if task.settings.network_only or not any(task.style.technique):
        return painting
    sheet, weight = Sheet(task), task.settings.eased_weight
    picture = underpainting(painting, sheet)
    for mark in MARKS:
        if share := getattr(sheet.technique, mark.__name__):
            picture = cv2.addWeighted(mark(picture, sheet), share, picture, 1 - share, 0)
    if sheet.skin.any():  # whatever the marks, skin keeps its lightness and hue
        drift = cv2.subtract(painting, picture, dtype=cv2.CV_32F) * sheet.skin[..., None]
        picture = cv2.add(picture, blur(drift, SKIN_SPREAD) * sheet.skin[..., None], dtype=cv2.CV_8U)
    return cv2.addWeighted(picture, weight, painting, 1 - weight, 0)
