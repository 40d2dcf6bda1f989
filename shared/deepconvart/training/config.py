"""How long and how hard a network is trained. Nothing here needs torch."""

from typing import NamedTuple

CONSTANT_LR_SHARE = 0.3  # the share of the steps at the full rate, which then falls to 0


class TrainConfig(NamedTuple):
    steps: int
    batch: int  # results in a step, on each process
    crop: int
    lr: float
    seed: int = 0

    def lr_factor(self, step: int) -> float:
        """Return the share of `lr` at a step: a linear warm-up, a plateau, and a linear decay."""
        warm_up = min(300, self.steps / 20)
        return min(1, (step + 1) / warm_up, (1 - step / self.steps) / (1 - CONSTANT_LR_SHARE))


DEFAULT_CONFIGS = {
    "lite": TrainConfig(steps=30_000, batch=24, crop=256, lr=1e-3),
    "vgg": TrainConfig(steps=30_000, batch=24, crop=256, lr=1e-3),
    "stylebank": TrainConfig(steps=8_000, batch=24, crop=256, lr=1e-3),
    "subject": TrainConfig(steps=10_000, batch=16, crop=256, lr=2.5e-3),
    "ustyle": TrainConfig(steps=3_000, batch=8, crop=96, lr=1e-3),
}
LEARNING = TrainConfig(steps=500, batch=2, crop=192, lr=4e-3)  # of one new bank
