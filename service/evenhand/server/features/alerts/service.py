"""A monitor's state. An event is sent when it changes, not on each tick."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.core.alarms import Reading, Standing, after
from evenhand.schemas.webhook import Event
from evenhand.server.db.models import Audit, Json, Monitor, MonitorPoint
from evenhand.server.features.webhooks.service import emit
from evenhand.server.runtime import Runtime

EVENTS: dict[str, Event] = {
    "ok": "monitor.recovered",
    "alerting": "monitor.alerting",
    "no_data": "monitor.no_data",
    "error": "monitor.error",
}


def state_warning(monitor: Monitor) -> str | None:
    """Why the state may not speak for the latest point of the series."""
    if not (last := monitor.last_audit):
        return None
    if monitor.state_tick is None:
        return "The monitor is ok only because it is new: its runs were backfills, or neither passed nor alerted."
    if monitor.state != "ok" and _tick(last) > monitor.state_tick:
        since = f"{monitor.state_tick:%Y-%m-%dT%H:%M:%SZ}"
        return f"The state dates from the tick at {since}. Later runs were backfills, or neither passed nor alerted."
    return None


def follow(runtime: Runtime, session: Session, audit: Audit, reading: Reading | None, unmet: list[Json]) -> None:
    """`reading` is None for a run that failed."""
    if not audit.monitor_id or not (monitor := session.get(Monitor, audit.monitor_id, with_for_update=True)):
        return
    if (monitor.spec_id, monitor.model, monitor.stream) != (audit.spec_id, audit.model, audit.stream):
        return
    last = session.get(Audit, monitor.last_audit_id) if monitor.last_audit_id else None
    if not last or (_tick(audit), audit.id) > (_tick(last), last.id):
        monitor.last_audit_id = audit.id
    if audit.backfill_id or not (point := session.get(MonitorPoint, (monitor.id, audit.tick))):
        return
    before, point.counted_at = monitor.state, _tick(audit)
    point.reading = (reading or Reading("error"))._asdict() | {"audit_id": audit.id}
    _replay(session, monitor, point.counted_at)
    if monitor.state != before:
        # A run that ends late may change the state through a later one.
        cause = audit if monitor.state_audit_id == audit.id else session.get_one(Audit, monitor.state_audit_id)
        emit(
            runtime,
            session,
            EVENTS[monitor.state],
            cause,
            unmet * (cause is audit),
            state=monitor.state,
            previous_state=before,
        )


def _replay(session: Session, monitor: Monitor, since: datetime) -> None:
    """From the point before, so that the state comes out the same in whatever order the runs end."""
    points, when = select(MonitorPoint).filter_by(monitor_id=monitor.id), MonitorPoint.counted_at
    previous = session.scalar(points.where(when < since).order_by(when.desc(), MonitorPoint.tick.desc()).limit(1))
    standing = Standing(previous.state or "ok", previous.raised or []) if previous else Standing("ok", [])  # type: ignore[arg-type]
    began = None
    for point in session.scalars(points.where(when >= since).order_by(when, MonitorPoint.tick)):
        assert point.reading
        earlier, reading = standing, Reading(*(point.reading[name] for name in Reading._fields))
        point.state, point.raised = standing = after(earlier, reading)
        if standing.state != earlier.state or (
            began is None and monitor.state_since is None and reading.signal == "clear"
        ):
            began = point.counted_at, point.reading["audit_id"]
        if point.counted_at and (
            standing.state != earlier.state or reading.signal in ("clear", "alarm") or reading.signal == standing.state
        ):
            monitor.state_tick = max(monitor.state_tick or point.counted_at, point.counted_at)
    monitor.state = standing.state
    monitor.state_since, monitor.state_audit_id = began or (monitor.state_since, monitor.state_audit_id)


def _tick(audit: Audit) -> datetime:
    """One that was run ahead of its time must not silence the scheduled ones before it."""
    assert audit.tick
    return min(audit.tick, audit.created_at)
