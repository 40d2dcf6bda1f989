"""From the HDR and wide-gamut colours of phones' videos to sRGB. Transfers and primaries are numbered as in H.273."""

from functools import cache

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.bands import rows_in_bands

PQ, HLG = 16, 18
PAPER_NITS = 203  # BT.2408's reference white, which becomes sRGB's white or nearly
KNEE = 0.6  # of paper's brightness; from there up, highlights are compressed
BRIGHTEST, STEPS = 4, 2**16 - 1
_FROM_P3 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
TO_BT709 = {9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], 12: _FROM_P3}


def to_srgb(pixels: Pixels, transfer: int, primaries: int) -> Pixels:
    hdr = transfer in {PQ, HLG}
    if not hdr and primaries not in TO_BT709:
        return pixels
    result, matrix = np.empty_like(pixels), np.array(TO_BT709.get(primaries, np.eye(3)))
    for rows in rows_in_bands(Size.of(pixels)):  # the steps between take 42 bytes a pixel
        light = cv2.transform(cv2.LUT(pixels[rows], _to_light(transfer)), matrix)
        result[rows] = _to_levels(hdr).take(cv2.add(light, 0, dtype=cv2.CV_16U))  # type: ignore[arg-type]
    return result


@cache
def _to_light(transfer: int) -> Pixels:
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    elif transfer == HLG:  # on a screen of 1,000 nits
        scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    else:
        nits = PAPER_NITS * signal**2.2
    return (nits / PAPER_NITS * STEPS / BRIGHTEST).astype(np.float32)


@cache
def _to_levels(hdr: bool) -> Pixels:
    light = np.linspace(0, BRIGHTEST, STEPS + 1)
    if hdr:
        light = np.where(light < KNEE, light, 1 - (1 - KNEE) * np.exp((KNEE - light) / (1 - KNEE)))
    return np.rint(255 * np.minimum(light, 1) ** (1 / 2.2)).astype(np.uint8)
