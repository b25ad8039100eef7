"""The worker's two tasks: computing an audit, and verifying one by its digests and then by computing it again."""

from contextlib import suppress
from functools import partial

from sqlalchemy import exc, select, update
from sqlalchemy.orm import Session

from evenhand import __version__
from evenhand.auditing.computation import AuditOutput, compute, mismatch, verify
from evenhand.core.judging.digest import digest
from evenhand.errors import ProblemError
from evenhand.schemas.audit import Verification
from evenhand.server.db import models
from evenhand.server.features.activity.service import create
from evenhand.server.features.audits.finishing import finish
from evenhand.server.features.audits.jobs import EndedElsewhereError, Task, in_child
from evenhand.server.features.audits.service import RUN_AUDIT, enqueue, require_room
from evenhand.server.features.batches.inputs import erased_inputs, input_batches, records_hold
from evenhand.server.features.batches.service import erased
from evenhand.server.features.specs.service import spec_of
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch, view

VERIFY = "verify"


def _compute(runtime: Runtime, audit: models.Audit) -> AuditOutput:
    _watch(runtime, audit, 0)
    return in_child(runtime, audit, compute, partial(_watch, runtime, audit))


def _end(runtime: Runtime, session: Session, audit: models.Audit, outcome: AuditOutput | ProblemError) -> None:
    gone = erased_inputs(session, audit)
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


class _ErasedMeanwhileError(Exception):
    """The work must let go of the rows, and must not report them as lost."""


def request_verification(runtime: Runtime, caller: Caller, audit_id: str, session: Session) -> str:
    audit = fetch(session, models.Audit, caller, audit_id)
    if audit.status != "succeeded":
        raise ProblemError("no_result", f"The audit has no result to verify: its status is {audit.status}.", 409)
    require_room(runtime, session, audit.project)
    outcome = {"audited_version": audit.provenance["version"]}
    new = models.Verification(project=audit.project, audit_id=audit.id, status="queued", attempts=0, outcome=outcome)
    create(session, caller.actor, new)
    enqueue(runtime, session, VERIFY, new.id, audit, spec_of(session.get_one(models.Spec, audit.spec_id)))
    return new.id


def show_verification(row: models.Verification) -> Verification:
    return view(Verification, row, **row.outcome)


def stored_claims(session: Session, audit: models.Audit) -> tuple[list[models.Json], str, models.Json]:
    """What the database alone shows to be altered; the result's text; and what the audit says of it."""
    result, altered = session.get(models.Result, audit.id) or models.Result(body="", headlines={}), []
    if digest(session.get_one(models.Spec, audit.spec_id).body) != audit.provenance["spec_sha256"]:
        altered.append(mismatch("spec_changed", "The stored spec no longer has the digest that the audit recorded."))
    if not records_hold(audit, input_batches(session, audit.id)):
        altered.append(mismatch("batch_changed", "The records of the audit's batches were altered."))
    claims = audit.provenance | {"verdict": audit.verdict, "summary": audit.summary, "headlines": result.headlines}
    return altered, result.body, claims


def _mismatches(runtime: Runtime, verification: models.Verification) -> list[models.Json]:
    with runtime.db.read() as session:
        audit = session.get_one(models.Audit, verification.audit_id)
        altered, body, claims = stored_claims(session, audit)
        gone = erased_inputs(session, audit)
    if altered:
        return altered
    watch = partial(_watch_verification, runtime, audit, gone)
    try:
        try:
            return in_child(runtime, audit, partial(verify, body, claims, gone), watch)
        finally:
            watch(1)
    except _ErasedMeanwhileError:
        return _mismatches(runtime, verification)


def _watch_verification(runtime: Runtime, audit: models.Audit, gone: list[str], _progress: float) -> None:
    with suppress(exc.DBAPIError, exc.TimeoutError), runtime.db.read() as session:
        if len(erased_inputs(session, audit)) > len(gone):
            raise _ErasedMeanwhileError


def _end_verification(
    _runtime: Runtime, _session: Session, row: models.Verification, found: list[models.Json] | ProblemError
) -> None:
    outcome: models.Json
    if isinstance(found, ProblemError):
        row.status, outcome = "failed", {"error": found.to_json()}
    else:
        reason = found[0]["code"] if found else None
        row.status, outcome = "succeeded", {"matches": not found, "reason": reason, "mismatches": found}
    row.finished_at, row.outcome = now(), row.outcome | outcome | {"verified_version": __version__}


VERIFICATION = Task(VERIFY, models.Verification, _mismatches, _end_verification)
