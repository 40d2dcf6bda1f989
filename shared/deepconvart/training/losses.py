"""The losses of the painting networks, on VGG-16's features. Each returns one figure for each picture."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.networks.layers import tokens
from deepconvart.networks.statistics import EPSILON
from deepconvart.networks.tensors import half_precision
from deepconvart.runtime.torch_engine import frozen_vgg

FEATURE_SAMPLES, COLOUR_SAMPLES = 896, 2048
MARGIN = 16  # results are judged through a window that is this much smaller, and shifted at random
STEADY_MARGIN = 24


class StyleFeatures(NamedTuple):
    """What the style losses compare, for a batch of pictures."""

    moments: list[Tensor]  # means and deviations, at relu1_1 to relu5_1
    covariances: list[Tensor]
    unit_features: list[Tensor]  # unit feature vectors of relu3_1 and relu4_1
    colours: list[Tensor]

    def pick(self, rows: Tensor) -> StyleFeatures:
        return StyleFeatures(*([each[rows.to(each.device)].to(rows.device) for each in field] for field in self))

    @classmethod
    def join(cls, textures: list[StyleFeatures]) -> StyleFeatures:
        return cls(*(list(map(torch.cat, zip(*field, strict=True))) for field in zip(*textures, strict=True)))


class ContentFeatures(NamedTuple):
    """What the content losses compare, each standardised."""

    tone: Tensor  # the layout of light and dark
    detail: Tensor  # relu3_1
    content: Tensor  # relu4_1


class VggFeatures(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.vgg = frozen_vgg()

    def forward(self, image: Tensor) -> list[Tensor]:
        with half_precision(image.device):
            maps, _ = self.vgg.encode_style(image.contiguous(memory_format=torch.channels_last))
        return [each.float() for each in maps]


def style_features(image: Tensor, maps: list[Tensor]) -> StyleFeatures:
    moments, covariances = [], []
    for samples in map(tokens, maps):
        mean = samples.mean(1)
        centred = samples - mean[:, None]
        covariances.append(centred.mT @ centred / samples.shape[1])
        moments.append(torch.stack([mean, (covariances[-1].diagonal(dim1=1, dim2=2) + EPSILON).sqrt()], 1))
    unit_features = [_spread(F.normalize(tokens(x), dim=2), FEATURE_SAMPLES) for x in (maps[2][..., ::2, ::2], maps[3])]
    return StyleFeatures(moments, covariances, unit_features, [_spread(tokens(F.avg_pool2d(image, 2)), COLOUR_SAMPLES)])


def content_features(image: Tensor, maps: list[Tensor]) -> ContentFeatures:
    light = F.avg_pool2d(3 * image[:, :1] + 6 * image[:, 1:2] + image[:, 2:], 8)
    return ContentFeatures(*(F.instance_norm(each, eps=EPSILON) for each in (light, maps[2], maps[3])))


def statistics_loss(got: StyleFeatures, wanted: StyleFeatures) -> Tensor:
    """Return the distance between the features' means, deviations and covariances."""
    layers = zip(got.moments, wanted.moments, got.covariances, wanted.covariances, strict=True)
    return torch.stack([2**0.5 * rms(m - m_) + 2 * rms(c - c_) / (rms(m_[:, 1]) + 0.1) for m, m_, c, c_ in layers]).sum(
        0
    )


def remd_loss(got: StyleFeatures, wanted: StyleFeatures) -> Tensor:
    """Return the relaxed earth mover's distance (Kolkin et al. 2019), which asks a near match for each feature."""
    similarities = (a @ b.mT for a, b in zip(got.unit_features, wanted.unit_features, strict=True))
    return torch.stack([1 - (each.amax(1).mean(1) + each.amax(2).mean(1)) / 2 for each in similarities]).sum(0)


def sliced_wasserstein_loss(got: StyleFeatures, wanted: StyleFeatures, axes: Tensor) -> Tensor:
    """Return the sliced Wasserstein distance between the colours, along `axes` (count, 3)."""
    first, second = ((F.normalize(axes, dim=1) @ each.colours[0].mT).sort(2).values for each in (got, wanted))
    return (first - second).abs().mean((1, 2))


def content_losses(got: ContentFeatures, wanted: ContentFeatures) -> ContentFeatures:
    return ContentFeatures(*((a - b).square().mean((1, 2, 3)) for a, b in zip(got, wanted, strict=True)))


def flicker_loss(window_of_painting: Tensor, painting_of_window: Tensor) -> Tensor:
    """Return how far the painting of a shifted photo is from the shifted painting."""
    inner = slice(STEADY_MARGIN, -STEADY_MARGIN)
    return (window_of_painting - painting_of_window)[..., inner, inner].abs().mean((1, 2, 3))


def overflow_loss(image: Tensor) -> Tensor:
    return F.relu((image - 0.5).abs() - 0.5).mean((1, 2, 3))


def window(image: Tensor, corner: Tensor) -> Tensor:
    """Crop at a random corner, so that VGG does not see the decoder's own grid twice in one place."""
    (top, left), side = corner.tolist(), image.shape[2] - MARGIN
    return image[..., top : top + side, left : left + side]


def rms(x: Tensor) -> Tensor:
    return (x.square().flatten(1).mean(1) + 1e-6).sqrt()


def _spread(samples: Tensor, count: int) -> Tensor:
    return samples[:, torch.arange(count, device=samples.device) * samples.shape[1] // count]
