"""Running a monitor's ticks: on its schedule, on request, and as a backfill."""

from datetime import datetime, timedelta
from itertools import islice, takewhile

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError
from evenhand.schemas.audit import ListedAudit, Window
from evenhand.schemas.monitor import Backfill
from evenhand.server.db import models
from evenhand.server.db.database import insert
from evenhand.server.features.audits.reading import shorten_inputs, show_audit
from evenhand.server.features.audits.service import add_audit, require_room
from evenhand.server.features.audits.windows import batches_in
from evenhand.server.features.monitors import schedule
from evenhand.server.features.predictions.sealing import seal_for_window
from evenhand.server.features.specs.service import spec_of
from evenhand.server.ids import new_id, now
from evenhand.server.logs import log
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch

# A backfill is one transaction, and on SQLite every other write waits for it.
MOST_BACKFILL_TICKS = 1000
MOST_BACKFILL_INPUTS = 100_000
# After a longer outage, the older ticks are left for a backfill.
MOST_MISSED_TICKS = 100
# A batch that arrived just before a tick may not be committed yet, and no later window would take it.
COMMIT_GRACE = timedelta(seconds=2)


def seal_for(runtime: Runtime, caller: Caller, monitor_id: str) -> None:
    """Before the tick's own transaction, since sealing stores files."""
    with runtime.db.read() as session:
        monitor = fetch(session, models.Monitor, caller, monitor_id)
    seal_for_window(runtime, monitor.project, monitor.model, monitor.stream, monitor.tables)


def run_now(
    runtime: Runtime, caller: Caller, monitor_id: str, at: datetime | None, asked_at: datetime, session: Session
) -> str:
    """A tick later than any so far counts like a scheduled one. Any other is a past tick, and never alerts."""
    monitor = fetch(session, models.Monitor, caller, monitor_id, lock=True)
    require_room(runtime, session, monitor.project)
    backfill_id = new_id("fill") if at and _is_overtaken(session, monitor, at) else None
    return run_tick(runtime, session, caller.actor, monitor, at or asked_at, backfill_id).id


def _is_overtaken(session: Session, monitor: models.Monitor, at: datetime) -> bool:
    """A tick that was run ahead of its time, as by a mistyped year, must not silence every `at` until then."""
    tick, moment = models.MonitorPoint.tick, now()
    later = select(tick).where(models.MonitorPoint.monitor_id == monitor.id, tick >= at)
    if at <= moment:
        later = later.join(models.Audit).where(or_(tick <= moment, models.Audit.created_at >= at))
    return session.scalar(later.limit(1)) is not None


def backfill(runtime: Runtime, caller: Caller, monitor_id: str, span: Backfill, session: Session) -> str:
    monitor, end = fetch(session, models.Monitor, caller, monitor_id, lock=True), min(span.end, now())
    upcoming = schedule.ticks(monitor.schedule, monitor.time_zone, span.start)
    ticks = list(islice(takewhile(lambda tick: tick < end, upcoming), MOST_BACKFILL_TICKS + 1))
    if not 0 < len(ticks) <= MOST_BACKFILL_TICKS:
        held = "no past tick" if not ticks else f"over {MOST_BACKFILL_TICKS:,} ticks"
        raise ProblemError("invalid_request", f"The time from `from` to `to` holds {held}. Choose another.")
    require_room(runtime, session, monitor.project, len(ticks))
    backfill_id, inputs = new_id("fill"), 0
    for tick in ticks:
        if inputs > MOST_BACKFILL_INPUTS:
            advice = f"Backfill in parts, the first with `to` at {tick:%Y-%m-%dT%H:%M:%SZ}."
            raise ProblemError("invalid_request", f"These windows take over {MOST_BACKFILL_INPUTS:,} batches. {advice}")
        inputs += run_tick(runtime, session, caller.actor, monitor, tick, backfill_id).input_count
    return backfill_id


def backfilled(runtime: Runtime, backfill_id: str) -> list[ListedAudit]:
    with runtime.db.read() as session:
        audits = select(models.Audit).filter_by(backfill_id=backfill_id).order_by(models.Audit.tick)
        shown = [show_audit(audit) for audit in session.scalars(audits)]
    shorten_inputs(shown)
    return shown


def run_due(runtime: Runtime) -> None:
    """A tick's audit is made in the transaction that moves `next_tick` on, so it runs once, however many ask."""
    due = models.Monitor.next_tick <= (moment := now() - COMMIT_GRACE)
    with runtime.db.read() as session:
        monitors = session.execute(select(models.Monitor.id, models.Monitor.project).where(due)).all()
    for monitor_id, project in monitors:
        try:
            seal_for(runtime, Caller(monitor_id, "write", (project,)), monitor_id)
            with runtime.db.write() as session:
                this = select(models.Monitor).filter_by(id=monitor_id).where(due).with_for_update(skip_locked=True)
                if monitor := session.scalar(this):
                    _catch_up(runtime, session, monitor, moment)
        except Exception:  # One monitor's fault must not hold up the others.
            log.exception("A monitor could not tick", extra={"facts": {"monitor": monitor_id}})


def _catch_up(runtime: Runtime, session: Session, monitor: models.Monitor, moment: datetime) -> None:
    assert monitor.next_tick
    upcoming = schedule.ticks(monitor.schedule, monitor.time_zone, monitor.next_tick)
    due = list(takewhile(lambda tick: tick <= moment, upcoming))
    if left_out := due[:-MOST_MISSED_TICKS]:
        facts = {"monitor": monitor.id, "ticks": len(left_out), "from": left_out[0].isoformat()}
        log.warning("A monitor missed too many ticks; backfill the oldest", extra={"facts": facts})
    for tick in due[-MOST_MISSED_TICKS:]:
        run_tick(runtime, session, monitor.id, monitor, tick, None)
    monitor.next_tick = schedule.next_tick(monitor.schedule, monitor.time_zone, moment)


def run_tick(
    runtime: Runtime, session: Session, actor: str, monitor: models.Monitor, tick: datetime, backfill_id: str | None
) -> models.Audit:
    """Columns are not checked here: a batch that lacks one fails the audit, and so shows in the monitor's state."""
    stored_spec = monitor.spec
    start, end = schedule.covered(tick, monitor.schedule, monitor.time_zone, monitor.window, monitor.delay)
    window = Window.model_construct(
        model=monitor.model, stream=monitor.stream, start=start, end=end, tables=monitor.tables
    )
    found = batches_in(session, monitor.project, window, spec_of(stored_spec).context_schema)
    of_tick = {"monitor_id": monitor.id, "tick": tick}
    often = schedule.ticks_a_year(monitor.schedule)
    audit = add_audit(
        runtime, session, actor, stored_spec, found, window, {}, backfill_id=backfill_id, ticks_a_year=often, **of_tick
    )
    point = insert(session, models.MonitorPoint).values(project=monitor.project, audit_id=audit.id, **of_tick)
    session.execute(point.on_conflict_do_update(index_elements=list(of_tick), set_={"audit_id": audit.id}))
    return audit
