"""Alembic runs this with the connection that `Database.migrate` hands it."""

from alembic import context

from deepconvart.service.tables import Table

context.configure(connection=context.config.attributes["connection"], target_metadata=Table.metadata)
context.run_migrations()
