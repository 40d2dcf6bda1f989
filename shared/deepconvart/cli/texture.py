"""`deepconvart texture`."""

import re
from pathlib import Path
from typing import Annotated

import typer

import deepconvart
from deepconvart.cli.terminal import progress_bar
from deepconvart.errors import OutputError, SettingError
from deepconvart.files import check_not_input, find_format
from deepconvart.images.encode import FORMATS
from deepconvart.methods.quilt.quilting import Mode


def texture(
    sample: Path,
    size: Annotated[str, typer.Option(metavar="WxH", help="As in 1024x768.")],
    output: Annotated[Path, typer.Option("--output", "-o")],
    mode: Annotated[Mode, typer.Option(help="Blocks at random; matched where they overlap; or also cut.")] = "seam",
    block: Annotated[int | None, typer.Option(help="In pixels; by default a quarter of the sample's side.")] = None,
    wrap: Annotated[bool, typer.Option("--wrap", help="Make a tile whose edges meet.")] = False,
    seams: Annotated[Path | None, typer.Option(help="Also save a picture with the seams drawn on it.")] = None,
    seed: int = 0,
) -> None:
    """Grow a texture from a sample, by image quilting."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[x\u00d7]\s*(\d{1,9})\s*", size, re.IGNORECASE)
    if not sides:
        raise SettingError(f"--size is a width and a height, as in 1024x768, not '{size}'")
    paths = [output, *filter(None, [seams])]
    if len({path.expanduser().resolve() for path in paths}) < len(paths):
        raise OutputError("--seams needs a name of its own")
    for path in paths:
        find_format(path.suffix, FORMATS)
        check_not_input(path, [sample])
    with progress_bar("Quilting", 1) as report:
        wanted = int(sides[1]), int(sides[2])
        pictures = deepconvart.texture(sample, wanted, mode=mode, block=block, wrap=wrap, seed=seed, progress=report)
    for picture, path in zip(pictures, paths, strict=False):
        deepconvart.save(picture, path)
        typer.echo(typer.format_filename(path))
