"""One pass of the network over a picture of any size, in bounded memory."""

import cv2
import numpy as np

from deepconvart.architecture import GROUP, LEVELS, STRIDE, Encoder
from deepconvart.images import Pixels
from deepconvart.runtime import Engine, engine_for
from deepconvart.runtime.tiles import sample, tile
from deepconvart.runtime.weights import Arrays

SMALLEST_SIDE = 4 * STRIDE
TILE_AREA: dict[Encoder, int] = {"lite": 1536**2, "vgg": 1280**2}
REACH: dict[Encoder, int] = {"lite": 112, "vgg": 176}  # how far a cut edge disturbs the result, in pixels
MEASURED_AREA = 2048**2
MEASURED_PATCH = 384


def paint_once(
    pixels: Pixels, style: Arrays, encoder: Encoder, boldness: float, attention: float, margin: int | None = None
) -> Pixels:
    """`attention` is DeepConvArt 2's share. A `margin` under the network's reach trades exact seams for speed."""
    engine, padded = engine_for(encoder), _pad(pixels)
    height, width = padded.shape[:2]
    tiles = tile(height, width, TILE_AREA[encoder], margin or REACH[encoder])
    inputs = {
        **style,
        **(unmeasured(encoder) if len(tiles) == 1 else _measure(engine, padded)),
        "boldness": np.array([boldness], np.float32),
        "attention": np.array([attention], np.float32),
    }
    painted = np.empty_like(padded)
    for window, kept in tiles:
        result = engine.run("paint_attending" if attention else "paint", inputs | {"pixels": padded[window]})
        painted[window][kept] = result["painted"][kept]
    return painted[: pixels.shape[0], : pixels.shape[1]]


def unmeasured(encoder: Encoder) -> Arrays:
    """The inputs with which a graph uses its pixels' own moments."""
    given: Arrays = {"given_share": np.zeros(1, np.float32)}
    for level, channels in enumerate(LEVELS[encoder]):
        given[f"given_mean{level}"] = np.zeros((1, 1, channels), np.float32)
        given[f"given_covariance{level}"] = np.zeros((1, channels // GROUP, GROUP, GROUP), np.float32)
    return given


def _measure(engine: Engine, pixels: Pixels) -> Arrays:
    """The whole picture's moments, pooled from patches. Tiles that each used their own would drift apart."""
    patches = sample(pixels.shape[0], pixels.shape[1], MEASURED_AREA, MEASURED_PATCH)
    measured = [engine.run("measure", {"pixels": pixels[patch]}) for patch in patches]
    given = {name: np.mean([each[name] for each in measured], axis=0) for name in measured[0]}
    for level in range(len(given) // 2):
        offsets = np.stack([each[f"given_mean{level}"] for each in measured]) - given[f"given_mean{level}"]
        groups = offsets.reshape(len(patches), -1, GROUP)
        given[f"given_covariance{level}"] += np.einsum("pgi,pgj->gij", groups, groups) / len(patches)
    return given | {"given_share": np.ones(1, np.float32)}


def _pad(pixels: Pixels) -> Pixels:
    below, right = (max(-side % STRIDE, SMALLEST_SIDE - side) for side in pixels.shape[:2])
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REFLECT) if below or right else pixels
