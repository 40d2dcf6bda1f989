"""Convert HDR and wide-gamut colours to sRGB. Transfer functions and primaries are numbered as in H.273."""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.bands import rows_in_bands

Chromaticities = tuple[float, ...]  # These are the x and y of white, red, green and blue, as a PNG lists them.

PQ, HLG = 16, 18
GAMMAS = {8: 1.0, 17: 2.6}  # Other SDR transfer functions are shown with sRGB's curve, as browsers show them.
REFERENCE_WHITE_NITS = 203  # BT.2408's reference white becomes nearly sRGB's white.
KNEE = 0.6  # Highlights are compressed from this share of the reference white upward.
MAX_LIGHT, STEPS = 4, 2**16 - 1
D65 = (0.3127, 0.329)
BT709 = (*D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
WIDE_GAMUTS = {
    9: (*D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI-P3
    12: (*D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


class ColourSpace(NamedTuple):
    """The defaults describe sRGB."""

    primaries: Chromaticities = BT709
    gamma: float | None = None
    hdr_transfer: int | None = None
    full_range: bool = True

    @classmethod
    def of_codes(cls, primaries: int, transfer: int, full_range: bool = True) -> ColourSpace:
        hdr_transfer = transfer if transfer in {PQ, HLG} else None
        return cls(WIDE_GAMUTS.get(primaries, BT709), GAMMAS.get(transfer), hdr_transfer, full_range)


SRGB = ColourSpace()
ADOBE_RGB = ColourSpace((*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256)


def to_srgb(pixels: Pixels, space: ColourSpace) -> Pixels:
    """Convert 8-bit or 16-bit RGB pixels to 8 bits, and tone-map them if they are HDR."""
    if space == SRGB and pixels.dtype == np.uint8:
        return pixels
    result, matrix = np.empty(pixels.shape, np.uint8), _matrix_to_bt709(space.primaries)
    to_light, to_levels = _light_table(space, 256**pixels.itemsize), _level_table(space.hdr_transfer is not None)
    for rows in rows_in_bands(Size.of(pixels)):  # The intermediate arrays take 42 bytes a pixel.
        light = cv2.transform(cv2.LUT(np.ascontiguousarray(pixels[rows]), to_light), matrix)
        result[rows] = to_levels.take(cv2.add(light, 0, dtype=cv2.CV_16U))  # type: ignore[arg-type]
    return result


def is_valid_gamut(primaries: Chromaticities) -> bool:
    """Return whether the primaries form a triangle with the white point inside it."""
    white, colours = _white_and_primaries(primaries)
    return bool(white[1] > 0 and abs(np.linalg.det(colours)) > 0.01 and np.linalg.solve(colours, white).min() > 0)


def _white_and_primaries(primaries: Chromaticities) -> tuple[Pixels, Pixels]:
    x, y = np.reshape(primaries, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    return xyz[:, 0], xyz[:, 1:]


def _matrix_to_bt709(primaries: Chromaticities) -> Pixels:
    def to_cones(chromaticities: Chromaticities) -> Pixels:
        """Scale the cone responses so that white gives ones, which adapts one white point to another."""
        white, colours = _white_and_primaries(chromaticities)
        return BRADFORD @ (colours * np.linalg.solve(colours, white)) / (BRADFORD @ white)[:, None]

    return np.linalg.solve(to_cones(BT709), to_cones(primaries))


@lru_cache(maxsize=8)
def _light_table(space: ColourSpace, levels: int) -> Pixels:
    """Return the linear light of each level, as an index into the level table."""
    signal = (
        np.linspace(0, 1, levels) if space.full_range else np.clip((np.arange(levels) * 256 / levels - 16) / 219, 0, 1)
    )
    if space.hdr_transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        light = nits / REFERENCE_WHITE_NITS
    elif space.hdr_transfer == HLG:  # It is shown as on a screen of 1,000 nits.
        scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light = 1000 * scene**1.2 / REFERENCE_WHITE_NITS
    elif space.gamma:
        light = signal**space.gamma
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return (light * STEPS / MAX_LIGHT).astype(np.float32)


@cache
def _level_table(tone_mapped: bool) -> Pixels:
    """Return the 8-bit sRGB level of each step of linear light."""
    light = np.linspace(0, MAX_LIGHT, STEPS + 1)
    if tone_mapped:
        signal = np.where(light < KNEE, light, 1 - (1 - KNEE) * np.exp((KNEE - light) / (1 - KNEE))) ** (1 / 2.2)
    else:
        signal = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * np.minimum(signal, 1)).astype(np.uint8)
