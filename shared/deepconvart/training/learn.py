"""Incremental learning: one new bank for StyleBank. The auto-encoder is frozen, so no other style changes."""

import numpy as np
import torch

from deepconvart import site_files
from deepconvart.images import Pixels
from deepconvart.networks.stylebank import Bank, StyleBank
from deepconvart.progress import ProgressCallback, report
from deepconvart.runtime.torch_engine import load_into
from deepconvart.runtime.weights import Arrays, fingerprint, load_weights, weights_path
from deepconvart.styles import learned
from deepconvart.styles.names import styles_with_bank
from deepconvart.styles.style import Painting, Style
from deepconvart.training.config import LEARNING
from deepconvart.training.crops import Sources
from deepconvart.training.loop import Trainer
from deepconvart.training.objectives.stylebank import StyleBankObjective

TRIED_BANKS = 6  # each costs half a step


def learn(painting: Painting, photos: Sources, steps: int, progress: ProgressCallback | None) -> bytes:
    """Train a bank, and return the learned style's file. It trains on the site's sample photos and any others given."""
    config, photos = LEARNING._replace(steps=steps), [*photos, *site_files.sample_photos()]
    network = load_into(StyleBank(), load_weights("stylebank").parameters).requires_grad_(False)
    objective = StyleBankObjective(network, config, photos, [painting.pixels])
    start_from_closest(objective, 0, painting)
    trainer = Trainer(objective, config)
    for _ in trainer.steps():
        report(progress, trainer.step / config.steps)
    return learned.pack(painting, bank_arrays(objective.bank(0)), fingerprint("stylebank", weights_path("stylebank")))


@torch.no_grad()
def start_from_closest(objective: StyleBankObjective, number: int, painting: Style) -> None:
    """Give a painting the existing bank that already paints it with the lowest loss."""
    batch = objective.sample_batch(np.random.default_rng(0), 0)
    batch |= {"photos": batch["photos"][:1], "photo_of": torch.tensor([0]), "bank_of": torch.tensor([number])}

    def loss(bank: Bank) -> float:
        objective.start_from(number, bank)
        return float(sum(objective(batch).values()))

    wanted = _appearance(painting)
    nearest = sorted(styles_with_bank(), key=lambda style: np.linalg.norm(_appearance(style) - wanted))[:TRIED_BANKS]
    banks = [Bank(**{name: torch.tensor(x) for name, x in each.description("stylebank").items()}) for each in nearest]
    objective.start_from(number, min(banks, key=loss, default=objective.bank(number)))


def _appearance(style: Style) -> Pixels:
    """Return the mean and the spread of a style's colours, and twice the contrast of its marks."""
    return np.hstack([style.colours.mean(0), style.colours.std(0), 2 * style.atoms(0).std((1, 2)).mean(0)])


def bank_arrays(bank: Bank) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in bank._asdict().items()}
