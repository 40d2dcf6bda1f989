"""Styles by name: the presets, and the paintings that the user keeps in the data folder."""

import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path

from PIL import Image

from deepconvart.config import Config
from deepconvart.errors import StyleError
from deepconvart.images.decode import ImageSource
from deepconvart.images.encode import save
from deepconvart.styles.presets import presets
from deepconvart.styles.style import Painting, Style

MAX_NAME = 60


def normalise(name: str) -> str:
    """'Starry Night' and 'starry_night' are both 'starry-night'."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).strip().casefold())


def kept_styles() -> dict[str, Path]:
    return {normalise(path.stem): path for path in sorted(_folder().glob("*.png"))}


def keep_style(name: str, source: ImageSource, replace: bool = False) -> str:
    """Keep a copy of a painting, and return its name. Pixels, unlike a description, outlive the weights."""
    name = normalise(name)
    if not re.fullmatch(rf"\w[\w-]{{0,{MAX_NAME - 1}}}", name):
        raise StyleError(f"A style's name is up to {MAX_NAME} letters, digits, spaces and hyphens, not '{name}'")
    if name in presets():
        raise StyleError(f"'{name}' is a built-in style: choose another name")
    if name in kept_styles() and not replace:
        raise StyleError(f"You already have a style named '{name}': choose another name, or pass --replace")
    save(Image.fromarray(Painting(source).pixels), _folder() / f"{name}.png")
    return name


def find_style(name: str) -> Style | None:
    name = normalise(name)
    if path := kept_styles().get(name):  # first, so that a later release's new preset cannot hide it
        return Painting(path)
    return presets().get(name)


def unknown_style(name: str) -> StyleError:
    close = get_close_matches(normalise(name), [*presets(), *kept_styles()], n=1)
    advice = f"Did you mean '{close[0]}'?" if close else "'deepconvart styles list' shows the names."
    return StyleError(f"There is no style or file named '{name}'. {advice}")


def _folder() -> Path:
    return Config.read().data_dir.expanduser() / "styles"
