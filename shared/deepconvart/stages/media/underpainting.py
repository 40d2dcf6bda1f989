"""The tones and colours that a medium's marks must add up to."""

import cv2
import numpy as np

from deepconvart.images import Pixels
from deepconvart.images.filters import Field, blur, luma, overlay, to_bytes
from deepconvart.stages.guide import find_edges
from deepconvart.stages.media.sheet import PAPER_LUMA, Sheet
from deepconvart.styles.tones import LEVELS

CLARITY, CLARITY_SPREAD, CLARITY_LIMIT = 0.7, 14, 26  # local contrast; the spread is in pixels and the limit in levels
SOFT_SKIN = 0.85  # the share of that contrast which skin is spared
MEAN_LUMA, MIN_GAMMA = 150, 0.55  # a sheet is lightened toward this mean
NIGHT = (45, 85)  # a photo whose mean is below this range is not lightened
SATURATION, MEAN_CHROMA = (1.15, 2.2), 26  # a photo's colours are strengthened, within this range, toward this mean
# The luma from which paper is left bare, and the darkest that remains, for the subject and for a plain background.
BARE_FROM, DARKEST = (236, 205), (42, 85)
COLOUR_DENSITY = 0.45  # how much a colour's saturation counts as darkness, so that yellow is not left bare


def underpainting(painting: Pixels, sheet: Sheet) -> Pixels:
    technique, own = sheet.technique, _own_light(sheet)
    light = luma(painting) + technique.forms * (own - luma(painting))
    colours = _own_colours(sheet)
    picture = _with_luma(cv2.addWeighted(colours, technique.colour, painting, 1 - technique.colour, 0), light)
    if monochrome := sheet.tones.monochrome:
        picture = cv2.addWeighted(picture, 1 - monochrome, sheet.tones.colour(to_bytes(light)), monochrome, 0)
    if not technique.bare:
        return picture
    return overlay(picture, _bared(picture, sheet), technique.bare * (1 - sheet.skin))


def _own_colours(sheet: Sheet) -> Pixels:
    grey = cv2.merge([luma(sheet.forms)] * 3)
    gain = np.clip(MEAN_CHROMA / (sum(cv2.mean(cv2.absdiff(sheet.forms, grey))) / 2 + 1), *SATURATION)
    stronger = cv2.addWeighted(sheet.forms, gain, grey, 1 - gain, 0)
    return overlay(stronger, sheet.forms, np.maximum(sheet.skin, sheet.subject / 2))


def _own_light(sheet: Sheet) -> Field:
    """Return the photo's luma with its full range, lighter middle tones and more local contrast. Skin keeps its own."""
    grey = luma(sheet.forms)
    black, white = np.quantile(grey[::6, ::6], [0.01, 0.99])
    levels = ((LEVELS - min(black, 50)) / (max(white, 200) - min(black, 50))).clip(0.01, 1)
    mean = float(np.clip(levels[grey[::6, ::6]].mean(), 0.05, 0.95))
    least = np.interp(grey.mean(), NIGHT, (0.9, MIN_GAMMA))
    gamma = np.clip(np.log(MEAN_LUMA / PAPER_LUMA) / np.log(mean), least, 1)
    toned = cv2.LUT(grey, (PAPER_LUMA * levels**gamma).astype(np.float32))
    toned += sheet.skin * (grey - toned)
    clarity = CLARITY_LIMIT * np.tanh((toned - blur(toned, CLARITY_SPREAD)) * CLARITY / CLARITY_LIMIT)
    return toned + (1 - SOFT_SKIN * sheet.skin) * clarity


def _bared(picture: Pixels, sheet: Sheet) -> Pixels:
    """Replace the lights with bare paper. A background behind a subject is faded, and the margin is left empty."""
    behind = (1 - sheet.subject) * min(1, 10 * float(sheet.subject.mean()))
    plain = np.maximum(behind, 0.5 * (1 - sheet.subject) * (1 - cv2.resize(find_edges(sheet.photo), sheet.size)))
    start, darkest = (pair[0] + (pair[1] - pair[0]) * plain for pair in (BARE_FROM, DARKEST))
    light = luma(picture).astype(np.float32)
    light -= COLOUR_DENSITY * (1 - sheet.tones.monochrome) * (light - np.minimum.reduce(cv2.split(picture)))
    density = (1 - light / start).clip(0, 1) * (PAPER_LUMA - darkest) * sheet.inside
    paper = np.full_like(picture, sheet.paper)
    return overlay(paper, picture, (density / np.maximum(PAPER_LUMA - light, 1)).clip(0, 1))


def _with_luma(picture: Pixels, light: Field) -> Pixels:
    return cv2.add(picture, cv2.merge([light - luma(picture)] * 3), dtype=cv2.CV_8U)
