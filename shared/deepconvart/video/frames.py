"""Painting a clip's frames in order, each smoothed with those before it."""

from typing import Any

import numpy as np

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.filters import overlay, sharpen, to_bytes
from deepconvart.images.resize import resize
from deepconvart.methods.base import Method
from deepconvart.pipeline import stylise
from deepconvart.runtime.weights import Arrays
from deepconvart.settings import CanvasSettings
from deepconvart.stages.colour import fade, preserve_colour
from deepconvart.stages.enlarge import MIN_STEP, upsample_with_detail
from deepconvart.stages.subject import subject_for
from deepconvart.stages.task import Task
from deepconvart.styles.style import Style
from deepconvart.video.smoothing import TemporalSmoother

SHARPENING, SHARPENED_PIXELS = 0.4, 1.6  # gives the strokes back the contrast that averaging frames takes


class FramePainter:
    def __init__(self, style: Style, method: Method[Any], settings: CanvasSettings, size: Size) -> None:
        self.style, self.method, self.settings, self.size = style, method, settings, size
        self._smoother = TemporalSmoother()
        self._moments: dict[float, Arrays] = {}

    def paint(self, photo: Pixels) -> Pixels:
        """Paint a frame at the canvas's size.

        A subject that stays the photo is marked in a fourth channel, which is smoothed too.
        """
        if not self._smoother.track(photo):
            self._moments.clear()
        picture, subject = Picture(photo, None, Size.of(photo)), subject_for(photo, self.settings)
        task = Task(
            picture, self.style, self.settings, self.size, subject, is_video=True, running_moments=self._moments
        )
        painting = stylise(self.method, task).pixels
        painting = preserve_colour(task, painting)
        painting = fade(task, painting)
        if subject and self.settings.subject == "photo":
            painting = np.dstack([painting, to_bytes(255 * resize(subject.mask, Size.of(painting)))])
        return self._smoother.smooth(painting) if self.settings.style_weight else painting

    def enlarge(self, painted: Pixels, photo: Pixels) -> Pixels:
        """Enlarge a frame to the result's size.

        It gets no bristle marks or grain, which would not follow the motion.
        """
        painting = sharpen(painted[..., :3], SHARPENING * self.settings.style_weight, SHARPENED_PIXELS)
        if max(self.size) > MIN_STEP * max(Size.of(painting)):
            painting = upsample_with_detail(painting, resize(photo, self.size), self.settings.detail(seen=False))
        painting = resize(painting, self.size)
        if painted.shape[2] == 3:
            return painting
        return overlay(painting, resize(photo, self.size), painted[..., 3] / np.float32(255))
