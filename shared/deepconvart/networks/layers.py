"""Building blocks that every network shares."""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

RELU_GAIN = 1.4  # makes up for the half of a signal that a ReLU drops


class Conv(nn.Conv2d):
    """A convolution that pads by reflection, or by wrapping around while it trains.

    A network that can find the picture's edge during training learns to paint a frame there.
    """

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1) -> None:
        """`gain` is the factor by which the untrained layer scales its input."""
        super().__init__(inputs, outputs, size, stride)
        nn.init.normal_(self.weight, std=gain / (inputs * size**2) ** 0.5)
        nn.init.zeros_(cast(Tensor, self.bias))
        self.margin = (size - 1) // 2

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(pad(x, self.margin, self.training) if self.margin else x)


def pad(x: Tensor, margin: int, wrap: bool) -> Tensor:
    return F.pad(x, [margin] * 4, mode="circular" if wrap else "reflect")


def tokens(features: Tensor) -> Tensor:
    """Reshape (batch, channels, height, width) to (batch, positions, channels)."""
    return features.flatten(2).mT


def fold(affine: Callable[[Tensor], Tensor], features: Tensor) -> Tensor:
    """Apply an affine function of tokens to a feature map, as one 1x1 convolution however many steps it has.

    The function is run on the origin and the unit vectors alone, which yields its bias and its matrix.
    """
    batch, channels = features.shape[:2]
    if batch > 1:  # each picture would need its own convolution
        return affine(tokens(features)).mT.unflatten(2, features.shape[2:])
    matrix, bias = affine(torch.eye(channels + 1, channels, device=features.device)[None])[0].split([channels, 1])
    return F.conv2d(features, (matrix - bias).mT[..., None, None], bias[0])
