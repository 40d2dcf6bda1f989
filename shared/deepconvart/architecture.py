"""The networks' dimensions, for the torch modules and for the code that runs without torch."""

from typing import Literal

Encoder = Literal["lite", "vgg"]

STRIDE = 16  # of the coarsest level; a network's input has sides that are multiples of this
GROUP = 32  # channels that are decorrelated together
PATTERNS = 256  # positions of a painting that DeepConvArt 2 attends to, at each of its levels

# Channels of the levels that are restyled, at strides 16, 8 and 4.
LEVELS: dict[Encoder, tuple[int, ...]] = {"lite": (192, 128, 64), "vgg": (512, 512, 256)}
