"""What a deploy does to the database."""

import time

from deepconvart.errors import ServiceError
from deepconvart.service.adapters.database import Database
from deepconvart.service.roles import grant_app_role

PAUSE_SECONDS = 10


def prepare_database(database: Database, retry_seconds: float) -> None:
    """Migrate the database and grant the app's role, with retries.

    A new cluster's name and its login's policy may take minutes to work, and a failure rolls the deploy back.
    """
    deadline = time.monotonic() + retry_seconds
    try:
        while True:
            try:
                database.migrate()
                return grant_app_role(database)
            except ServiceError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(PAUSE_SECONDS)
    finally:
        database.engine.dispose()  # an open connection would keep the database awake
