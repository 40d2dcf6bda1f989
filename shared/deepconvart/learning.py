"""Teaching StyleBank a style, and keeping it under a name."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from deepconvart import extras
from deepconvart.errors import SettingError, StyleError
from deepconvart.files import check_writable
from deepconvart.images.folders import pictures_in
from deepconvart.images.sources import ImageSource
from deepconvart.progress import ProgressCallback
from deepconvart.styles import names
from deepconvart.styles.learned import read_painting
from deepconvart.training.config import LEARNING
lazy from deepconvart.training.learn import learn


def learn_style(
    name: str,
    image: ImageSource | None = None,
    *,
    photos: Iterable[str | PathLike[str]] = (),
    steps: int = LEARNING.steps,
    replace: bool = False,
    progress: ProgressCallback | None = None,
) -> str:
    """Learn a painting for `stylebank`, in a few minutes, and return the style's name.

    Without an `image`, the style that already has this name is learnt. `photos` are files or folders to train on,
    beside the samples.
    """
    name = names.check_new_name(name)
    source = names.user_styles().get(name) if image is None else image
    if source is None:
        raise StyleError(f"You have no style named '{name}': give its image")
    if image is not None and not replace:
        names.check_unused(name)
    if steps < 1:
        raise SettingError(f"steps={steps}: it must be at least 1")
    painting, paths = read_painting(source), [Path(each).expanduser() for each in photos]
    files = [file for path in paths for file in (pictures_in(path) if path.is_dir() else [path])]
    check_writable(names.learned_path(name))
    extras.require("full", "Learning a style")
    names.save_learned(name, learn(painting, files, steps, progress))
    return name
