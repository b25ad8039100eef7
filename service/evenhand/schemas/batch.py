"""A batch: rows of predictions, labels or attributes, as uploaded."""

import csv
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from evenhand.errors import quote
from evenhand.schemas.base import AnyName, AnyOf, Listing, Name, Output, Parameters

Kind = Literal["predictions", "labels", "attributes"]
ColumnType = Literal["boolean", "integer", "number", "time", "text", "empty", "other"]
Unusable = Literal["nested", "bytes", "formulas"]
# The column that a batch of posted rows gains.
ARRIVAL = "evenhand_arrived"
MOST_FOOTER_ROWS = 30
MOST_LABEL_ROWS = 5
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def split_record(record: str) -> list[str]:
    return next(csv.reader([record], skipinitialspace=True), [])


def _one_record(record: str) -> str:
    try:
        names = split_record(record)
    except csv.Error:
        names = []
    if not any(name.strip() for name in names):
        raise ValueError("give names separated by commas, in double quotes if they hold one")
    return record


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{quote(name)} is not an encoding; try utf-8, utf-16, cp1250 or shift_jis") from None
    return name


def _one_character(given: str) -> str:
    delimiter = DELIMITER_NAMES.get(given.lower(), given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter.isalnum() or delimiter in '"\r\n\0':
        raise ValueError("give one punctuation mark, or tab or space")
    return delimiter


Record = Annotated[str, AfterValidator(_one_record)]


class ReadOptions(Parameters):
    """Each overrides what would be told from the file."""

    columns: Record | None = Field(default=None, description="Keep only these: one CSV record.")
    names: Record | None = Field(default=None, description="For a file with no header: one CSV record.")
    encoding: Annotated[Name, AfterValidator(_text_encoding)] | None = None
    delimiter: Annotated[str, AfterValidator(_one_character)] | None = None
    header_row: int | None = Field(default=None, ge=1, le=1000, description="Counts from 1, empty rows included.")
    label_rows: int | None = Field(
        default=None, ge=0, le=MOST_LABEL_ROWS, description="How many rows under the header describe the columns."
    )
    footer_rows: int | None = Field(
        default=None, ge=0, le=MOST_FOOTER_ROWS, description="How many last rows are not data, empty rows aside."
    )
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: Name | None = Field(default=None, description="A workbook's sheet, by name or by number from 1.")


class Destination(Parameters):
    model: Name | None = None
    model_version: Name | None = None
    stream: Name = "default"
    kind: Kind = "predictions"
    table: Name | None = Field(default=None, description="With `kind=attributes`: the table that the rows belong to.")

    @model_validator(mode="after")
    def _only_attributes_have_a_table(self) -> Self:
        if self.table and self.kind != "attributes":
            raise ValueError("`table` names a table of attributes, so it needs `kind=attributes`")
        self.table = self.table or ("attributes" if self.kind == "attributes" else None)
        return self


class Upload(Destination, ReadOptions):
    source_sha256: str | None = Field(
        default=None, pattern="^[0-9a-f]{64}$", description="Of your own file, if you send only a part of it."
    )


class Column(Output):
    name: str
    type: ColumnType
    holds: Unusable | None = Field(default=None, description="Why a spec cannot use a column of the type `other`.")
    missing: int
    distinct: int
    distinct_exact: bool = Field(description="False where counting stopped, so that there are at least so many.")
    decimal: Literal[".", ",", "ambiguous"] | None = Field(description="Null for plain numbers.")
    date_order: Literal["dmy", "mdy", "ymd", "ambiguous"] | None = Field(description="Null where none is needed.")


class Layout(Output):
    """How the file was read."""

    format: Literal["csv", "json", "jsonl", "parquet", "arrow", "xlsx"]
    compression: Literal["gzip"] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    label_rows: int = Field(default=0, description="The rows under the header that were left out, such as questions.")
    footer_rows: int = Field(default=0, description="The rows of totals and notes that were left out.")
    sheet: str | None = None


class Batch(Layout):
    id: str
    project: str
    kind: Kind
    table: str | None = None
    model: str | None
    model_version: str | None
    stream: str
    rows: int
    columns: list[Column]
    options: dict[str, str | int] = Field(description="The reading options that the upload gave.")
    bytes: int
    sha256: str = Field(description="Of the file as it was sent.")
    stored_sha256: str = Field(description="Of the stored copy, which `verify` checks.")
    created_at: datetime
    erased_at: datetime | None


class BatchListing(Listing):
    model: AnyName | None = None
    model_version: AnyName | None = None
    stream: AnyName | None = None
    kind: AnyOf[Kind] | None = None
    table: AnyName | None = None
    sha256: AnyName | None = None


class Perturbation(Parameters):
    columns: Record = Field(description="The protected columns to change: one CSV record.")
    seed: int = Field(default=0, ge=0, le=2**53 - 1)
    share: float = Field(default=1, gt=0, le=1, description="The chance that a cell is changed.")
    missing: Record | None = Field(
        default=None, description="More spellings of a missing value, which is never changed."
    )
