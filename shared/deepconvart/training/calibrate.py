"""Measurements of a network on sample pictures: the int8 engine's ranges, and the gains of VGG's channels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from deepconvart.networks.encoders import VggEncoder
from deepconvart.runtime.weights import Arrays

COVERAGE = 0.95  # the share of pictures in which a channel is never clipped; covering all would waste levels
MIN_RMS_SHARE = 0.4  # of its layer's median: a channel that is fainter is not amplified further


class RangeObserver(TorchFunctionMode):
    """While it is entered, records each picture's lowest and highest input, by channel, to each spatial convolution."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.names = {weight: name for name, weight in network.named_parameters()}
        self.extremes: dict[str, list[Tensor]] = defaultdict(list)

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is F.conv2d and args[1] in self.names and args[1].shape[-1] > 1:
            features, weight = args[:2]
            self.extremes[self.names[weight]].append(torch.stack([features.amin((2, 3)), features.amax((2, 3))]))
        return function(*args, **(kwargs or {}))

    def ranges(self) -> Arrays:
        """Return each convolution's range of inputs, by the name of its weight."""
        ranges = {}
        for name, extremes in self.extremes.items():
            lows, highs = torch.cat(extremes, 1)
            ranges[name] = torch.stack([lows.quantile(1 - COVERAGE, 0), highs.quantile(COVERAGE, 0)]).cpu().numpy()
        return ranges


@torch.no_grad()
def set_gains(vgg: VggEncoder, images: Iterable[Tensor]) -> None:
    """Scale each channel to about unit RMS."""
    powers = [[each.square().mean((0, 2, 3)) for each in vgg.encode_style(image)[0]] for image in images]
    for gain, power in zip(vgg.gains, zip(*powers, strict=True), strict=True):
        rms = torch.stack(power).mean(0).sqrt()
        gain.div_(rms.clamp(min=MIN_RMS_SHARE * rms.median() + 1e-6).view_as(gain))
