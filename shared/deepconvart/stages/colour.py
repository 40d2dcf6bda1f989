"""The last stages: keeping the photo's colours, and fading a weak style into the photo."""

from typing import Any

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import luma, overlay_part, to_bytes
from deepconvart.images.resize import resize
from deepconvart.stages.task import Task

MIN_CONTRAST = 12  # the least contrast, in 8-bit levels, that leaves brushwork visible
FADE_WEIGHT = 0.25  # the style weight below which the result fades to the photo


def preserve_colour(task: Task[Any], painting: Pixels) -> Pixels:
    """If the settings ask for it, give the painting the photo's colours, brightness and contrast."""
    if not (task.settings.preserve_color and task.settings.style_weight):
        return painting
    photo = resize(task.photo, Size.of(painting))
    # A natural subject has its own brightness already.
    natural = task.subject.mask if task.subject and task.settings.subject != "painted" else None
    result, light = cv2.cvtColor(photo, cv2.COLOR_RGB2YCrCb), luma(painting)
    rest = None if natural is None else cv2.resize((natural < 0.5).astype(np.uint8), Size.of(photo))
    (wanted_mean, wanted_deviation), (mean, deviation) = (
        np.array(cv2.meanStdDev(each, mask=rest))[:, 0, 0] for each in (result, light)
    )
    gain = max(wanted_deviation, min(deviation, MIN_CONTRAST)) / max(deviation, 1)
    matched = cv2.LUT(light, to_bytes((np.arange(256) - mean) * gain + wanted_mean))
    light = matched if natural is None else overlay_part(matched, light, natural)
    return cv2.cvtColor(cv2.insertChannel(light, result, 0), cv2.COLOR_YCrCb2RGB)


def fade(task: Task[Any], painting: Pixels) -> Pixels:
    """Blend a weak style into the photo. At a weight of 0, a network only comes close to the photo."""
    share = task.settings.style_weight / FADE_WEIGHT
    if not 0 < share < 1:
        return painting
    return cv2.addWeighted(painting, share, resize(task.photo, Size.of(painting)), 1 - share, 0)
