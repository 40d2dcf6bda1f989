"""The decoder: from restyled features, coarsest first, back to an image."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.networks.layers import Conv

CODE = 256  # length of the style code


class ModulatedConv(nn.Module):
    """A convolution whose channels the style code scales and shifts (FiLM, Perez et al. 2018)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs)
        # With linear layers here, the CPU runtime changes the features' memory layout and back, at twice the cost.
        self.scale, self.shift = Conv(CODE, outputs, size=1), Conv(CODE, outputs, size=1)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        return self.conv(x) * (1 + self.scale(code)) + self.shift(code)


class Residual(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.first, self.second = ModulatedConv(width, hidden), ModulatedConv(hidden, width)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        return x + self.second(F.relu(self.first(x, code)), code)


class Stage(nn.Module):
    """The work at one resolution: a convolution, then a residual block for each hidden width."""

    def __init__(self, width: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.opening = ModulatedConv(width, width)
        self.blocks = nn.ModuleList(Residual(width, each) for each in hidden)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        x = F.relu(self.opening(x, code))
        for block in self.blocks:
            x = block(x, code)
        return x


class Decoder(nn.Module):
    """Stages at strides 16, 8, 4 and 2, then a pixel shuffle.

    Each level is added to its own stage's input, which equals the paper's concatenation and convolution.
    """

    def __init__(self, widths: Sequence[int], hidden: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Stage(*sizes) for sizes in zip(widths, hidden, strict=True))
        self.narrowings = nn.ModuleList(Conv(wide, narrow, size=1) for wide, narrow in pairwise(widths))
        self.out = Conv(widths[-1], 3 * 2 * 2)

    def forward(self, levels: list[Tensor], code: Tensor) -> Tensor:
        code = code[:, :, None, None]
        x = self.stages[0](levels[0], code)
        for index, narrow in enumerate(self.narrowings, start=1):
            x = F.interpolate(narrow(x), scale_factor=2.0)
            x = self.stages[index](x + levels[index] if index < len(levels) else x, code)
        return F.pixel_shuffle(self.out(x) / 4 + 0.5, 2)
