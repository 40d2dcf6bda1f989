"""StyleBank: the auto-encoder and a bank for each painting or, with the auto-encoder frozen, banks alone."""

from collections.abc import Sequence
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor, nn

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.networks.statistics import Moments
from deepconvart.networks.stylebank import Bank, StyleBank, identity_bank
from deepconvart.networks.tensors import from_array
from deepconvart.training.config import TrainConfig
from deepconvart.training.crops import Sources
from deepconvart.training.loop import Tensors
from deepconvart.training.losses import StyleFeatures, style_features
from deepconvart.training.objectives.painting import LossWeights, PaintingObjective, paired, sample_photo_batch

PAINTING_AREA = 448 * 600  # which sets the size of the strokes
RECONSTRUCTION = -1  # in place of a bank's number


class StyleBankObjective(PaintingObjective):
    network: StyleBank

    def __init__(self, network: StyleBank, config: TrainConfig, photos: Sources, paintings: Sequence[Pixels]) -> None:
        super().__init__()
        self.network, self.frozen = network, not any(each.requires_grad for each in network.parameters())
        self.sample_batch = partial(_sample_batch, config, photos, len(paintings), self.frozen)
        self.kernels, self.biases = (nn.Parameter(torch.stack([each] * len(paintings))) for each in identity_bank())
        wholes = (from_array(_at_stroke_size(painting)) for painting in paintings)
        self.targets = StyleFeatures.join([style_features(whole, self.vgg_features(whole)) for whole in wholes])

    def forward(self, batch: Tensors) -> Tensors:
        styled, flicker = (batch["bank_of"] != RECONSTRUCTION).float(), 0 if self.frozen else 1.5
        weights = LossWeights(styled, remd=1.5, content=0.9, detail=0.25, tone=1, flicker=flicker)
        return self.score(partial(self._paint, batch), batch, self.targets.pick(batch["bank_of"]), weights)

    def examples(self, batch: Tensors) -> list[Tensor]:
        return [batch["photos"][batch["photo_of"]], self._paint(batch, batch["photos"])]

    def bank(self, number: int) -> Bank:
        return Bank(self.kernels[number], self.biases[number])

    @torch.no_grad()
    def start_from(self, number: int, bank: Bank) -> None:
        self.kernels[number], self.biases[number] = bank

    def _paint(self, batch: Tensors, photos: Tensor) -> Tensor:
        embeddings = self.network.encode(photos)[0][batch["photo_of"]].split(1)
        filtered = [
            x if number == RECONSTRUCTION else self.network.filter(x, Moments.of(x), self.bank(number))
            for x, number in zip(embeddings, batch["bank_of"].tolist(), strict=True)
        ]
        return self.network.decoder([torch.cat(filtered)])


def _sample_batch(
    config: TrainConfig, photos: Sources, banks: int, frozen: bool, random: Generator, _: float
) -> Tensors:
    bank_of = torch.tensor(random.integers(banks, size=config.batch))
    if frozen:  # there may be few photos, so many are recoloured
        return sample_photo_batch(photos, torch.arange(config.batch), config.crop, random, recoloured=0.5) | {
            "bank_of": bank_of
        }
    bank_of[0] = RECONSTRUCTION
    return sample_photo_batch(photos, paired(config.batch), config.crop, random) | {"bank_of": bank_of}


def _at_stroke_size(painting: Pixels) -> Pixels:
    size = Size.of(painting).with_area(PAINTING_AREA, max_scale=2)
    return resize(painting, size.at_least(64))
