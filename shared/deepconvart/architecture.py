"""The networks' dimensions, for the torch modules and for the code that runs without torch."""

from typing import Literal

Encoder = Literal["lite", "vgg"]
Network = Literal[Encoder, "stylebank"]  # those that paint; each has its own description of a style
Runnable = Literal[Network, "subject"]  # those that an engine runs
VggDepth = Literal[16, 19]

STRIDE = 16  # of the coarsest level; a network's input has sides that are multiples of this
GROUP = 32  # channels that are decorrelated together
ATTENTION_TOKENS = 256  # positions of a painting that DeepConvArt 2 attends to, at each of its levels

SUBJECT_STRIDE = 32  # of the subject network's coarsest level
SUBJECT_MAPS = ("subject", "face", "eyes", "skin")

# Channels of the levels that are restyled: DeepConvArt's at strides 16, 8 and 4, and StyleBank's at stride 8.
LEVELS: dict[Network, tuple[int, ...]] = {"lite": (192, 128, 64), "vgg": (512, 512, 256), "stylebank": (128,)}
