"""Enlarging a painting so that it keeps its look and shows paint at 100%: crisp edges, bristle marks and grain.

Only luma is worked on, in 8 bits. Colour is resampled.
"""

from math import ceil, log
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import blur, edge_directions, luma, overlay_part, sharpen, smooth_along, to_bytes
from deepconvart.images.resize import resize
from deepconvart.memory import release_memory
from deepconvart.stages.task import Canvas, Task

MIN_STEP = 1.2  # an enlargement this small is only resampled
MAX_STEP = 2.6
NEUTRAL = 128  # the level of an 8-bit difference that changes nothing
NOISE_SIDE = 509  # of the tile that is repeated

# The first step. Lengths are in its pixels, when it is the largest.
SMOOTHING = 0.45  # the deviation of a blur that keeps the decoder's pixel-sized grit from being enlarged too
DRAG, BRISTLE_DRAG = (0.9, 1.8), (0.7, 1.5, 3)
BRISTLES, BRISTLE_WIDTH = 0.68, 0.55
SPECKS = 0.2  # in place of bristle marks, in a medium that is not brushed
ROUGH, MIN_ROUGHNESS = 5, 0.2  # in 8-bit levels: where the canvas has this much fine texture, bristles show fully
SPARED_SKIN = 0.6  # the share of the bristle marks that skin is spared, since it would look leathery
EYE_DETAIL, FACE_SHARE = 0.8, 0.4  # the photo's share of the detail on eyes and lips, and a face's share of that

STEEPENING, STEEPENING_SPREAD = 3.2, 1.7
KEPT_SCALE = 0.5  # at this share of the canvas's size, the result is the same picture
GRAIN, GRAIN_SPREADS = 3.2, (0.8, 2)  # the deviation in 8-bit levels, and the band of sizes in pixels


def steps_between(start: Size, end: Size) -> list[Size]:
    """Return the sizes to enlarge through: one largest step if there is room, and then even ones that end at `end`."""
    ratio = max(end) / max(start)
    if ratio <= MIN_STEP * MAX_STEP:
        return [end] if ratio > MIN_STEP else []
    count = ceil(log(rest := ratio / MAX_STEP, MAX_STEP))
    return [end.scaled(rest ** (step / count - 1)) for step in range(count + 1)]


def enlarge(task: Task[Any], canvas: Canvas) -> Pixels:
    """Enlarge the canvas to the result's size."""
    painting, done = canvas.pixels, canvas.done
    sizes = steps_between(Size.of(painting), task.output)
    if not sizes:
        return resize(painting, task.output)
    if canvas.enlarge:
        return canvas.enlarge(painting)
    picture, random = cv2.GaussianBlur(painting, (3, 3), SMOOTHING), np.random.default_rng(task.settings.seed)
    for step, size in enumerate(sizes):
        task.report(done + (1 - done) * step / len(sizes))
        release_memory(size.area)
        picture = resampled(task, picture, size)
        light = luma(picture)
        marks = _steepened(light if step else _brushed(task, light, painting, random))
        if not step:
            marks = _with_broad_tones(marks, luma(painting))
        if size == task.output:
            marks = cv2.add(marks, _tiled(_grain(random), size), dtype=cv2.CV_8U)
        add_light(picture, cv2.addWeighted(marks, 1, light, -1, NEUTRAL), task.settings.eased_weight)
    return picture


def resampled(task: Task[Any], picture: Pixels, size: Size) -> Pixels:
    """Return a larger copy, with the photo's detail as far as the style is weakened."""
    weakness = 1 - task.settings.eased_weight
    return upsample_with_detail(picture, resize(task.photo, size), weakness) if weakness else resize(picture, size)


def upsample_with_detail(painting: Pixels, photo: Pixels, detail: float) -> Pixels:
    """Resample the painting to the photo's size, and work in the share `detail` of what only the photo shows."""
    without_photo = cv2.addWeighted(painting, 1, resize(photo, Size.of(painting)), -detail, 0, dtype=cv2.CV_16S)
    return cv2.addWeighted(resize(without_photo, Size.of(photo)), 1, photo, detail, 0, dtype=cv2.CV_8U)


def add_light(picture: Pixels, change: Pixels, amount: float) -> None:
    """Add `change`, which is grey or in colour and centred on `NEUTRAL`, to the picture in place."""
    change = cv2.cvtColor(change, cv2.COLOR_GRAY2RGB) if change.ndim == 2 else change
    cv2.addWeighted(picture, 1, change, amount, -NEUTRAL * amount, picture)


def photo_detail(task: Task[Any], canvas: Size, size: Size, share: float) -> Pixels:
    """Return, around `NEUTRAL`, the photo's luma that is too fine for the canvas: `share` of it, and more on faces."""
    photo = resize(luma(task.photo), size)
    fine = cv2.addWeighted(photo, 1, resize(resize(photo, canvas), size), -1, NEUTRAL)
    detail = cv2.addWeighted(fine, share, fine, 0, NEUTRAL * (1 - share))
    if task.subject is None:
        return detail
    return overlay_part(detail, fine, EYE_DETAIL * np.maximum(task.subject.eyes, FACE_SHARE * task.subject.faces))


def _brushed(task: Task[Any], light: Pixels, painting: Pixels, random: Generator) -> Pixels:
    """Drag the luma along the strokes, which removes its jaggedness, and add bristle marks and the photo's detail."""
    canvas, size, settings = Size.of(painting), Size.of(light), task.settings
    extent = (max(size) / max(canvas) - 1) / (MAX_STEP - 1)
    directions = cv2.resize(edge_directions(painting), size, interpolation=cv2.INTER_NEAREST)
    dragged = smooth_along(light, directions, tuple(reach * extent for reach in DRAG))
    specks = _tiled(to_bytes(NEUTRAL + 75 * cv2.GaussianBlur(_noise(random), (0, 0), BRISTLE_WIDTH)), size)
    brushed, bristles = task.style.technique.brushed, smooth_along(specks, directions, BRISTLE_DRAG)
    shares = min(extent, 1) * BRISTLES * brushed, min(extent, 1) * SPECKS * (1 - brushed)
    marks = cv2.addWeighted(bristles, shares[0], specks, shares[1], -NEUTRAL * sum(shares), dtype=cv2.CV_8S)
    marks = cv2.multiply(marks, cv2.resize(_roughness(task, painting), size), scale=1 / 255, dtype=cv2.CV_8S)

    seen = max(canvas) < max(settings.detail_size(Size.of(task.photo)))
    detail = photo_detail(task, canvas, size, settings.detail(seen) - (1 - settings.eased_weight))
    return cv2.addWeighted(cv2.add(dragged, marks, dtype=cv2.CV_8U), 1, detail, 1, -NEUTRAL)


def _roughness(task: Task[Any], painting: Pixels) -> Pixels:
    """Return how strongly bristles show, from 0 to 255. Paint that is smooth on the canvas stays so."""
    light = luma(painting)
    rough = np.tanh((blur(cv2.absdiff(light, blur(light, 1)).astype(np.float32), 2.5) + MIN_ROUGHNESS) / ROUGH)
    if subject := task.subject:
        rough *= 1 - cv2.resize(np.maximum(subject.eyes, SPARED_SKIN * subject.skin), Size.of(light))
    return to_bytes(255 * rough)


def _steepened(light: Pixels) -> Pixels:
    """Sharpen strongly, but keep each pixel within its neighbours' range, so that edges get no halo."""
    near = np.ones((3, 3), np.uint8)
    sharper = sharpen(light, STEEPENING, STEEPENING_SPREAD)
    return cv2.min(cv2.max(sharper, cv2.erode(light, near), sharper), cv2.dilate(light, near), sharper)


def _with_broad_tones(light: Pixels, canvas: Pixels) -> Pixels:
    """Put back the canvas's low frequencies, since steepening raises the contrast of small strokes."""
    coarse = Size.of(canvas).scaled(KEPT_SCALE)
    drift = cv2.subtract(resize(canvas, coarse), resize(light, coarse), dtype=cv2.CV_16S)
    return cv2.add(light, resize(drift, Size.of(light)), dtype=cv2.CV_8U)


def _grain(random: Generator) -> Pixels:
    """Return a tile of noise that imitates the texture of canvas or paper."""
    fine = cv2.GaussianBlur(_noise(random), (0, 0), GRAIN_SPREADS[0])
    band = fine - cv2.GaussianBlur(fine, (0, 0), GRAIN_SPREADS[1])
    return np.rint(band * GRAIN / band.std()).astype(np.int8)


def _noise(random: Generator) -> Pixels:
    return random.standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32)


def _tiled(tile: Pixels, size: Size) -> Pixels:
    return np.ascontiguousarray(np.tile(tile, -(-np.array(size[::-1]) // len(tile)))[: size.height, : size.width])
