from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError
from evenhand.report import work
from evenhand.report.work import comparison_chart
from evenhand.schemas.audit import (
    Audit,
    AuditListing,
    InputListing,
    ListedAudit,
    Model,
    ModelListing,
    NewAudit,
    ProvenanceInput,
    Shown,
    Verification,
)
from evenhand.schemas.base import Page
from evenhand.schemas.headline import Comparison, ComparisonQuery
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one, read_page, record
from evenhand.server.features.audits import by_model, reading, service, tasks
from evenhand.server.features.audits.comparing import compare
from evenhand.server.features.audits.finishing import finish, unfinished
from evenhand.server.features.audits.reading import audit_json, wait_for
from evenhand.server.features.batches.service import FEW_INLINE_BYTES, lane_of
from evenhand.server.features.reviews.service import reviews_of
from evenhand.server.features.specs.service import spec_of
from evenhand.server.web.auth import Reader, Running, Writer
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch
from evenhand.server.web.rendering import CSV, HTML, SVG, also, render, require_result
from evenhand.server.web.routing import api_router, preferred
from evenhand.server.web.waiting import Waiting

router = api_router("audits")


@router.post("/audits", status_code=202, response_model=Audit, responses=reading.QUEUED)
async def create_audit(
    caller: Writer, runtime: Running, attempt: Idempotent, wait: Waiting, body: NewAudit, request: Request
) -> Response:
    """Queues one spec over some rows. The body is the audit, whether or not it has ended."""
    (await request.json()).clear()  # `body` has its own copy of the rows.
    size = request.state.body_bytes
    in_child = body.rows is not None and size > FEW_INLINE_BYTES
    slots = request.app.state.child_slots[lane_of(size)] if in_child else None
    made = await to_thread.run_sync(service.submit, runtime, caller, attempt, body, in_child, limiter=slots)
    # The rows are stored, so the wait for the result need not hold them.
    body.rows = None
    await request.state.holding.aclose()
    return await reading.answer_queued(runtime, caller, made, wait)


@router.get("/audits")
def list_audits(caller: Reader, runtime: Running, query: Annotated[AuditListing, Query()]) -> Page[ListedAudit]:
    found = read_page(runtime, caller, models.Audit, query, partial(reading.show_audit, caller=caller))
    reading.shorten_inputs(found.data)
    return found


@router.get("/audits/{id}/inputs")
def list_inputs(
    caller: Reader, runtime: Running, id: str, query: Annotated[InputListing, Query()]
) -> Page[ProvenanceInput]:
    """All of its batches, oldest first."""
    return reading.page_of_inputs(runtime, caller, id, query)


@router.get("/audits/{id}", response_model=Audit, responses=also(CSV))
async def get_audit(
    caller: Reader, runtime: Running, wait: Waiting, id: str, shown: Annotated[Shown, Query()], request: Request
) -> Response:
    """With `Accept: text/csv`, one tidy row for each figure of an audit that has succeeded."""
    await reading.wait_for(runtime, caller, wait, id)
    if preferred(request, CSV):
        await run_in_threadpool(require_result, runtime, caller, id)
        audit = await run_in_threadpool(reading.audit_json, runtime, caller, id)
        return await render(request, partial(work.table, audit, shown), CSV, f'attachment; filename="{id}.csv"')
    audit = await run_in_threadpool(reading.audit_json, runtime, caller, id)
    if (shown.curves is False or not shown.strata) and not audit.endswith('"result":null}'):
        return await render(request, partial(work.shorter, audit, shown), "application/json")
    return Response(audit, media_type="application/json")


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
    caller: Reader, runtime: Running, attempt: Idempotent, wait: Waiting, id: str, response: Response
) -> Verification:
    """Checks the stored digests, then computes the audit again and compares the figures within 1e-9."""
    made = await run_in_threadpool(attempt.once, partial(tasks.request_verification, runtime, caller, id))
    ended = await reading.wait_for(runtime, caller, wait, made, table=models.Verification)
    response.status_code, response.headers["Location"] = 201 if ended else 202, f"/v1/verifications/{made}"
    return tasks.show_verification(await run_in_threadpool(read_one, runtime, caller, models.Verification, made))


@router.get("/verifications/{id}")
async def get_verification(caller: Reader, runtime: Running, wait: Waiting, id: str) -> Verification:
    await reading.wait_for(runtime, caller, wait, id, table=models.Verification)
    return tasks.show_verification(await run_in_threadpool(read_one, runtime, caller, models.Verification, id))


@router.get("/models")
def list_models(caller: Reader, runtime: Running, query: Annotated[ModelListing, Query()]) -> Page[Model]:
    """Each model with the audits that speak for it now. It is ordered by name, which `starting_after` takes."""
    return by_model.list_models(runtime, caller, query)


@router.get("/audits/{id}/report", response_class=HTMLResponse)
async def get_report(caller: Reader, runtime: Running, wait: Waiting, id: str, request: Request) -> Response:
    """One self-contained page for a reader who is not a statistician. The audit must have succeeded."""

    def prepare() -> partial[str]:
        with runtime.db.read() as session:
            audit = fetch(session, models.Audit, caller, id)
            spec, reviews = spec_of(session.get_one(models.Spec, audit.spec_id)), reviews_of(session, [id])
            monitor = session.get(models.Monitor, audit.monitor_id) if audit.monitor_id else None
        zone = monitor.time_zone if monitor else "UTC"
        latest = reviews[-1].model_dump(mode="json") if reviews else None
        return partial(work.report, audit_json(runtime, caller, id), spec.model_dump(mode="json"), latest, zone)

    await wait_for(runtime, caller, wait, id)
    try:
        await run_in_threadpool(require_result, runtime, caller, id)
    except ProblemError as problem:
        # A person who follows a link gets a page that says why. A program gets problem details, as on every route.
        if problem.code != "no_result" or not preferred(request, HTML):
            raise
        page = await render(request, await run_in_threadpool(prepare), HTML)
        page.status_code = problem.status
        return page
    return await render(request, await run_in_threadpool(prepare), HTML, f'inline; filename="{id}.html"')


@router.get("/comparisons", response_model=Comparison, responses=also(SVG))
async def compare_audits(
    caller: Reader, runtime: Running, query: Annotated[ComparisonQuery, Query()], request: Request
) -> Comparison | Response:
    """Each model's accuracy and every fairness figure, and which models no other beats on both.

    With `Accept: image/svg+xml`, a plot of accuracy against one figure.
    """
    comparison = await run_in_threadpool(compare, runtime, caller, query)
    return await render(request, comparison_chart(comparison, query), SVG) if preferred(request, SVG) else comparison
