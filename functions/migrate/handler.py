"""Runs at each deploy, as the database's owner, before the other functions are updated."""

from deepconvart.service.context import aws_database
from deepconvart.service.roles import grant_app_role


def handler(_event: object, _context: object) -> None:
    database = aws_database()
    try:
        database.migrate()
        grant_app_role(database)
    finally:
        database.engine.dispose()  # an open connection would keep the database awake
