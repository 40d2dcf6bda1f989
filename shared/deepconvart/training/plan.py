"""How long and how hard a network is trained. Nothing here needs torch."""

from typing import NamedTuple

HOLD = 0.3  # the share of the steps at the full rate, which then falls to 0


class Plan(NamedTuple):
    steps: int
    batch: int  # results in a step, on each process
    crop: int
    rate: float
    seed: int = 0

    def rate_at(self, step: int) -> float:
        warming = min(300, self.steps / 20)
        return self.rate * min(1, (step + 1) / warming, (1 - step / self.steps) / (1 - HOLD))


PLANS = {
    "lite": Plan(steps=30_000, batch=24, crop=256, rate=1e-3),
    "vgg": Plan(steps=30_000, batch=24, crop=256, rate=1e-3),
    "stylebank": Plan(steps=8_000, batch=24, crop=256, rate=1e-3),
    "subject": Plan(steps=10_000, batch=16, crop=256, rate=2.5e-3),
    "ustyle": Plan(steps=3_000, batch=8, crop=96, rate=1e-3),
}
LEARNING = Plan(steps=500, batch=2, crop=192, rate=4e-3)  # of one new bank
