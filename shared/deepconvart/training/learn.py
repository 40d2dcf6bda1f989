"""Incremental learning: one new bank for StyleBank. The auto-encoder is frozen, so no other style changes."""

from collections.abc import Callable

import numpy as np
import torch

from deepconvart import site_files
from deepconvart.networks.stylebank import Bank, StyleBank
from deepconvart.runtime.torch_engine import load_into
from deepconvart.runtime.weights import Arrays, fingerprint, load_weights, weights_path
from deepconvart.styles import learned
from deepconvart.styles.names import existing_banks
from deepconvart.styles.style import Painting
from deepconvart.training.crops import Sources
from deepconvart.training.lessons.stylebank import StyleBankLesson
from deepconvart.training.loop import Trainer
from deepconvart.training.plan import LEARNING


def learn(painting: Painting, photos: Sources, steps: int, report: Callable[[float], None]) -> bytes:
    """The learned style's file. It practises on the site's sample photos, and on any others that are given."""
    plan, photos = LEARNING._replace(steps=steps), [*photos, *site_files.sample_photos()]
    network = load_into(StyleBank(), load_weights("stylebank").parameters).requires_grad_(False)
    lesson = StyleBankLesson(network, plan, photos, [painting.pixels])
    start_from_closest(lesson, 0)
    trainer = Trainer(lesson, plan)
    for _ in trainer.steps():
        report(trainer.step / plan.steps)
    return learned.pack(painting, bank_arrays(lesson.bank(0)), fingerprint("stylebank", weights_path("stylebank")))


@torch.no_grad()
def start_from_closest(lesson: StyleBankLesson, number: int) -> None:
    """Give a painting the existing bank that already paints it with the lowest loss."""
    batch = lesson.draw(np.random.default_rng(0), 0)
    batch |= {"photos": batch["photos"][:1], "photo_of": torch.tensor([0]), "bank_of": torch.tensor([number])}

    def loss(bank: Bank) -> float:
        lesson.start_from(number, bank)
        return float(sum(lesson(batch).values()))

    banks = [Bank(**{name: torch.tensor(array) for name, array in bank.items()}) for bank in existing_banks()]
    lesson.start_from(number, min(banks, key=loss, default=lesson.bank(number)))


def bank_arrays(bank: Bank) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in bank._asdict().items()}
