"""What is stored beside a result: its headline figures, and digests over RFC 8785 canonical JSON."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
import rfc8785

from evenhand.core.arrays import Json
from evenhand.core.judging.limits import fair_rate
from evenhand.core.judging.policy import verdict
from evenhand.core.measuring.metric import SWEEP_FIELDS
from evenhand.schemas.result import Check, Interval, Measurement, Result
from evenhand.schemas.spec import Spec

VERIFIED_WITHIN = 1e-9
_FOUR_BYTES = re.compile(rb"[\xf0-\xff]")
_POINT_ZERO = re.compile(rb"\.0(?!\d)")
_NEGATIVE_ZERO = re.compile(rb"-0(?![\d.])")
_EXPONENT = re.compile(rb"([,:\[])(-?[\d.]++e[+-]?\d+)")


def digest(value: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def spec_digest(resolved: Spec) -> str:
    return digest(resolved.model_dump(exclude={"name"}))


def figures(result: Json) -> Json:
    """What a result's digest covers: no findings and no sentences."""
    return {"measurements": result["measurements"], "checks": [check["outcome"] for check in result["checks"]]}


def result_digest(result: Json) -> str:
    return digest_of_figures(result["measurements"], [check["outcome"] for check in result["checks"]])


def digest_of_figures(measurements: Iterable[Json], outcomes: Sequence[str]) -> str:
    """The digest of `figures`, a measurement at a time, so that a large result is never copied whole."""
    seen = hashlib.sha256(b'{"checks":%b,"measurements":[' % rfc8785.dumps(outcomes))
    for place, measurement in enumerate(measurements):
        seen.update(b"," * bool(place) + canonical(measurement))
    seen.update(b"]}")
    return seen.hexdigest()


def canonical(value: Json) -> bytes:
    """The bytes of `rfc8785.dumps`, many times sooner. orjson's differ only in how some numbers are spelled."""
    text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    # An escaped quote would upset the split below, and the RFC sorts characters of four bytes in another order.
    if b"\\" in text or (not text.isascii() and _FOUR_BYTES.search(text)):
        return rfc8785.dumps(value)
    parts = text.split(b'"')
    outside = _NEGATIVE_ZERO.sub(b"0", _POINT_ZERO.sub(b"", b'"'.join(parts[::2])))
    parts[::2] = _EXPONENT.sub(lambda found: found[1] + rfc8785.dumps(float(found[2])), outside).split(b'"')
    return b'"'.join(parts)


def differences(stored: Any, fresh: Any, path: str = "") -> Iterator[str]:
    """The paths at which a fresh result departs from a stored one. Fields that were added since do not count."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key, value in stored.items():
            yield from differences(value, fresh[key], f"{path}/{key}") if key in fresh else [f"{path}/{key}"]
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for place, (old, new) in enumerate(zip(stored, fresh, strict=True)):
            yield from differences(old, new, f"{path}/{place}")
    elif isinstance(stored, int | float) and isinstance(fresh, int | float):
        if not math.isclose(stored, fresh, rel_tol=VERIFIED_WITHIN, abs_tol=VERIFIED_WITHIN):
            yield path
    elif stored != fresh:
        yield path


def headlines(result: Result) -> Json:
    """The figures that series and comparisons read in place of the whole result."""
    checks: dict[tuple[str, str], list[Check]] = {}
    for check in result.checks:
        checks.setdefault((str(_name(check)), check.field), []).append(check)
    figures = [
        _name(measurement)
        | {"field": field, "n": measurement.n, "value": value, "interval": interval}
        | _limits(checks.get((str(_name(measurement)), field), []))
        for measurement in result.measurements
        for field, value, interval in _figures(measurement)
    ]
    return result.data.model_dump(include={"people", "accuracy"}) | {"figures": figures}


def _name(about: Check | Measurement) -> Json:
    return {"metric": about.metric, "attributes": about.attributes, "context": about.context, "class": about.class_}


def _figures(measurement: Measurement) -> Iterator[tuple[str, float | None, Interval | None]]:
    if measurement.undefined != "no_decision":
        yield "value", measurement.value, measurement.interval
        yield from ((form, value, measurement.form_intervals[form]) for form, value in measurement.forms.items())
    if measurement.change:
        yield "change", measurement.change.value, measurement.change.interval
    if measurement.sweep:
        yield from ((field, fair_rate(measurement, field), None) for field in SWEEP_FIELDS)


def _limits(checks: list[Check]) -> Json:
    low = max((check.min for check in checks if check.min is not None), default=None)
    high = min((check.max for check in checks if check.max is not None), default=None)
    return {"min": low, "max": high, "verdict": verdict(checks)}
