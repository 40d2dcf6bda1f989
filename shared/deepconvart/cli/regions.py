"""`deepconvart regions`."""

from pathlib import Path
from typing import Annotated

import typer

import deepconvart
from deepconvart.files import check_not_input


def regions(
    photo: Path,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for region-1.png, region-2.png and so on.")
    ],
    count: int = 5,
) -> None:
    """Save masks for `paint --mask`: any subject, its background, and then regions of like colour, largest first."""
    masks = {output / f"region-{n}.png": mask for n, mask in enumerate(deepconvart.regions(photo, count), start=1)}
    for path in masks:
        check_not_input(path, [photo])
    for path, mask in masks.items():
        deepconvart.save(mask, path)
        typer.echo(typer.format_filename(path))
