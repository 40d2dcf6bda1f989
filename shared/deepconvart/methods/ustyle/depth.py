"""Estimating each pixel's nearness, from 0 for the farthest to 1, and from that the colour of the water."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import Image
lazy from transformers import pipeline
lazy from transformers.utils import logging

from deepconvart.config import current_config
from deepconvart.errors import ImageError, UnavailableError
from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.auxiliary import read_auxiliary
from deepconvart.images.crop import crop_pixels
from deepconvart.images.decode import label
from deepconvart.images.filters import Field
from deepconvart.images.resize import resize
from deepconvart.images.sources import ImageSource

PRIOR_SIDE, PRIOR_BLUR = 128, 3
UDEPTH_RED, UDEPTH_WATER = 0.49598983, -0.38875134  # Yu et al. 2023: red is absorbed with distance
FAR_PERCENT = 10


def estimate(pixels: Pixels) -> Field:
    """Estimate nearness with the configured depth model, or else with `prior`."""
    name = current_config().depth_model
    return prior(pixels) if name is None else _stretch(_infer(name, pixels), Size.of(pixels))


def prior(pixels: Pixels) -> Field:
    """Estimate nearness without a model: what is redder is nearer, and so is what is lower in the picture."""
    small = resize(pixels, Size.of(pixels).with_long_side(PRIOR_SIDE)).astype(np.float32)
    redness = cv2.GaussianBlur(UDEPTH_RED * small[..., 0] + UDEPTH_WATER * small[..., 1:].max(2), (0, 0), PRIOR_BLUR)
    lowness = np.linspace(0, 1, len(small), dtype=np.float32)[:, None]
    return _stretch(_stretch(redness, Size.of(small)) + lowness, Size.of(pixels))


def read_map(source: ImageSource, photo: Picture, size: Size, far_is_bright: bool) -> Field:
    pixels = crop_pixels(read_auxiliary(source, "depth map", photo).pixels, photo.crop)
    if pixels.ndim == 3 and np.ptp(pixels, axis=2).mean() > 8:
        raise ImageError(f"{label(source, 'depth map')} is in false colours: save it as grey levels")
    values = (pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)).astype(np.float32)
    if far_is_bright and pixels.ndim == 2:
        values = _fill_unknown(cv2.resize(values, size, interpolation=cv2.INTER_NEAREST))
    return _stretch(-values if far_is_bright else values, size)


def far_part(nearness: Field) -> Pixels:
    return nearness <= np.percentile(nearness, FAR_PERCENT)


def water_colour(pixels: Pixels, nearness: Field) -> Pixels:
    """Return the median colour of the farthest pixels, as RGB in 8-bit levels."""
    return np.median(pixels[far_part(nearness)], axis=0)


def farness(nearness: Field) -> Field:
    """Return each place's share of the new water: a sigmoid about Otsu's threshold, steeper where depths vary more.

    It is scaled so that the farthest water gets all.
    """
    threshold = cv2.threshold((nearness * 255).astype(np.uint8), 0, 255, cv2.THRESH_OTSU)[0] / 255
    smooth = cv2.blur(nearness, (5, 5))
    steepness = 1.2 + 3.5 * np.tanh(2.8 * smooth.std() / (smooth.mean() + 0.001))
    weight = 1 / (1 + np.exp(steepness * (nearness - threshold)))
    return np.minimum(weight / weight[far_part(nearness)].min(), 1).astype(np.float32)


def _fill_unknown(distances: Pixels) -> Pixels:
    """Fill in the unknown distances, which are 0.

    An area that reaches the top is water, and any other is a shadow, as far away as its surroundings.
    """
    _, patches = cv2.connectedComponents((distances == 0).astype(np.uint8))
    water = (patches > 0) & np.isin(patches, patches[0])
    known = np.where(water, distances.max(), distances)
    return cv2.inpaint(known, (known == 0).astype(np.uint8), 3, cv2.INPAINT_NS)


def _stretch(values: Pixels, size: Size) -> Field:
    low, high = np.percentile(values, [1, 99])
    return resize((values - low) / max(high - low, 1e-6), size).clip(0, 1).astype(np.float32)


def _infer(name: str, pixels: Pixels) -> Pixels:
    return _model(name)(Image.fromarray(pixels))["predicted_depth"].float().cpu().numpy()


@cache
def _model(name: str) -> Any:
    logging.disable_progress_bar()
    try:
        return pipeline("depth-estimation", name, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise UnavailableError(f"Cannot load the depth model {name}: {str(error).splitlines()[0]}") from error
