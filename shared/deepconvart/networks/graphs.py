"""The networks' entry points, as functions from named arrays to named arrays: what an engine runs."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from deepconvart.networks.deepconvart import Style
from deepconvart.networks.statistics import Moments
from deepconvart.networks.stylebank import Bank, StyleBank
from deepconvart.networks.tensors import to_image, to_pixels
from deepconvart.networks.transfer import AttentionKV, StyleStats

Tensors = dict[str, Tensor]


class Graph(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network


class Describe(Graph):
    """Encodes `pixels` (height, width, 3) as a style description."""

    def forward(self, inputs: Tensors) -> Tensors:
        style = self.network.describe(to_image(inputs["pixels"]))
        return {"summary": style.summary, **_flatten(style.stats), **_flatten(style.attention_kv)}


class Embed(Graph):
    """Encodes `pixels` as StyleBank's `embedding` (height / 8, width / 8, channels)."""

    def forward(self, inputs: Tensors) -> Tensors:
        return {"embedding": self.network.encode(to_image(inputs["pixels"]))[0][0].permute(1, 2, 0)}


class Measure(Graph):
    """Returns the moments of the features of `pixels`, as `used_*`."""

    def forward(self, inputs: Tensors) -> Tensors:
        return _flatten(self.measure(self.network.encode(to_image(inputs["pixels"]))), "used_")

    def measure(self, levels: list[Tensor]) -> list[Moments]:
        steps = zip(levels, self.network.measuring_steps, strict=True)
        return [Moments.of(level[:, :, ::step, ::step]) for level, step in steps]


class Paint(Measure):
    """Turns `pixels`, a style description and `enhance` into `painted` pixels, by DeepConvArt 1.

    The moments `given_*` replace the share `given_share` of the pixels' own: all for a tile, and most for a frame of a
    video. The mixture comes back as `used_*`.
    """

    def forward(self, inputs: Tensors) -> Tensors:
        levels, share = self.network.encode(to_image(inputs["pixels"])), inputs["given_share"]
        moments = [
            Moments(*((1 - share) * own + share * other for own, other in zip(*pair, strict=True)))
            for pair in zip(self.measure(levels), _gather(Moments, inputs, "given_"), strict=True)
        ]
        return {"painted": to_pixels(self.paint(levels, moments, inputs)), **_flatten(moments, "used_")}

    def paint(self, levels: list[Tensor], moments: list[Moments], inputs: Tensors) -> Tensor:
        return self.network(levels, moments, _style(inputs), inputs["enhance"], None)


class PaintAttending(Paint):
    """Paints the share `attention` of the result by DeepConvArt 2."""

    def paint(self, levels: list[Tensor], moments: list[Moments], inputs: Tensors) -> Tensor:
        return self.network(levels, moments, _style(inputs), inputs["enhance"], inputs["attention"])


class PaintByBank(Paint):
    """Paints by StyleBank, with the bank `kernel` and `bias` at the strength `enhance`."""

    def paint(self, levels: list[Tensor], moments: list[Moments], inputs: Tensors) -> Tensor:
        bank = Bank(inputs["kernel"], inputs["bias"])
        return self.network.decoder([self.network.filter(levels[0], moments[0], bank, inputs["enhance"])])


class Detect(Graph):
    """Returns the subject network's `maps` of probabilities for `pixels`, shaped (map, height / 4, width / 4)."""

    def forward(self, inputs: Tensors) -> Tensors:
        return {"maps": self.network(to_image(inputs["pixels"]))[0].sigmoid()}


def graph_of(network: nn.Module, name: str) -> Graph:
    graphs = {
        "describe": Describe,
        "embed": Embed,
        "measure": Measure,
        "paint": PaintByBank if isinstance(network, StyleBank) else Paint,
        "paint_attending": PaintAttending,
        "detect": Detect,
    }
    return graphs[name](network)


def _style(inputs: Tensors) -> Style:
    return Style(inputs["summary"], _gather(StyleStats, inputs), _gather(AttentionKV, inputs))


def _flatten[Level: (Moments, StyleStats, AttentionKV)](levels: Sequence[Level], prefix: str = "") -> Tensors:
    return {
        f"{prefix}{field}{index}": value
        for index, level in enumerate(levels)
        for field, value in level._asdict().items()
    }


def _gather[Level: (Moments, StyleStats, AttentionKV)](
    kind: type[Level], inputs: Tensors, prefix: str = ""
) -> list[Level]:
    names = ([f"{prefix}{field}{index}" for field in kind._fields] for index in range(3))
    return [kind(*(inputs[name] for name in level)) for level in names if level[0] in inputs]
