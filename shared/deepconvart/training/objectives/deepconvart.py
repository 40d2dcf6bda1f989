"""DeepConvArt: half of each batch is painted by either method, at random `enhance`, in the styles of random crops."""

from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor

from deepconvart.networks.deepconvart import DeepConvArt, Style
from deepconvart.networks.encoders import LiteEncoder
from deepconvart.networks.statistics import Moments
from deepconvart.training.config import TrainConfig
from deepconvart.training.crops import Sources, sample_crops
from deepconvart.training.loop import Tensors
from deepconvart.training.losses import rms, style_features
from deepconvart.training.objectives.painting import LossWeights, PaintingObjective, paired, sample_photo_batch

MAX_CONTENT_WEIGHT, MIN_CONTENT_WEIGHT = 4, 0.1  # the weight of the content at `enhance` 0 and 1


class DeepConvArtObjective(PaintingObjective):
    network: DeepConvArt

    def __init__(self, network: DeepConvArt, config: TrainConfig, photos: Sources, paintings: Sources) -> None:
        super().__init__()
        self.network, self.sample_batch = network, partial(_sample_batch, config, photos, paintings)

    def forward(self, batch: Tensors) -> Tensors:
        paintings, enhance = batch["paintings"], batch["enhance"]
        truth = self.vgg_features(paintings)
        maps, probes = self.network.encoder.encode_style(paintings)
        style = self.network.describe_features(paintings, maps, probes)
        weights = LossWeights(
            styled=(torch.arange(len(enhance), device=enhance.device) > 0).float(),
            remd=0.75 + 2.25 * batch["attention"],
            content=MAX_CONTENT_WEIGHT * (MIN_CONTENT_WEIGHT / MAX_CONTENT_WEIGHT) ** enhance,
            detail=0.5 * (1 - enhance),
            tone=0.75,
            flicker=1.5 if isinstance(self.network.encoder, LiteEncoder) else 0,
        )
        wanted = style_features(paintings, truth).pick(batch["painting_of"])
        losses = self.score(partial(self._paint, batch, style), batch, wanted, weights)
        if probes:
            losses["probes"] = (
                0.25 * torch.stack([rms(a - b).mean() for a, b in zip(probes, truth[1:], strict=True)]).sum()
            )
        return losses

    def examples(self, batch: Tensors) -> list[Tensor]:
        result = self._paint(batch, self.network.describe(batch["paintings"]), batch["photos"])
        return [batch["photos"][batch["photo_of"]], batch["paintings"][batch["painting_of"]], result]

    def _paint(self, batch: Tensors, style: Style, photos: Tensor) -> Tensor:
        levels = [level[batch["photo_of"]] for level in self.network.encode(photos)]
        moments = [Moments.of(level) for level in levels]
        return self.network(levels, moments, style.pick(batch["painting_of"]), batch["enhance"], batch["attention"])


def _sample_batch(config: TrainConfig, photos: Sources, paintings: Sources, random: Generator, _: float) -> Tensors:
    """Return a batch. The first photo is its own style, which teaches the network to reconstruct."""
    batch, half = sample_photo_batch(photos, paired(config.batch), config.crop, random), config.batch // 2
    return batch | {
        "paintings": torch.cat([batch["photos"][:1], sample_crops(paintings, half - 1, config.crop, random, 0.35)]),
        "painting_of": torch.arange(half).repeat(2),
        "enhance": torch.tensor(random.uniform(-0.05, 1.05, 2 * half)).clamp(0, 1).float(),
        "attention": torch.arange(2.0).repeat_interleave(half),
    }
