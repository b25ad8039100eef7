"""The log of who did what, and the reads and writes that leave an entry in it."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from evenhand.schemas.access import Action
from evenhand.schemas.base import Listing, Page
from evenhand.server.db.models import Key, LogEntry, Resource
from evenhand.server.logs import request_id
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.lookup import fetch, page, projects_asked_for

Row = TypeVar("Row", bound=Resource)
View = TypeVar("View", bound=BaseModel)


def record(session: Session, actor: str, action: Action, *rows: Resource) -> None:
    """Adds an entry to the activity log, in the same transaction as the change that it records."""
    for row in rows:
        # The admins of every project that a key covers learn of it.
        for project in row.projects if isinstance(row, Key) and action != "read" else [row.project]:
            _append(session, project, actor, action, row.id)


def create(session: Session, actor: str, row: Row) -> Row:
    session.add(row)
    record(session, actor, "create", row)
    session.flush()
    return row


def record_read(runtime: Runtime, caller: Caller, *rows: Resource) -> None:
    with runtime.db.write() as session:
        record(session, caller.actor, "read", *rows)


def record_list(runtime: Runtime, caller: Caller, projects: list[str], name: str) -> None:
    with runtime.db.write() as session:
        for project in projects:
            _append(session, project, caller.actor, "list", name)


def read_one(runtime: Runtime, caller: Caller, table: type[Row], wanted: str) -> Row:
    with runtime.db.read() as session:
        row = fetch(session, table, caller, wanted)
    record_read(runtime, caller, row)
    return row


def read_page(
    runtime: Runtime,
    caller: Caller,
    table: type[Row],
    query: Listing,
    show: Callable[[Row], View],
    *conditions: ColumnElement[bool],
) -> Page[View]:
    with runtime.db.read() as session:
        found = page(session, table, caller, query, show, *conditions)
    record_list(runtime, caller, projects_asked_for(caller, query), table.__tablename__)
    return found


def _append(session: Session, project: str, actor: str, action: Action, resource: str) -> None:
    session.add(LogEntry(project=project, actor=actor, action=action, resource=resource, request_id=request_id.get()))
