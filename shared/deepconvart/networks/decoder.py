"""The decoder: from restyled features, coarsest first, back to an image."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.networks.layers import RELU_GAIN, Conv

CODE = 256  # length of the style code


class ModulatedConv(nn.Module):
    """A convolution whose channels the style code, if there is one, scales and shifts (FiLM, Perez et al. 2018)."""

    def __init__(self, inputs: int, outputs: int, coded: bool, gain: float = 1) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, gain=gain)
        if coded:  # with linear layers, the CPU runtime changes the features' memory layout and back, at twice the cost
            self.scale, self.shift = (Conv(CODE, outputs, size=1, gain=0) for _ in range(2))

    def forward(self, x: Tensor, code: Tensor | None) -> Tensor:
        return self.conv(x) if code is None else self.conv(x) * (1 + self.scale(code)) + self.shift(code)


class Residual(nn.Module):
    def __init__(self, width: int, hidden: int, coded: bool) -> None:
        super().__init__()
        self.first = ModulatedConv(width, hidden, coded, gain=RELU_GAIN)
        self.second = ModulatedConv(hidden, width, coded, gain=0.3)

    def forward(self, x: Tensor, code: Tensor | None) -> Tensor:
        return x + self.second(F.relu(self.first(x, code)), code)


class Stage(nn.Module):
    """The work at one resolution: a convolution, then a residual block for each hidden width."""

    def __init__(self, width: int, hidden: Sequence[int], coded: bool = False) -> None:
        super().__init__()
        self.opening = ModulatedConv(width, width, coded)
        self.blocks = nn.ModuleList(Residual(width, each, coded) for each in hidden)

    def forward(self, x: Tensor, code: Tensor | None = None) -> Tensor:
        x = F.relu(self.opening(x, code))
        for block in self.blocks:
            x = block(x, code)
        return x


class Decoder(nn.Module):
    """Stages that double the resolution up to stride 2, then a pixel shuffle.

    Each level is added to its own stage's input, which equals the paper's concatenation and convolution.
    """

    def __init__(self, widths: Sequence[int], hidden: Sequence[Sequence[int]], coded: bool = False) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Stage(*sizes, coded) for sizes in zip(widths, hidden, strict=True))
        self.narrowings = nn.ModuleList(Conv(wide, narrow, size=1) for wide, narrow in pairwise(widths))
        self.out = Conv(widths[-1], 3 * 2 * 2, gain=0.3)
        with torch.no_grad():  # the four pixels of a cell start alike, or training would begin from a checkerboard
            self.out.weight.copy_(self.out.weight[::4].repeat_interleave(4, 0))

    def forward(self, levels: list[Tensor], code: Tensor | None = None, first: int = 0) -> Tensor:
        """Decode the levels, of which the coarsest enters the stage `first`."""
        code = None if code is None else code[:, :, None, None]
        x = self.stages[first](levels[0], code)
        for index in range(1, len(self.stages) - first):
            x = F.interpolate(self.narrowings[first + index - 1](x), scale_factor=2.0)
            x = self.stages[first + index](x + levels[index] if index < len(levels) else x, code)
        return F.pixel_shuffle(self.out(x) / 4 + 0.5, 2)
