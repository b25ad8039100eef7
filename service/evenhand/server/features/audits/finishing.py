"""Ending an audit. It happens once, in one transaction with everything that follows from it."""

from bisect import bisect_left

from sqlalchemy import event
from sqlalchemy.orm import Session

from evenhand.auditing.computation import AuditOutput
from evenhand.errors import ProblemError, quote
from evenhand.schemas.audit import UNFINISHED
from evenhand.server.db import models
from evenhand.server.db.database import insert
from evenhand.server.features.alerts.service import follow
from evenhand.server.features.latest.service import enter
from evenhand.server.features.webhooks.service import emit
from evenhand.server.ids import now
from evenhand.server.logs import log
from evenhand.server.runtime import Runtime

# Stored by their place, so the list can grow only at its end.
DURATION_BUCKETS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, 900.0, 3600.0)
# These errors never quote a cell. Any other error is assumed to quote one.
WITHOUT_CELLS = {
    *("batch_erased", "batch_changed", "batch_missing", "storage_unavailable", "storage_refused", "missing_input"),
    *("limit_exceeded", "time_limit", "memory_limit", "process_died", "internal_error"),
}


def unfinished(session: Session, audit_id: str) -> models.Audit | None:
    """Locked, so that of a worker, a cancel and an erasure only one ends it."""
    audit = session.get(models.Audit, audit_id, with_for_update=True, populate_existing=True)
    return audit if audit and audit.status in UNFINISHED else None


def finish(runtime: Runtime, session: Session, audit: models.Audit, outcome: AuditOutput | ProblemError | None) -> None:
    """Ends the audit. An outcome of None cancels it."""
    audit.finished_at = now()
    if isinstance(outcome, AuditOutput):
        audit.status, audit.progress, audit.verdict, audit.summary = "succeeded", 1.0, outcome.verdict, outcome.summary
        audit.provenance = audit.provenance | outcome.provenance
        session.add(
            models.Result(audit_id=audit.id, project=audit.project, body=outcome.body, headlines=outcome.headlines)
        )
    else:
        audit.status, audit.error = ("failed", outcome.to_json()) if outcome else ("cancelled", None)
    if outcome:
        reading, unmet = (outcome.reading, outcome.unmet) if isinstance(outcome, AuditOutput) else (None, [])
        emit(runtime, session, "audit.succeeded" if audit.status == "succeeded" else "audit.failed", audit, unmet)
        follow(runtime, session, audit, reading, unmet)
        enter(session, audit)
    _count_duration(session, audit)
    facts = {"audit": audit.id, "status": audit.status, "code": audit.error and audit.error["code"]}
    event.listen(session, "after_commit", lambda _: log.info("An audit ended", extra={"facts": facts}))


def without_values(error: models.Json, why: str = "were erased with the batch") -> models.Json:
    if error["code"] in WITHOUT_CELLS:
        return error
    where = f" in column {quote(error['column'])}" if "column" in error else ""
    detail = f"The audit failed with {error['code']}{where}. The values that this quoted {why}."
    return {name: value for name, value in error.items() if name != "value"} | {"detail": detail}


def _count_duration(session: Session, audit: models.Audit) -> None:
    if not audit.started_at or not audit.finished_at:
        return
    table, seconds = models.AuditDurations, max((audit.finished_at - audit.started_at).total_seconds(), 0)
    key = {"project": audit.project, "status": audit.status, "bucket": bisect_left(DURATION_BUCKETS, seconds)}
    added = {"audits": table.audits + 1, "seconds": table.seconds + seconds}
    first = insert(session, table).values(**key, audits=1, seconds=seconds)
    session.execute(first.on_conflict_do_update(index_elements=list(key), set_=added))
