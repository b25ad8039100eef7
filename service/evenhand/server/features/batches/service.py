"""Turning a received file into a stored batch, so that a refusal or a crash at any point leaves nothing behind."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from evenhand.auditing.sources import StoredBatch
from evenhand.cells.text import name_key
from evenhand.errors import ProblemError
from evenhand.ingest.convert import STORAGE_VERSION, ConvertedFile, convert, convert_rows, file_digest
from evenhand.ingest.json_cursor import too_deep
from evenhand.schemas.batch import Batch, ReadOptions, Upload
from evenhand.server import processes
from evenhand.server.db import models
from evenhand.server.features.activity.service import create
from evenhand.server.features.batches.receiving import Received
from evenhand.server.ids import new_id, now
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.idempotency import Attempt
from evenhand.server.web.lookup import view

# Above this size, reading a file gives way to other work.
SMALL_FILE_BYTES = 2**20
# Up to this size, a request's inline rows are read in the API's own process.
FEW_INLINE_BYTES = 2**18
INLINE_ROWS_AT_ONCE = 2000
ORPHAN_AFTER = timedelta(hours=1)


@dataclass(frozen=True)
class Staged:
    """A file that has been read, but is not yet a batch."""

    received: Received
    upload: Upload
    converted: ConvertedFile
    key: str
    in_windows: bool = True
    # The id of a batch of posts, which tells when the last of them arrived.
    sealed_as: str | None = None


def lane_of(size: int) -> str:
    return "large" if size > SMALL_FILE_BYTES else "small"


def read_upload(runtime: Runtime, caller: Caller, received: Received, upload: Upload) -> Staged:
    """In a child process: a small file can be built to take any amount of memory."""
    work = partial(convert, received.path, received.path.parent, upload, runtime.settings)
    background = received.size > SMALL_FILE_BYTES
    # A shared child may have died of something else, so only a new one's death is blamed on the file.
    for reuse in (True, False):
        with suppress(processes.ProcessDiedError):
            converted = processes.run(work, runtime.settings, background, reuse=reuse)
            return Staged(received, upload, converted, new_key(caller))
    raise ProblemError("unreadable_file", "Reading the file crashed the reader. It is damaged or too large.")


def read_inline(
    runtime: Runtime, caller: Caller, rows: list[dict[str, Any]], upload: Upload, scratch: Path, in_child: bool
) -> Staged:
    runtime.require_disk()
    with (path := scratch / "upload").open("w", encoding="ascii") as file:
        try:
            for start in range(0, len(rows), INLINE_ROWS_AT_ONCE):
                some = json.dumps(rows[start : start + INLINE_ROWS_AT_ONCE], separators=(",", ":"))
                file.write(("," if start else "[") + some[1:-1])
        except RecursionError:
            raise too_deep(runtime.settings) from None
        file.write("]")
    received = Received(path, file_digest(path), path.stat().st_size)
    if in_child:
        rows.clear()  # The child reads the file.
        return read_upload(runtime, caller, received, upload)
    return Staged(received, upload, convert_rows(rows, scratch, runtime.settings), new_key(caller))


def new_key(caller: Caller) -> str:
    return f"{caller.project}/{now():%Y-%m}/{new_id('blob')}.parquet"


@contextmanager
def stored(runtime: Runtime, caller: Caller, staged: Staged, attempt: Attempt | None = None) -> Iterator[None]:
    """Stores the bytes, which are removed again unless `add_batch` is committed within the block."""
    with runtime.db.write() as session:
        session.add(models.PendingBlob(storage_key=staged.key, project=caller.project, due_at=now() + ORPHAN_AFTER))
    try:
        runtime.storage.put(staged.key, staged.converted.path)
        yield
    except BaseException:
        with suppress(Exception):  # The worker's sweep deletes whatever is left.
            drop_blob(runtime, staged.key)
        raise
    if attempt and attempt.replayed:
        drop_blob(runtime, staged.key)


def add_batch(session: Session, caller: Caller, staged: Staged) -> models.Batch:
    claim = delete(models.PendingBlob).filter_by(storage_key=staged.key).returning(models.PendingBlob.storage_key)
    if session.scalar(claim) is None:
        raise ProblemError("storage_unavailable", "Storing the file took too long. Send it again.", 503)
    upload, converted = staged.upload, staged.converted
    batch = models.Batch(
        id=staged.sealed_as,
        sealed=staged.sealed_as is not None,
        project=caller.project,
        **upload.model_dump(exclude=set(ReadOptions.model_fields)),
        in_windows=staged.in_windows,
        dated_by=_dated_by(converted),
        rows=converted.rows,
        bytes=staged.received.size,
        columns=[column.model_dump() for column in converted.columns],
        layout=converted.layout.model_dump(),
        options=upload.model_dump(include=set(ReadOptions.model_fields), exclude_none=True),
        sha256=staged.received.sha256,
        stored_sha256=converted.sha256,
        storage_key=staged.key,
        storage_version=STORAGE_VERSION,
    )
    create(session, caller.actor, batch)
    owner = {"batch_id": batch.id, "project": batch.project, "model": batch.model}
    for column, ranges in converted.time_ranges.items():
        session.add_all(
            models.BatchTimes(**owner, column_key=column_key(column), **found._asdict()) for found in ranges
        )
    return batch


def column_key(name: str) -> str:
    """A key for a column's name that is short enough for a database index, however long the name."""
    return hashlib.sha256(name_key(name).encode()).hexdigest()[:32]


def _dated_by(converted: ConvertedFile) -> str:
    """Only as many as an index holds. A batch is taken into a window by a column that is left out, and read."""
    read = [column for column in converted.columns if column.name in converted.time_ranges and column.type != "text"]
    return " ".join(sorted(column_key(column.name)[:10] for column in read)[:60])


def is_dated_by(dated_by: str, column: str) -> bool:
    return column_key(column)[:10] in dated_by.split()


def drop_blob(runtime: Runtime, key: str) -> None:
    """Deletes the bytes if no batch owns them. The lock waits for a commit that is still deciding that."""
    with runtime.db.read() as session:
        if session.get(models.PendingBlob, key, with_for_update=True) is None:
            return
    runtime.storage.delete(key)
    with runtime.db.write() as session:
        session.execute(delete(models.PendingBlob).filter_by(storage_key=key))


def drop_due_blobs(runtime: Runtime) -> None:
    with runtime.db.read() as session:
        due = session.scalars(select(models.PendingBlob.storage_key).where(models.PendingBlob.due_at <= now())).all()
    for key in due:
        drop_blob(runtime, key)


def require_rows(batch: models.Batch, status: int = 410) -> None:
    if batch.erased_at:
        raise erased(batch.id, status)


def erased(batch_id: str, status: int = 410) -> ProblemError:
    return ProblemError("batch_erased", f"The rows of batch {batch_id} have been erased.", status, batch_id=batch_id)


def as_stored(batch: models.Batch) -> StoredBatch:
    return StoredBatch(
        batch.id,
        batch.storage_key,
        batch.rows,
        batch.columns,
        batch.kind,
        batch.stored_sha256,
        batch.model_version,
        batch.table,
        batch.sealed,
        batch.options,
    )


def show_batch(batch: models.Batch) -> Batch:
    return view(Batch, batch, **batch.layout)
