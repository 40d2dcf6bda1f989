"""`deepconvart smoke`."""

from typing import Annotated

import typer

lazy from deepconvart.service.smoke import check_site


def smoke(
    url: str,
    key: Annotated[str | None, typer.Option(help="An API key to pay one job with; else a visitor's free job.")] = None,
) -> None:
    """Check a running site from end to end."""
    for passed in check_site(url, key):
        typer.echo(f"ok  {passed}")
