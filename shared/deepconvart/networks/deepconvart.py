"""DeepConvArt 1 and 2: one encoder, two ways to restyle its features, one decoder."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.architecture import Encoder, VggDepth
from deepconvart.networks.decoder import CODE, Decoder
from deepconvart.networks.encoders import LiteEncoder, VggEncoder
from deepconvart.networks.layers import tokens
from deepconvart.networks.statistics import Moments, correlation_roots, mean_and_deviation
from deepconvart.networks.transfer import AttentionKV, Content, Safin, StyleStats, WhitenColour


class Sizes(NamedTuple):
    attention: int
    widths: tuple[int, ...]
    hidden: tuple[tuple[int, ...], ...]


SIZES: dict[Encoder, Sizes] = {
    "lite": Sizes(attention=64, widths=(128, 128, 64, 32), hidden=((32,), (32,), (64,), (32,))),
    "vgg": Sizes(attention=128, widths=(192, 192, 128, 48), hidden=((192,), (192, 192), (128,), (48,))),
}


class Style(NamedTuple):
    """An encoded painting: statistics at strides 16, 8 and 4, and keys and values at 16 and 8."""

    summary: Tensor
    stats: list[StyleStats]
    attention_kv: list[AttentionKV]

    def pick(self, rows: Tensor) -> Style:
        """Select rows from a batch of styles."""
        return Style(
            self.summary[rows],
            [StyleStats(*(each[rows] for each in level)) for level in self.stats],
            [AttentionKV(*(each[rows] for each in level)) for level in self.attention_kv],
        )


class DeepConvArt(nn.Module):
    measuring_steps = (1, 2, 3)  # of the finer levels, every second and third position gives as good moments

    def __init__(self, encoder: Encoder, vgg_depth: VggDepth = 16) -> None:
        super().__init__()
        sizes = SIZES[encoder]
        self.encoder = LiteEncoder() if encoder == "lite" else VggEncoder(vgg_depth)
        levels = list(zip(_coarsest_levels(self.encoder.widths), sizes.widths, strict=False))
        self.summarise = nn.Linear(2 * (3 + self.encoder.style_channels), CODE)
        self.code = nn.Sequential(nn.SiLU(), nn.Linear(CODE, CODE), nn.LayerNorm(CODE), nn.SiLU())
        self.bolden = nn.Parameter(torch.randn(2, CODE) / 2)
        self.whiten_colour = nn.ModuleList(WhitenColour(*level) for level in levels)
        self.safin = nn.ModuleList(Safin(*level, sizes.attention) for level in levels[:2])
        # DeepConvArt 2 whitens and colours its finest level too, but enters the decoder by its own projection.
        self.safin_detail = WhitenColour(*levels[2])
        self.decoder = Decoder(sizes.widths, sizes.hidden, coded=True)

    def encode(self, photo: Tensor) -> list[Tensor]:
        return _coarsest_levels(self.encoder(photo))

    def describe(self, painting: Tensor) -> Style:
        return self.describe_features(painting, *self.encoder.encode_style(painting))

    def describe_features(self, painting: Tensor, maps: list[Tensor], probes: list[Tensor]) -> Style:
        statistics = torch.cat([mean_and_deviation(x) for x in (4 * painting - 2, *maps, *probes)], 1)
        levels = _coarsest_levels(maps)
        moments = [Moments.of(level) for level in levels]
        colourings, _ = correlation_roots(moments)
        return Style(
            self.summarise(F.layer_norm(statistics.asinh(), statistics.shape[1:])),
            [
                StyleStats(each.mean, each.deviation, colouring)
                for each, colouring in zip(moments, colourings, strict=True)
            ],
            [
                cast(Safin, safin).attention_kv(each.standardise(tokens(level)))
                for safin, each, level in zip(self.safin, moments, levels, strict=False)
            ],
        )

    def forward(
        self, levels: list[Tensor], moments: list[Moments], style: Style, enhance: Tensor, attention: Tensor | None
    ) -> Tensor:
        """Paint the photo that has these levels and moments.

        `enhance` (batch,) trades the photo's finest level for brushwork. `attention` (batch,) is DeepConvArt 2's
        share of the result; None is DeepConvArt 1 alone.
        """
        _, whitenings = correlation_roots(moments)
        content = [Content(*level) for level in zip(levels, moments, whitenings, strict=True)]
        detail = 1 - enhance.view(-1, 1, 1)
        share = torch.zeros_like(detail) if attention is None else attention.view(-1, 1, 1)

        gains = [1 - share, 1 - share, (1 - share) * detail]
        restyled = [self.whiten_colour[i](content[i], style.stats[i], gains[i]) for i in range(3)]
        if attention is not None:
            attended = [self.safin[i](content[i], style.stats[i], style.attention_kv[i], share) for i in range(2)]
            attended.append(self.safin_detail(content[2], style.stats[2], share * detail))
            restyled = [one + two for one, two in zip(restyled, attended, strict=True)]

        lean = 2 * enhance[:, None] - 1
        return self.decoder(restyled, self.code(style.summary) * (1 + lean * self.bolden[0]) + lean * self.bolden[1])


def _coarsest_levels[T](levels: Sequence[T]) -> list[T]:
    return list(levels)[::-1][:3]
