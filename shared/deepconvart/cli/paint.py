"""`deepconvart paint`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import deepconvart
from deepconvart.cli.destinations import plan
from deepconvart.cli.options import with_settings
from deepconvart.cli.terminal import FAULTS, complain, progress_bar
from deepconvart.errors import UnavailableError
from deepconvart.methods import DEFAULT_METHOD, METHODS, configure
from deepconvart.styles.load import split_weight


@with_settings
def paint(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", readable=False, help="Photos, or folders.")],
    style: Annotated[
        list[str], typer.Option("--style", "-s", help="A style's name or an image. Repeat as STYLE:WEIGHT to blend.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE|FOLDER", help="Where the result goes.")],
    format: Annotated[
        str | None, typer.Option(help="jpg, png, webp, avif or tiff, for a folder; by default like each photo.")
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    **settings: Any,
) -> None:
    """Repaint photos in a style, and print each result's path."""
    configure(method, settings)
    destinations = plan(photos, [Path(split_weight(each)[0]).expanduser() for each in style], output, format)
    loaded = deepconvart.load_style(style)
    failed = False
    with progress_bar("Painting", len(destinations)) as show:
        for done, (photo, result) in enumerate(destinations):

            def report(share: float, done: int = done) -> None:
                show(done + share)

            try:
                deepconvart.save(deepconvart.paint(photo, loaded, method=method, progress=report, **settings), result)
                typer.echo(typer.format_filename(result))
            except UnavailableError:  # it would be the same for every photo
                raise
            except FAULTS as error:
                complain(error)
                failed = True
    raise typer.Exit(failed)
