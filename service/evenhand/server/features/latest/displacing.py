"""When one audit of a model takes another's place. In doubt both stay, so that no failure goes out of sight."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from evenhand.core.judging.digest import digest
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.spec import Rule, Spec

# A version that can be ordered, such as 2, v1.10 or 2026-03-01.
_NUMBERED = re.compile(r"([^0-9]*)([0-9]+(?:[._-][0-9]+)*)")
# What the preset wrote into the specs that release 0.1.0 stored.
_FIRST_FOUR_FIFTHS = Rule(name="four_fifths", metric="disparate_impact", min=0.8, evidence="interval")


@dataclass(frozen=True)
class Entry:
    audit_id: str
    verdict: str | None
    stream: str | None
    # Equal for the audits of one spec, or of one name's versions.
    spec: str
    spec_version: int | None
    version: str | None
    version_since: str
    start: datetime
    end: datetime
    # Given for a run that could alert, while its monitor still watches this model with this spec.
    monitor_id: str | None


def with_entry(listed: Sequence[Entry], entry: Entry) -> list[Entry]:
    kept = [other for other in listed if not displaces(entry, other)]
    return kept if any(displaces(other, entry) for other in kept) else [*kept, entry]


def displaces(new: Entry, old: Entry) -> bool:
    if (new.stream, new.spec) != (old.stream, old.spec):
        return False
    version_step, spec_step = _version_step(new, old), (new.spec_version or 0) - (old.spec_version or 0)
    if version_step < 0 or spec_step < 0:
        return False
    if old.verdict == "fail":
        return _settles(new, old, version_step > 0)
    if version_step > 0 or spec_step > 0:
        # Rows that are sent again look recent, though they only repeat the past of an older version.
        repeated = old.verdict == "pass" and new.verdict is not None and old.audit_id > new.audit_id
        return new.end >= old.end or (repeated and not old.monitor_id)
    return (new.end, new.audit_id) > (old.end, old.audit_id)


def _settles(new: Entry, failure: Entry, is_newer_version: bool) -> bool:
    """Only a later verdict on the same matter does. An error, or too few people to tell, settles nothing."""
    if new.verdict not in ("pass", "fail") or new.end < failure.end:
        return False
    if failure.monitor_id:
        return new.monitor_id == failure.monitor_id and (new.end, new.audit_id) > (failure.end, failure.audit_id)
    if failure.version and not new.version:
        return False
    if new.audit_id < failure.audit_id:
        # A failure that was found afterwards is news, unless its period was over before the other began.
        return new.start >= failure.end
    # Earlier rows could dilute the failure.
    return is_newer_version or new.start >= failure.start


def _version_step(new: Entry, old: Entry) -> int:
    """Above 0 if the model's version is newer: by number where both have one, or else by its first audit."""
    if not new.version or not old.version or new.version == old.version:
        return 0
    first, second = (_NUMBERED.fullmatch(version.lower().removeprefix("v")) for version in (new.version, old.version))
    if first and second and first[1] == second[1]:
        ours, theirs = ([int(part) for part in re.split(r"[._-]", found[2])] for found in (first, second))
        return (ours > theirs) - (ours < theirs)
    return 1 if new.version_since > old.version_since else -1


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
