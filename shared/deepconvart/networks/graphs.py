"""The network's entry points, as functions from named arrays to named arrays: what an engine runs."""

from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from deepconvart.networks.deepconvart import DeepConvArt, Style
from deepconvart.networks.statistics import Moments
from deepconvart.networks.transfer import Palette, Patterns

# Every position of the coarsest level is measured, but of the finer ones every second and third is as good.
MEASURING_STEPS = (1, 2, 3)

Tensors = dict[str, Tensor]
Level = TypeVar("Level", Moments, Palette, Patterns)


class Graph(nn.Module):
    def __init__(self, network: DeepConvArt) -> None:
        super().__init__()
        self.network = network


class Describe(Graph):
    """`pixels` (height, width, 3) to a style description."""

    def forward(self, inputs: Tensors) -> Tensors:
        style = self.network.describe(_to_image(inputs["pixels"]))
        return {"summary": style.summary, **_flatten(style.palettes), **_flatten(style.patterns)}


class Measure(Graph):
    """`pixels` to the moments of their features, as `given_*`."""

    def forward(self, inputs: Tensors) -> Tensors:
        return _flatten(_measure(self.network.encode(_to_image(inputs["pixels"]))), "given_")


class Paint(Graph):
    """`pixels`, a style description and `boldness` to `painted` pixels, by DeepConvArt 1.

    With `given_share` 1, the moments `given_*` stand in for the pixels' own, as a tile needs.
    """

    attends = False

    def forward(self, inputs: Tensors) -> Tensors:
        levels = self.network.encode(_to_image(inputs["pixels"]))
        share = inputs["given_share"]
        moments = [
            Moments(*((1 - share) * own + share * other for own, other in zip(*pair, strict=True)))
            for pair in zip(_measure(levels), _gather(Moments, inputs, "given_"), strict=True)
        ]
        style = Style(inputs["summary"], _gather(Palette, inputs), _gather(Patterns, inputs))
        image = self.network(levels, moments, style, inputs["boldness"], inputs["attention"] if self.attends else None)
        return {"painted": _to_pixels(image)}


class PaintAttending(Paint):
    """As `Paint`, with DeepConvArt 2 for the share `attention` of the result."""

    attends = True


GRAPHS: dict[str, type[Graph]] = {
    "describe": Describe,
    "measure": Measure,
    "paint": Paint,
    "paint_attending": PaintAttending,
}


def _measure(levels: list[Tensor]) -> list[Moments]:
    return [Moments.of(level[:, :, ::step, ::step]) for level, step in zip(levels, MEASURING_STEPS, strict=True)]


def _to_image(pixels: Tensor) -> Tensor:
    return pixels[None].permute(0, 3, 1, 2).float() / 255


def _to_pixels(image: Tensor) -> Tensor:
    return (image * 255 + 0.5).clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1)[0]


def _flatten(levels: Sequence[Level], prefix: str = "") -> Tensors:
    return {
        f"{prefix}{field}{index}": value
        for index, level in enumerate(levels)
        for field, value in level._asdict().items()
    }


def _gather(kind: type[Level], inputs: Tensors, prefix: str = "") -> list[Level]:
    names = ([f"{prefix}{field}{index}" for field in kind._fields] for index in range(3))
    return [kind(*(inputs[name] for name in level)) for level in names if level[0] in inputs]
