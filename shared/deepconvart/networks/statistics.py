"""Feature statistics, and the whitening and colouring transforms (Li et al. 2017) that are made from them."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from deepconvart.architecture import GROUP

EPSILON = 1e-3
SHRINKAGE = 0.25  # correlations are pulled toward the identity, so that whitening cannot blow up noise
NEWTON_SCHULZ_STEPS = 10


class Moments(NamedTuple):
    """The mean (batch, 1, channels) and the covariance within each group of channels (batch, groups, GROUP, GROUP)."""

    mean: Tensor
    covariance: Tensor

    @classmethod
    def of(cls, features: Tensor) -> Self:
        samples = features.flatten(2)
        mean = samples.mean(2, keepdim=True)
        groups = (samples - mean).unflatten(1, (-1, GROUP))
        return cls(mean.mT, groups @ groups.mT / samples.shape[2])

    @property
    def deviation(self) -> Tensor:
        variance = (self.covariance * _identity(self.covariance)).sum(3)
        return (variance + EPSILON).sqrt().flatten(1)[:, None]

    @property
    def correlation(self) -> Tensor:
        deviation = self.deviation.reshape(len(self.mean), -1, GROUP, 1)
        return (1 - SHRINKAGE) * self.covariance / (deviation * deviation.mT) + SHRINKAGE * _identity(deviation)

    def standardise(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.deviation


def correlation_roots(levels: list[Moments]) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
    """Return each level's colouring matrices, the square roots of its correlations, and their inverses, which whiten.

    Newton-Schulz iteration needs only matrix products, so it exports to any runtime and has stable gradients.
    """
    correlation = torch.cat([level.correlation for level in levels], 1)
    norm = correlation.square().sum((2, 3), keepdim=True).sqrt()
    root, inverse = correlation / norm, _identity(correlation).expand_as(correlation)
    for _ in range(NEWTON_SCHULZ_STEPS):
        step = 1.5 * _identity(correlation) - 0.5 * inverse @ root
        root, inverse = root @ step, step @ inverse
    groups = [level.covariance.shape[1] for level in levels]
    return (root * norm.sqrt()).split(groups, 1), (inverse / norm.sqrt()).split(groups, 1)


def mix_groups(tokens: Tensor, matrices: Tensor) -> Tensor:
    """Multiply each group of channels by its own matrix."""
    return (tokens.unflatten(2, (-1, GROUP)).transpose(1, 2) @ matrices).transpose(1, 2).flatten(2)


def mean_and_deviation(features: Tensor) -> Tensor:
    """Return each channel's mean, then each channel's deviation: (batch, 2 * channels)."""
    mean = features.mean((2, 3), keepdim=True)
    variance = (features - mean).square().mean((2, 3))
    return torch.cat([mean.flatten(1), (variance + EPSILON).sqrt()], 1)


def _identity(like: Tensor) -> Tensor:
    return torch.eye(GROUP, device=like.device)
