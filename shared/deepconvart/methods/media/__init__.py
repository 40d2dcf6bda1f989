"""Drawn and printed media. A network copies a medium's texture; its rules, such as bare paper, are applied here."""

import cv2

from deepconvart.images import Pixels
from deepconvart.methods.media.blocks import blocks
from deepconvart.methods.media.hatching import chalk, engraving
from deepconvart.methods.media.lines import outlines
from deepconvart.methods.media.sheet import Sheet
from deepconvart.methods.media.tiles import tiles
from deepconvart.methods.media.underpainting import underpainting
from deepconvart.methods.media.washes import flat, wash

MARKS = (flat, blocks, wash, chalk, engraving, outlines, tiles)  # in order; each is named after a technique's field


def apply_technique(painting: Pixels, sheet: Sheet, weight: float) -> Pixels:
    picture = underpainting(painting, sheet)
    for mark in MARKS:
        if share := getattr(sheet.technique, mark.__name__):
            picture = cv2.addWeighted(mark(picture, sheet), share, picture, 1 - share, 0)
    return cv2.addWeighted(picture, weight, painting, 1 - weight, 0)
