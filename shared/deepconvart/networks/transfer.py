"""The paper's two ways to restyle one level of features. Each ends in the projection that enters the decoder."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.networks.layers import Conv, fold
from deepconvart.networks.statistics import Moments, mix_groups


class Content(NamedTuple):
    """The photo's features at one level, with their moments and whitening matrices."""

    features: Tensor
    moments: Moments
    whitening: Tensor

    def whiten(self, tokens: Tensor) -> Tensor:
        return mix_groups(self.moments.standardise(tokens), self.whitening)


class StyleStats(NamedTuple):
    """The painting's statistics at one level."""

    mean: Tensor
    deviation: Tensor
    colouring: Tensor

    def adain(self, tokens: Tensor) -> Tensor:
        return tokens * self.deviation + self.mean


class AttentionKV(NamedTuple):
    """The painting's keys and values at one level, each (batch, positions, size)."""

    keys: Tensor
    values: Tensor


class WhitenColour(nn.Module):
    """Algorithm 1: whiten the photo's features, colour them with the painting's correlations, then AdaIN."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.entry = nn.Linear(channels, width)

    def forward(self, content: Content, stats: StyleStats, gain: Tensor) -> Tensor:
        def restyle(tokens: Tensor) -> Tensor:
            return self.entry(stats.adain(mix_groups(content.whiten(tokens), stats.colouring))) * gain

        return fold(restyle, content.features)


class Safin(nn.Module):
    """Algorithm 2: attention from photo to painting yields arrays A and B; whitened features times A plus B; AdaIN."""

    def __init__(self, channels: int, width: int, size: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(channels, size) for _ in range(3))
        self.a, self.b = Conv(size, channels, size=1, gain=0.6), Conv(size, channels, size=1)
        self.entry = nn.Linear(channels, width)
        with torch.no_grad():  # from the first step of training, like attends to like and hands its features on
            self.key.weight.copy_(nn.init.normal_(self.query.weight, std=channels**-0.5))
            self.b.weight.copy_(1.5 * nn.init.orthogonal_(self.value.weight).T[..., None, None])
            nn.init.constant_(cast(Tensor, self.a.bias), 0.7)

    def attention_kv(self, standardised: Tensor) -> AttentionKV:
        return AttentionKV(self.key(standardised), self.value(standardised))

    def forward(self, content: Content, stats: StyleStats, attention_kv: AttentionKV, gain: Tensor) -> Tensor:
        def similarity(tokens: Tensor) -> Tensor:
            return self.query(content.moments.standardise(tokens)) @ attention_kv.keys.mT / self.key.out_features**0.5

        attention = fold(similarity, content.features).softmax(1)
        seen = fold(lambda weights: weights @ attention_kv.values, attention)
        restyled = fold(content.whiten, content.features) * F.relu(self.a(seen)) + self.b(seen)
        return fold(lambda tokens: self.entry(stats.adain(tokens)) * gain, restyled)
