"""`deepconvart proof`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import deepconvart
from deepconvart.cli.destinations import other_inputs
from deepconvart.cli.options import with_settings
from deepconvart.cli.terminal import progress_bar
from deepconvart.files import check_not_input, check_writable, find_format
from deepconvart.images.encode import FORMATS
from deepconvart.methods import DEFAULT_METHOD, METHODS


@with_settings
def proof(
    photo: Annotated[Path, typer.Argument(readable=False)],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where the sheet goes.")],
    style: Annotated[
        list[str] | None,
        typer.Option("--style", "-s", help="A style's name or an image. Repeat it for more; by default every preset."),
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    columns: Annotated[int | None, typer.Option(min=1, help="By default, as many as suit the sheet.")] = None,
    **settings: Any,
) -> None:
    """Save one labelled sheet of a photo in many styles. Here, --output-size is each tile's long side."""
    find_format(output.suffix or output.name, FORMATS)
    check_not_input(output, [photo, *other_inputs(style or [], settings)])
    check_writable(output)
    with progress_bar("Painting", 1) as report:
        sheet = deepconvart.proof(photo, style or None, method=method, columns=columns, progress=report, **settings)
    deepconvart.save(sheet, output)
    typer.echo(typer.format_filename(output))
