"""Muon (Jordan et al. 2024) for the wide hidden matrices, where it reaches lower losses, and AdamW for the rest."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from deepconvart.networks.tensors import best_device, has_bfloat16

# The parameters that Muon trains, by their names in the networks.
HIDDEN = re.compile(r"(stages|context|narrowings|entry|safin)(?!.*\.(scale|shift)\.)")
MIN_MUON_WIDTH = 32
MUON_LR, PRETRAINED_LR = 7, 0.1  # multiples of the learning rate
BETAS = (0.9, 0.99)
MAX_GRADIENT_NORM = 2


class _Float32Products(TorchFunctionMode):
    """Runs Muon's products in float32.

    torch uses bfloat16 on any processor, and where that is emulated it takes half of a step's time.
    """

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ not in {"addmm", "matmul"}:
            return func(*args, **kwargs or {})
        return func(*(each.float() for each in args), **kwargs or {}).to(args[0].dtype)


class Optimiser:
    def __init__(self, module: nn.Module, lr: float, pretrained: str | None = None) -> None:
        """Parameters whose names begin with `pretrained` learn more slowly."""
        self.parameters = {name: each for name, each in module.named_parameters() if each.requires_grad}
        # Muon takes matrices only, so it is given flat views of the kernels.
        self.matrices = {
            name: each.detach().view(len(each), -1)
            for name, each in self.parameters.items()
            if each.ndim > 1 and min(each.shape[:2]) >= MIN_MUON_WIDTH and HIDDEN.search(name)
        }
        tuned = {name: each for name, each in self.parameters.items() if pretrained and name.startswith(pretrained)}
        others = [each for name, each in self.parameters.items() if name not in self.matrices | tuned]
        self.optimisers: dict[str, torch.optim.Optimizer] = {"adam": torch.optim.AdamW(others, lr, BETAS)}
        if tuned:
            self.optimisers["pretrained"] = torch.optim.AdamW(tuned.values(), PRETRAINED_LR * lr, BETAS)
        if self.matrices:
            self.optimisers["muon"] = torch.optim.Muon(self.matrices.values(), MUON_LR * lr)

    def step(self) -> bool:
        """Update the parameters. Return False, with nothing changed, if the gradients are not finite."""
        if not nn.utils.clip_grad_norm_(self.parameters.values(), MAX_GRADIENT_NORM).isfinite():
            return False
        for name, matrix in self.matrices.items():
            gradient = self.parameters[name].grad
            matrix.grad = None if gradient is None else gradient.reshape_as(matrix)
        for name, optimiser in self.optimisers.items():
            with _Float32Products() if name == "muon" and not has_bfloat16(best_device()) else nullcontext():
                optimiser.step()
        for parameter in self.parameters.values():
            parameter.grad = None
        return True

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}/{index}/{field}": value
            for name, optimiser in self.optimisers.items()
            for index, fields in optimiser.state_dict()["state"].items()
            for field, value in fields.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, optimiser in self.optimisers.items():
            restored = optimiser.state_dict()
            for key in filter(lambda key: key.startswith(f"{name}/"), state):
                _, index, field = key.split("/")
                restored["state"].setdefault(int(index), {})[field] = state[key]
            optimiser.load_state_dict(restored)
