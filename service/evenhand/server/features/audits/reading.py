"""Reading audits."""

from collections.abc import Sequence
from functools import partial

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from evenhand.schemas.audit import UNFINISHED, Audit, InputListing, ListedAudit, ProvenanceInput
from evenhand.schemas.base import Page
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one, record_read
from evenhand.server.features.audits.finishing import without_values
from evenhand.server.features.batches.inputs import LISTED, all_records, by_ids, input_ids, record_of
from evenhand.server.ids import is_id
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch, view
from evenhand.server.web.waiting import PreferredWait

# The documented answers of a route that queues an audit.
QUEUED: dict[int | str, dict[str, object]] = {
    201: {"model": Audit, "description": "It ended within the time that `Prefer` asked to wait."},
    202: {"model": Audit, "description": "It is queued. `Location` names it."},
}

INPUTS_IN_A_LONG_PAGE = 100
Queued = type[models.Audit | models.Verification]


def show_audit(row: models.Audit, caller: Caller | None = None, inputs: list[models.Json] | None = None) -> ListedAudit:
    """An error may quote cells, which only a caller that may see rows is shown."""
    inputs = row.provenance["inputs"] if inputs is None else inputs
    batch_ids = [given["batch_id"] for given in inputs]
    error = row.error
    if error and (caller is None or caller.scope not in ("write", "admin")):
        # Until their batch is erased, the names of its columns are shown to every key.
        error = error if error["code"] == "unknown_column" else without_values(error, "are not shown here")
    more = {"metadata": row.provenance["metadata"], "backfill": row.backfill_id is not None}
    return view(
        ListedAudit, row, batch_ids=batch_ids, error=error, provenance=row.provenance | {"inputs": inputs}, **more
    )


def shorten_inputs(audits: Sequence[ListedAudit]) -> None:
    """A long page gives each audit fewer, so that it stays small."""
    most = LISTED if len(audits) <= LISTED else INPUTS_IN_A_LONG_PAGE // len(audits)
    for audit in audits:
        del audit.batch_ids[most:], audit.provenance.inputs[most:]


def page_of_inputs(runtime: Runtime, caller: Caller, audit_id: str, query: InputListing) -> Page[ProvenanceInput]:
    audit = read_one(runtime, caller, models.Audit, audit_id)
    with runtime.db.read() as session:
        later = [one for one in input_ids(session, audit.id) if one > (query.starting_after or "")]
        records = [ProvenanceInput(**record_of(batch)) for batch in by_ids(session, later[: query.limit])]
    return Page(data=records, has_more=len(later) > query.limit)


def audit_json(runtime: Runtime, caller: Caller, audit_id: str) -> str:
    """The result is sent as it is stored, without being parsed. Polls that get no result are not logged."""
    with runtime.db.read() as session:
        audit = fetch(session, models.Audit, caller, audit_id)
        stored = select(models.Result.body).filter_by(audit_id=audit_id)
        result = session.scalar(stored) if audit.status == "succeeded" else None
        inputs = all_records(session, audit)
    if audit.status not in UNFINISHED:
        record_read(runtime, caller, audit)
    return f'{show_audit(audit, caller, inputs).model_dump_json()[:-1]},"result":{result or "null"}}}'


def _have_ended(runtime: Runtime, caller: Caller, table: Queued, ids: Sequence[str]) -> bool:
    waiting = select(table.id).where(table.id.in_(filter(is_id, ids)), table.status.in_(UNFINISHED))
    with runtime.db.read() as session:
        return session.scalar(waiting.where(table.project.in_(caller.projects)).limit(1)) is None


async def wait_for(
    runtime: Runtime, caller: Caller, wait: PreferredWait, *ids: str, table: Queued = models.Audit
) -> bool:
    return await wait.until(partial(_have_ended, runtime, caller, table, ids), ids[-1])


async def answer_queued(runtime: Runtime, caller: Caller, audit_id: str, wait: PreferredWait) -> Response:
    ended = await wait_for(runtime, caller, wait, audit_id)
    body = await run_in_threadpool(audit_json, runtime, caller, audit_id)
    return Response(body, 201 if ended else 202, {"Location": f"/v1/audits/{audit_id}"}, "application/json")
