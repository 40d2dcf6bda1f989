"""The dimensions that the torch modules share with the code that runs without torch."""

from typing import Literal

Encoder = Literal["lite", "vgg"]
Network = Literal[Encoder, "stylebank"]  # those that paint; each has its own description of a style
ModelName = Literal[Network, "subject", "ustyle"]  # those that have a file of weights
VggDepth = Literal[16, 19]

STRIDE = 16  # of a painting network's coarsest level
GROUP = 32  # channels that are decorrelated together
ATTENTION_TOKENS = 256  # positions of a painting that DeepConvArt 2 attends to, at each of its levels
BANK_CHANNELS = 128  # of StyleBank's embedding
SUBJECT_MAPS = ("subject", "face", "eyes", "skin")
