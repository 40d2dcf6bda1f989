"""StyleBank (Chen et al. 2017): an auto-encoder that knows no style, and a filter bank for each on its embedding."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.architecture import BANK_CHANNELS
from deepconvart.networks.decoder import Decoder, Stage
from deepconvart.networks.encoders import Pyramid
from deepconvart.networks.layers import pad
from deepconvart.networks.statistics import Moments


class Bank(NamedTuple):
    kernel: Tensor  # (channels, channels, 3, 3)
    bias: Tensor


def identity_bank(device: torch.device | None = None) -> Bank:
    return Bank(
        F.pad(torch.eye(BANK_CHANNELS, device=device)[..., None, None], [1] * 4),
        torch.zeros(BANK_CHANNELS, device=device),
    )


class StyleBank(nn.Module):
    measuring_steps = (2,)

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Pyramid((32, 64, BANK_CHANNELS))
        self.context = Stage(BANK_CHANNELS, hidden=(128,))
        self.decoder = Decoder((BANK_CHANNELS, 64, 32), hidden=((128, 128), (64,), (32,)))

    def encode(self, photo: Tensor) -> list[Tensor]:
        """Return the one level that is restyled: the embedding, at stride 8."""
        return [self.context(self.encoder(photo)[-1])]

    def filter(self, embedding: Tensor, moments: Moments, bank: Bank, share: Tensor | float = 1) -> Tensor:
        """Convolve one standardised embedding with a bank. At a `share` of 0 it passes unchanged.

        Standardising and sharing are done to the kernel, which is far smaller than the embedding.
        """
        kernel = share * bank.kernel / moments.deviation.view(1, -1, 1, 1)
        bias = share * bank.bias - kernel.sum((2, 3)) @ moments.mean.flatten()
        kernel = kernel + (1 - share) * identity_bank(kernel.device).kernel
        return F.conv2d(pad(embedding, 1, self.training), kernel, bias)
