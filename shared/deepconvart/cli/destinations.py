"""Which photos a command names, and where each result goes."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from deepconvart.errors import ImageError, OutputError
from deepconvart.files import check_not_input, find_format
from deepconvart.images import encode
from deepconvart.images.decode import is_moving
from deepconvart.images.folders import PICTURE_EXTENSIONS, extension, visible_files
from deepconvart.styles.load import split_weight
from deepconvart.video import formats
from deepconvart.video.formats import MOVIE_EXTENSIONS

OUTPUT_FORMATS: dict[str, object] = {**encode.FORMATS, **formats.FORMATS}


class Destination(NamedTuple):
    photo: Path
    result: Path
    numbered: bool = False  # because a file already has its name

    @property
    def is_video(self) -> bool:
        """Whether the result is a video. In a still format, a clip gives its first frame; WebP can be either."""
        kind = extension(self.result)
        return kind in formats.FORMATS and (kind not in encode.FORMATS or is_moving(self.photo))


def plan(photos: list[Path], others: list[Path], output: str, format: str | None, resuming: bool) -> list[Destination]:
    """Pair each photo with its result's path.

    `output` is a file if it has an extension and is not a folder already. `others` are the other inputs. When
    `resuming`, results get the names that they would get in an empty folder.
    """
    target = Path(output).expanduser()
    wanted = find_format(format, OUTPUT_FORMATS) if format else None
    if target.is_dir() or output.endswith(("/", os.sep)) or not target.suffix:
        return _plan_folder(photos, target, format and format.lower().removeprefix("."), resuming)
    if len(photos) > 1 or photos[0].is_dir():
        raise OutputError(f"Several photos need a folder as their output, not the file {target}")
    if wanted not in (None, find_format(target.suffix, OUTPUT_FORMATS)):
        raise OutputError(f"--format {format} contradicts the name {target}")
    check_not_input(target, [*photos, *others])
    return [Destination(photos[0], target)]


def other_inputs(styles: list[str], settings: dict[str, Any]) -> list[Path]:
    """Return the files that a command may read besides its photos."""
    attached = [path for value in settings.values() if isinstance(value, list) for path in value]
    return [*(Path(split_weight(each)[0]) for each in styles), *attached]


def _plan_folder(photos: list[Path], folder: Path, format: str | None, resuming: bool) -> list[Destination]:
    """Name each result in the folder. A name that is taken gets a number, so that no file is replaced."""
    if folder.is_file():
        raise OutputError(f"{folder} is a file, not a folder")
    sought = MOVIE_EXTENSIONS if format in MOVIE_EXTENSIONS else PICTURE_EXTENSIONS
    found = [each for path in photos for each in _expand(path, sought, folder)]
    inputs, taken, planned = {_identity(photo) for photo, _ in found}, set[str](), []
    for photo, relative in found:
        suffix = format or (PICTURE_EXTENSIONS | MOVIE_EXTENSIONS).get(extension(photo), "jpg")
        stems = (relative.stem if number == 1 else f"{relative.stem}-{number}" for number in count(1))
        candidates = (folder / relative.with_name(f"{stem}.{suffix}") for stem in stems)
        unused = (path for path in candidates if _identity(path) not in taken)
        result = usual = next(unused)
        if resuming and _identity(usual) in inputs:
            raise OutputError(f"--skip-existing cannot tell results from photos such as {usual}: use another folder")
        while not resuming and (_identity(result) in inputs or os.path.lexists(result)):
            result = next(unused)
        taken.add(_identity(result))
        planned.append(Destination(photo, result, numbered=result != usual))
    if not planned:
        kind = "videos" if sought is MOVIE_EXTENSIONS else "photos"
        raise ImageError(f"There are no {kind} in {', '.join(map(str, photos))}")
    return planned


def _expand(path: Path, sought: dict[str, str], results: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each photo at or under a path, with its place in the output folder.

    Hidden files and results are skipped.
    """
    if not path.is_dir():
        yield path, Path(path.name)
        return
    results = results.resolve()
    results_within = path.resolve() in results.parents
    for photo in visible_files(path):
        if extension(photo) in sought and not (results_within and results in photo.resolve().parents):
            yield photo, photo.relative_to(path)


def _identity(path: Path) -> str:
    """Return a key that is equal for paths that macOS or Windows take to be one file."""
    return normalize("NFC", str(path.resolve())).casefold()
