"""Webhooks, and the messages sent to them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from evenhand.schemas.base import AnyOf, Change, Input, Listing, Output

Event = Literal[
    "audit.succeeded", "audit.failed", "monitor.alerting", "monitor.recovered", "monitor.no_data", "monitor.error"
]
Url = Annotated[str, Field(max_length=2000, pattern=r"^https?://[^\x00-\x20\x7f]+$")]
Events = Annotated[list[Event], Field(min_length=1, max_length=20)]
DeliveryStatus = Literal["pending", "delivered", "failed"]


class NewWebhook(Input):
    url: Url
    events: Events
    paused: bool = False


class WebhookChange(Change):
    url: Url | None = None
    events: Events | None = None
    paused: bool | None = None


class Webhook(Output):
    id: str
    project: str
    url: str
    events: list[Event]
    paused: bool
    created_at: datetime


class CreatedWebhook(Webhook):
    secret: str | None = Field(description="For checking signatures. Shown once: a replay has null.")


class Attempt(Output):
    at: datetime
    status: int | None = Field(description="The receiver's HTTP status.")
    error: Literal["target_refused", "unreachable", "timeout"] | None


class Delivery(Output):
    id: str = Field(description="Sent as `webhook-id`, the same on every attempt.")
    webhook_id: str
    event: Event
    payload: dict[str, Any]
    status: DeliveryStatus
    attempts: list[Attempt]
    next_attempt_at: datetime | None
    created_at: datetime


class DeliveryListing(Listing):
    event: AnyOf[Event] | None = None
    status: AnyOf[DeliveryStatus] | None = None
