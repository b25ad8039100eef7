"""Erasing a batch: its bytes go, and a tombstone stays. Audits keep their results and digests."""

import sqlite3
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.schemas.audit import UNFINISHED
from evenhand.server.db import models
from evenhand.server.features.activity.service import record
from evenhand.server.features.audits.finishing import finish, without_values
from evenhand.server.features.batches.inputs import input_ids
from evenhand.server.features.batches.service import drop_blob, erased
from evenhand.server.ids import first_id_at, now
from evenhand.server.runtime import Runtime

HOUR = 3600 * 10**6


def erase(runtime: Runtime, batch_id: str, actor: str) -> models.Batch:
    """If the bytes cannot be deleted now, the tombstone stands and the sweep deletes them later."""
    with runtime.db.write() as session:
        batch = session.get_one(models.Batch, batch_id, with_for_update=True)
        if not batch.erased_at:
            batch.erased_at = now()
            session.add(models.PendingBlob(storage_key=batch.storage_key, project=batch.project, due_at=now()))
            record(session, actor, "erase", batch)
            _forget_names(batch)
            _blur_times(session, batch)
            _settle_audits(runtime, session, batch)
    drop_blob(runtime, batch.storage_key)
    with suppress(sqlite3.OperationalError):  # The sweep tries again.
        runtime.db.drop_old_pages(patience=2)
    return batch


def erase_expired(runtime: Runtime) -> None:
    if runtime.settings.retention_days is None:
        return
    oldest_kept = first_id_at(models.Batch.prefix, now() - timedelta(days=runtime.settings.retention_days))
    with runtime.db.read() as session:
        expired = session.scalars(
            select(models.Batch.id).filter_by(erased_at=None).where(models.Batch.id < oldest_kept)
        ).all()
    for batch_id in expired:
        if not runtime.draining.is_set():
            erase(runtime, batch_id, "retention")


def _forget_names(batch: models.Batch) -> None:
    """In a file with no header, what was taken for the names of the columns is the first person."""
    batch.columns = []
    batch.options = {name: value for name, value in batch.options.items() if name not in ("columns", "names")}


def _blur_times(session: Session, batch: models.Batch) -> None:
    """Windows still need to know that rows are gone, but the earliest and latest time are two of the cells."""
    for times in session.scalars(select(models.BatchTimes).filter_by(batch_id=batch.id)):
        times.earliest, times.latest = times.earliest // HOUR * HOUR, times.latest // HOUR * HOUR + HOUR - 1


def _settle_audits(runtime: Runtime, session: Session, batch: models.Batch) -> None:
    table = models.Audit
    around = (
        select(table)
        .filter_by(project=batch.project)
        .where(table.first_input <= batch.id, table.last_input >= batch.id)
    )
    affected = around.where(table.status.in_([*UNFINISHED, "failed"]))
    for audit in session.scalars(affected.order_by(table.id).with_for_update()).all():
        if batch.id not in input_ids(session, audit.id):
            continue
        if audit.status in UNFINISHED:
            finish(runtime, session, audit, erased(batch.id))
        elif audit.error:
            audit.error = without_values(audit.error)
