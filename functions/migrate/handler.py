"""Runs at each deploy, as the database's owner, before the other functions are updated."""

from typing import Any

from deepconvart.service.context import aws_database
from deepconvart.service.deployment import prepare_database

LAST_ATTEMPT_SECONDS = 180


def handler(_event: object, context: Any) -> None:
    prepare_database(aws_database(), context.get_remaining_time_in_millis() / 1000 - LAST_ATTEMPT_SECONDS)
