"""A monitor's figures over time."""

from sqlalchemy import select

from evenhand.schemas.monitor import Point, SeriesQuery
from evenhand.schemas.paging import Page
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_one
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller


def read_series(runtime: Runtime, caller: Caller, monitor_id: str, query: SeriesQuery) -> Page[Point]:
    """The latest points, oldest first."""
    read_one(runtime, caller, models.Monitor, monitor_id)
    point, audit = models.MonitorPoint, models.Audit
    found = select(point.tick, audit.id, audit.status, audit.verdict, models.Result.headlines).select_from(point)
    found = found.join(audit).outerjoin(models.Result).where(point.monitor_id == monitor_id)
    if query.start:
        found = found.where(point.tick >= query.start)
    if query.end:
        found = found.where(point.tick < query.end)
    with runtime.db.read() as session:
        rows = session.execute(found.order_by(point.tick.desc()).limit(query.limit + 1)).all()
    points = [
        {"at": tick, "audit_id": audit_id, "status": status, "verdict": verdict, **_figures(headlines, query.metric)}
        for tick, audit_id, status, verdict, headlines in reversed(rows[: query.limit])
    ]
    return Page(data=[Point.model_validate(point) for point in points], has_more=len(rows) > query.limit)


def watched(headlines: models.Json) -> list[models.Json]:
    """Each measurement's value or FairRate, and any form that a rule is on."""
    return [figure for figure in headlines["figures"] if figure["field"] in ("value", "fair_rate") or figure["verdict"]]


def _figures(headlines: models.Json | None, metrics: list[str] | None) -> models.Json:
    if headlines is None:
        return {"people": None, "figures": []}
    figures = [figure for figure in watched(headlines) if metrics is None or figure["metric"] in metrics]
    return {"people": headlines["people"], "figures": figures}
