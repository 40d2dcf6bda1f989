"""Finding the pictures in a folder."""

from pathlib import Path

from deepconvart.errors import ImageError
from deepconvart.images.encode import FORMATS

# The extensions that are looked for, each with the one that suits its result.
PICTURE_EXTENSIONS = (
    dict.fromkeys(["jfif", "mpo", "heic", "heif", "hif"], "jpg")
    | dict.fromkeys(["gif", "bmp"], "png")
    | {extension: extension for extension in FORMATS}
)


def extension(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def visible_files(folder: Path) -> list[Path]:
    """At any depth."""
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if path.is_file() and not any(p[0] == "." for p in path.relative_to(folder).parts)]


def pictures_in(folder: Path) -> list[Path]:
    found = [path for path in visible_files(folder.expanduser()) if extension(path) in PICTURE_EXTENSIONS]
    if not found:
        raise ImageError(f"There are no pictures in {folder}" if folder.is_dir() else f"{folder} is not a folder")
    return found
