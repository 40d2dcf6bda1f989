"""The yardstick for speed: AdaIN (Huang and Belongie 2017) as it is usually written. Only its time counts, so its
weights are random."""

from itertools import pairwise

import torch
from torch import Tensor, nn

# The widths of VGG-19's convolutions up to relu4_1, block by block, each block with its input's width first.
BLOCKS = ((3, 64, 64), (64, 128, 128), (128, 256, 256, 256, 256), (256, 512))


class TextbookAdaIN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        down = [layer for block in BLOCKS for layer in (*_convolutions(block), nn.MaxPool2d(2))]
        up = [layer for block in BLOCKS[::-1] for layer in (*_convolutions(block[::-1]), nn.Upsample(scale_factor=2))]
        self.encoder, self.decoder = nn.Sequential(*down[:-1]), nn.Sequential(*up[:-2])

    @torch.inference_mode()
    def forward(self, photo: Tensor, painting: Tensor) -> Tensor:
        deviation, mean = torch.std_mean(self.encoder(painting), (2, 3), keepdim=True)
        return self.decoder(nn.functional.instance_norm(self.encoder(photo)) * deviation + mean)


def _convolutions(widths: tuple[int, ...]) -> list[nn.Module]:
    return [layer for pair in pairwise(widths) for layer in (nn.ReflectionPad2d(1), nn.Conv2d(*pair, 3), nn.ReLU())]
