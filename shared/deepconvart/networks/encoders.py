"""Encoders: each turns an image into feature maps, finest first."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models import vgg

from deepconvart.architecture import VggDepth
from deepconvart.networks.layers import RELU_GAIN, Conv, pad


def normalise(image: Tensor) -> Tensor:
    """Apply ImageNet's mean and deviation, which the pretrained networks expect."""
    mean, deviation = image.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return (image - mean) / deviation


class Pyramid(nn.Module):
    """A convolutional encoder, whose outputs are linear features of these widths at strides 2, 4, 8 and so on."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.stem = Conv(3, widths[0], size=6, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                nn.ReLU(), Conv(narrow, wide, stride=2, gain=RELU_GAIN), nn.ReLU(), Conv(wide, wide, gain=RELU_GAIN)
            )
            for narrow, wide in pairwise(widths)
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        maps = [self.stem(4 * image - 2)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps


class LiteEncoder(Pyramid):
    """A small encoder that replaces VGG, for a twenty-fifth of its work."""

    widths = (32, 64, 128, 192)
    probe_widths = (128, 256, 512, 512)
    style_channels = sum(widths) + sum(probe_widths)

    def __init__(self) -> None:
        super().__init__(self.widths)
        self.probes = nn.ModuleList(Conv(*sizes, size=1) for sizes in zip(self.widths, self.probe_widths, strict=True))

    def encode_style(self, painting: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Return a painting's features, and the probes' estimates of VGG's relu2_1 to relu5_1, which enrich its
        summary.
        """
        maps = self(painting)
        return maps, [F.softplus(probe(x), beta=4) for probe, x in zip(self.probes, maps, strict=True)]


class VggEncoder(nn.Module):
    """Frozen ImageNet VGG, read at relu1_1 to relu5_1, each channel scaled to about unit RMS."""

    widths = (64, 128, 256, 512, 512)
    style_channels = sum(widths)

    def __init__(self, depth: VggDepth = 16) -> None:
        super().__init__()
        layers = vgg.make_layers(vgg.cfgs[{16: "D", 19: "E"}[depth]])
        pools = [index for index, layer in enumerate(layers) if isinstance(layer, nn.MaxPool2d)]
        self.taps = [1, *(pool + 2 for pool in pools[:4])]
        self.features = layers[: self.taps[-1] + 1]
        self.gains = nn.ParameterList(torch.ones(width, 1, 1) for width in self.widths)
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        """Return a photo's features, padded as in the decoder. VGG's own zero padding would paint a frame."""
        return self._scale(self.read(image, zeros=False))

    def encode_style(self, painting: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Return a painting's features, with VGG's own zero padding after the first layer."""
        return self._scale(self.read(painting, zeros=True)), []

    def read(self, image: Tensor, zeros: bool) -> list[Tensor]:
        """Return the features before the gains are applied."""
        x = normalise(image)
        maps: list[Tensor] = []
        for index, layer in enumerate(self.features):
            if isinstance(layer, nn.Conv2d) and (index == 0 or not zeros):
                x = F.conv2d(pad(x, 1, self.training and not zeros), layer.weight, layer.bias)
            else:
                x = layer(x)
            if index in self.taps:
                maps.append(x)
        return maps

    def _scale(self, maps: list[Tensor]) -> list[Tensor]:
        return [x * gain.to(x.dtype) for x, gain in zip(maps, self.gains, strict=True)]
