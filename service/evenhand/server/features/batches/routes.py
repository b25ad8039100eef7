from functools import partial
from typing import Annotated, BinaryIO

from anyio import to_thread
from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import ValidationError

from evenhand.auditing.computation import AuditInputs, try_on
from evenhand.auditing.drafting.suggest import suggest_for_stored
from evenhand.auditing.perturb import write_perturbed
from evenhand.core.judging.digest import spec_digest
from evenhand.core.specs.resolve import resolve
from evenhand.schemas.base import Page
from evenhand.schemas.batch import Batch, BatchListing, Perturbation, Upload
from evenhand.schemas.refusals import invalid
from evenhand.schemas.spec import Spec, Suggestion, Trial
from evenhand.server import processes
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one, read_page
from evenhand.server.features.batches import service
from evenhand.server.features.batches.erasing import erase
from evenhand.server.features.batches.receiving import receive
from evenhand.server.features.batches.service import as_stored, require_rows, show_batch
from evenhand.server.web.auth import Admin, Reader, Running, Sender, Writer
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch
from evenhand.server.web.rendering import in_blocks
from evenhand.server.web.routing import api_router, preferred

router = api_router("batches")

_BYTES = {"type": "string", "format": "binary"}
_FILE = {
    "required": True,
    "description": "CSV, TSV, JSON, JSON Lines, Parquet, Arrow IPC or xlsx, plain or gzipped. The bytes tell which.",
    "content": {
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}},
        "text/csv": {"schema": {"type": "string"}, "example": "sex,hired\nfemale,yes\nfemale,no\nmale,yes\n"},
        "application/octet-stream": {"schema": _BYTES},
    },
}


@router.post("/batches", status_code=201, openapi_extra={"requestBody": _FILE})
async def create_batch(
    caller: Sender,
    runtime: Running,
    attempt: Idempotent,
    query: Annotated[Upload, Query()],
    request: Request,
    response: Response,
) -> Batch:
    """The body is the file. In a multipart form, the other fields are options, as in the query."""

    def store() -> Batch:
        if not (made := attempt.earlier()):
            staged = service.read_upload(runtime, caller, received, upload)
            with service.stored(runtime, caller, staged, attempt):
                made = attempt.once(lambda session: service.add_batch(session, caller, staged).id)
        with runtime.db.read() as session:
            return service.show_batch(fetch(session, models.Batch, caller, made))

    with runtime.scratch.folder() as scratch:
        received = await receive(request, runtime, scratch)
        try:
            upload = Upload.model_validate(query.model_dump(exclude_unset=True) | received.fields)
        except ValidationError as error:
            raise invalid(error) from None
        attempt.covers([received.sha256, received.fields])
        batch = await to_thread.run_sync(store, limiter=request.app.state.child_slots[service.lane_of(received.size)])
        await run_in_threadpool(received.path.unlink)  # Deleting gigabytes would stall the event loop.
    response.headers["Location"] = f"/v1/batches/{batch.id}"
    return batch


@router.get("/batches")
def list_batches(caller: Reader, runtime: Running, query: Annotated[BatchListing, Query()]) -> Page[Batch]:
    return read_page(runtime, caller, models.Batch, query, service.show_batch)


@router.get("/batches/{id}")
def get_batch(caller: Reader, runtime: Running, id: str) -> Batch:
    return service.show_batch(read_one(runtime, caller, models.Batch, id))


@router.get("/batches/{id}/suggested-spec")
async def suggest_spec(caller: Writer, runtime: Running, id: str, request: Request) -> Suggestion:
    """A draft for a person to correct. It quotes values from the rows, so a read key may not see it."""

    def suggest() -> Suggestion:
        service.require_rows(batch := read_one(runtime, caller, models.Batch, id))
        with runtime.scratch.folder() as scratch:
            (path,) = runtime.storage.local_paths([batch.storage_key], scratch)
            return processes.run(partial(suggest_for_stored, service.as_stored(batch), path), runtime.settings)

    return await to_thread.run_sync(suggest, limiter=request.app.state.child_slots["small"])


@router.post("/batches/{id}/trial")
async def try_spec(caller: Writer, runtime: Running, id: str, body: Spec, request: Request) -> Trial:
    """Reads the rows by a spec, and refuses it as an audit would. It measures nothing and stores nothing."""

    def attempt() -> Trial:
        spec = resolve(body, runtime.settings)
        service.require_rows(batch := read_one(runtime, caller, models.Batch, id))
        inputs = AuditInputs(spec, [as_stored(batch)], None, None, runtime.settings)
        with runtime.scratch.folder() as scratch:
            paths = runtime.storage.local_paths([batch.storage_key], scratch)
            processes.run(partial(try_on, inputs, paths), runtime.settings)
        return Trial(sha256=spec_digest(spec))

    return await to_thread.run_sync(attempt, limiter=request.app.state.child_slots["large"])


PARQUET = "application/vnd.apache.parquet"
_ROWS = {"content": {"text/csv": {"schema": {"type": "string"}}, PARQUET: {}}, "description": "The rows, in order."}


@router.get("/batches/{id}/perturbed", response_class=StreamingResponse, responses={200: _ROWS})
async def get_perturbed_rows(
    caller: Writer, runtime: Running, id: str, query: Annotated[Perturbation, Query()], request: Request
) -> StreamingResponse:
    """The batch's rows, each with another of the named columns' values. Score them for `discriminative_risk`.

    In CSV, text that a spreadsheet would run as a formula gets an apostrophe before it. Parquet is exact.
    """
    as_csv = not preferred(request, PARQUET)

    def write() -> BinaryIO:
        require_rows(batch := read_one(runtime, caller, models.Batch, id))
        runtime.require_disk()
        with runtime.scratch.folder() as scratch:
            (path,), target = runtime.storage.local_paths([batch.storage_key], scratch), scratch / "perturbed"
            work = partial(write_perturbed, as_stored(batch), path, query, target, as_csv, runtime.settings)
            processes.run(work, runtime.settings, background=True)
            return target.open("rb")  # It stays readable after its folder is gone.

    file = await to_thread.run_sync(write, limiter=request.app.state.child_slots["large"])
    return StreamingResponse(in_blocks(file), media_type="text/csv" if as_csv else PARQUET)


@router.delete("/batches/{id}")
def erase_batch(caller: Admin, runtime: Running, id: str) -> Batch:
    """Erases the rows and leaves a tombstone. Results stay, with the names of their groups and strata."""
    with runtime.db.read() as session:
        fetch(session, models.Batch, caller, id)
    return show_batch(erase(runtime, id, caller.actor))
