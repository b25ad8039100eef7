"""A suggested spec as YAML, with its notes as comments."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evenhand.cli.terminal import inert
from evenhand.errors import quote, quote_some
from evenhand.schemas.batch import Column
from evenhand.schemas.spec import Suggestion

MOST_COLUMNS = 100
POLICY = """
# With no policy there is no verdict. To set a limit:
# policy:
#   - {metric: disparate_impact, min: 0.8}
"""
_NEEDS_NO_QUOTES = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z_][a-z0-9_-]*", re.IGNORECASE | re.ASCII)


def as_yaml(suggestion: Suggestion, columns: list[Column]) -> str:
    lines = ["# A draft, made from the columns' names and values. Check every line before you rely on it.", "#"]
    for column in columns[:MOST_COLUMNS]:
        values = quote_some(suggestion.values.get(column.name, []), 6) or f"{column.distinct:,} values"
        lines.append(f"#   {quote(column.name)}: {column.type}; {values}")
    notes = dict(suggestion.notes)
    lines += ["", *_mapping(suggestion.spec, "", notes)]
    lines += [f"  # {path.removeprefix('context_schema.')}: {inert(note)}" for path, note in notes.items()]
    return "\n".join(lines) + "\n" + POLICY


def _mapping(fields: dict[str, Any], path: str, notes: dict[str, str]) -> Iterator[str]:
    """Takes out of `notes` each one that it writes."""
    indent = "  " * path.count(".")
    for name, value in fields.items():
        if note := notes.pop(path + name, None):
            yield f"{indent}# {inert(note)}"
        if isinstance(value, dict):
            yield f"{indent}{name}:"
            yield from _mapping(value, f"{path}{name}.", notes)
            for absent in [key for key in notes if path and key.startswith(f"{path}{name}.")]:
                yield f"{indent}  # {absent.rpartition('.')[2]}: {inert(notes.pop(absent))}"
        elif value and isinstance(value, list) and isinstance(value[0], dict):
            yield f"{indent}{name}:"
            for item in value:
                yield from (
                    f"{indent}  {' ' if at else '-'} {key}: {_flow(part)}"
                    for at, (key, part) in enumerate(item.items())
                )
        else:
            yield f"{indent}{name}: {_flow(value)}"


def _flow(value: Any) -> str:
    """JSON is YAML, and `inert` spells characters out as YAML's double quotes do."""
    if isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    return inert(json.dumps(value, ensure_ascii=False))
