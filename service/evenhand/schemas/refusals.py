"""pydantic's errors, reworded to speak of the user's own field."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from evenhand.errors import ProblemError, quote, shorten

MOST_FIELD_ERRORS = 10
# What a value must be, by the start of the error's type.
_EXPECTED = {
    "string_type": "text",
    "int_": "a whole number",
    "float_": "a number",
    "finite_number": "a finite number",
    "bool_": "true or false",
    "list_type": "a list",
    "dict_type": "an object",
    "model_": "an object with named fields",
    "datetime_": "a time such as 2026-03-31T14:00:00Z",
    "literal_error": "{expected}",
    "enum": "{expected}",
    "greater_than_equal": "{ge} or more",
    "greater_than": "more than {gt}",
    "less_than_equal": "{le} or less",
    "less_than": "less than {lt}",
    "too_short": "at least {min_length} long",
    "too_long": "at most {max_length} long",
    "string_too_long": "at most {max_length} characters long",
    "string_unicode": "text of whole characters",
}
# pydantic puts the branch of a union in the path, as `list[float]`, `constrained-str` or `Quantiles`.
_BRANCH = re.compile(r"[a-z-]+\[.*\]|constrained-\w+|str|int|float|bool|Quantiles|TopFew|\[key\]")

Fault = Mapping[str, Any]


def invalid(error: ValidationError, *prefix: str) -> ProblemError:
    return invalid_fields({**fault, "loc": (*prefix, *fault["loc"])} for fault in error.errors())


def invalid_fields(faults: Iterable[Fault]) -> ProblemError:
    by_field: dict[str, list[Fault]] = {}
    # A misspelt field also shows as a missing one, so the misspelling is named first.
    for fault in sorted(faults, key=lambda fault: fault["type"] != "extra_forbidden"):
        by_field.setdefault(_field(fault), []).append(fault)
    # Where one branch of a union fits but for a part of the value, the other branches only mislead.
    parents = {field.rsplit(".", depth)[0] for field in by_field for depth in (1, 2) if field.count(".") >= depth}
    fields = [field for field in by_field if field not in parents][:MOST_FIELD_ERRORS]
    errors = [{"field": field, "message": _message(field, by_field[field])} for field in fields]
    detail = " ".join(f"{error['field']}: {error['message']}.".removeprefix(": ") for error in errors)
    code = "unknown_field" if by_field[fields[0]][0]["type"] == "extra_forbidden" else "invalid_request"
    return ProblemError(code, detail, errors=errors)


def _field(fault: Fault) -> str:
    steps = [str(step) for step in fault["loc"]]
    typed = steps[-1:] if fault["type"] == "extra_forbidden" else []
    named = [step for step in steps[: len(steps) - len(typed)] if not _BRANCH.fullmatch(step)]
    return ".".join(map(shorten, named + typed))


def _message(field: str, faults: list[Fault]) -> str:
    """A union gives one fault for each of its branches."""
    first = faults[0]
    if first["type"] == "extra_forbidden":
        return f"{quote(first['loc'][-1])} is not a field here; check its spelling against /docs"
    if first["type"] == "missing":
        return "this is required"
    if first["type"] == "string_too_short":
        return "this must not be empty"
    if first["type"] == "string_pattern_mismatch":
        return "this text is blank, holds a control character, or is not in the form that /docs shows"
    if field.endswith(".threshold") and isinstance(first.get("input"), list):
        return "give one threshold; to compare several, leave it out and use `sweep`"
    if not all(expected := [_expected(fault) for fault in faults]):
        return str(faults[expected.index(None)]["msg"]).removeprefix("Value error, ").rstrip(".")
    return f"this must be {' or '.join(dict.fromkeys(map(str, expected)))}, not {_given(first.get('input'))}"


def _expected(fault: Fault) -> str | None:
    wording = next((words for start, words in _EXPECTED.items() if fault["type"].startswith(start)), None)
    return wording and wording.format_map(fault.get("ctx") or {})


def _given(value: Any) -> str:
    """Text is not quoted back, since it may be a cell of the rows or a secret."""
    if isinstance(value, list | dict):
        return f"{'a list' if isinstance(value, list) else 'an object'} of {len(value):,}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return shorten(str(value)) if isinstance(value, int | float) else "this text"
