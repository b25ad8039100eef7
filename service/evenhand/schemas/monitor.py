"""A monitor: a spec run on a schedule over a model's recent batches."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from evenhand.schemas.audit import Status
from evenhand.schemas.base import (
    AnyName,
    AnyOf,
    Change,
    Input,
    Listing,
    Name,
    Output,
    Parameters,
    Tables,
    Time,
    TimeZone,
)
from evenhand.schemas.headline import FigureChoice, Headline
from evenhand.schemas.result import Verdict

State = Literal["ok", "alerting", "no_data", "error"]
DURATION_PATTERN = (
    r"^P(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$"
)
Duration = Annotated[str, Field(max_length=50, description="ISO 8601, in weeks, days, hours, minutes and seconds.")]
Schedule = Annotated[Name, Field(description="Cron, with five fields.")]


class NewMonitor(Input):
    spec_id: Name
    model: Name
    schedule: Schedule
    window: Duration
    stream: Name = "default"
    tables: Tables = []
    delay: Duration = "P0D"
    time_zone: TimeZone = Field(default="UTC", description="An IANA zone, for the schedule and for days.")
    name: Name | None = None
    paused: bool = False


class MonitorChange(Change):
    nullable: ClassVar[tuple[str, ...]] = ("name",)

    spec_id: Name | None = None
    model: Name | None = None
    schedule: Schedule | None = None
    window: Duration | None = None
    stream: Name | None = None
    tables: Tables | None = None
    delay: Duration | None = None
    time_zone: TimeZone | None = None
    name: Name | None = None
    paused: bool | None = None


class Monitor(Output):
    id: str
    project: str
    name: str | None
    spec_id: str
    model: str
    stream: str
    tables: list[str] = []
    schedule: str
    time_zone: str
    window: str
    delay: str
    paused: bool
    state: State
    state_since: datetime | None = Field(default=None, description="The tick that began it. Null until a run has told.")
    state_audit_id: str | None = Field(default=None, description="That tick's audit.")
    next_tick: datetime | None
    last_audit_id: str | None = Field(description="Of the latest point that has ended; null before the first.")
    warnings: list[str]
    created_at: datetime


class MonitorListing(Listing):
    model: AnyName | None = None
    stream: AnyName | None = None
    spec_id: AnyName | None = None
    name: AnyName | None = None
    state: AnyOf[State] | None = None
    paused: AnyOf[bool] | None = None


class Run(Input):
    at: Time | None = Field(default=None, description="The tick; by default, now.")


class Backfill(Input):
    start: Time = Field(alias="from", description="Inclusive.")
    end: Time = Field(alias="to", description="Exclusive.")

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.start >= self.end:
            raise ValueError("`from` must come before `to`")
        return self


class SeriesQuery(Parameters):
    start: Time | None = Field(default=None, alias="from", description="Inclusive.")
    end: Time | None = Field(default=None, alias="to", description="Exclusive. To page back, give the first `at`.")
    metric: AnyName | None = None
    limit: int = Field(default=400, ge=1, le=1000, description="The latest so many points.")


class Point(Output):
    at: datetime
    audit_id: str
    status: Status
    verdict: Verdict | None
    state: State | None = Field(default=None, description="The monitor's, after this run. Null for a backfill.")
    people: int | None
    figures: list[Headline]


class SeriesChoice(SeriesQuery, FigureChoice):
    pass
