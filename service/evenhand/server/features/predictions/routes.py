from functools import partial
from typing import Annotated, Any

from fastapi import Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import update
from sqlalchemy.orm import Session

from evenhand.schemas.prediction import Accepted, AcceptedHalf, Erased, KservePosting, Posting, WaitingRows
from evenhand.server.db.models import Half, Json
from evenhand.server.features.batches.erasing import erase
from evenhand.server.features.predictions import kserve, service
from evenhand.server.features.predictions.sealing import seal_for_window
from evenhand.server.web.auth import Admin, Running, Sender
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.routing import QUICK_BYTES, api_router

router = api_router("predictions")
Row = dict[str, Any]


@router.post("/predictions")
async def post_predictions(
    caller: Sender,
    runtime: Running,
    attempt: Idempotent,
    query: Annotated[Posting, Query()],
    body: Annotated[Row | list[Row], Body(examples=[{"sex": "female", "approved": True}])],
    request: Request,
) -> Accepted:
    """One row or a list of them. Once answered they are in every window that covers them, and later in a batch."""

    def store(session: Session, post: Json) -> str:
        service.add_posts(session, [post])
        return "predictions"

    def alone() -> Accepted:
        inbox.require_room(caller.project)
        post = service.as_post(caller.project, query, rows, runtime.settings)
        attempt.once(partial(store, post=post))
        return Accepted(rows=post["rows"])

    inbox, rows = request.app.state.inbox, [body] if isinstance(body, dict) else body
    if "Idempotency-Key" in request.headers or request.state.body_bytes > QUICK_BYTES:
        return await run_in_threadpool(alone)
    if refusal := await inbox.commit(post := service.as_post(caller.project, query, rows, runtime.settings)):
        raise refusal
    return Accepted(rows=post["rows"])


@router.post("/predictions/kserve")
def post_kserve_event(
    caller: Sender,
    runtime: Running,
    query: Annotated[KservePosting, Query()],
    body: Annotated[Any, Body()],
    request: Request,
) -> AcceptedHalf:
    """A binary CloudEvent from KServe's inference logger. The key may be the password of Basic authentication."""
    request.app.state.inbox.require_room(caller.project)
    return kserve.receive(runtime, caller.project, query, request.headers, body)


@router.delete("/predictions")
def erase_waiting_rows(caller: Admin, runtime: Running, query: Annotated[WaitingRows, Query()]) -> Erased:
    """Erases the rows that are in no batch yet. They leave tombstones, so that windows know what is gone."""
    with runtime.db.write() as session:
        session.execute(
            update(Half).filter_by(project=caller.project, met=False, **query.model_dump()).values(body=None)
        )
    sealed = seal_for_window(runtime, caller.project, query.model, query.stream)
    return Erased(batch_ids=[erase(runtime, batch_id, caller.actor).id for batch_id in sealed])
