from functools import partial
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse
from sqlalchemy import select

from evenhand.errors import ProblemError, not_found
from evenhand.report import work
from evenhand.schemas.base import Page
from evenhand.schemas.evidence import EvidenceQuery, KeyChoice, SigningKey
from evenhand.server.db import models
from evenhand.server.features.audits.reading import audit_json
from evenhand.server.features.evidence import service
from evenhand.server.features.latest.service import period
from evenhand.server.features.specs.service import spec_of
from evenhand.server.web.auth import Reader, Running
from evenhand.server.web.rendering import HTML, in_blocks, render, require_result
from evenhand.server.web.routing import api_router

router = api_router("evidence")
ZIP, PEM = "application/zip", "application/x-pem-file"


def _answers(kind: str, **schema: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {kind: {"schema": {"type": "string", **schema}}}}}


@router.get("/audits/{id}/evidence", response_class=StreamingResponse, responses=_answers(ZIP, format="binary"))
async def get_evidence(
    caller: Reader, runtime: Running, id: str, query: Annotated[EvidenceQuery, Query()], request: Request
) -> StreamingResponse:
    """A signed zip, which `evenhand verify` checks with no server. An audit that was altered is never signed."""
    if query.rows and caller.scope != "admin":
        raise ProblemError("forbidden", f"Rows need a key with the scope admin; yours has {caller.scope}.", 403)
    slots = request.app.state.child_slots["large"]
    file = await to_thread.run_sync(service.bundle_of, runtime, caller, id, query.rows, limiter=slots)
    return StreamingResponse(
        in_blocks(file), headers={"Content-Disposition": f'attachment; filename="{id}.zip"'}, media_type=ZIP
    )


@router.get("/signing-key", response_class=Response, responses=_answers(PEM))
def get_signing_key(_caller: Reader, runtime: Running, query: Annotated[KeyChoice, Query()]) -> Response:
    """The public key, as PEM. Give it to a reader by another way than the bundle."""
    keyid = query.keyid or service.current_key(runtime)
    with runtime.db.read() as session:
        if not (key := session.get(models.SigningKey, keyid)):
            raise not_found("signing key", keyid)
    return Response(key.pem, media_type=PEM)


@router.get("/signing-keys")
def list_signing_keys(_caller: Reader, runtime: Running) -> Page[SigningKey]:
    """Every key that the service has used, newest first."""
    with runtime.db.read() as session:
        keys = session.scalars(select(models.SigningKey).order_by(models.SigningKey.first_used_at.desc()))
        return Page(data=[SigningKey.model_validate(key, from_attributes=True) for key in keys], has_more=False)


@router.get("/audits/{id}/summary", response_class=HTMLResponse)
async def get_summary(caller: Reader, runtime: Running, id: str, request: Request) -> Response:
    """The page that New York City has employers publish (6 RCNY 5-303), for an audit with the preset `nyc_ll144`."""

    def prepare() -> partial[str]:
        audit = require_result(runtime, caller, id)
        with runtime.db.read() as session:
            spec = spec_of(stored := session.get_one(models.Spec, audit.spec_id))
            # With neither, the period would be when the rows were uploaded, which says nothing of the data.
            dates = period(session, audit, stored) if audit.window or spec.context_schema.time else None
        return partial(work.summary, audit_json(runtime, caller, id), spec.model_dump(mode="json"), dates)

    return await render(request, await run_in_threadpool(prepare), HTML, f'inline; filename="{id}-summary.html"')
