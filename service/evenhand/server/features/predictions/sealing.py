"""Sealing posts into a batch. One transaction deletes the posts and adds the batch, so a row is in just one."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import ColumnElement, and_, delete, func, or_, select

from evenhand.errors import ProblemError
from evenhand.ingest.convert import convert_posts
from evenhand.schemas.batch import Upload
from evenhand.server import processes
from evenhand.server.db.models import Batch, Post
from evenhand.server.features.batches import service as batches
from evenhand.server.features.batches.inputs import in_chunks
from evenhand.server.features.batches.receiving import Received
from evenhand.server.ids import microseconds, new_id, now
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller

ACTOR = "sealing"
MOST_ROWS, MOST_BYTES = 100_000, 2**25


class _TakenMeanwhileError(Exception):
    """Another process sealed some of the same posts first."""


def seal_due(runtime: Runtime) -> None:
    settings = runtime.settings
    longest = timedelta(seconds=min(settings.seal_seconds, (settings.retention_days or 1000) * 86_400))
    due = or_(
        func.min(Post.arrived) <= microseconds(now() - longest),
        func.sum(Post.rows) >= MOST_ROWS,
        func.sum(Post.bytes) >= MOST_BYTES,
    )
    lanes = select(Post.project, Post.destination).group_by(Post.project, Post.destination).having(due)
    while not runtime.draining.is_set():
        with runtime.db.read() as session:
            found = session.execute(lanes).all()
        if not found:
            return
        for project, destination in found:
            _seal(runtime, project, destination)


def seal_for_window(runtime: Runtime, project: str, model: str, stream: str, tables: Sequence[str] = ()) -> list[str]:
    """Everything that was acknowledged before this call is then in a batch. Returns the batches that it made."""
    own: ColumnElement[bool] = or_(and_(Post.model == model, Post.stream == stream), Post.table.in_(tables))
    waiting = select(Post.destination).where(Post.project == project, own, Post.arrived <= microseconds(now())).limit(1)
    made: list[str] = []
    while True:
        with runtime.db.read() as session:
            destination = session.scalar(waiting)
        if destination is None:
            return made
        made += _seal(runtime, project, destination)


def _seal(runtime: Runtime, project: str, destination: str, most_posts: int = MOST_ROWS) -> list[str]:
    upload, caller = Upload.model_validate_json(destination), Caller(ACTOR, "write", (project,))
    with runtime.scratch.folder() as scratch:
        ids, arrived, received = _copied(runtime, project, destination, most_posts, scratch / "posts")
        if not ids:
            return []
        try:
            work = partial(convert_posts, received.path, scratch, upload, runtime.settings)
            converted = processes.run(work, runtime.settings, reuse=received.size < batches.SMALL_FILE_BYTES)
        except ProblemError as problem:
            # Each post is within the limits, but together they may name too many columns.
            if problem.status >= 500 or len(ids) == 1:
                raise
            return _seal(runtime, project, destination, len(ids) // 2)
        staged = batches.Staged(
            received, upload, converted, batches.new_key(caller), sealed_as=new_id(Batch.prefix, arrived)
        )
        with suppress(_TakenMeanwhileError), batches.stored(runtime, caller, staged), runtime.db.write() as session:
            for some in in_chunks(ids):
                if session.connection().execute(delete(Post).where(Post.id.in_(some))).rowcount != len(some):
                    raise _TakenMeanwhileError
            return [batches.add_batch(session, caller, staged).id]
    return []


def _copied(runtime: Runtime, project: str, destination: str, most: int, path: Path) -> tuple[list[int], int, Received]:
    """Writes the oldest posts to a file, one to a line. Returns their ids, and when the last of them arrived."""
    oldest = select(Post.id, Post.arrived, Post.rows, Post.body).filter_by(project=project, destination=destination)
    ids, last, rows, digest = list[int](), 0, 0, hashlib.sha256()
    with runtime.db.read() as session, path.open("wb") as file:
        for post in session.connection().execute(oldest.order_by(Post.id).limit(most).execution_options(yield_per=500)):
            file.write(line := f"[{post.arrived},{post.body}]\n".encode())
            digest.update(line)
            ids.append(post.id)
            last, rows = max(last, post.arrived), rows + post.rows
            if rows >= MOST_ROWS or file.tell() >= MOST_BYTES:
                break
    return ids, last, Received(path, digest.hexdigest(), path.stat().st_size)
