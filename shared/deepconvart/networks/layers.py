"""Building blocks that every network shares."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Conv(nn.Conv2d):
    """A convolution that pads by reflection, or by wrapping around while it trains.

    A network that can find the picture's edge during training learns to paint a frame there.
    """

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__(inputs, outputs, size, stride)
        self.margin = (size - 1) // 2

    def forward(self, x: Tensor) -> Tensor:
        if self.margin:
            x = F.pad(x, [self.margin] * 4, mode="circular" if self.training else "reflect")
        return super().forward(x)


def tokens(features: Tensor) -> Tensor:
    """(batch, channels, height, width) as (batch, positions, channels)."""
    return features.flatten(2).mT


def fold(affine: Callable[[Tensor], Tensor], features: Tensor) -> Tensor:
    """Apply an affine function of tokens to a feature map, as one 1x1 convolution however many steps it has.

    The function is run on the origin and the unit vectors alone, which yields its bias and its matrix.
    """
    batch, channels = features.shape[:2]
    basis = torch.eye(channels + 1, channels, device=features.device)
    matrices, biases = affine(basis.expand(batch, -1, -1)).split([channels, 1], dim=1)
    kernels = (matrices - biases).mT[..., None, None]
    return torch.cat([F.conv2d(*each) for each in zip(features.split(1), kernels, biases[:, 0], strict=True)])
