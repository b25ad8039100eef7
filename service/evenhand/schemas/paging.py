"""Lists, newest first."""

import csv
from typing import Annotated, Generic, TypeVar

from pydantic import BeforeValidator, Field

from evenhand.schemas.base import Name, Output, Parameters, Time

Item = TypeVar("Item")
LONGEST_NAME = 200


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
