"""Measures the range of each convolution's input, which the int8 engine needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.networks.statistics import Moments

COVERAGE = 0.95  # the share of pictures in which a channel is never clipped; covering all would waste levels


class ConvolutionWatcher(TorchFunctionMode):
    """Records the lowest and highest input, by channel, of each spatial convolution."""

    def __init__(self, network: DeepConvArt) -> None:
        super().__init__()
        self.names = {weight: name for name, weight in network.named_parameters()}
        self.extremes: dict[str, list[Tensor]] = defaultdict(list)

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is F.conv2d and args[1].shape[-1] > 1:
            features, weight = args[:2]
            self.extremes[self.names[weight]].append(torch.stack([features.amin((0, 2, 3)), features.amax((0, 2, 3))]))
        return function(*args, **(kwargs or {}))


@torch.no_grad()
def calibrate(network: DeepConvArt, pairs: Iterable[tuple[Tensor, Tensor]]) -> dict[str, Tensor]:
    """Ranges by weight name, over pairs of photo and painting, both methods and all boldness."""
    watcher, random = ConvolutionWatcher(network), torch.Generator().manual_seed(0)
    for photo, painting in pairs:
        style = network.describe(painting)
        boldness, attention = torch.rand(2, 1, generator=random)
        with watcher:
            levels = network.encode(photo)
            network(levels, [Moments.of(level) for level in levels], style, boldness, attention.round())
    ranges = {}
    for name, extremes in watcher.extremes.items():
        lows, highs = torch.stack(extremes).unbind(1)
        ranges[name] = torch.stack([lows.quantile(1 - COVERAGE, 0), highs.quantile(COVERAGE, 0)])
    return ranges
