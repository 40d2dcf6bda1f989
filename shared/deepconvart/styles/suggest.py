"""Which presets suit a photo: a linear model of its description predicts each preset's loss on it."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from deepconvart.errors import SettingError
from deepconvart.images import Pixels, Size
from deepconvart.images.decode import ImageSource, read_picture
from deepconvart.images.resize import resize
from deepconvart.runtime import shipped_engine
from deepconvart.runtime.weights import SHIPPED, Arrays
from deepconvart.styles.presets import presets

MODEL: Path = SHIPPED / "suggestions.safetensors"
SIZE = Size(256, 192)
# Some presets score well on every photo. If that counted in full, all photos would get the same advice.
USUAL_SHARE = 0.2


def suggest(photo: ImageSource, count: int = 3) -> list[str]:
    """The names of the presets that suit a photo, best first."""
    if not 1 <= count <= len(presets()):
        raise SettingError(f"count={count}: there are {len(presets())} presets to suggest")
    return ranked(traits(read_picture(photo, needed=lambda _: SIZE).pixels), _model())[:count]


def traits(photo: Pixels) -> Pixels:
    return shipped_engine("lite").run("describe", {"pixels": resize(photo, SIZE)})["summary"][0]


def ranked(traits: Pixels, model: Arrays) -> list[str]:
    """The model has a column for each preset: `usual` is its mean loss, and `slopes` how a photo departs from that."""
    losses = (traits - model["centre"]) @ model["slopes"] + USUAL_SHARE * model["usual"]
    return [list(presets())[index] for index in np.argsort(losses)]


@cache
def _model() -> Arrays:
    return load_file(MODEL)
