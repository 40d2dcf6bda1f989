"""Encoders: each turns an image into feature maps, finest first."""

from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models import vgg

from deepconvart.networks.layers import Conv

VggDepth = Literal[16, 19]


class LiteEncoder(nn.Module):
    """Linear features at strides 2, 4, 8 and 16, for a twenty-fifth of VGG's work."""

    widths = (32, 64, 128, 192)
    probe_widths = (128, 256, 512, 512)
    style_channels = sum(widths) + sum(probe_widths)

    def __init__(self) -> None:
        super().__init__()
        self.stem = Conv(3, self.widths[0], size=6, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(nn.ReLU(), Conv(narrow, wide, stride=2), nn.ReLU(), Conv(wide, wide))
            for narrow, wide in pairwise(self.widths)
        )
        self.probes = nn.ModuleList(Conv(*sizes, size=1) for sizes in zip(self.widths, self.probe_widths, strict=True))

    def forward(self, image: Tensor) -> list[Tensor]:
        maps = [self.stem(4 * image - 2)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps

    def study(self, painting: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """A painting's features, and the probes' estimates of VGG's relu2_1 to relu5_1, which enrich its summary."""
        maps = self(painting)
        return maps, [F.softplus(probe(x), beta=4) for probe, x in zip(self.probes, maps, strict=True)]


class VggEncoder(nn.Module):
    """Frozen ImageNet VGG, read at relu1_1 to relu5_1, each channel scaled to about unit RMS."""

    widths = (64, 128, 256, 512, 512)
    style_channels = sum(widths)
    mean: Tensor
    deviation: Tensor

    def __init__(self, depth: VggDepth = 16) -> None:
        super().__init__()
        layers = vgg.make_layers(vgg.cfgs[{16: "D", 19: "E"}[depth]])
        pools = [index for index, layer in enumerate(layers) if isinstance(layer, nn.MaxPool2d)]
        self.taps = [1, *(pool + 2 for pool in pools[:4])]
        self.features = layers[: self.taps[-1] + 1]
        self.gains = nn.ParameterList(torch.ones(width, 1, 1) for width in self.widths)
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), persistent=False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), persistent=False)
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        """Features of a photo, padded as in the decoder: VGG's own zeros would paint a frame."""
        return self._read(image, padding="circular" if self.training else "reflect")

    def study(self, painting: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """A painting's features, with VGG's own zero padding after the first layer."""
        return self._read(painting, padding="constant"), []

    def _read(self, image: Tensor, padding: str) -> list[Tensor]:
        x = (image - self.mean) / self.deviation
        maps: list[Tensor] = []
        for index, layer in enumerate(self.features):
            if isinstance(layer, nn.Conv2d):
                mode = "reflect" if index == 0 and padding == "constant" else padding
                x = F.conv2d(F.pad(x, [1] * 4, mode=mode), layer.weight, layer.bias)
            else:
                x = layer(x)
            if index in self.taps:
                maps.append(x * self.gains[len(maps)])
        return maps
