"""One pass of the network over a picture of any size, in bounded memory."""

import cv2
import numpy as np

from deepconvart.architecture import GROUP, STRIDE, Network
from deepconvart.images import Pixels
from deepconvart.runtime import Engine, engine_for
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.tiles import sample, tile
from deepconvart.runtime.weights import Arrays

MIN_SIDE = 4 * STRIDE
MOMENTUM = 0.9  # the share of a frame's moments that come from the frames before it
MEASURED_AREA = 2048**2
MEASURED_PATCH = 384


def paint_once(
    pixels: Pixels,
    style: Arrays,
    network: Network,
    enhance: float,
    attention: float = 0,
    running_moments: Arrays | None = None,
) -> Pixels:
    """Run one forward pass. `attention` is DeepConvArt 2's share of it.

    `running_moments` carries the moments from one frame of a video to the next. It starts empty, and is updated.
    """
    engine, padded = engine_for(network), pad(pixels)
    height, width = padded.shape[:2]
    tiles = tile(height, width, MODELS[network].tile_side ** 2, MODELS[network].tile_margin)
    given = no_given_moments(network) if len(tiles) == 1 else as_given(_measure(engine, padded), 1)
    if running_moments and len(tiles) == 1:
        given = as_given(running_moments, MOMENTUM)
    dials = {"enhance": np.full(1, enhance, np.float32), "attention": np.full(1, attention, np.float32)}
    inputs = given | style | dials
    painted = np.empty_like(padded)
    for window, kept in tiles:
        result = engine.run("paint_attending" if attention else "paint", inputs | {"pixels": padded[window]})
        painted[window][kept] = result.pop("painted")[kept]
    if running_moments is not None:
        running_moments.update(result)
    return painted[: pixels.shape[0], : pixels.shape[1]]


def no_given_moments(network: str) -> Arrays:
    """Return the inputs with which a graph uses its pixels' own moments."""
    given: Arrays = {"given_share": np.zeros(1, np.float32)}
    for level, channels in enumerate(MODELS[network].levels):
        given[f"given_mean{level}"] = np.zeros((1, 1, channels), np.float32)
        given[f"given_covariance{level}"] = np.zeros((1, channels // GROUP, GROUP, GROUP), np.float32)
    return given


def _measure(engine: Engine, pixels: Pixels) -> Arrays:
    """Return the whole picture's moments, pooled from patches. Tiles that each used their own would drift apart."""
    patches = sample(pixels.shape[0], pixels.shape[1], MEASURED_AREA, MEASURED_PATCH)
    measured = [engine.run("measure", {"pixels": pixels[patch]}) for patch in patches]
    pooled = {name: np.mean([each[name] for each in measured], axis=0) for name in measured[0]}
    for level in range(len(pooled) // 2):
        offsets = np.stack([each[f"used_mean{level}"] for each in measured]) - pooled[f"used_mean{level}"]
        groups = offsets.reshape(len(patches), -1, GROUP)
        pooled[f"used_covariance{level}"] += np.einsum("pgi,pgj->gij", groups, groups) / len(patches)
    return pooled


def as_given(used: Arrays, share: float) -> Arrays:
    """Turn the moments that a graph has put out into the inputs of another run."""
    moments = {name.replace("used_", "given_"): array for name, array in used.items()}
    return moments | {"given_share": np.full(1, share, np.float32)}


def pad(pixels: Pixels) -> Pixels:
    """Pad by reflection to a size that the networks take."""
    below, right = (max(-side % STRIDE, MIN_SIDE - side) for side in pixels.shape[:2])
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REFLECT) if below or right else pixels
