"""The built-in styles. They ship as descriptions and patch dictionaries, without their paintings."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import BaseModel, TypeAdapter
from safetensors import safe_open
from safetensors.numpy import load_file, save

from deepconvart.architecture import Encoder, Network
from deepconvart.errors import StyleError
from deepconvart.images import Pixels
from deepconvart.runtime.weights import SHIPPED, Arrays, weights_path
from deepconvart.styles.description import is_attention_array
from deepconvart.styles.dictionary import SCALES
from deepconvart.styles.style import Painting, Style
from deepconvart.styles.technique import Technique

FOLDER = Path(__file__).parent / "prepared"
UNSHIPPED = "is a built-in style, whose painting is not shipped"

Medium = Literal["oil", "watercolour", "pastel", "chalk", "ink", "engraving", "woodblock", "poster", "mosaic"]
Scene = Literal["person", "animal", "scenery", "day", "night"]


class Entry(BaseModel):
    """A preset's line in `index.json`, which is in order of medium, and within each the best first."""

    name: str
    title: str
    artist: str
    year: str
    medium: Medium
    credit: str | None = None  # that the scan's licence asks for
    suits: list[Scene] = []  # the subjects and the light for which it is suggested
    technique: Technique = Technique()


class Preset(Style):
    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.entry, self.name, self.technique = entry, entry.name, entry.technique
        self.path = FOLDER / f"{entry.name}.safetensors"

    def __repr__(self) -> str:
        return f"<Style {self.name}: {self.entry.title}, by {self.entry.artist}>"

    def atoms(self, level: int) -> Pixels:
        return self._read(f"atoms{level}")

    @property
    def colours(self) -> Pixels:
        return self._read("colours")

    def paintings(self) -> list[tuple[Pixels, float]]:
        raise StyleError(f"'{self.name}' {UNSHIPPED}, and this method needs the painting itself: give it an image")

    def _read(self, name: str) -> Pixels:
        with safe_open(self.path, "np") as file:
            return file.get_tensor(name)

    def _describe(self, network: Network) -> Arrays:
        if weights_path(network).parent != SHIPPED:
            raise StyleError(
                f"'{self.name}' {UNSHIPPED}, and its description does not fit the weights that you trained: "
                f"give an image, or put the painting in DEEPCONVART_WEIGHTS_DIR as styles/{self.name}.png"
            )
        stored, prefix = load_file(self.path), f"{network}."
        return {
            name.removeprefix(prefix): array.astype(np.float32) * stored.get(f"scale:{name}", 1)
            for name, array in stored.items()
            if name.startswith(prefix)
        }


@cache
def presets() -> dict[str, Preset]:
    entries = TypeAdapter(list[Entry]).validate_json((FOLDER / "index.json").read_bytes())
    return {entry.name: Preset(entry) for entry in entries}


def pack(painting: Painting, bank: Arrays) -> bytes:
    """Return a preset's file. Keys, values and the bank's kernel are most of it, so they are kept in 8 bits."""
    stored = {f"atoms{level}": painting.atoms(level) for level in range(len(SCALES))} | {"colours": painting.colours}
    descriptions = {encoder: painting.description(encoder) for encoder in get_args(Encoder)} | {"stylebank": bank}
    for network, description in descriptions.items():
        for name, array in description.items():
            key = f"{network}.{name}"
            if is_attention_array(name) or name == "kernel":
                scale = stored[f"scale:{key}"] = np.abs(array).max(1, keepdims=True) / 127
                stored[key] = np.rint(array / scale).astype(np.int8, order="C")
            else:
                stored[key] = array.astype(np.float16, order="C")
    return save(stored)
