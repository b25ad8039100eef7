"""Specs from dicts, and from JSON or YAML files."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from evenhand.client.arguments import jsonable
from evenhand.errors import ProblemError, quote
from evenhand.schemas.refusals import invalid
from evenhand.schemas.spec import Spec

SpecLike = Mapping[str, Any] | str | os.PathLike[str]


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read Norway's `NO` as false, the group `010` as 8, and `1e-3` as text. This reads as JSON does."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [str(key.value) for key, _ in node.value]
        for name in names:
            if names.count(name) > 1:
                raise yaml.MarkedYAMLError(problem=f"{quote(name)} is given twice", problem_mark=node.start_mark)
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep=True) for key, value in node.value}


for _tag, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^({_pattern})$"), None)


def read_spec(given: SpecLike) -> Spec:
    fields = jsonable(dict(given)) if isinstance(given, Mapping) else _load(Path(given))
    if not isinstance(fields, dict):
        detail = f"{quote(given)} holds no spec, which is a dictionary in JSON or YAML with a `context_schema`."
        raise ProblemError("invalid_spec", detail)
    # A stored spec, as the API gives it, holds the spec itself under this name.
    fields = fields["spec"] if {"spec", "sha256"} <= fields.keys() else fields
    try:
        return Spec.model_validate(fields)
    except ValidationError as error:
        raise invalid(error) from None


def as_json(spec: Spec) -> dict[str, Any]:
    """Without the defaults, which a preset would take for settings of the user's."""
    return spec.model_dump(mode="json", exclude_unset=True)


def _load(path: Path) -> Any:
    content = path.read_bytes()
    try:
        if path.suffix.lower() == ".json":
            return json.loads(content, object_pairs_hook=_without_repeats)
        return yaml.load(content, _Loader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        why = " ".join(str(error).split())
        raise ProblemError(
            "invalid_spec", f"{quote(path.name)} is not JSON or YAML in UTF-8 or UTF-16: {why}"
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f"{quote(max(names, key=names.count))} is given twice")
    return dict(pairs)
