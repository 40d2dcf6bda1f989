"""UStyle's decoder learns only to reconstruct: block by block on photos, and then again on underwater pictures."""

from functools import partial

import piq
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional as F

from deepconvart.networks.tensors import half_precision
from deepconvart.networks.ustyle import CHANNELS, UStyle
from deepconvart.training.config import TrainConfig
from deepconvart.training.crops import Sources, sample_crops
from deepconvart.training.loop import Objective, Tensors

PHOTO_SHARE = 0.6  # of the steps
COMPARED_LEVELS = 2
XYZ = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8728]]  # of linear sRGB, over white's


class UStyleObjective(Objective):
    network: UStyle

    def __init__(self, network: UStyle, config: TrainConfig, photos: Sources, underwater: Sources) -> None:
        super().__init__()
        self.network, self.sample_batch = network, partial(_sample_batch, config, photos, underwater)

    def forward(self, batch: Tensors) -> Tensors:
        image = batch["image"]
        with half_precision(image.device):
            levels = self.network.encode(image, int(batch["levels"]))
        result = self.network.decode([level.float() for level in levels])
        with half_precision(image.device):
            again = self.network.encode(result, min(len(levels), COMPARED_LEVELS))
        pairs = zip(again[::-1], levels[::-1], strict=False)
        spectra = (torch.fft.rfft2(each, norm="ortho").abs() for each in (result, image))
        return {
            "reconstruction": 10 * F.mse_loss(result, image),
            "feature": sum(F.mse_loss(a.float(), b.float()) / b.float().square().mean() for a, b in pairs) / 10,
            "ssim": 1 - piq.ssim(result.clamp(0, 1), image),
            "colour": 1e-3 * F.mse_loss(_lab(result), _lab(image)),
            "fft": F.mse_loss(*spectra),
        }

    def examples(self, batch: Tensors) -> list[Tensor]:
        return [batch["image"], self.network.decode(self.network.encode(batch["image"]))]


def _sample_batch(config: TrainConfig, photos: Sources, underwater: Sources, random: Generator, done: float) -> Tensors:
    """Return a batch.

    On photos, the blocks are enabled one by one from the finest. Recolouring covers waters that the pictures lack.
    """
    levels = min(1 + int(done / PHOTO_SHARE * len(CHANNELS)), len(CHANNELS))
    crops = sample_crops(
        photos if done < PHOTO_SHARE else underwater, config.batch, config.crop, random, recoloured=0.4
    )
    return {"image": crops, "levels": torch.tensor(levels)}


def _lab(image: Tensor) -> Tensor:
    """Convert to CIELAB, with smooth curves in place of its linear toes, since their gradients are better."""
    linear = ((image.clamp(min=0) + 0.055) / 1.055) ** 2.4
    x, y, z = (torch.einsum("ij,bjhw->ibhw", image.new_tensor(XYZ), linear) + 0.002) ** (1 / 3)
    return torch.stack([116 * y, 500 * (x - y), 200 * (y - z)], 1)
