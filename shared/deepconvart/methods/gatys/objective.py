"""The loss: Gram matrices like the paintings', and deep features like the photo's."""

from itertools import pairwise
from math import ceil
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.methods.gatys import WHOLE_AREA
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.tensors import from_array, half_precision

CONTENT_LAYER = 3  # relu4_1
CONTENT_WEIGHT = 0.02
TV_WEIGHT = 0.5
OVERFLOW_WEIGHT = 100
MIN_SIDE = 32
STRIP_AREA = 420_000  # in float32, VGG's gradient takes over 2 KB a pixel
STRIDE, MARGIN = 16, 32  # of VGG's deepest layer, and around a strip


class GatysLoss:
    """The sum of the style, content and total variation losses.

    Each term is relative to its target's size, so the weights hold for any painting, size and depth of VGG.
    """

    def __init__(
        self,
        vgg: VggEncoder,
        photo: Pixels,
        paintings: list[tuple[Pixels, float]],
        stroke: float = 1,
        weight: float = 1,
    ) -> None:
        """Compute the targets.

        `paintings` have shares that sum to 1. Below a `weight` of 1, the photo's texture is blended in.
        """
        self.vgg, self.device = vgg, next(vgg.parameters()).device
        with torch.no_grad():
            self.content, *own = self.measure(from_array(photo, self.device))
            self.grams, area = [(1 - weight) * gram for gram in own], Size.of(photo).area * stroke**2
            for pixels, share in paintings:
                scaled = resize(pixels, Size.of(pixels).with_area(area).at_least(MIN_SIDE))
                _, *grams = self.measure(from_array(scaled, self.device))
                self.grams = [total + weight * share * gram for total, gram in zip(self.grams, grams, strict=True)]

    def __call__(self, image: Tensor) -> Tensor:
        features, *grams = self.measure(image)
        style = torch.stack([_relative(*pair) for pair in zip(grams, self.grams, strict=True)]).mean()
        content = _relative(features, self.content)
        tv_loss = image.diff(dim=2).square().mean() + image.diff(dim=3).square().mean()
        overflow = F.mse_loss(image, image.clamp(0, 1))
        return style + CONTENT_WEIGHT * content + TV_WEIGHT * tv_loss + OVERFLOW_WEIGHT * overflow

    def measure(self, image: Tensor) -> list[Tensor]:
        """Return the content layer's features, then each layer's Gram matrix.

        On a CPU, a large image is read in strips.
        """
        if (area := image[0, 0].numel()) <= WHOLE_AREA or not image.is_cpu:
            features = self.features(image)
            return [features[CONTENT_LAYER].float(), *map(_gram, features)]
        axis = 2 if image.shape[2] >= image.shape[3] else 3
        length, count = image.shape[axis], ceil(area / STRIP_AREA)

        def measure_strip(start: int, end: int) -> list[Tensor]:
            first = max(0, start - MARGIN)
            maps = self.features(image.narrow(axis, first, min(end + MARGIN, length) - first))
            kept = [x.narrow(axis, (start - first) >> n, (end - start) >> n) for n, x in enumerate(maps)]
            return [
                kept[CONTENT_LAYER].float(),
                *(_gram(x) * x.shape[axis] / (length >> n) for n, x in enumerate(kept)),
            ]

        # All but the last strip are read again for their gradient, so that one is in memory at a time.
        *early, last = pairwise([*(length * n // count // STRIDE * STRIDE for n in range(count)), length])
        strips = [*(checkpoint(measure_strip, *each, use_reentrant=False) for each in early), measure_strip(*last)]
        contents, *grams = zip(*strips, strict=True)
        return [torch.cat(contents, axis), *(torch.stack(each).sum(0) for each in grams)]

    def features(self, image: Tensor) -> list[Tensor]:
        with half_precision(self.device):
            return self.vgg.read(image.contiguous(memory_format=torch.channels_last), zeros=True)


class _Gram(torch.autograd.Function):
    """The Gram matrix. By symmetry its gradient is one product, not autograd's two."""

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
