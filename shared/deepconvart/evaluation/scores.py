"""The paper's losses, on VGG-16 at a short side of 384."""

from typing import NamedTuple

import numpy as np
import piq
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F
from torchvision.transforms.functional import rgb_to_grayscale

from deepconvart.architecture import STRIDE
from deepconvart.images import Size
from deepconvart.networks.statistics import EPSILON, mean_and_deviation
from deepconvart.networks.tensors import best_device, from_array
from deepconvart.runtime.torch_engine import frozen_vgg

SIDE = 384


class Features(NamedTuple):
    light: Tensor
    moments: list[Tensor]  # (2, channels) at conv1_1 to conv5_1: means and deviations
    content: Tensor  # conv5_1, standardised


class Score(NamedTuple):
    content: float
    style: float
    ssim: float

    @property
    def total(self) -> float:
        return self.content + self.style


class FeatureExtractor:
    def __init__(self, side: int = SIDE) -> None:
        self.side, self.vgg = side, frozen_vgg().to(best_device())

    @torch.inference_mode()
    def extract(self, image: Image.Image) -> Features:
        scaled = Size(*image.size).scaled(min(self.side / min(image.size), 4 * self.side / max(image.size)))
        size = Size(*(max(2, round(side / STRIDE)) * STRIDE for side in scaled))
        pixels = from_array(np.asarray(image.convert("RGB").resize(size, Image.Resampling.LANCZOS)), best_device())
        maps = self.vgg.read(pixels.contiguous(memory_format=torch.channels_last), zeros=True)
        moments = [mean_and_deviation(each).view(2, -1) for each in maps]
        return Features(rgb_to_grayscale(pixels), moments, F.instance_norm(maps[-1], eps=EPSILON))


def score(result: Features, photo: Features, painting: Features) -> Score:
    """Return the content loss, the style loss and SSIM.

    The paper leaves the scale of its norms open. Here each is an RMS, and the style's layers are averaged as shares of
    the photo's own distance from the painting, so that 1 is no style at all.
    """
    layers = zip(result.moments, photo.moments, painting.moments, strict=True)
    style = [(got - wanted).norm() / (own - wanted).norm().clamp(min=1e-6) for got, own, wanted in layers]
    return Score(
        content=F.mse_loss(result.content, photo.content).sqrt().item(),
        style=torch.stack(style).mean().item(),
        ssim=piq.ssim(result.light, photo.light, downsample=False).item(),
    )
