"""A monitor's state. An event is sent when it changes, not on each tick."""

from datetime import datetime

from sqlalchemy.orm import Session

from evenhand.core.alarms import Signal
from evenhand.schemas.monitor import State
from evenhand.schemas.webhook import Event
from evenhand.server.db.models import Audit, Monitor
from evenhand.server.features.webhooks.service import emit
from evenhand.server.runtime import Runtime

STATES: dict[Signal | None, State] = {"clear": "ok", "alarm": "alerting", "no_data": "no_data", None: "error"}
EVENTS: dict[str, Event] = {
    "ok": "monitor.recovered",
    "alerting": "monitor.alerting",
    "no_data": "monitor.no_data",
    "error": "monitor.error",
}


def advance(monitor: Monitor, tick: datetime, signal: Signal | None) -> None:
    """`signal` is None for a run that failed. Note changes nothing: it is no alarm, and no recovery either.

    The state comes out the same in whatever order the runs end.
    """
    if signal in STATES and tick >= (monitor.state_tick or tick):
        monitor.state, monitor.state_tick = STATES[signal], tick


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


def follow(runtime: Runtime, session: Session, audit: Audit, signal: Signal | None) -> None:
    if not audit.monitor_id or not (monitor := session.get(Monitor, audit.monitor_id, with_for_update=True)):
        return
    if (monitor.spec_id, monitor.model, monitor.stream) != (audit.spec_id, audit.model, audit.stream):
        return
    last = session.get(Audit, monitor.last_audit_id) if monitor.last_audit_id else None
    if not last or (_tick(audit), audit.id) > (_tick(last), last.id):
        monitor.last_audit_id = audit.id
    if audit.backfill_id:
        return
    before = monitor.state
    advance(monitor, _tick(audit), signal)
    if monitor.state != before:
        emit(runtime, session, EVENTS[monitor.state], audit, state=monitor.state, previous_state=before)


def _tick(audit: Audit) -> datetime:
    """One that was run ahead of its time must not silence the scheduled ones before it."""
    assert audit.tick
    return min(audit.tick, audit.created_at)
