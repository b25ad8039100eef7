"""Keeping the list of models up to date as audits end, so that reading it costs nothing for their history."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import and_, delete, func, select
from sqlalchemy.orm import Session

from evenhand.server.db.database import take_turns
from evenhand.server.db.models import Audit, Batch, BatchTimes, LatestAudit, Monitor, Spec
from evenhand.server.features.batches.inputs import in_chunks, input_ids
from evenhand.server.features.batches.service import column_key
from evenhand.server.features.latest.displacing import Entry, spec_key, with_entry
from evenhand.server.ids import microseconds

# A batch's arrival; and of its time column, if that could be read, `has_offset`, `earliest` and `latest`.
Span = tuple[datetime, bool | None, int | None, int | None]
HOUR = 3600 * 10**6
_FIRST = datetime(1900, 1, 1, tzinfo=UTC)


def enter(session: Session, audit: Audit) -> None:
    if not audit.model:
        return
    take_turns(session, f"{audit.project}/{audit.model}")
    spec = session.get_one(Spec, audit.spec_id)
    start, end = period(session, audit, spec)
    model = {"project": audit.project, "model": audit.model}
    first = select(func.min(Audit.id)).filter_by(**model, model_version=audit.model_version)
    since = session.scalar(first) if audit.model_version else audit.id
    row = LatestAudit(audit_id=audit.id, **model, period_start=start, period_end=end, version_since=since)
    rivals = select(LatestAudit, Audit, Spec).select_from(LatestAudit).join(Audit).join(Spec)
    rivals = rivals.where(LatestAudit.project == audit.project, LatestAudit.model == audit.model)
    rivals = rivals.where(Audit.stream == audit.stream, Audit.spec_name == audit.spec_name)
    listed = [_entry(session, *found) for found in session.execute(rivals).all()]
    kept = {entry.audit_id for entry in with_entry(listed, _entry(session, row, audit, spec))}
    if displaced := {entry.audit_id for entry in listed} - kept:
        session.execute(delete(LatestAudit).where(LatestAudit.audit_id.in_(displaced)))
    if audit.id in kept:
        session.add(row)


def _entry(session: Session, row: LatestAudit, audit: Audit, spec: Spec) -> Entry:
    key = spec_key(spec.name, spec.body)
    monitor = session.get(Monitor, audit.monitor_id) if audit.monitor_id and not audit.backfill_id else None
    watched = monitor and (monitor.model, monitor.stream, spec_key(monitor.spec.name, monitor.spec.body))
    return Entry(
        audit_id=audit.id,
        verdict=audit.verdict,
        stream=audit.stream,
        spec=key,
        spec_version=audit.spec_version,
        version=audit.model_version,
        version_since=row.version_since,
        start=row.period_start,
        end=row.period_end,
        monitor_id=audit.monitor_id if watched == (audit.model, audit.stream, key) else None,
    )


def period(session: Session, audit: Audit, spec: Spec) -> tuple[datetime, datetime]:
    schema, times = spec.body["context_schema"], BatchTimes
    of_column = and_(times.batch_id == Batch.id, times.column_key == (schema["time"] and column_key(schema["time"])))
    spans = select(Batch.created_at, times.has_offset, times.earliest, times.latest).select_from(Batch)
    spans = spans.outerjoin(times, of_column).where(Batch.kind == "predictions")
    # A window with a start says its own period, so its many batches need not be read.
    ids = [] if audit.window and audit.window["from"] else input_ids(session, audit.id)
    found = (span for some in in_chunks(ids) for span in session.execute(spans.where(Batch.id.in_(some))).tuples())
    return period_of(audit.window, audit.created_at, found, schema["time_zone"])


def period_of(
    window: Mapping[str, Any] | None, submitted: datetime, spans: Iterable[Span], zone: str
) -> tuple[datetime, datetime]:
    """It never reaches into the future, where a mistyped year would keep every later audit from displacing it."""
    times = [time for span in spans for time in _ends(span, zone)] or [submitted]
    if window is None:
        return min(times), max(times)
    start, end = (window[side] and datetime.fromisoformat(window[side]) for side in ("from", "to"))
    end = min(end or submitted, submitted)
    return min(start or min(times), end), end


def _ends(span: Span, zone: str) -> list[datetime]:
    arrived, has_offset, earliest, latest = span
    if earliest is None or latest is None:
        return [arrived]
    # In whole hours, since the two times are cells, and the list outlives their erasure.
    clock, hours = ZoneInfo("UTC" if has_offset else zone), (earliest // HOUR, latest // HOUR + 1)
    first, last = microseconds(_FIRST), microseconds(arrived + timedelta(days=1))
    on_the_clock = (_FIRST + timedelta(microseconds=min(max(hour * HOUR, first), last) - first) for hour in hours)
    return [min(time.replace(tzinfo=clock).astimezone(UTC), arrived) for time in on_the_clock]
