"""A batch may belong to a table of attributes, and a monitor may join such tables."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("batches", sa.Column("table", sa.Text()))
    op.create_index("ix_batches_table", "batches", ["project", "table", "id"])
    op.add_column("monitors", sa.Column("tables", sa.JSON(), nullable=False, server_default="[]"))
