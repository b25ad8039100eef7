"""A spec as it is stored: its preset and every default written out."""

from datetime import datetime

from pydantic import Field

from evenhand.schemas.base import Output
from evenhand.schemas.paging import AnyName, AnyOf, Listing, SpecVersion
from evenhand.schemas.spec import Spec


class SpecIdentity(Output):
    id: str
    project: str
    name: str | None
    version: int | None = Field(description="Null for a spec with no name, which is stored by its digest.")
    sha256: str = Field(description="Of the stored form without `name`, by RFC 8785.")
    created_at: datetime


class StoredSpec(SpecIdentity):
    spec: Spec = Field(description="It can be posted again as it is.")


class SpecListing(Listing):
    name: AnyName | None = None
    version: AnyOf[SpecVersion] | None = None
    sha256: AnyName | None = None


class Suggestion(Output):
    spec: dict[str, object] = Field(description="A draft for a person to correct. It never holds a justification.")
    notes: dict[str, str] = Field(description="By the path of a field: why it was drafted so, or what to fill in.")
    values: dict[str, list[str]] = Field(description="The values of each column that has few.")
