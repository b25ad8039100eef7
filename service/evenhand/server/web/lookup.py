"""Finding resources within the caller's projects, one at a time or a page at a time."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError, not_found
from evenhand.schemas.base import Listing, Page, Paging
from evenhand.server.db.models import Resource
from evenhand.server.ids import first_id_at, is_id
from evenhand.server.web.auth import Caller

Row = TypeVar("Row", bound=Resource)
View = TypeVar("View", bound=BaseModel)


def fetch(session: Session, table: type[Row], caller: Caller, wanted: str, lock: bool = False) -> Row:
    """Another project's id is as unknown as one that was never made."""
    row = session.get(table, wanted, with_for_update=lock or None) if is_id(wanted) else None
    if row is None or row.project not in caller.projects:
        raise not_found(table.noun, wanted)
    return row


def projects_asked_for(caller: Caller, query: Paging) -> list[str]:
    return [project for project in caller.projects if query.project is None or project in query.project]


def page(
    session: Session,
    table: type[Row],
    caller: Caller,
    query: Listing,
    show: Callable[[Row], View],
    *conditions: ColumnElement[bool],
) -> Page[View]:
    """Each field that a listing adds filters on the column of its name."""
    filters = query.model_dump(exclude=set(Listing.model_fields), exclude_none=True)
    matching = (getattr(table, name).in_(values) for name, values in filters.items())
    found = select(table).where(table.project.in_(projects_asked_for(caller, query)), *matching, *conditions)
    if query.starting_after:
        if not (is_id(query.starting_after) and query.starting_after.startswith(f"{table.prefix}_")):
            raise ProblemError("invalid_request", f"`starting_after` must be the id of the last {table.noun} listed.")
        found = found.where(table.id < query.starting_after)
    if query.created_after:
        found = found.where(table.id >= first_id_at(table.prefix, query.created_after + timedelta(microseconds=1)))
    if query.created_before:
        found = found.where(table.id < first_id_at(table.prefix, query.created_before))
    rows = session.scalars(found.order_by(table.id.desc()).limit(query.limit + 1)).all()
    return Page(data=[show(row) for row in rows[: query.limit]], has_more=len(rows) > query.limit)


def view(shape: type[View], row: Resource, **more: Any) -> View:
    """The row's columns that the shape has a field for, and `more`."""
    own = {name: getattr(row, name) for name in shape.model_fields if name in row.__table__.columns}
    return shape.model_validate(own | more)
