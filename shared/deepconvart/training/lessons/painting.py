"""What the lessons of the painting networks share: how a batch of results is scored."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor

from deepconvart.training import losses
from deepconvart.training.crops import Sources, draw_crops
from deepconvart.training.loop import Lesson, Tensors
from deepconvart.training.losses import Critic, Structure, Texture


class Emphasis(NamedTuple):
    """The weights of the losses, for all results or for each."""

    styled: Tensor | float  # 0 for a result that should be its photo, else 1
    patterns: Tensor | float
    content: Tensor | float
    detail: Tensor | float
    tone: float
    flicker: float


class PaintingLesson(Lesson):
    def __init__(self) -> None:
        super().__init__()
        self.critic = Critic()

    def score(self, paint: Callable[[Tensor], Tensor], batch: Tensors, wanted: Texture, weights: Emphasis) -> Tensors:
        """`paint` turns the batch's photos into results, where result i is of photo `batch["photo_of"][i]`."""
        rows, result = batch["photo_of"], paint(batch["photos"])
        seen, photos = (losses.window(each, batch["corner"]) for each in (result, batch["photos"]))
        maps = self.critic(seen)
        got = losses.texture(seen, maps)
        kept = Structure(*(each[rows] for each in losses.structure(photos, self.critic(photos))))
        tone, detail, content = losses.structure_losses(losses.structure(seen, maps), kept)
        terms = {
            "statistics": weights.styled * losses.statistics_loss(got, wanted),
            "patterns": weights.styled * weights.patterns * losses.pattern_loss(got, wanted),
            "palette": weights.styled * 3 * losses.palette_loss(got, wanted, batch["axes"]),
            "content": weights.content * (content + weights.detail * detail),
            "tone": weights.tone * tone,
            "identity": (1 - weights.styled) * 80 * (result - batch["photos"][rows]).abs().mean((1, 2, 3)),
            "overflow": 10 * losses.overflow_loss(result),
        }
        if weights.flicker:
            with torch.no_grad():
                again = paint(photos)
            terms["flicker"] = weights.flicker * losses.flicker_loss(seen, again)
        return {name: term.mean() for name, term in terms.items()}


def draw_photos(photos: Sources, photo_of: Tensor, side: int, random: Generator, recoloured: float = 0.1) -> Tensors:
    return {
        "photos": draw_crops(photos, int(photo_of.max()) + 1, side, random, recoloured),
        "photo_of": photo_of,
        "corner": torch.tensor(random.integers(losses.MARGIN + 1, size=2)),
        "axes": torch.tensor(random.standard_normal((12, 3))).float(),
    }


def paired(batch: int) -> Tensor:
    """Each photo serves two results, which halves the work of reading them."""
    first = torch.arange(batch // 2)
    return torch.cat([first, first.roll(1)])
