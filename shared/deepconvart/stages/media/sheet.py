"""The sheet that a medium is worked on: its paper, and what the marks are told of the photo."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, blur, edge_directions, luma, overlay, sharpen, smooth_along, to_bytes
from deepconvart.stages.subject import Subject
from deepconvart.stages.task import Task

PAPER, PAPER_LUMA = (246, 243, 235), 243
PAPER_TINT = 0.4  # the share that is kept of the colour of the painting's lights, which age has yellowed
MARGIN, MARGIN_RAGGEDNESS = 0.035, 0.012  # as shares of the short side


class Sheet:
    def __init__(self, task: Task[Any]) -> None:
        self.photo, self.size, self.is_video = task.canvas_photo, Size.of(task.canvas_photo), task.is_video
        self.technique, self.tones, self.colours = task.style.technique, task.style.tones, task.style.colours
        self.random, tones = np.random.default_rng(task.settings.seed), self.tones
        maps = task.subject or [np.zeros((1, 1), np.float32)] * len(Subject._fields)
        mask, self.faces, self.eyes, skin = (cv2.resize(each, self.size) for each in maps)
        self.subject = mask * (task.settings.subject != "painted")  # what keeps its own lightness and colour
        human_faces = self.faces * (2 * blur(skin, 8)).clip(0, 1)
        self.skin = np.maximum(skin, human_faces) * self.subject
        lights = tones.ramp[round(tones.lightest)]
        self.paper = np.minimum(PAPER + PAPER_TINT * (lights - tones.lightest), 253).astype(np.float32)

    @cached_property
    def directions(self) -> Pixels:
        return edge_directions(self.photo)

    @cached_property
    def forms(self) -> Pixels:
        """The photo without its texture (after Kyprianidis and Döllner 2008), but with its eyes."""
        small = cv2.resize(self.photo, self.size.scaled(1 / 2), interpolation=cv2.INTER_AREA)
        broad = cv2.resize(cv2.bilateralFilter(small, 7, 45, 3), self.size)
        flat = overlay(self.photo, broad, np.exp(-((luma(cv2.absdiff(broad, self.photo)) / np.float32(22)) ** 2)))
        flat = sharpen(smooth_along(cv2.bilateralFilter(flat, 5, 40, 2), self.directions, (1, 2)), 0.5, 1.5)
        return overlay(flat, self.photo, 0.6 * self.eyes)

    @cached_property
    def inside(self) -> Field:
        """A mask that is 0 in a ragged margin, and 1 within it."""
        across, down = (np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) for side in self.size)
        short = min(self.size)
        depth = np.minimum.outer(down, across) / short + MARGIN_RAGGEDNESS * (self.noise(short / 9) + self.noise(9) / 3)
        return (depth / MARGIN - 0.4).clip(0, 1)

    def noise(self, spread: float, channels: tuple[int, ...] = ()) -> Pixels:
        """Return smooth noise with a deviation of 1, whose features are about `spread` pixels wide."""
        coarse = self.random.standard_normal((*np.add(self.size.scaled(1 / spread)[::-1], 1), *channels), np.float32)
        return cv2.resize(coarse, self.size, interpolation=cv2.INTER_CUBIC)

    def relit(self, picture: Pixels, light: Pixels) -> Pixels:
        """Return the picture with another luma. Its colour moves toward the paper's as it lightens."""
        own = luma(picture)
        density = ((PAPER_LUMA - light) / (PAPER_LUMA - np.minimum(own, PAPER_LUMA - 10, dtype=np.float32))).clip(0, 1)
        shifted = cv2.add(picture, cv2.merge([light - own] * 3), dtype=cv2.CV_8U)
        tinted = cv2.add(cv2.merge([to_bytes(light)] * 3), (*(self.paper - PAPER_LUMA).tolist(), 0))
        return overlay(tinted, shifted, density)
