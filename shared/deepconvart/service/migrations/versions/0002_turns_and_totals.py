"""A job's request, ration and turn; a post's totals; the ledger by time."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("request", sa.String(), nullable=True))
    op.add_column("jobs", sa.Column("ration", sa.JSON(), nullable=True))
    op.add_column("jobs", sa.Column("turn", INTEGER, nullable=True))
    op.create_index(op.f("ix_jobs_turn"), "jobs", ["turn"])
    op.create_index(op.f("ix_ledger_account_id_created_at"), "ledger", ["account_id", "created_at"])
    op.add_column("posts", sa.Column("stars", INTEGER, nullable=False, server_default="0"))
    op.add_column("posts", sa.Column("ratings", INTEGER, nullable=False, server_default="0"))
    op.execute(
        "UPDATE posts SET stars = (SELECT COALESCE(SUM(stars), 0) FROM ratings WHERE post_id = posts.id), "
        "ratings = (SELECT COUNT(*) FROM ratings WHERE post_id = posts.id)"
    )
