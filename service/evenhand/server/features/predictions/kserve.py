"""A sink for KServe's inference logger, which sends a request and its response as two events, in any order."""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime, timedelta

from pydantic import ValidationError
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from evenhand.cells.text import name_key
from evenhand.errors import ProblemError, quote
from evenhand.ingest.json_shapes import rows_of_inference
from evenhand.ingest.json_tables import check_rows
from evenhand.schemas.batch import split_record
from evenhand.schemas.prediction import AcceptedHalf, KservePosting, Posting
from evenhand.schemas.refusals import invalid
from evenhand.server.db.database import take_turns
from evenhand.server.db.models import Half, Json
from evenhand.server.features.predictions.service import add_posts, as_post, kept
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime

KINDS = {f"org.kubeflow.serving.inference.{kind}": kind for kind in ("request", "response")}
# How long a half waits for the other, and how long an id is then remembered if they met, and if they did not.
PATIENCE, MET_KEPT, UNMET_KEPT = timedelta(minutes=10), timedelta(days=1), timedelta(days=90)


def receive(
    runtime: Runtime, project: str, query: KservePosting, event: Mapping[str, str], body: object
) -> AcceptedHalf:
    if not (kind := KINDS.get(event.get("ce-type", ""))) or not 0 < len(event_id := event.get("ce-id", "")) <= 200:
        detail = f"Send a binary CloudEvent, with a `ce-id` and the `ce-type` {' or '.join(KINDS)}."
        raise ProblemError("unknown_event", detail)
    posting = _posting(query, event)
    rows = rows_of_inference(body, kind == "request", split_record(query.names) if query.names else None)
    rows = [kept(row, [*split_record(query.columns), "id"]) for row in rows] if query.columns else rows
    text = check_rows(rows, runtime.settings)
    key = hashlib.sha256(json.dumps([project, posting.model, posting.stream, event_id]).encode()).hexdigest()
    with runtime.db.write() as session:
        take_turns(session, key)
        if not (half := session.get(Half, key)):
            where = {"project": project, "model": posting.model, "stream": posting.stream}
            session.add(Half(key=key, **where, kind=kind, met=False, body=text, arrived=now()))
            return AcceptedHalf(status="waiting", rows=0)
        if half.met or half.kind == kind:
            return AcceptedHalf(status="duplicate", rows=0)
        if half.body is None:
            return AcceptedHalf(status="too_late", rows=0)
        halves = {kind: rows, half.kind: json.loads(half.body)}
        post = as_post(project, posting, _joined(halves["request"], halves["response"], event_id), runtime.settings)
        add_posts(session, [post])
        half.met, half.body = True, None
    return AcceptedHalf(status="joined", rows=post["rows"])


def _posting(query: KservePosting, event: Mapping[str, str]) -> Posting:
    """A transformer logs the same requests as its predictor, so it gets a stream of its own."""
    component = event.get("ce-component") or "predictor"
    try:
        return Posting(
            model=query.model or event.get("ce-inferenceservicename", ""),
            model_version=query.model_version or event.get("ce-endpoint") or None,
            stream=query.stream or ("default" if component == "predictor" else component),
        )
    except ValidationError as error:
        raise invalid(error) from None


def _joined(requests: list[Json], responses: list[Json], event_id: str) -> list[Json]:
    """A row keeps an id of its own. An output that is named like an input gets the prefix `response.`."""
    if len(requests) != len(responses):
        detail = f"The request {quote(event_id)} has {len(requests):,} rows, and its response {len(responses):,}."
        raise ProblemError("ragged_rows", f"{detail} Neither is kept.")
    rows = []
    for place, (asked, answered) in enumerate(zip(requests, responses, strict=True)):
        taken = set(map(name_key, asked))
        row = asked | {
            f"response.{name}" if name_key(name) in taken else name: value for name, value in answered.items()
        }
        own_id = event_id if len(requests) == 1 else f"{event_id}:{place}"
        rows.append(row if "id" in map(name_key, row) else {"id": own_id} | row)
    return rows


def count_unmet(
    session: Session, project: str, model: str, stream: str, start: datetime | None, end: datetime | None
) -> int:
    found = select(func.count()).select_from(Half).filter_by(project=project, met=False, model=model, stream=stream)
    found = found.where(Half.arrived >= start) if start else found
    return session.scalar(found.where(Half.arrived < (end or now()))) or 0


def forget_old_halves(runtime: Runtime) -> None:
    patience = min(PATIENCE, timedelta(days=runtime.settings.retention_days or 1))
    with runtime.db.write() as session:
        session.execute(update(Half).where(Half.body.is_not(None), Half.arrived < now() - patience).values(body=None))
        for met, kept_for in ((True, MET_KEPT), (False, UNMET_KEPT)):
            session.execute(delete(Half).filter_by(met=met).where(Half.arrived < now() - kept_for))
