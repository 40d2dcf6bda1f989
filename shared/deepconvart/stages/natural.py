"""A natural subject: the painting's strokes, on the photo's own lightness and colour."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, blur, overlay, to_bytes
from deepconvart.images.resize import downsample
from deepconvart.settings import CanvasSettings
from deepconvart.stages.dabs import paint_dabs
from deepconvart.stages.faces import soften_faces
from deepconvart.stages.subject import Subject
from deepconvart.stages.task import Task
from deepconvart.styles.tones import Tones, sample_colours

# These pairs are for clothes and fur, and for skin and faces.
STROKE_LIMIT = (2.5, 1.2)  # of a stroke's contrast, against its neighbours'; on skin, a strong line is a wrinkle
BROKEN_COLOUR = (0.65, 0.3)  # the share of the painting's fine colour that is added
PALETTE = (0.3, 0.03)  # the painting's share of the broad colour, which ties the subject to its surroundings
TONAL_RANGE = (0.7, 0)  # how far blacks and whites are brought into the painting's range

# These pairs are for a small face and for a close-up, which would look like a photo with so little paint.
FACE_RADII = (0.026, 0.17)  # as shares of the canvas's long side
DAB_WIDTHS = (0.009, 0.018)
SKIN_STROKES = (0.35, 0.7)  # the painting's share of the fine light and dark; elsewhere it has all
EYE_SHARPNESS = (0.9, 0.5)  # the share of the paint that eyes and lips are spared
DRAWN_STROKES = 0.25  # is added on skin in a style of one colour

STROKE_SPREAD = 7  # in pixels; what is finer counts as strokes, and what is broader is the subject's own
STROKE_LEVELS, STROKE_GAINS = 14, (0.6, 2.2)  # strokes are scaled toward this RMS, so that white fur gets some
FULL_STROKE_LUMA, MIN_STROKE = 110, 0.35  # below this luma they weaken, or they would scar dark skin
REPLACED = 0.8  # the share of the photo's fine light and dark that full strokes replace
MODELLING = 0.25  # what is added to that fine light and dark, which dabs weaken
OUTLINES = 0.8  # how much thin dark lines are deepened
HEADROOM = 16  # in 8-bit levels, which strokes need at both ends of the range
COLOUR_LIMIT = 15  # in 8-bit levels, of the broken colour
MIN_DAB_WIDTH, MARGIN = 3, 8  # in pixels
PANORAMA = 2  # a longer canvas does not get wider dabs


@dataclass(frozen=True)
class _Shares:
    """How the paint varies over the subject's bounding box."""

    mask: Field
    calm: Field  # 1 on skin and faces
    strokes: Field
    weight: float


def paint_subject(task: Task[Any], painting: Pixels) -> Pixels:
    """Soften the faces that are painted like the rest, and give a natural subject its own lightness and colour."""
    settings, subject, photo = task.settings, task.subject, task.canvas_photo
    if subject is None:
        return painting
    painting = soften_faces(painting, photo, subject.faces * painted_like_the_rest(subject, settings))
    if settings.subject == "painted":
        return painting
    return make_natural(painting, photo, subject, task.style.tones.monochrome, settings.eased_weight, settings.seed)


def painted_like_the_rest(subject: Subject, settings: CanvasSettings) -> Pixels | float:
    """Return 0 where the subject will be given back its own look, and 1 elsewhere, at the size of its faces' map."""
    return 1 if settings.subject == "painted" else 1 - downsample(subject.mask, Size.of(subject.faces)).clip(0, 1)


def make_natural(
    painting: Pixels, photo: Pixels, subject: Subject, monochrome: float, weight: float, seed: int
) -> Pixels:
    """Put the strokes on the subject's own lightness and colour.

    `monochrome` is the style's, since a drawing's subject takes its medium's colour, and `weight` is the style's
    strength.
    """
    size = Size.of(painting)
    mask = cv2.resize(subject.mask, size)
    left, top, width, height = cv2.boundingRect((mask > 0).astype(np.uint8))
    if not width:
        return painting
    box = np.s_[max(top - MARGIN, 0) : top + height + MARGIN, max(left - MARGIN, 0) : left + width + MARGIN]
    radius = _largest_radius(subject.faces) / max(subject.faces.shape)
    dab, on_skin, sharp = (float(np.interp(radius, FACE_RADII, x)) for x in (DAB_WIDTHS, SKIN_STROKES, EYE_SHARPNESS))
    calm, eyes = (cv2.resize(each, size)[box] for each in (np.maximum(subject.skin, subject.faces), subject.eyes))
    paint = weight * (1 - sharp * eyes)
    shares = _Shares(mask[box], calm, paint * _between((1, on_skin + monochrome * DRAWN_STROKES), calm), weight)

    side = min(max(size), PANORAMA * min(size))
    dabbed = overlay(photo[box], paint_dabs(photo, box, mask, max(dab * side, MIN_DAB_WIDTH), seed), paint)
    painted, own = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb) for each in (painting[box], dabbed))
    tones = Tones(sample_colours(painting))
    light = _light(painted[..., 0].astype(np.float32), own[..., 0].astype(np.float32), shares, tones)
    natural = cv2.cvtColor(cv2.merge([light, *_chroma(painted, own, shares)]), cv2.COLOR_YCrCb2RGB)
    natural = cv2.addWeighted(natural, 1 - monochrome * weight, tones.colour(light), monochrome * weight, 0)
    result = painting.copy()
    result[box] = overlay(painting[box], natural, mask[box])
    return result


def _light(painted: Pixels, own: Pixels, shares: _Shares, tones: Tones) -> Pixels:
    """Return the photo's broad luma, with strokes in place of some of its fine luma."""
    broad, under_strokes = (_blur_within(each, shares.mask, STROKE_SPREAD) for each in (own, painted))
    strokes = painted - under_strokes
    level = np.sqrt(_blur_within(strokes**2, shares.mask, 3 * STROKE_SPREAD)) + 1
    limit = level * _between(STROKE_LIMIT, shares.calm)
    gain = (STROKE_LEVELS / level).clip(*STROKE_GAINS) * (broad / FULL_STROKE_LUMA).clip(MIN_STROKE, 1)

    ranged = broad.clip(tones.darkest + HEADROOM, max(tones.lightest - HEADROOM, 0))
    light = broad + shares.weight * _between(TONAL_RANGE, shares.calm) * (ranged - broad)
    light += shares.strokes * gain * limit * np.tanh(strokes / limit)
    light += (1 - REPLACED * shares.strokes) * (1 + shares.weight * MODELLING) * (own - broad)
    light += shares.weight * OUTLINES * np.minimum(blur(own, 0.8) - blur(own, 2), 0)
    return to_bytes(light)


def _chroma(painted: Pixels, own: Pixels, shares: _Shares) -> tuple[Pixels, ...]:
    """Return the photo's Cr and Cb, with a little of the painting's. Half of the size is enough for colour."""
    size = Size.of(own)
    painted, own, mask, calm = (cv2.resize(x, size.scaled(1 / 2)) for x in (painted, own, shares.mask, shares.calm))
    rim = (2 - 2 * blur(mask, STROKE_SPREAD / 2)).clip(0, 1) * (1 - calm)  # where the old background shows through hair
    palette, broken = np.maximum(_between(PALETTE, calm), rim), _between(BROKEN_COLOUR, calm) * COLOUR_LIMIT

    def mixed(painted: Pixels, own: Pixels) -> Pixels:
        broad = _blur_within(painted, mask, STROKE_SPREAD / 2)
        chroma = own + palette * (broad - own) + broken * np.tanh((painted - broad) / COLOUR_LIMIT)
        return cv2.resize(to_bytes(chroma), size)

    return tuple(mixed(painted[..., channel], own[..., channel]) for channel in (1, 2))


def _largest_radius(faces: Field) -> float:
    inside = cv2.copyMakeBorder((faces > 0.5).astype(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return float(cv2.distanceTransform(inside, cv2.DIST_L2, 3).max())


def _blur_within(values: Pixels, mask: Field, deviation: float) -> Pixels:
    """Blur the values without taking any from outside the mask."""
    return blur(values * mask, deviation) / (blur(mask, deviation) + 1e-4)


def _between(pair: tuple[float, float], calm: Field) -> Field:
    return pair[0] + (pair[1] - pair[0]) * calm
