"""Which photos a command names, and where each result goes."""

import os
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from deepconvart.errors import ImageError, OutputError
from deepconvart.images.encode import FORMATS, format_named

# The extensions that are looked for in a folder, with that of the result.
RESULT_EXTENSIONS = (
    dict.fromkeys(["jfif", "mpo", "heic", "heif", "hif"], "jpg")
    | dict.fromkeys(["gif", "bmp"], "png")
    | {extension: extension for extension in FORMATS}
)


class Destination(NamedTuple):
    photo: Path
    result: Path


def plan(photos: list[Path], styles: list[Path], output: str, format: str | None) -> list[Destination]:
    """`output` is a file if it has an extension and is not a folder already."""
    target = Path(output).expanduser()
    wanted = format_named(format) if format else None
    if target.is_dir() or output.endswith(("/", os.sep)) or not target.suffix:
        return _plan_folder(photos, target, format and format.lower().removeprefix("."))
    if len(photos) > 1 or photos[0].is_dir():
        raise OutputError(f"Several photos need a folder as their output, not the file {target}")
    if wanted not in (None, format_named(target.suffix)):
        raise OutputError(f"--format {format} contradicts the name {target}")
    if target.exists() and any(path.exists() and path.samefile(target) for path in (*photos, *styles)):
        raise OutputError(f"{target} is an input, and is never overwritten: choose another name")
    return [Destination(photos[0], target)]


def _plan_folder(photos: list[Path], folder: Path, extension: str | None) -> list[Destination]:
    """A name that the user did not choose never replaces a file: it gets a number."""
    if folder.is_file():
        raise OutputError(f"{folder} is a file, not a folder")
    planned, taken = [], {_identity(photo) for photo in photos}
    for photo, relative in chain.from_iterable(_expand(path, folder) for path in photos):
        suffix = extension or RESULT_EXTENSIONS.get(_extension(photo), "jpg")
        stems = (relative.stem if number == 1 else f"{relative.stem}-{number}" for number in count(1))
        candidates = (folder / relative.with_name(f"{stem}.{suffix}") for stem in stems)
        result = next(path for path in candidates if _identity(path) not in taken and not os.path.lexists(path))
        taken.add(_identity(result))
        planned.append(Destination(photo, result))
    if not planned:
        raise ImageError(f"There are no photos in {', '.join(map(str, photos))}")
    return planned


def _expand(path: Path, results: Path) -> Iterator[tuple[Path, Path]]:
    """Each photo at or under a path, with its place in the output folder. Hidden files and results are passed over."""
    if not path.is_dir():
        yield path, Path(path.name)
        return
    results = results.resolve()
    results_within = path.resolve() in results.parents
    for photo in sorted(path.rglob("*")):
        relative = photo.relative_to(path)
        hidden = any(part.startswith(".") for part in relative.parts)
        is_result = results_within and results in photo.resolve().parents
        if _extension(photo) in RESULT_EXTENSIONS and photo.is_file() and not hidden and not is_result:
            yield photo, relative


def _extension(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _identity(path: Path) -> str:
    """Equal for names that macOS or Windows take to be one file."""
    return normalize("NFC", str(path.resolve())).casefold()
