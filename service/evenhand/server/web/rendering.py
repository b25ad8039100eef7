"""Answers that are pages, charts or tables. A child process makes them, within the limits on time and memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

from anyio import to_thread
from fastapi import Request, Response

from evenhand.errors import ProblemError
from evenhand.report.style import CHART_POLICY, POLICY
from evenhand.server import processes
from evenhand.server.db import models
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch

HTML, CSV, SVG = "text/html", "text/csv", "image/svg+xml"


def also(kind: str) -> dict[int | str, dict[str, Any]]:
    """Documents a type that `Accept` may ask for."""
    return {200: {"content": {kind: {"schema": {"type": "string"}}}}}


def require_result(runtime: Runtime, caller: Caller, audit_id: str) -> models.Audit:
    with runtime.db.read() as session:
        audit = fetch(session, models.Audit, caller, audit_id)
    if audit.status != "succeeded":
        advice = "Ask for its JSON to see why." if audit.finished_at else "Send `Prefer: wait=60`, or ask again later."
        raise ProblemError("no_result", f"Audit {audit.id} has no result: its status is {audit.status}. {advice}", 409)
    return audit


async def render(request: Request, work: Callable[[], str], kind: str, disposition: str = "inline") -> Response:
    state = request.app.state
    text = await to_thread.run_sync(
        partial(processes.run, work, state.runtime.settings), limiter=state.child_slots["drawing"]
    )
    headers = {"Content-Security-Policy": CHART_POLICY if kind == SVG else POLICY, "Content-Disposition": disposition}
    return Response(text, headers=headers, media_type=kind)


def in_blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, 2**20), b"")
