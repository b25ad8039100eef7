"""The way back from a stored spec to what a person chose, so that defaults follow their later changes."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from evenhand.core.arrays import Json
from evenhand.core.catalog import CATALOG
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.spec import MetricRequest, Spec


def as_chosen(stored: Spec, limits: Limits) -> Json:
    """Leaves out each part that resolving would put back as it is."""
    chosen = stored.model_dump(mode="json", exclude_defaults=True)
    with suppress(ProblemError):  # If today's release refuses the spec, it is shown whole.
        whole = resolve(stored, limits)
        chosen["metrics"] = [_without_defaults(request) for request in stored.metrics or []]
        for *path, last in list(_perhaps_added(chosen)):
            holder = shorter = deepcopy(chosen)
            for step in path:
                holder = holder[step]
            with suppress(LookupError, ProblemError):
                del holder[last]
                chosen = shorter if resolve(Spec.model_validate(shorter), limits) == whole else chosen
    return chosen


def _without_defaults(request: MetricRequest) -> Json:
    options = CATALOG[request.id].options.model_validate(request.options).model_dump(mode="json", exclude_defaults=True)
    return request.model_dump(include={"id", "name"}, exclude_none=True) | options


def _perhaps_added(spec: Json) -> Iterator[tuple[Any, ...]]:
    yield from [("metrics",), ("sweep",)]
    if spec.get("preset"):
        yield ("small_groups",)
        for part, inner in (("intersections", -1), ("score", "threshold")):
            if part in spec["context_schema"]:
                yield ("context_schema", part, inner)
        if "policy" in spec:
            yield ("policy", 0)
