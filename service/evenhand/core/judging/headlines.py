"""A result's headline figures, one by one, for series and comparisons."""

from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.judging.limits import fair_rate
from evenhand.core.judging.policy import verdict
from evenhand.core.measuring.metric import SWEEP_FIELDS
from evenhand.schemas.result import Check, Interval, Measurement, Result


def headlines(result: Result) -> Json:
    """As they are stored beside the result."""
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
    if measurement.sweep:
        yield from ((field, fair_rate(measurement, field), None) for field in SWEEP_FIELDS)


def _limits(checks: list[Check]) -> Json:
    low = max((check.min for check in checks if check.min is not None), default=None)
    high = min((check.max for check in checks if check.max is not None), default=None)
    return {"min": low, "max": high, "verdict": verdict(checks)}
