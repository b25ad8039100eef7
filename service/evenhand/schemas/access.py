"""Keys, and the log of who did what."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from evenhand.schemas.base import AnyName, AnyOf, Input, Listing, Name, Output, Time

Scope = Literal["ingest", "read", "write", "admin"]
Action = Literal["create", "read", "list", "change", "cancel", "delete", "revoke", "erase"]
# A project's name is part of the path that its batches are stored under.
PROJECT_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}"


class NewKey(Input):
    scope: Scope = Field(
        description="`ingest` only sends rows. `write` includes that and `read`, and `admin` includes all."
    )
    name: Name | None = None
    expires_at: Time | None = None


class Key(Output):
    id: str
    name: str | None
    scope: Scope
    projects: list[str]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class CreatedKey(Key):
    secret: str | None = Field(description="Shown once: a replay has null.")


class Identity(Output):
    key_id: str | None = Field(description="Null while the service is open.")
    scope: Scope
    projects: list[str]


class LogEntry(Output):
    id: str
    project: str
    created_at: datetime
    actor: str = Field(description="A key's id, a monitor's id, `open`, `command_line`, `sealing` or `retention`.")
    action: Action
    resource: str = Field(description="An id, or the name of a list.")
    request_id: str | None


class LogListing(Listing):
    actor: AnyName | None = None
    action: AnyOf[Action] | None = None
    resource: AnyName | None = None
