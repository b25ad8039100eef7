"""Audits may be reviewed, and the public keys that signed evidence are kept."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    texts = ("id", "project", "audit_id", "decision", "reviewer", "note", "submitted_by")
    op.create_table(
        "reviews",
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("expires_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_reviews"),
        sa.ForeignKeyConstraint(["audit_id"], ["audits.id"], name="fk_reviews_audit_id"),
    )
    op.create_index("ix_reviews_audit", "reviews", ["audit_id", "id"])
    op.create_table(
        "signing_keys",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("keyid", "pem")),
        sa.Column("first_used_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("keyid", name="pk_signing_keys"),
    )
