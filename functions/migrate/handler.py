"""Runs at each deploy, as the database's owner, before the other functions are updated."""

from deepconvart.service.config import AwsConfig
from deepconvart.service.context import aws_service
from deepconvart.service.roles import grant_app_role


def handler(_event: object, _context: object) -> None:
    service = aws_service()
    try:
        service.database.migrate()
        if isinstance(service.config, AwsConfig) and service.config.database_iam:
            grant_app_role(service.database)
    finally:
        service.database.engine.dispose()  # an open connection would keep the database awake
