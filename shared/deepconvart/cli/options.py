"""Command-line options, made from the methods' settings."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from deepconvart.methods import all_settings
from deepconvart.settings import takes_images


def with_settings[Command: Callable[..., None]](command: Command) -> Command:
    """Replace a command's `**settings` with an option for each setting."""
    signature = inspect.signature(command)
    fixed = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    options = [_option(name, field) for name, field in all_settings().items()]
    command.__signature__ = signature.replace(parameters=[*fixed, *options])  # type: ignore[attr-defined]
    return command


def _option(name: str, field: FieldInfo) -> inspect.Parameter:
    limits: dict[str, Any] = {
        limit: getattr(rule, bound)
        for rule in field.metadata
        for bound, limit in (("ge", "min"), ("le", "max"))
        if hasattr(rule, bound)
    }
    flag = name.replace("_", "-")
    flags = f"--{flag}/--no-{flag}" if field.default is True else f"--{flag}"
    option = typer.Option(flags, help=field.description, rich_help_panel="Settings", **limits)
    kind, default = (list[Path] | None, None) if takes_images(field) else (field.annotation, field.default)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
