"""Find the pictures in a folder."""

from pathlib import Path

from deepconvart.errors import ImageError
from deepconvart.images.encode import FORMATS

# These extensions are looked for. Each maps to the one that suits its result.
PICTURE_EXTENSIONS = (
    dict.fromkeys(["jfif", "mpo", "heic", "heif", "hif"], "jpg")
    | dict.fromkeys(["gif", "bmp", "apng"], "png")
    | {extension: extension for extension in FORMATS}
)
# NAS servers, operating systems and archivers keep thumbnails, snapshots and deleted files in these folders.
SYSTEM_FOLDERS = {
    *("@eadir", "@tmp", "@sharebin", "#recycle", "#snapshot"),  # Synology
    *("@__thumb", "@recycle", "@recently-snapshot", "@transcode"),  # QNAP
    *("$recycle.bin", "recycler", "system volume information"),  # Windows
    *("__macosx", "network trash folder", "lost+found", "~snapshot"),
}


def extension(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def visible_files(folder: Path) -> list[Path]:
    """Return the files at any depth in order, except hidden ones and those in system folders.

    Links are followed, and each folder is listed once. Links wait until last, so a folder keeps its own name.
    """
    files, listed, pending = list[Path](), set[Path](), [folder]
    above = set(folder.resolve().parents)  # A link to one of these would bring in everything beside the folder.
    for top in pending:
        for parent, folders, names in top.walk():
            if (real := parent.resolve()) in listed or real in above:
                folders.clear()
                continue
            listed.add(real)
            folders[:] = sorted(filter(_is_visible, folders))
            paths = [parent / name for name in sorted(filter(_is_visible, names))]
            files += [path for path in paths if path.is_file()]
            pending += [path for path in paths if path.is_dir()]  # `walk` lists a link to a folder among the files.
    return sorted(files)


def pictures_in(folder: Path) -> list[Path]:
    found = [path for path in visible_files(folder.expanduser()) if extension(path) in PICTURE_EXTENSIONS]
    if not found:
        raise ImageError(f"There are no pictures in {folder}" if folder.is_dir() else f"{folder} is not a folder")
    return found


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in SYSTEM_FOLDERS
