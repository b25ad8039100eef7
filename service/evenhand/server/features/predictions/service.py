"""Rows wait in the database until they are sealed into a batch."""

import json
import time
from typing import Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from evenhand.cells.text import name_key
from evenhand.errors import ProblemError
from evenhand.ingest.json_tables import check_rows
from evenhand.limits import Limits
from evenhand.schemas.batch import split_record
from evenhand.schemas.prediction import Posting
from evenhand.server.db.models import Json, Post
from evenhand.server.ids import microseconds, now
from evenhand.server.runtime import Runtime
from evenhand.server.web.together import Together

COUNTED_EVERY_SECONDS = 5
_INSERT = insert(Post.__table__)  # type: ignore[arg-type]


def as_post(project: str, posting: Posting, rows: list[Json], limits: Limits) -> Json:
    """Whatever is acknowledged must be sealed later, so it is checked here as a batch's rows are."""
    if posting.columns:
        rows = [kept(row, split_record(posting.columns)) for row in rows]
    if not (rows := [row for row in rows if any(value is not None for value in row.values())]):
        which = "any of `columns`" if posting.columns else "a value"
        raise ProblemError("empty_file", f"No row has {which}. Send an object, or a list of objects.")
    body = check_rows(rows, limits)
    own = posting.model_dump(exclude={"columns"}, exclude_none=True)
    where = {name: own.get(name) for name in ("model", "stream", "table")}
    return where | {
        "project": project,
        "destination": json.dumps(own),
        "rows": len(rows),
        "bytes": len(body),
        "body": body,
    }


def kept(row: Json, names: list[str]) -> Json:
    """The named values, each by its name or by a dotted path."""

    def reach(value: Any, path: str) -> Any:
        members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        for name, inner in members:
            if (key := name_key(str(name))) == path:
                return inner
            if path.startswith(f"{key}.") and (found := reach(inner, path[len(key) + 1 :])) is not None:
                return found
        return None

    return {name: value for name in names if (value := reach(row, name_key(name))) is not None}


def add_posts(session: Session, posts: list[Json]) -> None:
    # The time is taken inside the transaction, so that a window which ends later finds the rows committed.
    connection = session.connection()
    connection.execute(_INSERT, [post | {"arrived": microseconds(now())} for post in posts])


class Inbox:
    """Posts that come while one is being committed share the next transaction, and so its wait for the disk."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self.commit = runtime, Together(self._commit_all)
        self._backlogs: dict[str, tuple[float, int]] = {}

    def _commit_all(self, posts: list[Json]) -> list[ProblemError | None]:
        """Returns each post's refusal, if its project has no room."""
        refusals: dict[str, ProblemError] = {}
        for project in {post["project"] for post in posts}:
            try:
                self.require_room(project)
            except ProblemError as refusal:
                refusals[project] = refusal
        if taken := [post for post in posts if post["project"] not in refusals]:
            with self._runtime.db.write() as session:
                add_posts(session, taken)
        return [refusals.get(post["project"]) for post in posts]

    def require_room(self, project: str) -> None:
        self._runtime.require_disk()
        counted_at, posts = self._backlogs.get(project, (-COUNTED_EVERY_SECONDS, 0))
        if time.monotonic() - counted_at >= COUNTED_EVERY_SECONDS:
            self._backlogs[project] = time.monotonic(), posts
            with self._runtime.db.read() as session:
                posts = session.scalar(select(func.count()).where(Post.project == project)) or 0
            self._backlogs[project] = time.monotonic(), posts
        if posts >= self._runtime.settings.max_waiting_posts:
            detail = f"The project has {posts:,} posts that wait to be sealed. Check that a worker is up."
            raise ProblemError("queue_full", detail, 429, limit="EVENHAND_MAX_WAITING_POSTS", retry_after=10)
