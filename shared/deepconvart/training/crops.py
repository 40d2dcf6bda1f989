"""Training pictures, served as random crops."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from deepconvart.images import Pixels, Size
from deepconvart.images.decode import read_picture
from deepconvart.images.resize import resize
from deepconvart.networks.tensors import from_array

KEPT_SIDE = 576  # about the short side at which photos are painted
CLOSEST_ZOOM = 0.65  # a crop spans from this share of its own side in source pixels, up to the whole picture

Sources = Sequence[Path | bytes]


def sample_crops(sources: Sources, count: int, side: int, random: Generator, recoloured: float = 0) -> Tensor:
    """Return random crops, flipped and zoomed at random. The share `recoloured` of them get other colours."""
    chosen = random.integers(len(sources), size=count).tolist()
    crops = [from_array(_crop(read(sources[index]), side, random)) for index in chosen]
    return torch.cat([_recolour(crop, random) if random.random() < recoloured else crop for crop in crops])


@lru_cache(maxsize=256)
def read(source: Path | bytes) -> Pixels:
    def kept(size: Size) -> Size:
        return size.scaled(min(1, KEPT_SIDE / min(size)))

    picture = read_picture(source, needed=kept)
    return resize(picture.pixels, kept(picture.size))


def _crop(pixels: Pixels, side: int, random: Generator) -> Pixels:
    shortest = min(pixels.shape[:2])
    span = round(random.uniform(min(CLOSEST_ZOOM * side, shortest), shortest))
    top, left = (random.integers(length - span + 1) for length in pixels.shape[:2])
    crop = resize(pixels[top : top + span, left : left + span], Size(side, side))
    return cv2.flip(crop, 1) if random.random() < 0.5 else crop


def _recolour(image: Tensor, random: Generator) -> Tensor:
    """Turn the hue, and change the saturation, contrast and brightness."""
    angle, saturation, contrast, lift = map(float, random.uniform([-np.pi, 0, 0.8, -0.1], [np.pi, 1.8, 1.6, 0.15]))
    grey = image.mean(1, keepdim=True)
    chroma = (image - grey) * np.cos(angle) + (image.roll(1, 1) - image.roll(2, 1)) * np.sin(angle) / 3**0.5
    return (grey.mean() + lift + (grey - grey.mean() + saturation * chroma) * contrast).clamp(0, 1)
