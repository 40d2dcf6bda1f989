"""What the operator's commands share. The service is imported late, so that `paint` starts without it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from deepconvart.service.context import Service

DataDir = Annotated[Path | None, typer.Option(help="Where the database and files are kept.", show_default=False)]


def open_service(data_dir: Path | None, **settings: Any) -> "Service":
    from deepconvart.service.config import ServiceConfig
    from deepconvart.service.context import local_service

    return local_service(ServiceConfig.read(**settings, **({"data_dir": data_dir} if data_dir else {})))
