import threading
from contextlib import suppress
from typing import Literal

from anyio import from_thread
from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from sqlalchemy import delete, exc, insert

from evenhand import __version__
from evenhand.errors import ProblemError
from evenhand.schemas.base import Output
from evenhand.server.db.database import outage
from evenhand.server.db.models import Heartbeat
from evenhand.server.features.health.prometheus import DatabaseUp, StoredState
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Running

router = APIRouter(tags=["health"])
PROBE_SECONDS = 5

# One at a time, so that probes of a store that hangs cannot take up every thread.
_probing = threading.Lock()


class Health(Output):
    status: Literal["ok"]
    version: str


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def check_alive() -> Health:
    """The process is up."""
    return Health(status="ok", version=__version__)


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz")
def check_ready(runtime: Running) -> Health:
    """The database and the storage can be written, and the process is not draining."""
    require_ready(runtime)
    return Health(status="ok", version=__version__)


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(runtime: Running, request: Request) -> PlainTextResponse:
    """For Prometheus. With a key, it adds the monitors of the key's projects."""
    gate, stored = request.app.state.gate, b""
    # While the database is away, the counts of requests matter more than ever.
    with suppress(exc.DBAPIError, exc.TimeoutError):
        known = "Authorization" in request.headers or gate.is_open()
        caller = from_thread.run(gate.identify, request) if known else None
        projects = caller.projects if caller and caller.scope != "ingest" else ()
        with runtime.db.read() as session:
            stored = generate_latest(StoredState(session, projects))
    text = generate_latest(request.app.state.registry) + generate_latest(DatabaseUp(bool(stored))) + stored
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


def require_ready(runtime: Runtime) -> None:
    if runtime.draining.is_set():
        raise ProblemError("draining", "The process is shutting down.", 503)
    if not _probing.acquire(timeout=PROBE_SECONDS):
        raise ProblemError("not_ready", "The database or the storage has not answered the last probe yet.", 503)
    try:
        _probe(runtime)
    except Exception as error:
        unwritable = ProblemError("storage_unavailable", "The storage cannot be written and read.", 503)
        problem = error if isinstance(error, ProblemError) else outage(error) or unwritable
        raise ProblemError(problem.code, problem.detail, 503) from None
    finally:
        _probing.release()


def _probe(runtime: Runtime) -> None:
    """It writes, since a full or read-only database still answers a query."""
    runtime.require_disk()
    name = f".probe-{runtime.scratch.process_id}"
    with runtime.db.write() as session:
        session.execute(insert(Heartbeat).values(worker_id=name))
        session.execute(delete(Heartbeat).filter_by(worker_id=name))
    with runtime.scratch.folder() as scratch:
        (probe := scratch / "probe").write_bytes(bytes(4096))
        try:
            runtime.storage.put(name, probe)
            runtime.storage.local_paths([name], scratch)[0].stat()
        finally:
            runtime.storage.delete(name)
