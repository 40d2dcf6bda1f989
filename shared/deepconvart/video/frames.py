"""Painting a clip's frames in order, each steadied by those before it."""

from typing import Any

import numpy as np

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.filters import overlay, sharpen, to_bytes
from deepconvart.images.resize import resize
from deepconvart.methods.base import Method, Task
from deepconvart.methods.canvas import CanvasSettings, subject_for
from deepconvart.methods.enlarge import SLIGHT, draft
from deepconvart.painting import run
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.style import Style
from deepconvart.video.smoothing import TemporalSmoother

SHARPENING, SHARPENED_PIXELS = 0.4, 1.6  # gives the strokes back the contrast that averaging frames takes


class FramePainter:
    def __init__(self, style: Style, method: Method[Any], settings: CanvasSettings, size: Size) -> None:
        self.style, self.method, self.settings, self.size = style, method, settings, size
        self._smoother = TemporalSmoother()
        self._memory: dict[float, Arrays] = {}

    def paint(self, photo: Pixels) -> Pixels:
        """At the canvas's size. A subject that stays the photo is marked in a fourth channel, which is steadied too."""
        if not self._smoother.track(photo):
            self._memory.clear()
        picture, subject = Picture(photo, None, Size.of(photo)), subject_for(photo, self.settings)
        task = Task(picture, self.style, self.settings, self.size, subject=subject, memory=self._memory)
        painting = run(self.method, task)
        if subject and self.settings.subject == "photo":
            painting = np.dstack([painting, to_bytes(255 * resize(subject.mask, Size.of(painting)))])
        return self._smoother.smooth(painting) if self.settings.style_weight else painting

    def finish(self, painted: Pixels, photo: Pixels) -> Pixels:
        """At the result's size. It gets no bristle marks or grain, which would not follow the motion."""
        painting = sharpen(painted[..., :3], SHARPENING * self.settings.style_weight, SHARPENED_PIXELS)
        if max(self.size) > SLIGHT * max(Size.of(painting)):
            painting = draft(painting, resize(photo, self.size), self.settings.detail(seen=False))
        painting = resize(painting, self.size)
        if painted.shape[2] == 3:
            return painting
        return overlay(painting, resize(photo, self.size), painted[..., 3] / np.float32(255))
