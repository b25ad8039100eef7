"""What all shapes share."""

import csv
import re
from datetime import UTC, datetime
from typing import Annotated, ClassVar, Generic, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from evenhand.errors import quote

# PostgreSQL cannot store NUL, and no name needs a control character.
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
ColumnName = Annotated[str, Field(min_length=1, max_length=1000)]
Prose = Annotated[str, Field(max_length=10_000)]
# RFC 8785, which digests are taken over, holds integers only as far as a double does.
SafeInteger = Annotated[int, Field(ge=-(2**53) + 1, le=2**53 - 1)]
Value = Annotated[str, Field(max_length=1000)] | bool | SafeInteger | float
Tables = Annotated[list[Name], Field(max_length=20, description="Tables of attributes to join on `person`.")]
Item = TypeVar("Item")
LONGEST_NAME = 200


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{quote(name)} is not an IANA time zone, such as Europe/Rome") from None
    return name


TimeZone = Annotated[str, Field(max_length=64), AfterValidator(_known_zone)]


def _written_as_a_date(given: object) -> object:
    if not isinstance(given, datetime) and not (isinstance(given, str) and "-" in given[1:]):
        raise ValueError("write a time as 2026-03-31T14:00:00Z")
    # In a query string, the + of an offset arrives as a space.
    return re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", given) if isinstance(given, str) else given


def _in_utc(time: datetime) -> datetime:
    if not 1900 <= time.year < 3000:
        raise ValueError("give a time from the years 1900 to 2999")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _in_utc_if_zoned(time: datetime) -> datetime:
    return _in_utc(time) if time.tzinfo else _in_utc(time).replace(tzinfo=None)


_Written = Annotated[datetime, Field(strict=False), BeforeValidator(_written_as_a_date)]
Time = Annotated[_Written, AfterValidator(_in_utc)]
LocalTime = Annotated[_Written, AfterValidator(_in_utc_if_zoned)]


class Input(BaseModel):
    """Strict and closed, so that a typo cannot change a result."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Change(Input):
    """The body of a PATCH: what is left out stays as it is."""

    nullable: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _no_null(self) -> Self:
        for name in sorted(self.model_fields_set):
            if getattr(self, name) is None and name not in self.nullable:
                raise ValueError(f"`{name}` cannot be null; leave it out to keep it")
        return self


class Parameters(BaseModel):
    """A query string: closed like any input, but everything in it arrives as text."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Output(BaseModel):
    """Open, so that a client keeps working when a later release adds a field."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True)


class FieldError(Output):
    field: str
    message: str


class Problem(Output):
    """RFC 9457 problem details."""

    type: str
    title: str
    status: int
    code: str = Field(description="Stable: programs may branch on it.")
    detail: str = Field(description="What is wrong and what to change.")
    column: str | None = None
    row: int | None = Field(default=None, description="Counts from 1, without the header and empty rows.")
    value: str | None = None
    batch_id: str | None = None
    limit: str | None = Field(default=None, description="The setting that holds the limit.")
    errors: list[FieldError] | None = None
    sheets: list[str] | None = Field(default=None, description="Those of a workbook to choose from.")


def _values(records: list[str]) -> list[str]:
    try:
        rows = [next(csv.reader([record], skipinitialspace=True), []) for record in records]
    except csv.Error:
        raise ValueError("give values separated by commas, in double quotes if they hold one") from None
    return [value for row in rows for value in row if value]


def _names(records: list[str]) -> list[str]:
    """The whole text counts as a name too, or a model called "Loans, retail" would seem to have no audits."""
    return list(dict.fromkeys([*_values(records), *(text for text in records if 0 < len(text) <= LONGEST_NAME)]))


_ANY_OF = Field(min_length=1, max_length=200, description="Any of these. Repeat it, or give one CSV record.")
# The two kinds of filter: on values that never hold a comma, and on names.
AnyOf = Annotated[list[Item], _ANY_OF, BeforeValidator(_values)]
AnyName = Annotated[list[Name], _ANY_OF, BeforeValidator(_names)]
SpecVersion = Annotated[int, Field(ge=1, le=2**31)]


class Paging(Parameters):
    limit: int = Field(default=20, ge=1, le=100)
    starting_after: Name | None = Field(default=None, description="The id of the last item of the page before.")
    project: AnyName | None = Field(default=None, description="For a key that covers several.")


class Listing(Paging):
    created_after: Time | None = None
    created_before: Time | None = None


class Page(Output, Generic[Item]):
    data: list[Item]
    has_more: bool
