"""`deepconvart styles`."""

from pathlib import Path
from typing import Annotated

import typer

from deepconvart.styles.names import keep_style, kept_styles
from deepconvart.styles.presets import presets

app = typer.Typer(no_args_is_help=True, help="List the styles, or keep a painting of your own under a name.")


@app.command("list")
def list_styles() -> None:
    """List the built-in styles, then yours."""
    rows = {name: f"{preset.title}; {preset.artist}, {preset.year}" for name, preset in presets().items()}
    rows |= {name: f"Yours: {path}" for name, path in kept_styles().items()}
    width = max(map(len, rows))
    for name, credit in rows.items():
        typer.echo(f"{name:{width}}  {credit}")


@app.command()
def add(
    name: str,
    image: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a style of yours that has this name.")] = False,
) -> None:
    """Keep a copy of a painting, to use as --style NAME."""
    typer.echo(f"Added. Use it with --style {keep_style(name, image, replace)}")
