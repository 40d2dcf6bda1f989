"""Finds people and animals: MobileNetV3-Large (Howard et al. 2019) under a feature pyramid (Lin et al. 2017)."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models import mobilenet_v3_large

from deepconvart.architecture import SUBJECT_MAPS
from deepconvart.networks.encoders import normalise

LEVELS = {16: 960, 12: 112, 6: 40, 3: 24}  # the encoder's layers that end the strides 32 to 4, and their channels
WIDTHS = (128, 96, 48, 32, 32)


class SubjectNet(nn.Module):
    """Maps images to the logits of `SUBJECT_MAPS`, at stride 4."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = mobilenet_v3_large(norm_layer=nn.BatchNorm2d).features
        self.scene = nn.Conv2d(max(LEVELS.values()), WIDTHS[0], 1)
        self.laterals = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in zip(LEVELS.values(), WIDTHS, strict=False))
        self.blocks = nn.ModuleList(_separable(*pair) for pair in pairwise(WIDTHS))
        self.head = nn.Conv2d(WIDTHS[-1], len(SUBJECT_MAPS), 1)

    def forward(self, image: Tensor) -> Tensor:
        x, levels = normalise(image), list[Tensor]()
        for index, layer in enumerate(self.encoder):
            x = layer(x)
            if index in LEVELS:
                levels.insert(0, x)
        x = self.scene(x.mean((2, 3), keepdim=True))
        for index, (level, lateral, block) in enumerate(zip(levels, self.laterals, self.blocks, strict=True)):
            x = block(lateral(level) + (F.interpolate(x, scale_factor=2, mode="bilinear") if index else x))
        return self.head(x)


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False),
        nn.Conv2d(inputs, outputs, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )
