"""Resolves a window to batches by ranges of indexes, so that the history outside it costs nothing."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError, not_found
from evenhand.schemas.audit import Window
from evenhand.schemas.batch import ARRIVAL
from evenhand.schemas.context import ContextSchema
from evenhand.server.db.models import Batch, BatchTimes
from evenhand.server.features.batches.inputs import by_ids
from evenhand.server.features.batches.service import column_key, is_dated_by
from evenhand.server.features.predictions.kserve import count_unmet
from evenhand.server.ids import first_id_at, microseconds

Conditions = list[ColumnElement[bool]]
# Labels come after their predictions, but the job that uploads them may run first.
LABELS_AHEAD = timedelta(days=1)


class Found(NamedTuple):
    batches: list[Batch]
    erased_rows: int
    erased_labels: int = 0
    unmet_halves: int = 0


def batches_in(session: Session, project: str, window: Window, schema: ContextSchema) -> Found:
    if schema.time and (window.start or window.end):
        candidates = [
            *_overlapping(session, project, window, schema.time, schema.time_zone),
            *_undated(session, project, window, schema.time),
        ]
    else:
        arrived = _arrived(window.start, window.end)
        whole = select(Batch).where(*_of(project, window, "predictions"), *arrived).filter_by(sealed=False)
        posted = _overlapping(session, project, window, ARRIVAL, "UTC")
        candidates = [*session.scalars(whole), *(batch for batch in posted if batch.sealed)]
    predictions = list({batch.id: batch for batch in candidates if _belongs(batch, window)}.values())
    left = [batch for batch in predictions if not batch.erased_at]
    labels = _labels_for(session, project, window, left) if left and schema.id and schema.label else []
    joined = labels + list(_attributes(session, project, window.tables if left else []))
    kept = sorted(left + [batch for batch in joined if not batch.erased_at], key=lambda batch: batch.id)
    erased_rows, erased_joins = (sum(batch.rows for batch in kind if batch.erased_at) for kind in (predictions, joined))
    unmet = count_unmet(session, project, window.model, window.stream, window.start, window.end)
    return Found(kept, erased_rows, erased_joins, unmet)


def _overlapping(session: Session, project: str, window: Window, column: str, zone: str) -> list[Batch]:
    times, ids = BatchTimes, list[str]()
    for has_offset, clock in ((True, ZoneInfo("UTC")), (False, ZoneInfo(zone))):
        found = select(times.batch_id).filter_by(
            project=project, model=window.model, column_key=column_key(column), has_offset=has_offset
        )
        if (longest := session.scalar(found.with_only_columns(func.max(times.span)))) is None:
            continue
        if window.start:
            found = found.where(times.latest >= min(_on_the_clock(window.start, clock)))
        if window.end:
            end = max(_on_the_clock(window.end, clock))
            # The second follows from the first, and ends the scan of the index.
            found = found.where(times.earliest < end, times.latest < end + longest)
        ids += session.scalars(found).all()
    return by_ids(session, ids)


def _on_the_clock(moment: datetime, clock: ZoneInfo) -> list[int]:
    """Near a change of the clocks, by the offset on either side of it."""
    offsets = ((moment + timedelta(hours=hours)).astimezone(clock).utcoffset() for hours in (-2, 2))
    return [microseconds(moment + (offset or timedelta())) for offset in offsets]


def _undated(session: Session, project: str, window: Window, column: str) -> Iterator[Batch]:
    """Rows whose time cannot be read may belong to any time before they came. The audit then says what is wrong."""
    own = _of(project, window, "predictions")
    first = select(Batch.dated_by).where(*own).order_by(Batch.dated_by).limit(1)
    dated_by = session.scalar(first)
    while dated_by is not None:
        if not is_dated_by(dated_by, column):
            since = select(Batch).where(*own, Batch.dated_by == dated_by, *_arrived(window.start, None))
            for batch in session.scalars(since).all():
                # Erasing it is the remedy, and costs only the window in which it arrived.
                if not (batch.erased_at and window.end and batch.created_at >= window.end):
                    yield batch
        dated_by = session.scalar(first.where(Batch.dated_by > dated_by))


def _labels_for(session: Session, project: str, window: Window, predictions: list[Batch]) -> list[Batch]:
    """However late they came, and whichever version of the model was current by then."""
    since = window.start and min(window.start, *(batch.created_at for batch in predictions))
    found = select(Batch).where(*_of(project, window, "labels"), *_arrived(since and since - LABELS_AHEAD, None))
    # Retention erases the labels of the days before, which is no loss to this window.
    return [batch for batch in session.scalars(found) if not (batch.erased_at and since and batch.created_at < since)]


def _attributes(session: Session, project: str, tables: list[str]) -> Iterator[Batch]:
    """Whenever they came. An erased one is a loss only if no later one is left, since the latest row wins."""
    for table in dict.fromkeys(tables):
        own = session.scalars(select(Batch).filter_by(project=project, table=table).order_by(Batch.id)).all()
        newest = max((batch.id for batch in own if not batch.erased_at), default="")
        yield from (batch for batch in own if not batch.erased_at or batch.id > newest)


def require_tables(session: Session, project: str, tables: list[str], schema: ContextSchema) -> None:
    if tables and not schema.person:
        raise ProblemError("missing_input", "`tables` are joined on `person`. Declare that column in the spec.")
    for table in tables:
        if not session.scalar(select(Batch.id).filter_by(project=project, table=table).limit(1)):
            raise not_found("table of attributes", table)


def _belongs(batch: Batch, window: Window) -> bool:
    same_version = window.model_version in (None, batch.model_version)
    return batch.in_windows and batch.kind == "predictions" and batch.stream == window.stream and same_version


def _of(project: str, window: Window, kind: str) -> Conditions:
    return [Batch.project == project, Batch.model == window.model, Batch.stream == window.stream, Batch.kind == kind]


def _arrived(start: datetime | None, end: datetime | None) -> Conditions:
    after = [Batch.id >= first_id_at(Batch.prefix, start)] if start else []
    return after + ([Batch.id < first_id_at(Batch.prefix, end)] if end else [])
