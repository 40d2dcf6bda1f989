"""`deepconvart styles`."""

from pathlib import Path
from typing import Annotated

import typer

import deepconvart
from deepconvart.cli.terminal import progress_bar
from deepconvart.styles.names import add_style, remove_style, rename_style, user_styles
from deepconvart.styles.presets import presets
from deepconvart.training.config import LEARNING

Replace = Annotated[bool, typer.Option("--replace", help="Replace a style of yours that has this name.")]

app = typer.Typer(no_args_is_help=True, help="List the styles, add or learn your own, or find ones that suit a photo.")


@app.command("list")
def list_styles() -> None:
    """List the built-in styles by medium, then yours."""
    entries = (preset.entry for preset in presets().values())
    rows = {x.name: "; ".join(filter(None, [x.medium, x.title, f"{x.artist}, {x.year}", x.credit])) for x in entries}
    rows |= {name: f"Yours: {path}" for name, path in user_styles().items()}
    width = max(map(len, rows))
    for name, credit in rows.items():
        typer.echo(f"{name:{width}}  {credit}")


@app.command()
def add(name: str, image: Path, replace: Replace = False) -> None:
    """Keep a copy of a painting, to use as --style NAME."""
    typer.echo(f"Added. Use it with --style {add_style(name, image, replace)}")


@app.command()
def rename(name: str, new_name: str) -> None:
    """Rename a style of yours."""
    rename_style(name, new_name)


@app.command()
def remove(name: str) -> None:
    """Delete a style of yours."""
    remove_style(name)


@app.command()
def learn(
    name: str,
    image: Annotated[Path | None, typer.Argument(help="By default, the style that has this name already.")] = None,
    photos: Annotated[list[Path] | None, typer.Option(help="Photos or folders like those you will paint.")] = None,
    steps: Annotated[int, typer.Option(min=1)] = LEARNING.steps,
    replace: Replace = False,
) -> None:
    """Teach StyleBank a painting. It takes a few minutes."""
    with progress_bar("Learning", 1) as report:
        name = deepconvart.learn_style(name, image, photos=photos or (), steps=steps, replace=replace, progress=report)
    typer.echo(f"Learnt. Use it with --method stylebank --style {name}")


@app.command()
def suggest(photo: Path, count: int = 3) -> None:
    """Name the built-in styles that suit a photo, each in another medium."""
    typer.echo("\n".join(deepconvart.suggest(photo, count)))
