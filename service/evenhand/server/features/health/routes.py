from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from sqlalchemy import exc

from evenhand import __version__
from evenhand.schemas.base import Output
from evenhand.server.features.health.prometheus import DatabaseUp, StoredState
from evenhand.server.features.health.readiness import require_ready
from evenhand.server.web.auth import Running

router = APIRouter(tags=["health"])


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
        projects = gate.identify(request).projects if "Authorization" in request.headers or gate.is_open() else ()
        with runtime.db.read() as session:
            stored = generate_latest(StoredState(session, projects))
    text = generate_latest(request.app.state.registry) + generate_latest(DatabaseUp(bool(stored))) + stored
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
