"""What Prometheus reads from the database. Whatever names a project or a model is shown only to its keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate
from typing import get_args

from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import func, select, true
from sqlalchemy.orm import Session

from evenhand.schemas.audit import UNFINISHED
from evenhand.schemas.monitor import State
from evenhand.server.db import models
from evenhand.server.features.audits.finishing import DURATION_BUCKETS
from evenhand.server.features.monitors.service import watched
from evenhand.server.ids import now, time_of

WHO = ["project", "model", "stream"]
UNMET_AFTER = timedelta(seconds=5)
MONITOR_LABELS = ["project", "monitor", "model", "stream"]
FIGURE_LABELS = [*MONITOR_LABELS, "metric", "attributes", "context", "class", "field"]


@dataclass(frozen=True)
class DatabaseUp:
    up: bool

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("evenhand_database_up", "1 if the database answered this scrape.", self.up)


@dataclass(frozen=True)
class StoredState:
    session: Session
    projects: tuple[str, ...]

    def collect(self) -> Iterator[Metric]:
        yield from self._queue()
        yield self._durations()
        if self.projects:
            yield from self._monitors()
            yield from self._waiting()

    def _queue(self) -> Iterator[Metric]:
        audit = models.Audit
        waiting = select(audit.status, func.count(), func.min(audit.id)).where(audit.status.in_(UNFINISHED))
        found = {
            status: (count, first) for status, count, first in self.session.execute(waiting.group_by(audit.status))
        }
        depth = GaugeMetricFamily("evenhand_queue_depth", "Unfinished audits.", labels=["status"])
        for status in UNFINISHED:
            depth.add_metric([status], found[status][0] if status in found else 0)
        yield depth
        age = (now() - time_of(found["queued"][1])).total_seconds() if "queued" in found else 0
        yield GaugeMetricFamily("evenhand_queue_age_seconds", "How long the oldest queued audit has waited.", age)
        # With no worker left, no tick is even queued, so the queue looks well and every monitor keeps its state.
        due = self.session.scalar(select(func.min(models.Monitor.next_tick)))
        overdue = max((now() - due).total_seconds(), 0) if due else 0
        yield GaugeMetricFamily("evenhand_tick_overdue_seconds", "How long the oldest due tick has waited.", overdue)
        workers = self.session.scalar(select(func.count(models.Heartbeat.beats))) or 0
        yield GaugeMetricFamily("evenhand_workers", "Workers not known to be gone.", workers)

    def _durations(self) -> Metric:
        table = models.AuditDurations
        sums = select(table.status, table.bucket, func.sum(table.audits), func.sum(table.seconds))
        rows = self.session.execute(sums.group_by(table.status, table.bucket)).all()
        family = HistogramMetricFamily("evenhand_audit_duration_seconds", "From start to end.", labels=["status"])
        edges = [*map(str, DURATION_BUCKETS), "+Inf"]
        for status in ("succeeded", "failed", "cancelled"):
            counts = {bucket: int(audits) for of, bucket, audits, _ in rows if of == status}
            below = accumulate(counts.get(bucket, 0) for bucket in range(len(edges)))
            family.add_metric([status], list(zip(edges, below, strict=True)), sum(r[3] for r in rows if r[0] == status))
        return family

    def _waiting(self) -> Iterator[Metric]:
        post, half = models.Post, models.Half
        unmet = ~half.met & (half.arrived < now() - UNMET_AFTER)
        for name, about, table, total, chosen in (
            ("waiting_rows", "Posted rows that are in no batch yet.", post, func.sum(post.rows), true()),
            ("unmet_halves", "Logged requests and responses whose other half has not come.", half, func.count(), unmet),
        ):
            gauge, who = (
                GaugeMetricFamily(f"evenhand_{name}", about, labels=WHO),
                [getattr(table, part) for part in WHO],
            )
            for *labels, count in self.session.execute(
                select(*who, total).where(who[0].in_(self.projects), chosen).group_by(*who)
            ):
                gauge.add_metric(labels, float(count))
            yield gauge

    def _monitors(self) -> Iterator[Metric]:
        monitor = models.Monitor
        latest = select(monitor, models.Result.headlines).where(monitor.project.in_(self.projects))
        states = GaugeMetricFamily("evenhand_monitor_state", "1 for its state.", labels=[*MONITOR_LABELS, "state"])
        gauges = [
            GaugeMetricFamily(f"evenhand_monitor_{part}", f"The latest figure's {part}.", labels=FIGURE_LABELS)
            for part in ("value", "limit_min", "limit_max", "interval_low", "interval_high")
        ]
        times = GaugeMetricFamily(
            "evenhand_monitor_last_point_timestamp_seconds", "Its latest tick that has ended.", labels=MONITOR_LABELS
        )
        for row, headlines in self.session.execute(
            latest.outerjoin(models.Result, models.Result.audit_id == monitor.last_audit_id)
        ):
            who = [row.project, row.id, row.model, row.stream]
            for state in get_args(State):
                states.add_metric([*who, state], row.state == state)
            if row.last_audit and row.last_audit.tick:
                times.add_metric(who, row.last_audit.tick.timestamp())
            for figure in watched(headlines) if headlines else []:
                lists = [",".join(figure[part]) for part in ("attributes", "context")]
                labels = [*who, figure["metric"], *lists, figure["class"] or "", figure["field"]]
                for gauge, value in zip(
                    gauges, [figure["value"], figure["min"], figure["max"], *(figure["interval"] or [])], strict=False
                ):
                    if value is not None:
                        gauge.add_metric(labels, value)
        yield from (states, times, *gauges)
