"""What callers pass to the client: its keyword arguments, and how they are checked and sent."""

import csv
import io
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, TypeAlias, TypedDict, TypeVar

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from evenhand.errors import ProblemError, quote
from evenhand.schemas.audit import NewAudit, Status
from evenhand.schemas.batch import Kind, ReadOptions
from evenhand.schemas.monitor import State
from evenhand.schemas.refusals import invalid
from evenhand.schemas.result import Verdict

Time = datetime | str
Value = TypeVar("Value")
OneOrMore: TypeAlias = Value | Collection[Value]


def jsonable(value: Any) -> Any:
    """With tuples, times, and numpy's and pandas' values as JSON has them."""
    return to_jsonable_python(value, fallback=lambda odd: odd.tolist() if hasattr(odd, "tolist") else str(odd))


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for an argument that was left out."""
    present = {name: value for name, value in fields.items() if value is not None}
    return {name: jsonable(dict(value) if isinstance(value, Mapping) else value) for name, value in present.items()}


def as_query(filters: Mapping[str, Any]) -> dict[str, Any]:
    """Each filter as one CSV record, so that a name may hold a comma and an empty list is not taken for no filter."""
    return {name: _record(value if isinstance(value, list) else [value]) for name, value in given(filters).items()}


def check_identity(identity: Mapping[str, Any], metadata: Mapping[str, Any] | None) -> None:
    """Refuses a bad model name or metadata before any row is sent or read."""
    try:
        NewAudit(spec_id="any", batch_ids=["any"], **given({**identity, "metadata": metadata}))
    except ValidationError as error:
        raise invalid(error) from None


def read_options(read: Mapping[str, Any] | None) -> ReadOptions:
    for name in set(read or {}) - set(ReadOptions.model_fields):
        detail = f"{quote(name)} is not an option for reading. Give any of {', '.join(ReadOptions.model_fields)}."
        raise ProblemError("unknown_field", detail)
    try:
        return ReadOptions.model_validate({name: _record(value) for name, value in given(read or {}).items()})
    except ValidationError as error:
        raise invalid(error) from None


def _record(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    csv.writer(text := io.StringIO()).writerow(value)
    return text.getvalue().removesuffix("\r\n")


class Filters(TypedDict, total=False):
    project: OneOrMore[str] | None
    created_after: Time | None
    created_before: Time | None


class AuditFilters(Filters, total=False):
    model: OneOrMore[str] | None
    model_version: OneOrMore[str] | None
    stream: OneOrMore[str] | None
    spec_id: OneOrMore[str] | None
    spec_name: OneOrMore[str] | None
    spec_version: OneOrMore[int] | None
    monitor_id: OneOrMore[str] | None
    status: OneOrMore[Status] | None
    verdict: OneOrMore[Verdict] | None


class BatchFilters(Filters, total=False):
    model: OneOrMore[str] | None
    model_version: OneOrMore[str] | None
    stream: OneOrMore[str] | None
    kind: OneOrMore[Kind] | None
    table: OneOrMore[str] | None
    sha256: OneOrMore[str] | None


class SpecFilters(Filters, total=False):
    name: OneOrMore[str] | None
    version: OneOrMore[int] | None
    sha256: OneOrMore[str] | None
    named: OneOrMore[bool] | None


class MonitorFilters(Filters, total=False):
    model: OneOrMore[str] | None
    stream: OneOrMore[str] | None
    spec_id: OneOrMore[str] | None
    name: OneOrMore[str] | None
    state: OneOrMore[State] | None
    paused: OneOrMore[bool] | None


class MonitorChanges(TypedDict, total=False):
    spec_id: str
    model: str
    schedule: str
    window: str
    stream: str
    tables: list[str]
    delay: str
    time_zone: str
    name: str | None
    paused: bool
