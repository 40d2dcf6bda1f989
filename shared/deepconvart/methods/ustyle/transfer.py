"""Depth-aware whitening and colouring, on every level of UStyle's auto-encoder."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from deepconvart.images import Pixels
from deepconvart.images.filters import Field
from deepconvart.networks.tensors import best_device, from_array, to_array
from deepconvart.networks.ustyle import UStyle
from deepconvart.runtime.torch_engine import load_into
from deepconvart.runtime.weights import load_weights, weights_path

SCALES = (1, 0.75, 0.5, 0.25)  # at which the bottleneck is restyled, to be averaged
FLAT_SIDE = 128
SAMPLES = 256
DAMPING = 30  # variances under this are left nearly alone, or fish in the far water would fade away


@torch.inference_mode()
def transfer_water(photo: Pixels, own_water: Pixels, new_water: Pixels, weight: Field) -> Pixels:
    """Give the photo the new water.

    The photo's sides are multiples of the network's stride, and `weight` says how much each place changes.
    """
    network, device = auto_encoder(), best_device()
    share = torch.tensor(weight, device=device)[None, None]
    flats = np.stack([np.broadcast_to(each, (FLAT_SIDE, FLAT_SIDE, 3)) for each in (own_water, new_water)])
    waters = network.encode(torch.cat([from_array(flat, device) for flat in flats]))
    levels = network.encode(from_array(photo, device))
    restyled = []
    for index, (level, water) in enumerate(zip(levels, waters, strict=True)):
        own, new = water[:, :, water.shape[2] // 2, water.shape[3] // 2]  # far from the padding
        scales = SCALES if index == 0 else (1,)
        change = torch.stack([_change(level, own, new, share, scale) for scale in scales]).mean(0)
        restyled.append(level + change)
    return to_array(network.decode(restyled))


def auto_encoder() -> UStyle:
    return _load(weights_path("ustyle"))


def _change(level: Tensor, own: Tensor, new: Tensor, share: Tensor, scale: float) -> Tensor:
    size = [max(1, round(side * scale)) for side in level.shape[2:]]
    features, weight = (F.interpolate(each, size, mode="area") for each in (level, share))
    samples = features[0].flatten(1).T
    change = weight.flatten()[:, None] * (_whiten(samples - own, weight.flatten()) + new - samples)
    return F.interpolate(change.T.view_as(features), level.shape[2:], mode="bilinear")


def _whiten(centred: Tensor, weight: Tensor) -> Tensor:
    """Multiply by (covariance / DAMPING + I)^(-1/2). Flat water has none, so there is no colouring to do."""
    far = centred[weight.argsort(descending=True, stable=True)[: max(1, len(weight) // 10)]]
    far = far[:: max(1, len(far) // SAMPLES)]
    _, spreads, axes = torch.linalg.svd((far - far.mean(0)) / len(far) ** 0.5, full_matrices=False)
    return centred + (centred @ axes.T * ((spreads**2 / DAMPING + 1) ** -0.5 - 1)) @ axes


@cache
def _load(path: Path) -> UStyle:
    return load_into(UStyle(), load_weights("ustyle", path).parameters).eval().to(best_device())
