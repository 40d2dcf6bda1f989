"""Styles by name: the presets, and the paintings and learned styles that the user keeps."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image

from deepconvart.config import current_config
from deepconvart.errors import StyleError, did_you_mean
from deepconvart.files import write_atomically
from deepconvart.images.encode import save
from deepconvart.images.sources import ImageSource
from deepconvart.styles.learned import SUFFIX, read_painting
from deepconvart.styles.presets import presets
from deepconvart.styles.style import Style

MAX_NAME = 60


def normalise(name: str) -> str:
    """Return a name's usual spelling: 'Starry Night' and 'starry_night' are both 'starry-night'."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).strip().casefold())


def check_name(name: str) -> str:
    name = normalise(name)
    if not re.fullmatch(rf"\w[\w-]{{0,{MAX_NAME - 1}}}", name):
        raise StyleError(f"A style's name is up to {MAX_NAME} letters, digits, spaces and hyphens, not '{name}'")
    return name


def check_new_name(name: str) -> str:
    if (name := check_name(name)) in presets():
        raise StyleError(f"'{name}' is a built-in style: choose another name")
    return name


def check_unused(name: str) -> None:
    if name in user_styles():
        raise StyleError(f"You already have a style named '{name}': choose another name, or pass --replace")


def user_styles() -> dict[str, Path]:
    """Return the files of the styles in the data folder and beside any trained weights.

    A learned style hides an image of its name.
    """
    trained = current_config().weights_dir
    folders = [_folder(), *([trained.expanduser() / "styles"] if trained else [])]
    paths = (path for suffix in (".png", SUFFIX) for folder in folders for path in sorted(folder.glob(f"*{suffix}")))
    return {normalise(path.stem): path for path in paths}


def list_styles() -> list[str]:
    """Return the names of the presets, in order of medium, and then those of your own styles."""
    return list(dict.fromkeys([*presets(), *user_styles()]))


def add_style(name: str, source: ImageSource, replace: bool = False) -> str:
    """Keep a copy of a painting, and return its name. Pixels, unlike a description, outlive the weights."""
    name = check_new_name(name)
    if not replace:
        check_unused(name)
    save(Image.fromarray(read_painting(source).pixels), _folder() / f"{name}.png")
    (_folder() / f"{name}{SUFFIX}").unlink(missing_ok=True)
    return name


def rename_style(name: str, new_name: str) -> None:
    check_unused(new_name := check_new_name(new_name))
    for path in _own_files(name):
        path.rename(path.with_name(new_name + path.suffix))


def remove_style(name: str) -> None:
    for path in _own_files(name):
        path.unlink()


def _own_files(name: str) -> list[Path]:
    """Return a style's files in the data folder: its image, its learned file, or both."""
    paths = [path for suffix in (".png", SUFFIX) for path in _folder().glob(f"*{suffix}")]
    if found := [path for path in paths if normalise(path.stem) == normalise(name)]:
        return found
    raise StyleError(f"You have no style named '{name}'")


def save_learned(name: str, file: bytes) -> None:
    write_atomically(learned_path(name), file)


def learned_path(name: str) -> Path:
    return _folder() / f"{check_new_name(name)}{SUFFIX}"


def find_style(name: str) -> Style | None:
    name = normalise(name)
    if path := user_styles().get(name):  # first, so that a later release's new preset cannot hide it
        return read_painting(path)
    return presets().get(name)


def styles_with_bank() -> Iterator[Style]:
    """Yield the styles whose bank fits the current StyleBank weights."""
    for name in list_styles():
        with suppress(StyleError):
            if (style := find_style(name)) and style.description("stylebank"):
                yield style


def unknown_style(name: str) -> StyleError:
    advice = did_you_mean(normalise(name), list_styles()) or "'deepconvart styles list' shows the names."
    return StyleError(f"There is no style or file named '{name}'. {advice}")


def _folder() -> Path:
    return current_config().data_dir.expanduser() / "styles"
