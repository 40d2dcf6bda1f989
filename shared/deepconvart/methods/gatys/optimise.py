"""L-BFGS from coarse to fine."""

from collections.abc import Callable, Iterator
from functools import cache
from math import ceil

import torch
from torch import Tensor
from torch.nn import functional as F

from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.memory import release_memory
from deepconvart.methods.gatys import GatysSettings
from deepconvart.methods.gatys.objective import MIN_SIDE, GatysLoss
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.tensors import best_device, from_array, to_array
from deepconvart.runtime.torch_engine import frozen_vgg

SCALES = (0.5, 1)  # each of the size, and of the steps
HISTORY, HISTORY_BYTES = 20, 400_000_000  # L-BFGS keeps two float32 images for each step that it remembers


def optimise_image(
    start: Pixels, photo: Pixels, paintings: list[tuple[Pixels, float]], settings: GatysSettings
) -> Iterator[tuple[float, Pixels]]:
    """After each step, yield the share of the work that is done and the best picture so far."""
    vgg, size = _vgg(settings.backbone), Size.of(photo)
    release_memory()
    image, done = from_array(start, best_device()), 0.0
    work = sum(scale**2 * ceil(scale * settings.steps) for scale in SCALES)
    for scale in SCALES:
        stage = size.scaled(scale).at_least(MIN_SIDE)
        objective = GatysLoss(vgg, resize(photo, stage), paintings, settings.stroke, settings.eased_weight)
        before, small = image, _resample(image, stage)
        history = min(HISTORY, HISTORY_BYTES // (2 * small.nbytes))
        for best in descend(objective, small, ceil(scale * settings.steps), history):
            image = before + _resample(best - small, size)  # which keeps the start's finer strokes
            done += scale**2 / work
            yield done, to_array(image)


def descend(
    objective: Callable[[Tensor], Tensor], start: Tensor, steps: int, history: int = HISTORY
) -> Iterator[Tensor]:
    """Run L-BFGS, and yield the best image after each step."""
    image = start.clone(memory_format=torch.contiguous_format).requires_grad_()
    optimiser = torch.optim.LBFGS([image], max_iter=1, history_size=history, tolerance_grad=0, tolerance_change=0)
    best, lowest = start, float("inf")

    def evaluate() -> Tensor:
        nonlocal best, lowest
        optimiser.zero_grad()
        loss = objective(image)
        if loss < lowest:
            best, lowest = image.detach().clone(), loss.item()
        (loss * start.numel()).backward()  # L-BFGS ignores curvature below a fixed threshold
        return loss

    for _ in range(steps):
        optimiser.step(evaluate)
        yield best


def _resample(image: Tensor, size: Size) -> Tensor:
    return F.interpolate(image, size[::-1], mode="bicubic", antialias=True)


@cache
def _vgg(backbone: str) -> VggEncoder:
    return frozen_vgg(19 if backbone == "vgg19" else 16).to(best_device())
