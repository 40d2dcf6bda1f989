"""The database role that the deployed functions log in as."""

from sqlalchemy import text

from deepconvart.service.adapters.database import Database

APP_ROLE = "deepconvart"


def grant_app_role(database: Database) -> None:
    """Create the role, which may read and write rows, but neither change tables nor rewrite the ledger."""
    with database.transaction() as session:
        if not session.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :name"), {"name": APP_ROLE}):
            session.execute(text(f"CREATE ROLE {APP_ROLE} LOGIN"))
        for statement in (
            f"GRANT rds_iam TO {APP_ROLE}",
            # A frozen Lambda keeps its connection, and one open connection keeps Aurora from pausing.
            f"ALTER ROLE {APP_ROLE} SET idle_session_timeout = '60s'",
            # One that is cut off in a transaction would also keep its locks.
            f"ALTER ROLE {APP_ROLE} SET idle_in_transaction_session_timeout = '60s'",
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {APP_ROLE}",
            f"GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {APP_ROLE}",
            f"REVOKE UPDATE, DELETE ON ledger FROM {APP_ROLE}",
        ):
            session.execute(text(statement))
