"""What the objectives of the painting networks share: how a batch of results is scored."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor

from deepconvart.training import losses
from deepconvart.training.crops import Sources, sample_crops
from deepconvart.training.loop import Objective, Tensors
from deepconvart.training.losses import ContentFeatures, StyleFeatures, VggFeatures


class LossWeights(NamedTuple):
    """The weights of the losses, for all results or for each."""

    styled: Tensor | float  # 0 for a result that should be its photo, else 1
    remd: Tensor | float
    content: Tensor | float
    detail: Tensor | float
    tone: float
    flicker: float


class PaintingObjective(Objective):
    def __init__(self) -> None:
        super().__init__()
        self.vgg_features = VggFeatures()

    def score(
        self, paint: Callable[[Tensor], Tensor], batch: Tensors, wanted: StyleFeatures, weights: LossWeights
    ) -> Tensors:
        """Return the weighted losses.

        `paint` turns the batch's photos into results, where result i is of photo `batch["photo_of"][i]`.
        """
        rows, result = batch["photo_of"], paint(batch["photos"])
        seen, photos = (losses.window(each, batch["corner"]) for each in (result, batch["photos"]))
        maps = self.vgg_features(seen)
        got = losses.style_features(seen, maps)
        kept = ContentFeatures(*(each[rows] for each in losses.content_features(photos, self.vgg_features(photos))))
        tone, detail, content = losses.content_losses(losses.content_features(seen, maps), kept)
        terms = {
            "statistics": weights.styled * losses.statistics_loss(got, wanted),
            "patterns": weights.styled * weights.remd * losses.remd_loss(got, wanted),
            "palette": weights.styled * 3 * losses.sliced_wasserstein_loss(got, wanted, batch["axes"]),
            "content": weights.content * (content + weights.detail * detail),
            "tone": weights.tone * tone,
            "identity": (1 - weights.styled) * 80 * (result - batch["photos"][rows]).abs().mean((1, 2, 3)),
            "overflow": 10 * losses.overflow_loss(result),
        }
        if weights.flicker:
            with torch.no_grad():
                again = paint(photos)
            terms["flicker"] = weights.flicker * losses.flicker_loss(seen, again)
        return {name: term.mean() for name, term in terms.items()}


def sample_photo_batch(
    photos: Sources, photo_of: Tensor, side: int, random: Generator, recoloured: float = 0.1
) -> Tensors:
    return {
        "photos": sample_crops(photos, int(photo_of.max()) + 1, side, random, recoloured),
        "photo_of": photo_of,
        "corner": torch.tensor(random.integers(losses.MARGIN + 1, size=2)),
        "axes": torch.tensor(random.standard_normal((12, 3))).float(),
    }


def paired(batch: int) -> Tensor:
    """Return each result's photo. A photo serves two results, which halves the work of encoding."""
    first = torch.arange(batch // 2)
    return torch.cat([first, first.roll(1)])
