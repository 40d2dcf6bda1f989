"""Command-line options, made from the methods' settings."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from deepconvart.methods import flat_settings
from deepconvart.settings import describe_setting, takes_images


def with_settings[Command: Callable[..., None]](command: Command) -> Command:
    """Replace a command's `**settings` with an option for each setting."""
    signature = inspect.signature(command)
    fixed = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    options = [_option(name, field) for name, field in flat_settings().items()]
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
    option = typer.Option(flags, help=describe_setting(field), show_default=False, rich_help_panel="Settings", **limits)
    kind: Any = list[Path] if takes_images(field) else field.annotation
    # The default is None, so that the method is given only what was typed.
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
