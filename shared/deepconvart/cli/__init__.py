"""The `deepconvart` command."""

import sys
import warnings
from typing import Annotated

import typer

from deepconvart.cli import gallery, keys, styles
from deepconvart.cli.bench import bench
from deepconvart.cli.paint import paint
from deepconvart.cli.serve import serve
from deepconvart.cli.smoke import smoke
from deepconvart.cli.terminal import FAULTS, complain

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(paint)
app.add_typer(styles.app, name="styles")
app.command()(serve)
app.add_typer(keys.app, name="keys")
app.add_typer(gallery.app, name="gallery")
app.command()(smoke)
app.command()(bench)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"deepconvart {version('deepconvart')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Repaint a photo in the style of a painting."""


def main() -> None:
    warnings.filterwarnings("ignore", module="PIL")  # remarks on odd metadata, which nothing here depends on
    warnings.showwarning = lambda message, *_: complain(message)
    try:
        sys.exit(app(standalone_mode=False))
    except FAULTS as error:
        complain(error)
        sys.exit(1)
    except typer.TyperException as error:
        if message := error.format_message():  # empty when help was shown
            complain(message)
        sys.exit(2)
