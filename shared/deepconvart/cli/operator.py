"""What the operator's commands share. The service is imported late, so that `paint` starts without it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepconvart import extras
from deepconvart.errors import SettingError

if TYPE_CHECKING:
    from deepconvart.service.context import Service

DataDir = Annotated[Path | None, typer.Option(help="Where the database and files are kept.", show_default=False)]
Stack = Annotated[str | None, typer.Option(help="Act on this deployed stack, with your AWS credentials.")]


def open_service(data_dir: Path | None, stack: str | None = None, **settings: Any) -> "Service":
    from deepconvart.service.config import ServiceConfig
    from deepconvart.service.context import aws_service, local_service

    if stack:
        if data_dir:
            raise SettingError("Give --stack or --data-dir, not both")
        extras.require("aws", "--stack")
        from deepconvart.service.seams.aws import stack_environment

        os.environ.update(stack_environment(stack))
        return aws_service()
    return local_service(ServiceConfig.read(**settings, **({"data_dir": data_dir} if data_dir else {})))
