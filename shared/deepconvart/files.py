"""Writing output files safely: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from deepconvart.errors import OutputError


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file, which replaces `path` if the block raises nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with partial.open("xb+") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:  # name the file that was asked for
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):  # it is in place, or could never be made
            partial.unlink()


def is_writable(path: Path) -> bool:
    return os.access(_nearest_folder(path), os.W_OK)


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, before long work is done for it."""
    if not is_writable(path):
        raise OutputError(f"{path} cannot be written: {_nearest_folder(path)} is read-only")


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over one of a command's inputs, under any of its names."""
    output = output.expanduser()
    if output.exists() and any(path.exists() and path.samefile(output) for path in map(Path.expanduser, inputs)):
        raise OutputError(f"{output} is an input, and is never overwritten: choose another name")


def find_format[Format](extension: str, formats: Mapping[str, Format]) -> Format:
    """Return the format that a file extension names, with or without its dot."""
    try:
        return formats[extension.lower().removeprefix(".")]
    except KeyError:
        raise OutputError(f"Cannot save as '{extension}': use one of {', '.join(formats)}") from None


def _nearest_folder(path: Path) -> Path:
    return next(each for each in path.expanduser().absolute().parents if each.exists())
