"""Drawn and printed media. A network copies a medium's texture; its rules, such as bare paper, are applied here."""

import cv2

from deepconvart.images import Pixels
from deepconvart.images.filters import blur
from deepconvart.methods.media.blocks import blocks
from deepconvart.methods.media.hatching import chalk, engraving
from deepconvart.methods.media.lines import outlines
from deepconvart.methods.media.sheet import Sheet
from deepconvart.methods.media.tiles import tiles
from deepconvart.methods.media.underpainting import underpainting
from deepconvart.methods.media.washes import flat, wash

MARKS = (flat, blocks, wash, chalk, engraving, outlines, tiles)  # in order; each is named after a technique's field
SKIN_SPREAD = 6  # in pixels


def apply_technique(painting: Pixels, sheet: Sheet, weight: float) -> Pixels:
    picture = underpainting(painting, sheet)
    for mark in MARKS:
        if share := getattr(sheet.technique, mark.__name__):
            picture = cv2.addWeighted(mark(picture, sheet), share, picture, 1 - share, 0)
    if sheet.skin.any():  # whatever the marks, skin keeps its lightness and hue
        drift = cv2.subtract(painting, picture, dtype=cv2.CV_32F) * sheet.skin[..., None]
        picture = cv2.add(picture, blur(drift, SKIN_SPREAD) * sheet.skin[..., None], dtype=cv2.CV_8U)
    return cv2.addWeighted(picture, weight, painting, 1 - weight, 0)
