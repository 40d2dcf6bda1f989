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
from torch.optim.lr_scheduler import LambdaLR
from torch.utils.data import DataLoader

from deepconvart.errors import SettingError
from deepconvart.networks.tensors import best_device
from deepconvart.training.config import TrainConfig
from deepconvart.training.optimiser import Optimiser

Tensors = dict[str, Tensor]
BatchSampler = Callable[[Generator, float], Tensors]  # a batch, for a share of the training that is done

CROPS_PER_WORKER = 4  # which keeps a GPU fed


class Objective(nn.Module, ABC):
    """A network with its pictures and losses. Calling it on a batch gives the losses by name, which are summed."""

    network: nn.Module
    sample_batch: BatchSampler  # it may be sent to other processes, so it must not hold the objective
    pretrained: str | None = None  # how the names begin of the parameters that are only fine-tuned

    @abstractmethod
    def examples(self, batch: Tensors) -> list[Tensor]:
        """Return rows of images for a sample sheet: the inputs, then the results."""


class Trainer:
    def __init__(self, objective: Objective, config: TrainConfig) -> None:
        self.device, self.config, self.step = best_device(), config, 0
        self.objective = objective.to(self.device).train()
        self.optimiser = Optimiser(objective, config.lr, objective.pretrained)

    def steps(self) -> Iterator[dict[str, float]]:
        """Take the remaining steps, and yield the losses of each."""
        shared = distributed.is_initialized()
        objective = DistributedDataParallel(self.objective, find_unused_parameters=True) if shared else self.objective
        remaining: Any = range(self.step, self.config.steps)
        sample_batch = partial(
            _sample_batch, self.objective.sample_batch, self.config, distributed.get_rank() if shared else 0
        )
        loaders = self.config.batch // CROPS_PER_WORKER if self.device.type == "cuda" else 0
        # The rate depends on the step alone, so a resumed run needs no scheduler's state.
        schedulers = [
            LambdaLR(each, lambda _: self.config.lr_factor(self.step)) for each in self.optimiser.optimisers.values()
        ]
        for batch in DataLoader(remaining, batch_size=None, collate_fn=sample_batch, num_workers=loaders):
            losses = objective(self.on_device(batch))
            total = torch.stack([*losses.values()]).sum()
            total.backward()
            if not self.optimiser.step():
                raise SettingError(f"Training diverged at step {self.step}: choose a lower rate")
            self.step += 1
            for scheduler in schedulers:
                scheduler.step()
            yield {name: loss.item() for name, loss in {"total": total, **losses}.items()}

    def on_device(self, batch: Tensors) -> Tensors:
        return {name: tensor.to(self.device) for name, tensor in batch.items()}

    def state(self) -> Tensors:
        """Return the checkpoint: all that changes in training."""
        learnt = {
            name: tensor for name, tensor in self.objective.state_dict().items() if not name.startswith("vgg_features.")
        }
        return learnt | self.optimiser.state() | {"step": torch.tensor(self.step)}

    def restore(self, state: Tensors) -> None:
        self.objective.load_state_dict(state, strict=False)
        self.optimiser.restore(state)
        self.step = int(state["step"])


def _sample_batch(sample_batch: BatchSampler, config: TrainConfig, rank: int, step: Any) -> Tensors:
    return sample_batch(np.random.default_rng([config.seed, step, rank]), step / config.steps)
