"""UStyle's auto-encoder (Siddique et al. 2025): a frozen ResNet-50, and a slim decoder that is fed all its levels."""

from typing import Self

from torch import Tensor, nn
from torchvision.models import resnet50

from deepconvart.networks.decoder import Decoder
from deepconvart.networks.encoders import normalise
from deepconvart.networks.layers import Conv

CHANNELS = (2048, 1024, 512, 256, 64)  # at strides 32 to 2
WIDTHS = (64, 64, 64, 48, 48)


class UStyle(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = resnet50().requires_grad_(False)
        del self.encoder.fc
        self.entries = nn.ModuleList(
            nn.Sequential(nn.BatchNorm2d(channels, affine=False), Conv(channels, width, size=1))
            for channels, width in zip(CHANNELS, WIDTHS, strict=True)
        )
        self.decoder = Decoder(WIDTHS, hidden=[(width,) for width in WIDTHS])
        # The coarser blocks start shut, so that opening one does not undo what the finer ones have learnt.
        for parameter in self.decoder.narrowings.parameters():
            nn.init.zeros_(parameter)

    def train(self, mode: bool = True) -> Self:
        """Set only the entries to training.

        The encoder's statistics stay frozen, and the decoder pads as it will in use.
        """
        self.entries.train(mode)
        self.encoder.eval()
        self.decoder.eval()
        return self

    def encode(self, image: Tensor, count: int = len(CHANNELS)) -> list[Tensor]:
        """Return the `count` finest levels, coarsest first."""
        resnet = self.encoder
        levels = [resnet.relu(resnet.bn1(resnet.conv1(normalise(image))))]
        blocks = [nn.Sequential(resnet.maxpool, resnet.layer1), resnet.layer2, resnet.layer3, resnet.layer4]
        for block in blocks[: count - 1]:
            levels.insert(0, block(levels[0]))
        return levels

    def decode(self, levels: list[Tensor]) -> Tensor:
        first = len(CHANNELS) - len(levels)
        return self.decoder([self.entries[first + index](level) for index, level in enumerate(levels)], first=first)
