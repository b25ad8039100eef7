"""Setting a monitor up, and showing it."""

from datetime import timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.core.alarms import for_alarms
from evenhand.errors import ProblemError, quote
from evenhand.schemas.base import Page
from evenhand.schemas.monitor import Monitor, Point, SeriesQuery
from evenhand.schemas.spec import Spec
from evenhand.server.db import models
from evenhand.server.features.alerts.service import state_warning
from evenhand.server.features.audits.windows import require_tables
from evenhand.server.features.monitors import schedule
from evenhand.server.features.specs.service import spec_of
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch, view

OVERDUE_AFTER = timedelta(minutes=1)


def configure(
    runtime: Runtime, session: Session, caller: Caller, monitor: models.Monitor, given: dict[str, Any]
) -> None:
    changed = {name for name, value in given.items() if getattr(monitor, name) != value}
    stored_spec = fetch(session, models.Spec, caller, given.get("spec_id") or monitor.spec_id)
    for name in changed:
        setattr(monitor, name, given[name])
    monitor.spec = stored_spec
    schedule.check_schedule(monitor.schedule)
    _require_fixed_cuts(spec_of(stored_spec))
    if changed & {"spec_id", "tables"}:
        require_tables(session, monitor.project, monitor.tables, spec_of(stored_spec).context_schema)
    if changed & {"window", "delay"}:
        _require_retained(runtime, monitor)
    if changed & {"spec_id", "model", "stream"}:
        # The state stays, since only a run can tell that all is well. The gauges would be about something else.
        monitor.last_audit_id = None
    if changed & {"schedule", "time_zone", "paused"}:
        monitor.next_tick = None if monitor.paused else schedule.next_tick(monitor.schedule, monitor.time_zone, now())


def _require_fixed_cuts(spec: Spec) -> None:
    schema = spec.context_schema
    moving = [part.column for part in (*schema.protected, *schema.contexts) if not isinstance(part.bins, list | None)]
    moving += [schema.score.column] if schema.score and schema.score.threshold == "median" else []
    for column in moving:
        detail = f"The cut of {quote(column)} comes from the data, so it would move at every tick. Give it as numbers."
        raise ProblemError("moving_cut", detail, column=column)


def _require_retained(runtime: Runtime, monitor: models.Monitor) -> None:
    window, delay = schedule.duration(monitor.window), schedule.duration(monitor.delay)
    days = runtime.settings.retention_days
    if not window:
        raise ProblemError("invalid_duration", "The window has no length. Write one like P7D.")
    if days and window + delay > timedelta(days=days):
        detail = f"Batches are erased after {days:g} days, before this window and delay are over. Shorten them."
        raise ProblemError("window_outlasts_retention", detail, limit="EVENHAND_RETENTION_DAYS")


def show_monitor(monitor: models.Monitor) -> Monitor:
    spec = Spec.model_validate(monitor.spec.body)
    warnings = (
        [] if spec.policy else ["The spec has no policy, so the monitor draws a series but never alerts on a figure."]
    )
    warnings += [
        f"The rule on {quote(rule.metric)} is on a figure with no interval, so its false alarms are not controlled."
        for rule in for_alarms(spec, spec.confidence).policy
        if rule.evidence == "point"
    ]
    if warning := state_warning(monitor):
        warnings.append(warning)
    if monitor.next_tick and monitor.next_tick < now() - OVERDUE_AFTER:
        due = f"{monitor.next_tick:%Y-%m-%dT%H:%M:%SZ}"
        warnings.append(f"The tick at {due} has not been run, so the state is out of date. Check that a worker is up.")
    return view(Monitor, monitor, warnings=list(dict.fromkeys(warnings)))


def read_series(runtime: Runtime, monitor_id: str, query: SeriesQuery) -> Page[Point]:
    """The latest points, oldest first."""
    point, audit = models.MonitorPoint, models.Audit
    found = select(point.tick, audit.id, audit.status, audit.verdict, point.state, models.Result.headlines).select_from(
        point
    )
    found = found.join(audit).outerjoin(models.Result).where(point.monitor_id == monitor_id)
    if query.start:
        found = found.where(point.tick >= query.start)
    if query.end:
        found = found.where(point.tick < query.end)
    with runtime.db.read() as session:
        rows = session.execute(found.order_by(point.tick.desc()).limit(query.limit + 1)).all()
    points = [
        {
            "at": tick,
            "audit_id": audit_id,
            "status": status,
            "verdict": verdict,
            "state": state,
            **_figures(headlines, query.metric),
        }
        for tick, audit_id, status, verdict, state, headlines in reversed(rows[: query.limit])
    ]
    return Page(data=[Point.model_validate(point) for point in points], has_more=len(rows) > query.limit)


def watched(headlines: models.Json) -> list[models.Json]:
    """Each measurement's value or FairRate, and any form that a rule is on."""
    return [
        figure
        for figure in headlines["figures"]
        if figure["field"] in ("value", "fair_rate") or (figure["min"], figure["max"]) != (None, None)
    ]


def _figures(headlines: models.Json | None, metrics: list[str] | None) -> models.Json:
    if headlines is None:
        return {"people": None, "figures": []}
    figures = [figure for figure in watched(headlines) if metrics is None or figure["metric"] in metrics]
    return {"people": headlines["people"], "figures": figures}
