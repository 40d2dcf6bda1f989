"""Painting a clip's frames in order, each steadied by those before it."""

from typing import Any

import cv2

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.methods.base import Method, Task
from deepconvart.methods.canvas import UNSEEN_DETAIL, CanvasSettings
from deepconvart.methods.enlarge import SLIGHT, draft
from deepconvart.painting import run
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.style import Style
from deepconvart.video.steady import Steadier

SHARPENING, SHARPENED_PIXELS = 0.6, 1.6  # gives the strokes back the contrast that averaging frames takes


class FramePainter:
    def __init__(self, style: Style, method: Method[Any], settings: CanvasSettings, size: Size) -> None:
        self.style, self.method, self.settings, self.size = style, method, settings, size
        self._steadier, self._memory = Steadier(), Arrays()

    def paint(self, photo: Pixels) -> Pixels:
        """At the canvas's size."""
        if not self._steadier.follow(photo):
            self._memory.clear()
        task = Task(Picture(photo, None, Size.of(photo)), self.style, self.settings, self.size, memory=self._memory)
        painting = run(self.method, task)
        return self._steadier.steady(painting) if self.settings.style_weight else painting

    def finish(self, painting: Pixels, photo: Pixels) -> Pixels:
        """At the result's size. It is not repainted as a picture is: that would flicker, and halve the speed."""
        amount, blurred = SHARPENING * self.settings.style_weight, cv2.GaussianBlur(painting, (0, 0), SHARPENED_PIXELS)
        painting = cv2.addWeighted(painting, 1 + amount, blurred, -amount, 0)
        if max(self.size) > SLIGHT * max(Size.of(painting)):
            return draft(painting, resize(photo, self.size), max(UNSEEN_DETAIL, 1 - self.settings.eased_weight))
        return resize(painting, self.size)
