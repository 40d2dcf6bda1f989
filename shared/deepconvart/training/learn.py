"""Incremental learning: one new bank for StyleBank. The auto-encoder is frozen, so no other style changes."""

from collections.abc import Callable

import numpy as np
import torch

from deepconvart import site_files
from deepconvart.images import Pixels
from deepconvart.networks.stylebank import Bank, StyleBank
from deepconvart.runtime.torch_engine import load_into
from deepconvart.runtime.weights import Arrays, fingerprint, load_weights, weights_path
from deepconvart.styles import learned
from deepconvart.styles.names import banked_styles
from deepconvart.styles.style import Painting, Style
from deepconvart.training.crops import Sources
from deepconvart.training.lessons.stylebank import StyleBankLesson
from deepconvart.training.loop import Trainer
from deepconvart.training.plan import LEARNING

TRIED_BANKS = 6  # each costs half a step


def learn(painting: Painting, photos: Sources, steps: int, report: Callable[[float], None]) -> bytes:
    """The learned style's file. It practises on the site's sample photos, and on any others that are given."""
    plan, photos = LEARNING._replace(steps=steps), [*photos, *site_files.sample_photos()]
    network = load_into(StyleBank(), load_weights("stylebank").parameters).requires_grad_(False)
    lesson = StyleBankLesson(network, plan, photos, [painting.pixels])
    start_from_closest(lesson, 0, painting)
    trainer = Trainer(lesson, plan)
    for _ in trainer.steps():
        report(trainer.step / plan.steps)
    return learned.pack(painting, bank_arrays(lesson.bank(0)), fingerprint("stylebank", weights_path("stylebank")))


@torch.no_grad()
def start_from_closest(lesson: StyleBankLesson, number: int, painting: Style) -> None:
    """Give a painting the existing bank that already paints it with the lowest loss."""
    batch = lesson.draw(np.random.default_rng(0), 0)
    batch |= {"photos": batch["photos"][:1], "photo_of": torch.tensor([0]), "bank_of": torch.tensor([number])}

    def loss(bank: Bank) -> float:
        lesson.start_from(number, bank)
        return float(sum(lesson(batch).values()))

    wanted = _traits(painting)
    nearest = sorted(banked_styles(), key=lambda style: np.linalg.norm(_traits(style) - wanted))[:TRIED_BANKS]
    banks = [Bank(**{name: torch.tensor(x) for name, x in each.description("stylebank").items()}) for each in nearest]
    lesson.start_from(number, min(banks, key=loss, default=lesson.bank(number)))


def _traits(style: Style) -> Pixels:
    """The mean and the spread of a style's colours, and twice the contrast of its marks."""
    return np.hstack([style.colours.mean(0), style.colours.std(0), 2 * style.atoms(0).std((1, 2)).mean(0)])


def bank_arrays(bank: Bank) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in bank._asdict().items()}
