"""A result's headline figures, one by one, for series and comparisons."""

from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.judging.figures import fair_rate
from evenhand.core.judging.policy import verdict
from evenhand.core.measuring.metric import SWEEP_FIELDS


def headlines(result: Json) -> Json:
    checks: dict[tuple[str, str], list[Json]] = {}
    for check in result["checks"]:
        checks.setdefault((str(_name(check)), check["field"]), []).append(check)
    figures = [
        _name(measurement)
        | {"field": field, "n": measurement["n"], "value": value, "interval": interval}
        | _limits(checks.get((str(_name(measurement)), field), []))
        for measurement in result["measurements"]
        for field, value, interval in _figures(measurement)
    ]
    return {"people": result["data"]["people"], "accuracy": result["data"]["accuracy"], "figures": figures}


def _name(about: Json) -> Json:
    return {key: about.get(key) for key in ("metric", "attributes", "context", "class")}


def _figures(measurement: Json) -> Iterator[tuple[str, float | None, list[float | None] | None]]:
    if measurement["undefined"] != "no_decision":
        yield "value", measurement["value"], measurement["interval"]
        yield from ((form, value, measurement["form_intervals"][form]) for form, value in measurement["forms"].items())
    if measurement["sweep"]:
        yield from ((field, fair_rate(measurement, field), None) for field in SWEEP_FIELDS)


def _limits(checks: list[Json]) -> Json:
    lows, highs = ([check[end] for check in checks if check[end] is not None] for end in ("min", "max"))
    return {"min": max(lows, default=None), "max": min(highs, default=None), "verdict": verdict(checks)}
