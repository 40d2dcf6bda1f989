"""The one training loop. A step's batch depends only on the seed, the step and the process, so resuming is exact."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from deepconvart.errors import SettingError
from deepconvart.networks.tensors import best_device
from deepconvart.training.optimiser import Optimiser
from deepconvart.training.plan import Plan

Tensors = dict[str, Tensor]
Draw = Callable[[Generator, float], Tensors]  # a batch, for a share of the training that is done

CROPS_A_LOADER = 4  # which keeps a GPU fed


class Lesson(nn.Module, ABC):
    """A network with its pictures and losses. Calling it on a batch gives the losses by name, which are summed."""

    network: nn.Module
    draw: Draw  # it may be sent to other processes, so it must not hold the lesson
    pretrained: str | None = None  # how the names begin of the parameters that are only fine-tuned

    @abstractmethod
    def examples(self, batch: Tensors) -> list[Tensor]:
        """Rows of images for a sample sheet: the inputs, then the results."""


class Trainer:
    def __init__(self, lesson: Lesson, plan: Plan) -> None:
        self.device, self.plan, self.step = best_device(), plan, 0
        self.lesson = lesson.to(self.device).train()
        self.optimiser = Optimiser(lesson, lesson.pretrained)

    def steps(self) -> Iterator[dict[str, float]]:
        """Takes the remaining steps, and yields the losses of each."""
        shared = distributed.is_initialized()
        lesson = DistributedDataParallel(self.lesson, find_unused_parameters=True) if shared else self.lesson
        remaining: Any = range(self.step, self.plan.steps)
        draw = partial(_draw, self.lesson.draw, self.plan, distributed.get_rank() if shared else 0)
        loaders = self.plan.batch // CROPS_A_LOADER if self.device.type == "cuda" else 0
        for batch in DataLoader(remaining, batch_size=None, collate_fn=draw, num_workers=loaders):
            losses = lesson(self.on_device(batch))
            total = torch.stack([*losses.values()]).sum()
            total.backward()
            if not self.optimiser.step(self.plan.rate_at(self.step)):
                raise SettingError(f"Training diverged at step {self.step}: choose a lower rate")
            self.step += 1
            yield {name: loss.item() for name, loss in {"total": total, **losses}.items()}

    def on_device(self, batch: Tensors) -> Tensors:
        return {name: tensor.to(self.device) for name, tensor in batch.items()}

    def state(self) -> Tensors:
        """All that changes in training."""
        learnt = {name: tensor for name, tensor in self.lesson.state_dict().items() if not name.startswith("critic.")}
        return learnt | self.optimiser.state() | {"step": torch.tensor(self.step)}

    def restore(self, state: Tensors) -> None:
        self.lesson.load_state_dict(state, strict=False)
        self.optimiser.restore(state)
        self.step = int(state["step"])


def _draw(draw: Draw, plan: Plan, rank: int, step: Any) -> Tensors:
    return draw(np.random.default_rng([plan.seed, step, rank]), step / plan.steps)
