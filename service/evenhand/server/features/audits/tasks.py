"""The worker's part: computing an audit in a child process."""

from contextlib import suppress
from functools import partial

from sqlalchemy import exc, select, update
from sqlalchemy.orm import Session

from evenhand.auditing.computation import AuditOutput, compute
from evenhand.errors import ProblemError
from evenhand.server.db import models
from evenhand.server.features.audits.finishing import finish
from evenhand.server.features.audits.jobs import EndedElsewhereError, Task, erased_inputs, in_child
from evenhand.server.features.audits.service import RUN_AUDIT
from evenhand.server.features.batches.service import erased
from evenhand.server.runtime import Runtime


def _compute(runtime: Runtime, audit: models.Audit) -> AuditOutput:
    _watch(runtime, audit, 0)
    return in_child(runtime, audit, compute, partial(_watch, runtime, audit))


def _end(runtime: Runtime, session: Session, audit: models.Audit, outcome: AuditOutput | ProblemError) -> None:
    gone = erased_inputs(session, audit.id)
    finish(runtime, session, audit, erased(gone[0]) if gone else outcome)


def _watch(runtime: Runtime, audit: models.Audit, progress: float) -> None:
    this = models.Audit.id == audit.id, models.Audit.status == "running"
    # The work needs no database, so it goes on while that is away.
    with suppress(exc.DBAPIError, exc.TimeoutError):
        with runtime.db.read() as session:
            stored = session.scalar(select(models.Audit.progress).where(*this))
        if stored is None:
            raise EndedElsewhereError
        if progress >= stored + 0.01:
            with runtime.db.write() as session:
                session.execute(update(models.Audit).where(*this).values(progress=round(progress, 3)))


AUDIT = Task(RUN_AUDIT, models.Audit, _compute, _end)
