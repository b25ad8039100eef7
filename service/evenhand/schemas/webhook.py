"""Webhooks, and the messages sent to them."""

import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from evenhand.schemas.audit import Status
from evenhand.schemas.base import AnyOf, Change, Input, Listing, Name, Output
from evenhand.schemas.monitor import State
from evenhand.schemas.result import Interval, Verdict

Event = Literal[
    "audit.succeeded", "audit.failed", "monitor.alerting", "monitor.recovered", "monitor.no_data", "monitor.error"
]
Url = Annotated[str, Field(max_length=2000, pattern=r"^https?://[^\x00-\x20\x7f]+$")]
Events = Annotated[list[Event], Field(min_length=1, max_length=20)]
Format = Literal["standard", "slack"]
Models = Annotated[list[Name], Field(max_length=200, description="Only events about these models. By default, all.")]


def _not_our_own(headers: dict[str, str]) -> dict[str, str]:
    for name in headers:
        if re.fullmatch(r"host|connection|te|upgrade|expect|transfer-encoding|(content|webhook)-.*", name.lower()):
            raise ValueError(f"Evenhand sets the header {name} itself")
    return headers


Headers = Annotated[
    dict[
        Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")],
        Annotated[str, Field(pattern=r"^[!-~]([ -~]{0,4000}[!-~])?$")],
    ],
    Field(max_length=20, description="Sent with each message. Their values are never shown."),
    AfterValidator(_not_our_own),
]
DeliveryStatus = Literal["pending", "delivered", "failed"]


class NewWebhook(Input):
    url: Url
    events: Events
    format: Format = "standard"
    headers: Headers = {}
    models: Models = []
    paused: bool = False


class WebhookChange(Change):
    url: Url | None = None
    events: Events | None = None
    format: Format | None = None
    headers: Headers | None = None
    models: Models | None = None
    paused: bool | None = None


class Webhook(Output):
    id: str
    project: str
    url: str
    events: list[Event]
    format: Format
    header_names: list[str]
    models: list[str]
    paused: bool = Field(description="A receiver that answers 410 pauses it.")
    created_at: datetime


class CreatedWebhook(Webhook):
    secret: str | None = Field(description="For checking signatures. Shown once: a replay has null.")


class UnmetCheck(Output):
    rule: str
    metric: str
    attributes: list[str]
    context: list[str]
    class_: str | None = Field(default=None, alias="class")
    stratum: list[str | None] | None = None
    worse_off: list[str] | None = Field(description="The group, where one can be named.")
    field: str
    value: float | None
    interval: Interval | None
    min: float | None
    max: float | None
    evidence: str
    severity: str
    outcome: Verdict
    reason_code: str
    sentence: str


class MessageData(Output):
    audit_id: str
    project: str
    monitor_id: str | None
    monitor_name: str | None = None
    spec_id: str
    model: str | None
    model_version: str | None
    stream: str | None
    status: Status
    verdict: Verdict | None
    tick: datetime | None
    backfill: bool
    error_code: str | None
    link: str | None = Field(default=None, description="To the report, if EVENHAND_PUBLIC_URL is set.")
    checks: list[UnmetCheck] = Field(default=[], description="Up to 20 that did not pass, the worst first.")
    state: State | None = Field(default=None, description="For a monitor's event.")
    previous_state: State | None = None
    test: bool = False


class Message(Output):
    type: Event
    timestamp: datetime
    data: MessageData


class Attempt(Output):
    at: datetime
    status: int | None = Field(description="The receiver's HTTP status.")
    error: Literal["target_refused", "unreachable", "timeout"] | None


class Delivery(Output):
    id: str = Field(description="Sent as `webhook-id`, the same on every attempt.")
    webhook_id: str
    event: Event
    payload: Message
    status: DeliveryStatus
    attempts: list[Attempt]
    next_attempt_at: datetime | None
    created_at: datetime


class DeliveryListing(Listing):
    event: AnyOf[Event] | None = None
    status: AnyOf[DeliveryStatus] | None = None
