"""The keyword arguments that go to a route as they are. A test holds them to the OpenAPI document."""

from collections.abc import Collection
from datetime import datetime
from typing import TypeAlias, TypedDict, TypeVar

from evenhand.schemas.audit import Status
from evenhand.schemas.batch import Kind
from evenhand.schemas.monitor import State
from evenhand.schemas.result import Verdict

Time = datetime | str
Value = TypeVar("Value")
OneOrMore: TypeAlias = Value | Collection[Value]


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
    sha256: OneOrMore[str] | None


class SpecFilters(Filters, total=False):
    name: OneOrMore[str] | None
    version: OneOrMore[int] | None
    sha256: OneOrMore[str] | None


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
    delay: str
    time_zone: str
    name: str | None
    paused: bool
