"""A caller's arguments: checked as the service would check them, and written as a request holds them."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from evenhand.errors import ProblemError, quote
from evenhand.schemas.audit import NewAudit
from evenhand.schemas.batch import ReadOptions
from evenhand.schemas.refusals import invalid


def jsonable(value: Any) -> Any:
    """With tuples, times, and numpy's and pandas' values as JSON has them."""
    return to_jsonable_python(value, fallback=lambda odd: odd.tolist() if hasattr(odd, "tolist") else str(odd))


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for an argument that was left out."""
    present = {name: value for name, value in fields.items() if value is not None}
    return {name: jsonable(dict(value) if isinstance(value, Mapping) else value) for name, value in present.items()}


def as_query(filters: Mapping[str, Any]) -> dict[str, Any]:
    """Each filter as one CSV record, so that a name may hold a comma and an empty list is not taken for no filter."""
    return {name: _record(value if isinstance(value, list) else [value]) for name, value in given(filters).items()}


def check_identity(identity: Mapping[str, Any], metadata: Mapping[str, Any] | None) -> None:
    """Before any row is sent or read."""
    try:
        NewAudit(spec_id="any", batch_ids=["any"], **given({**identity, "metadata": metadata}))
    except ValidationError as error:
        raise invalid(error) from None


def read_options(read: Mapping[str, Any] | None) -> ReadOptions:
    for name in set(read or {}) - set(ReadOptions.model_fields):
        detail = f"{quote(name)} is not an option for reading. Give any of {', '.join(ReadOptions.model_fields)}."
        raise ProblemError("unknown_field", detail)
    try:
        return ReadOptions.model_validate({name: _record(value) for name, value in given(read or {}).items()})
    except ValidationError as error:
        raise invalid(error) from None


def _record(value: Any) -> Any:
    """A list as one CSV record."""
    if not isinstance(value, list):
        return value
    csv.writer(text := io.StringIO()).writerow(value)
    return text.getvalue().removesuffix("\r\n")
