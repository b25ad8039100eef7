"""Rows may wait to be sealed, audits keep their inputs packed, and monitors remember what raised an alert."""

import hashlib
import zlib

import rfc8785
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

TIME = sa.DateTime(timezone=True)
INPUTS = {
    "input_ids": sa.LargeBinary(),
    "input_count": sa.BigInteger(),
    "input_rows": sa.BigInteger(),
    "inputs_sha256": sa.Text(),
    "first_input": sa.Text(),
    "last_input": sa.Text(),
}
AUDITS = sa.table(
    "audits", sa.column("id"), sa.column("provenance", sa.JSON), *(sa.column(*one) for one in INPUTS.items())
)
MONITORS = sa.table("monitors", *map(sa.column, ("id", "state", "state_tick", "state_since", "state_audit_id")))
POINTS = sa.table(
    "monitor_points",
    *map(sa.column, ("monitor_id", "tick", "audit_id", "counted_at", "state")),
    *(sa.column(name, sa.JSON) for name in ("reading", "raised")),
)
SIGNALS = {"ok": "clear", "alerting": "alarm", "no_data": "no_data", "error": "error"}


def upgrade() -> None:
    _add_waiting_rows()
    _pack_inputs()
    _remember_alerts()
    op.add_column("webhooks", sa.Column("format", sa.Text(), nullable=False, server_default="standard"))
    op.add_column("webhooks", sa.Column("headers", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("webhooks", sa.Column("models", sa.JSON(), nullable=False, server_default="[]"))


def _add_waiting_rows() -> None:
    op.add_column("batches", sa.Column("sealed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("batches", sa.Column("source_sha256", sa.Text()))
    op.add_column("audits", sa.Column("unmet_halves", sa.BigInteger(), nullable=False, server_default="0"))
    op.create_table(
        "posts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("project", "model", "stream", "destination", "body")),
        sa.Column("table", sa.Text()),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("arrived", "rows", "bytes")),
        sa.PrimaryKeyConstraint("id", name="pk_posts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_posts", "posts", ["project", "destination", "id", "arrived", "rows", "bytes"])
    op.create_table(
        "halves",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("key", "project", "model", "stream", "kind")),
        sa.Column("met", sa.Boolean(), nullable=False),
        sa.Column("body", sa.Text()),
        sa.Column("arrived", TIME, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_halves"),
    )
    op.create_index("ix_halves", "halves", ["met", "arrived"])


def _pack_inputs() -> None:
    for name, kind in INPUTS.items():
        op.add_column("audits", sa.Column(name, kind))
    connection = op.get_bind()
    for audit_id in connection.scalars(sa.select(AUDITS.c.id)).all():
        provenance = connection.scalar(sa.select(AUDITS.c.provenance).where(AUDITS.c.id == audit_id))
        records = [record | {"source_sha256": record["sha256"]} for record in provenance["inputs"]]
        ids, fields = (
            [record["batch_id"] for record in records],
            ("batch_id", "sha256", "stored_sha256", "rows", "source_sha256"),
        )
        packed = {
            "provenance": provenance | {"inputs": records[:20]},
            "input_ids": zlib.compress(b"".join(bytes.fromhex(one[-26:]) for one in ids)),
            "input_count": len(ids),
            "input_rows": sum(record["rows"] for record in records),
            "inputs_sha256": hashlib.sha256(
                rfc8785.dumps([[one[name] for name in fields] for one in records])
            ).hexdigest(),
            "first_input": min(ids, default=None),
            "last_input": max(ids, default=None),
        }
        connection.execute(AUDITS.update().where(AUDITS.c.id == audit_id).values(packed))
    op.drop_table("audit_inputs")


def _remember_alerts() -> None:
    """Which check raised a standing alert was not kept, so only a pass of them all ends it."""
    op.add_column("monitors", sa.Column("state_since", TIME))
    op.add_column("monitors", sa.Column("state_audit_id", sa.Text()))
    for name, kind in {"counted_at": TIME, "reading": sa.JSON(), "state": sa.Text(), "raised": sa.JSON()}.items():
        op.add_column("monitor_points", sa.Column(name, kind))
    op.create_index("ix_monitor_points_counted", "monitor_points", ["monitor_id", "counted_at"])
    connection = op.get_bind()
    for monitor in connection.execute(sa.select(MONITORS).where(MONITORS.c.state_tick.is_not(None))).all():
        own = POINTS.c.monitor_id == monitor.id
        point = connection.execute(
            sa.select(POINTS).where(own, POINTS.c.tick >= monitor.state_tick).order_by(POINTS.c.tick)
        ).first()
        if point:
            raised = ["every check"] if monitor.state == "alerting" else []
            reading = {"signal": SIGNALS[monitor.state], "alarming": raised, "passing": [], "audit_id": point.audit_id}
            known = {"counted_at": monitor.state_tick, "state": monitor.state, "raised": raised, "reading": reading}
            connection.execute(POINTS.update().where(own, POINTS.c.tick == point.tick).values(known))
            since = {"state_since": monitor.state_tick, "state_audit_id": point.audit_id}
            connection.execute(MONITORS.update().where(MONITORS.c.id == monitor.id).values(since))
