"""`Idempotency-Key`: a request that is sent again makes nothing new."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable
from datetime import timedelta
from typing import Annotated, Any

from fastapi import Depends, Header, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError
from evenhand.server.db.database import Database, insert
from evenhand.server.db.models import IdempotencyKey
from evenhand.server.ids import now

KEPT_FOR = timedelta(days=7)


class _LostRaceError(Exception):
    """Another process committed the same key first."""


class Attempt:
    """Only digests are stored, and only in the transaction that makes the resource."""

    def __init__(self, database: Database, project: str, key: str | None, request: Any) -> None:
        self._database, self._project, self._key = database, project, key
        self._request = _digest(request)
        self.replayed = False

    def covers(self, more: Any) -> None:
        """Adds a body that was streamed to what a replay must repeat."""
        self._request = _digest([self._request, more])

    def stored(self) -> IdempotencyKey | None:
        if self._key is None:
            return None
        with self._database.read() as session:
            stored = session.get(IdempotencyKey, (self._project, self._key))
        return stored if stored and stored.created_at > now() - KEPT_FOR else None

    def earlier(self) -> str | None:
        """The id of what this request made before."""
        if not (stored := self.stored()):
            return None
        if stored.request_sha256 != self._request:
            raise ProblemError(
                "idempotency_mismatch", "This Idempotency-Key was used for another request. Use a new one."
            )
        self.replayed = True
        return stored.resource_id

    def once(self, make: Callable[[Session], str]) -> str:
        """Runs `make` in a transaction, unless it has been run. Returns the id of what it made."""
        if made := self.earlier():
            return made
        try:
            with self._database.write() as session:
                self._record(session, made := make(session))
        except _LostRaceError:
            return self.once(make)
        return made

    def _record(self, session: Session, made: str) -> None:
        if self._key is None:
            return
        values = {"request_sha256": self._request, "resource_id": made, "created_at": now()}
        claim = insert(session, IdempotencyKey).values(project=self._project, route_and_key_sha256=self._key, **values)
        expired = IdempotencyKey.created_at <= now() - KEPT_FOR
        claim = claim.on_conflict_do_update(
            index_elements=["project", "route_and_key_sha256"], set_=values, where=expired
        )
        if session.scalar(claim.returning(IdempotencyKey.resource_id)) is None:
            raise _LostRaceError


def forget_expired(database: Database) -> None:
    with database.write() as session:
        session.execute(delete(IdempotencyKey).where(IdempotencyKey.created_at <= now() - KEPT_FOR))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


async def _attempt(
    request: Request,
    given: Annotated[
        str | None,
        Header(alias="Idempotency-Key", min_length=1, max_length=255, description="Makes a retry safe, for 7 days."),
    ] = None,
) -> AsyncIterator[Attempt]:
    database, project = request.app.state.runtime.db, request.state.caller.project
    if given is None:
        yield Attempt(database, project, None, None)
        return
    key = _digest([project, request.url.path, given])
    # An upload's body is no JSON, and is added once it has arrived.
    sent = sorted(request.query_params.items()), getattr(request, "_json", None)
    attempt = await run_in_threadpool(Attempt, database, project, key, sent)
    in_flight: set[str] = request.app.state.in_flight
    if key in in_flight:
        if not await run_in_threadpool(attempt.stored):
            raise ProblemError("idempotency_in_flight", "A request with this Idempotency-Key is under way.", 409)
        yield attempt
        return
    in_flight.add(key)
    try:
        yield attempt
    finally:
        in_flight.discard(key)


Idempotent = Annotated[Attempt, Depends(_attempt, scope="function")]
