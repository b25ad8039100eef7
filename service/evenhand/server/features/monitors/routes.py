from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from evenhand.report.work import series_chart
from evenhand.schemas.audit import Audit, ListedAudit
from evenhand.schemas.base import Page
from evenhand.schemas.monitor import (
    Backfill,
    Monitor,
    MonitorChange,
    MonitorListing,
    NewMonitor,
    Point,
    Run,
    SeriesChoice,
)
from evenhand.server.db import models
from evenhand.server.features.activity.service import create, read_one, read_page, record, record_read
from evenhand.server.features.audits.reading import QUEUED, answer_queued, wait_for
from evenhand.server.features.monitors import running, service
from evenhand.server.features.monitors.service import read_series
from evenhand.server.ids import now
from evenhand.server.web.auth import Reader, Running, Writer
from evenhand.server.web.idempotency import Idempotent
from evenhand.server.web.lookup import fetch
from evenhand.server.web.rendering import SVG, also, render
from evenhand.server.web.routing import api_router, preferred
from evenhand.server.web.waiting import Waiting

router = api_router("monitors")


@router.post("/monitors", status_code=201)
def create_monitor(
    caller: Writer, runtime: Running, attempt: Idempotent, body: NewMonitor, response: Response
) -> Monitor:
    def store(session: Session) -> str:
        monitor = models.Monitor(project=caller.project, state="ok")
        service.configure(runtime, session, caller, monitor, body.model_dump())
        return create(session, caller.actor, monitor).id

    made = attempt.once(store)
    response.headers["Location"] = f"/v1/monitors/{made}"
    with runtime.db.read() as session:
        return service.show_monitor(fetch(session, models.Monitor, caller, made))


@router.get("/monitors")
def list_monitors(caller: Reader, runtime: Running, query: Annotated[MonitorListing, Query()]) -> Page[Monitor]:
    return read_page(runtime, caller, models.Monitor, query, service.show_monitor)


@router.get("/monitors/{id}")
def get_monitor(caller: Reader, runtime: Running, id: str) -> Monitor:
    with runtime.db.read() as session:
        shown = service.show_monitor(monitor := fetch(session, models.Monitor, caller, id))
    record_read(runtime, caller, monitor)
    return shown


@router.patch("/monitors/{id}")
def change_monitor(caller: Writer, runtime: Running, id: str, body: MonitorChange) -> Monitor:
    """The state stays until the next run. Ticks that pass while it is paused are not run."""
    with runtime.db.write() as session:
        monitor = fetch(session, models.Monitor, caller, id, lock=True)
        service.configure(runtime, session, caller, monitor, body.model_dump(exclude_unset=True))
        record(session, caller.actor, "change", monitor)
        return service.show_monitor(monitor)


@router.delete("/monitors/{id}", status_code=204)
def delete_monitor(caller: Writer, runtime: Running, id: str) -> None:
    """Its audits stay."""
    with runtime.db.write() as session:
        session.delete(monitor := fetch(session, models.Monitor, caller, id, lock=True))
        record(session, caller.actor, "delete", monitor)


@router.post("/monitors/{id}/run", status_code=202, response_model=Audit, responses=QUEUED)
async def run_monitor(
    caller: Writer, runtime: Running, attempt: Idempotent, wait: Waiting, id: str, body: Run | None = None
) -> Response:
    """A tick later than any so far can alert. An earlier or repeated one replaces its point, and never alerts."""
    asked_at = now()  # Rows that arrive during the sealing are then after the window.
    await run_in_threadpool(running.seal_for, runtime, caller, id)
    made = await run_in_threadpool(
        attempt.once, partial(running.run_now, runtime, caller, id, body.at if body else None, asked_at)
    )
    return await answer_queued(runtime, caller, made, wait)


@router.post(
    "/monitors/{id}/backfill",
    status_code=202,
    responses={201: {"model": Page[ListedAudit], "description": "They have all ended."}},
)
async def backfill_monitor(
    caller: Writer,
    runtime: Running,
    attempt: Idempotent,
    wait: Waiting,
    id: str,
    body: Backfill,
    response: Response,
) -> Page[ListedAudit]:
    """Queues an audit for each past tick of the schedule in that time. None of them alerts."""
    await run_in_threadpool(running.seal_for, runtime, caller, id)
    made = await run_in_threadpool(attempt.once, partial(running.backfill, runtime, caller, id, body))
    audits = partial(running.backfilled, runtime, made)
    listed = await run_in_threadpool(audits)
    if await wait_for(runtime, caller, wait, *(audit.id for audit in listed)):
        response.status_code, listed = 201, await run_in_threadpool(audits)
    return Page(data=listed, has_more=False)


@router.get("/monitors/{id}/series", response_model=Page[Point], responses=also(SVG))
async def get_series(
    caller: Reader, runtime: Running, id: str, query: Annotated[SeriesChoice, Query()], request: Request
) -> Page[Point] | Response:
    """Each figure over time, oldest first, with its interval and verdict; with `Accept: image/svg+xml`, a chart."""
    monitor = await run_in_threadpool(read_one, runtime, caller, models.Monitor, id)
    series = await run_in_threadpool(read_series, runtime, id, query)
    for point in series.data:
        point.figures = list(filter(query.matches, point.figures))
    return (
        await render(request, series_chart(series.data, query, monitor.time_zone), SVG)
        if preferred(request, SVG)
        else series
    )
