"""Predictions that are posted as they are made."""

from typing import Literal

from pydantic import Field

from evenhand.schemas.base import Name, Output, Parameters
from evenhand.schemas.batch import Destination, Record


class Posting(Destination):
    model: Name
    columns: Record | None = Field(default=None, description="Keep only these: one CSV record.")
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


class KservePosting(Parameters):
    model: Name | None = Field(default=None, description="By default, the inference service's name.")
    model_version: Name | None = Field(default=None, description="By default, the endpoint, such as `canary`.")
    stream: Name | None = Field(default=None, description="By default `default`, or a component but the predictor.")
    names: Record | None = Field(default=None, description="For a request's values that have none: one CSV record.")
    columns: Record | None = Field(default=None, description="Keep only these, and `id`: one CSV record.")


class Accepted(Output):
    rows: int = Field(description="How many are committed.")


class AcceptedHalf(Accepted):
    status: Literal["waiting", "joined", "duplicate", "too_late"]


class WaitingRows(Parameters):
    model: Name
    stream: Name = "default"


class Erased(Output):
    batch_ids: list[str] = Field(description="The tombstones of the rows that were waiting.")
