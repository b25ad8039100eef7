from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from evenhand.db import models
from evenhand.errors import ProblemError
from evenhand.features.activity.service import read_one, read_page, record
from evenhand.features.audits import by_model, reading, service, verifying
from evenhand.features.audits.finishing import finish, unfinished
from evenhand.features.batches.service import FEW_INLINE_BYTES, lane_of
from evenhand.report import work
from evenhand.schemas.audit import Audit, AuditListing, ListedAudit, Model, ModelListing, NewAudit, Verification
from evenhand.schemas.paging import Page
from evenhand.web.auth import Reader, Running, Writer
from evenhand.web.idempotency import Idempotent
from evenhand.web.lookup import fetch
from evenhand.web.rendering import CSV, also, render, require_result
from evenhand.web.routing import api_router, preferred
from evenhand.web.waiting import Waiting

router = api_router("audits")


@router.post("/audits", status_code=202, response_model=Audit, responses=reading.QUEUED)
async def create_audit(
    caller: Writer, runtime: Running, attempt: Idempotent, patience: Waiting, body: NewAudit, request: Request
) -> Response:
    """Queues one spec over some rows. The body is the audit, whether or not it has ended."""
    size = len(await request.body())
    in_child = body.rows is not None and size > FEW_INLINE_BYTES
    slots = request.app.state.child_slots[lane_of(size)] if in_child else None
    made = await to_thread.run_sync(service.submit, runtime, caller, attempt, body, in_child, limiter=slots)
    return await reading.answer_queued(runtime, caller, made, patience)


@router.get("/audits")
def list_audits(caller: Reader, runtime: Running, query: Annotated[AuditListing, Query()]) -> Page[ListedAudit]:
    return read_page(runtime, caller, models.Audit, query, partial(reading.show_audit, caller=caller))


@router.get("/audits/{id}", response_model=Audit, responses=also(CSV))
async def get_audit(caller: Reader, runtime: Running, patience: Waiting, id: str, request: Request) -> Response:
    """With `Accept: text/csv`, one tidy row for each figure of an audit that has succeeded."""
    await reading.wait_for(runtime, caller, patience, id)
    if preferred(request, CSV):
        await run_in_threadpool(require_result, runtime, caller, id)
        audit = await run_in_threadpool(reading.audit_json, runtime, caller, id)
        return await render(request, partial(work.table, audit), CSV, f'attachment; filename="{id}.csv"')
    return Response(await run_in_threadpool(reading.audit_json, runtime, caller, id), media_type="application/json")


@router.post("/audits/{id}/cancel", response_model=Audit)
def cancel_audit(caller: Writer, runtime: Running, attempt: Idempotent, id: str) -> Response:
    """Stops the work. An audit that has succeeded or failed cannot be cancelled."""

    def cancel(session: Session) -> str:
        audit = fetch(session, models.Audit, caller, id)
        if unfinished(session, id):
            finish(runtime, session, audit, None)
            record(session, caller.actor, "cancel", audit)
        if audit.status != "cancelled":
            raise ProblemError("already_finished", f"The audit has {audit.status}, so it cannot be cancelled.", 409)
        return id

    return Response(reading.audit_json(runtime, caller, attempt.once(cancel)), media_type="application/json")


@router.post(
    "/audits/{id}/verify", status_code=202, responses={201: {"model": Verification, "description": "It has ended."}}
)
async def verify_audit(
    caller: Writer, runtime: Running, attempt: Idempotent, patience: Waiting, id: str, response: Response
) -> Verification:
    """Checks the stored digests, then computes the audit again and compares the figures within 1e-9."""
    made = await run_in_threadpool(attempt.once, partial(verifying.request_verification, runtime, caller, id))
    ended = await reading.wait_for(runtime, caller, patience, made, table=models.Verification)
    response.status_code, response.headers["Location"] = 201 if ended else 202, f"/v1/verifications/{made}"
    return verifying.show_verification(await run_in_threadpool(read_one, runtime, caller, models.Verification, made))


@router.get("/verifications/{id}")
async def get_verification(caller: Reader, runtime: Running, patience: Waiting, id: str) -> Verification:
    await reading.wait_for(runtime, caller, patience, id, table=models.Verification)
    return verifying.show_verification(await run_in_threadpool(read_one, runtime, caller, models.Verification, id))


@router.get("/models")
def list_models(caller: Reader, runtime: Running, query: Annotated[ModelListing, Query()]) -> Page[Model]:
    """Each model with the audits that speak for it now. It is ordered by name, which `starting_after` takes."""
    return by_model.list_models(runtime, caller, query)
