"""The loss: Gram matrices like the paintings', and deep features like the photo's."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.tensors import from_array, half_precision

CONTENT_LAYER = 3  # relu4_1
CONTENT_WEIGHT = 0.02
ROUGHNESS_WEIGHT = 0.5
OVERFLOW_WEIGHT = 100
SMALLEST_SIDE = 32


class Objective:
    """Each term is relative to its target's size, so the weights hold for any painting, size and depth of VGG."""

    def __init__(
        self,
        vgg: VggEncoder,
        photo: Pixels,
        paintings: list[tuple[Pixels, float]],
        stroke: float = 1,
        weight: float = 1,
    ) -> None:
        """`paintings` have shares that sum to 1. Below a `weight` of 1, the photo's texture is blended in."""
        self.vgg, self.device = vgg, next(vgg.parameters()).device
        with torch.no_grad():
            own, area = self.features(from_array(photo, self.device)), Size.of(photo).area * stroke**2
            self.content, self.grams = own[CONTENT_LAYER].float(), [(1 - weight) * _gram(x) for x in own]
            for pixels, share in paintings:
                features = self.features(from_array(_with_area(pixels, area), self.device))
                self.grams = [gram + weight * share * _gram(x) for gram, x in zip(self.grams, features, strict=True)]

    def __call__(self, image: Tensor) -> Tensor:
        features = self.features(image)
        style = torch.stack([_relative(_gram(x), gram) for x, gram in zip(features, self.grams, strict=True)]).mean()
        content = _relative(features[CONTENT_LAYER].float(), self.content)
        roughness = image.diff(dim=2).square().mean() + image.diff(dim=3).square().mean()
        overflow = F.mse_loss(image, image.clamp(0, 1))
        return style + CONTENT_WEIGHT * content + ROUGHNESS_WEIGHT * roughness + OVERFLOW_WEIGHT * overflow

    def features(self, image: Tensor) -> list[Tensor]:
        with half_precision(self.device):
            return self.vgg.read(image.contiguous(memory_format=torch.channels_last), zeros=True)


class _Gram(torch.autograd.Function):
    """By symmetry its gradient is one product, not autograd's two."""

    @staticmethod
    def forward(context: Any, samples: Tensor) -> Tensor:
        context.save_for_backward(samples)
        return (samples.T @ samples).float() / len(samples)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        (samples,) = context.saved_tensors
        return samples @ ((gradient + gradient.T) / len(samples)).to(samples.dtype)


def _gram(features: Tensor) -> Tensor:
    return _Gram.apply(features.permute(0, 2, 3, 1).flatten(0, 2))


def _relative(got: Tensor, wanted: Tensor) -> Tensor:
    return F.mse_loss(got, wanted) / (wanted.square().mean() + 1e-6)


def _with_area(pixels: Pixels, area: float) -> Pixels:
    size = Size.of(pixels).scaled((area / Size.of(pixels).area) ** 0.5)
    return resize(pixels, Size(*(max(side, SMALLEST_SIDE) for side in size)))
