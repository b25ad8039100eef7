"""Submitting audits."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from evenhand.auditing.computation import is_small, provenance
from evenhand.auditing.sources import StoredBatch, check_batches
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError, not_found
from evenhand.schemas.audit import UNFINISHED, NewAudit, Window
from evenhand.schemas.batch import Upload
from evenhand.schemas.spec import Spec
from evenhand.server.db import models
from evenhand.server.features.activity.service import create
from evenhand.server.features.audits.windows import Found, batches_in, require_tables
from evenhand.server.features.batches import service as batches
from evenhand.server.features.batches.inputs import LISTED, as_columns, by_ids, record_of
from evenhand.server.features.predictions.sealing import seal_for_window
from evenhand.server.features.specs.service import latest_version, spec_of, store_spec
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.idempotency import Attempt
from evenhand.server.web.lookup import fetch

RUN_AUDIT = "audit"
IDENTITY = {"model", "model_version", "stream"}
QUEUE_RETRY_SECONDS = 5
_AUDITS, _VERIFICATIONS = (
    select(func.count()).where(table.status.in_(UNFINISHED), table.project == bindparam("project")).scalar_subquery()
    for table in (models.Audit, models.Verification)
)
_WAITING = select(_AUDITS + _VERIFICATIONS)


def submit(runtime: Runtime, caller: Caller, attempt: Attempt, request: NewAudit, rows_in_child: bool) -> str:
    """Everything is checked first, and then stored in one transaction: a refused request stores nothing."""
    if made := attempt.earlier():
        return made
    if window := request.window:
        seal_for_window(runtime, caller.project, window.model, window.stream, window.tables)
    with runtime.db.read() as session:
        require_room(runtime, session, caller.project)
        stored_spec = _stored_spec(session, caller, request)
        spec = spec_of(stored_spec) if stored_spec else resolve(request.spec, runtime.settings)  # type: ignore[arg-type]
        if window := window and window.in_utc(spec.context_schema.time_zone):
            require_tables(session, caller.project, window.tables, spec.context_schema)
            found = batches_in(session, caller.project, window, spec.context_schema)
        else:
            found = Found(_named_batches(session, caller, request.batch_ids or []), 0)
    check_batches(spec, [batches.as_stored(batch) for batch in found.batches], windowed=request.window is not None)
    identity = request.model_dump(include=IDENTITY, exclude_none=True)
    staged = None

    def store(session: Session) -> str:
        row = stored_spec or store_spec(session, caller, spec, None)[0]
        inputs = Found([batches.add_batch(session, caller, staged)], 0) if staged else found
        return add_audit(runtime, session, caller.actor, row, inputs, window, request.metadata, **identity).id

    with ExitStack() as stack:
        if request.rows:
            scratch = stack.enter_context(runtime.scratch.folder())
            staged = batches.read_inline(runtime, caller, request.rows, Upload(**identity), scratch, rows_in_child)
            staged = replace(staged, in_windows=request.stream is not None)
            check_batches(spec, [StoredBatch.of(staged.converted)], windowed=False)
            stack.enter_context(batches.stored(runtime, caller, staged, attempt))
        return attempt.once(store)


def add_audit(
    runtime: Runtime,
    session: Session,
    actor: str,
    stored_spec: models.Spec,
    found: Found,
    window: Window | None,
    metadata: dict[str, Any],
    **columns: Any,
) -> models.Audit:
    spec, project = spec_of(stored_spec), stored_spec.project
    inputs = list(map(record_of, found.batches))
    audit = models.Audit(
        project=project,
        status="queued",
        summary={"pass": 0, "fail": 0, "inconclusive": 0},
        progress=0.0,
        attempts=0,
        spec_id=stored_spec.id,
        spec_name=stored_spec.name,
        spec_version=stored_spec.version,
        window=window and window.model_dump(mode="json", by_alias=True),
        erased_rows=found.erased_rows,
        erased_labels=found.erased_labels,
        provenance=provenance(stored_spec.sha256, spec.seed, inputs[:LISTED], actor, metadata),
        unmet_halves=found.unmet_halves,
        **as_columns(inputs),
        **(_inherited(found.batches, window) | columns),
    )
    create(session, actor, audit)
    enqueue(runtime, session, RUN_AUDIT, audit.id, audit, spec)
    return audit


def enqueue(
    runtime: Runtime, session: Session, task: str, job_id: str, audit: models.Audit, spec: Spec, delay: float = 0
) -> None:
    small = is_small(spec, audit.input_rows, audit.input_count)
    runtime.queue.enqueue(session, task, job_id, "small" if small else "large", audit.project, delay)


def require_room(runtime: Runtime, session: Session, project: str, more: int = 1) -> None:
    waiting = session.scalar(_WAITING, {"project": project}) or 0
    if waiting + more > runtime.settings.max_queued_audits:
        detail = f"The project has {waiting:,} unfinished audits, and may have {runtime.settings.max_queued_audits:,}."
        raise ProblemError(
            "queue_full", detail, 429, limit="EVENHAND_MAX_QUEUED_AUDITS", retry_after=QUEUE_RETRY_SECONDS
        )


def _stored_spec(session: Session, caller: Caller, request: NewAudit) -> models.Spec | None:
    if request.spec_name:
        if not (latest := latest_version(session, caller.project, request.spec_name)):
            raise not_found("spec named", request.spec_name)
        return latest
    return fetch(session, models.Spec, caller, request.spec_id) if request.spec_id else None


def _named_batches(session: Session, caller: Caller, ids: list[str]) -> list[models.Batch]:
    found = [batch for batch in by_ids(session, ids) if batch.project == caller.project]
    for unknown in sorted(set(ids) - {batch.id for batch in found}):
        raise not_found("batch", unknown)
    for batch in found:
        batches.require_rows(batch, 422)
    return found


def _inherited(inputs: Sequence[models.Batch], window: Window | None) -> dict[str, Any]:
    """What the batches of predictions agree on."""
    values = {name: {getattr(batch, name) for batch in inputs if batch.kind == "predictions"} for name in IDENTITY}
    agreed = {name: found.pop() if len(found) == 1 else None for name, found in values.items()}
    return agreed | (window.model_dump(include=IDENTITY, exclude_none=True) if window else {})
