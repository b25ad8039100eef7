"""Batches that were erased lose the names of their columns, which may have been a person's values."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

BATCHES = sa.table(
    "batches",
    sa.column("id"),
    sa.column("erased_at"),
    *(sa.column(name, sa.JSON) for name in ("columns", "options")),
)
AUDITS = sa.table("audits", sa.column("id"), sa.column("status"), sa.column("error", sa.JSON))
INPUTS = sa.table("audit_inputs", sa.column("audit_id"), sa.column("batch_id"))
WITHOUT_NAMES = "The audit failed with unknown_column. The values that this quoted were erased with the batch."


def upgrade() -> None:
    connection, erased = op.get_bind(), BATCHES.c.erased_at.is_not(None)
    for batch in connection.execute(sa.select(BATCHES.c.id, BATCHES.c.options).where(erased)).all():
        options = {name: value for name, value in batch.options.items() if name not in ("columns", "names")}
        forgotten = {"columns": [], "options": options}
        connection.execute(BATCHES.update().where(BATCHES.c.id == batch.id).values(forgotten))
    users = sa.select(INPUTS.c.audit_id).join(BATCHES, BATCHES.c.id == INPUTS.c.batch_id).where(erased)
    for audit in connection.execute(sa.select(AUDITS).where(AUDITS.c.status == "failed", AUDITS.c.id.in_(users))).all():
        if audit.error["code"] == "unknown_column":
            error = audit.error | {"detail": WITHOUT_NAMES}
            connection.execute(AUDITS.update().where(AUDITS.c.id == audit.id).values(error=error))
