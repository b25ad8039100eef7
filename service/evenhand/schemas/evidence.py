"""Reviews of an audit, and the keys that sign its evidence."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from evenhand.schemas.base import Input, Name, Output, Parameters, Prose, Time

ReviewDecision = Literal["approved", "risk_accepted", "rejected"]


class NewReview(Input):
    decision: ReviewDecision
    reviewer: Name = Field(description="Who decided. The key that sent it is recorded too.")
    note: Annotated[Prose, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
    expires_at: Time | None = None


class Review(Output):
    id: str
    project: str
    audit_id: str
    decision: ReviewDecision
    reviewer: str
    note: str
    submitted_by: str
    created_at: datetime
    expires_at: datetime | None
    expired: bool


class EvidenceQuery(Parameters):
    rows: bool = Field(default=False, description="Add the batches. It needs an admin key.")


class KeyChoice(Parameters):
    keyid: Name | None = Field(default=None, description="An earlier key's, as a bundle's signature names it.")


class SigningKey(Output):
    keyid: str
    pem: str
    first_used_at: datetime
