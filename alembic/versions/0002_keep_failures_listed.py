"""A model may list several audits of one stream and spec name, each with its period.

The rows are only derived from the audits, so they are rebuilt by today's rules. Those rules touch no table.
"""

from collections import defaultdict
from datetime import UTC

import sqlalchemy as sa
from alembic import op

from evenhand.server.features.batches.service import column_key
from evenhand.server.features.latest.displacing import Entry, spec_key, with_entry
from evenhand.server.features.latest.service import period_of
from evenhand.server.ids import time_of

revision = "0002"
down_revision = "0001"

SPECS = sa.text("SELECT id, name, body FROM specs").columns(body=sa.JSON)
MONITORS = sa.text("SELECT id, model, stream, spec_id FROM monitors")
MODELS = sa.text("SELECT DISTINCT project, model FROM audits WHERE model IS NOT NULL")
AUDITS = sa.text(
    'SELECT id, status, verdict, model_version, stream, spec_id, spec_version, "window", monitor_id, backfill_id'
    " FROM audits WHERE project = :project AND model = :model ORDER BY id"
).columns(window=sa.JSON)
SPANS = sa.text(
    "SELECT batches.id, has_offset, earliest, latest FROM audit_inputs"
    " JOIN batches ON batches.id = audit_inputs.batch_id"
    " LEFT JOIN batch_times ON batch_times.batch_id = batches.id AND column_key = :column"
    " WHERE audit_id = :audit AND kind = 'predictions'"
)


def upgrade() -> None:
    op.drop_table("latest_audits")
    table = op.create_table(
        "latest_audits",
        sa.Column("audit_id", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("period_start", sa.DateTime(timezone=True), nullable=False),
        sa.Column("period_end", sa.DateTime(timezone=True), nullable=False),
        sa.Column("version_since", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["audit_id"], ["audits.id"], name=op.f("fk_latest_audits_audit_id")),
        sa.PrimaryKeyConstraint("audit_id", name=op.f("pk_latest_audits")),
    )
    op.create_index("ix_latest_audits_model", "latest_audits", ["project", "model"])
    connection = op.get_bind()
    specs = {spec.id: spec for spec in connection.execute(SPECS)}
    watched = {
        monitor.id: (monitor.model, monitor.stream, _key(specs[monitor.spec_id]))
        for monitor in connection.execute(MONITORS).all()
    }
    for project, model in connection.execute(MODELS).all():
        rows = [
            {
                "audit_id": entry.audit_id,
                "project": project,
                "model": model,
                "period_start": entry.start.astimezone(UTC),
                "period_end": entry.end.astimezone(UTC),
                "version_since": entry.version_since,
            }
            for entry in _replay(connection, project, model, specs, watched)
        ]
        op.bulk_insert(table, rows)


def _replay(connection, project, model, specs, watched):
    listed, first_audits = defaultdict(list), {}
    for audit in connection.execute(AUDITS, {"project": project, "model": model}).all():
        since = first_audits.setdefault(audit.model_version, audit.id)
        if audit.status not in ("succeeded", "failed"):
            continue
        spec = specs[audit.spec_id]
        key, (start, end) = _key(spec), _period(connection, audit, spec.body["context_schema"])
        can_alert = not audit.backfill_id and watched.get(audit.monitor_id) == (model, audit.stream, key)
        entry = Entry(
            audit_id=audit.id,
            verdict=audit.verdict,
            stream=audit.stream,
            spec=key,
            spec_version=audit.spec_version,
            version=audit.model_version,
            version_since=since,
            start=start,
            end=end,
            monitor_id=audit.monitor_id if can_alert else None,
        )
        listed[audit.stream, key] = with_entry(listed[audit.stream, key], entry)
    return [entry for entries in listed.values() for entry in entries]


def _key(spec):
    return spec_key(spec.name, spec.body)


def _period(connection, audit, schema):
    found = connection.execute(SPANS, {"audit": audit.id, "column": schema["time"] and column_key(schema["time"])})
    spans = [(time_of(batch_id), *times) for batch_id, *times in found]
    return period_of(audit.window, time_of(audit.id), spans, schema["time_zone"])
