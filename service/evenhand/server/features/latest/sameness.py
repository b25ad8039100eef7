"""What makes two specs the same spec."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from evenhand.core.judging.digest import digest
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.spec import Rule, Spec

# What the preset wrote into the specs that release 0.1.0 stored.
_FIRST_FOUR_FIFTHS = Rule(name="four_fifths", metric="disparate_impact", min=0.8, evidence="interval")


def spec_key(name: str | None, body: Mapping[str, Any]) -> str:
    """A name's versions are one spec. Unnamed specs are one if they differ only in order and wording.

    The key is never stored: it is taken with today's defaults, so it survives a release that adds some.
    """
    return f"named {name}" if name else _unnamed_key(json.dumps(body))


@lru_cache(maxsize=256)
def _unnamed_key(stored: str) -> str:
    spec = Spec.model_validate(json.loads(stored))
    if spec.preset == "four_fifths":
        # The preset writes its rule again, as this release has it.
        spec.policy = [rule for rule in spec.policy if rule != _FIRST_FOUR_FIFTHS]
    # One that could not be submitted today is compared as it is.
    with suppress(ProblemError):
        spec = resolve(spec, Limits())
    prose = {"contexts": {"__all__": {"justification", "legal_basis"}}}
    wording: dict[str, Any] = {"context_schema": prose, "policy": {"__all__": {"name"}}}
    body = spec.model_dump(exclude=wording)
    schema = body["context_schema"]
    for unordered in (body["metrics"], body["policy"], schema["protected"], schema["contexts"]):
        unordered.sort(key=digest)
    return digest(body)
