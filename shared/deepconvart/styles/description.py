"""Style descriptions: made from pixels, and mixed."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

import numpy as np

from deepconvart.architecture import ATTENTION_TOKENS, STRIDE, Encoder
from deepconvart.images import Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import MIN_SIDE
from deepconvart.runtime.weights import Arrays

SIDE = 384  # the short side at which the networks read a painting
MAX_ENLARGEMENT = 2  # beyond this, the description would be of the blur


def describe(pixels: Pixels, encoder: Encoder) -> Arrays:
    description = engine_for(encoder).run("describe", {"pixels": resize(pixels, _reading_size(Size.of(pixels)))})
    return {name: _sample(array) if is_attention_array(name) else array for name, array in description.items()}


def mix(descriptions: Sequence[Arrays], shares: Sequence[float]) -> Arrays:
    """Interpolate the statistics, and take each description's share of the keys and values. The shares sum to 1."""
    mixed = {}
    for name in descriptions[0]:
        arrays = [description[name] for description in descriptions]
        if is_attention_array(name):
            mixed[name] = mix_samples(arrays, shares, axis=1)
        else:
            mixed[name] = np.average(arrays, axis=0, weights=shares).astype(np.float32)
    return mixed


def mix_samples(samples: Sequence[Pixels], shares: Sequence[float], axis: int = 0) -> Pixels:
    """Take its share of each of several random samples, which are equally long."""
    spans = pairwise(np.rint(np.cumsum([0, *shares]) * samples[0].shape[axis]).astype(int))
    return np.concatenate([each.take(np.arange(*span), axis) for each, span in zip(samples, spans, strict=True)], axis)


def is_attention_array(name: str) -> bool:
    return name.startswith(("keys", "values"))


def without_attention(description: Arrays) -> Arrays:
    return {name: array for name, array in description.items() if not is_attention_array(name)}


def _reading_size(size: Size) -> Size:
    scale = min(SIDE / min(size), 2 * SIDE / sqrt(size.area), MAX_ENLARGEMENT)  # a long scroll is read smaller
    return Size(*(min(max(round(side * scale / STRIDE) * STRIDE, MIN_SIDE), 16 * SIDE) for side in size))


def _sample(tokens: Pixels) -> Pixels:
    """Return a fixed random choice of positions, the same for keys and values, repeated if there are too few."""
    return tokens[:, np.resize(np.random.default_rng(0).permutation(tokens.shape[1]), ATTENTION_TOKENS)]
