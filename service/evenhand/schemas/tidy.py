"""A result as a tidy table: one row for each figure."""

from collections.abc import Iterator, Sequence
from typing import Any

Json = dict[str, Any]

COLUMNS = (
    "metric",
    "attributes",
    "context",
    "class",
    "level",
    "stratum",
    "group",
    "versus",
    "field",
    "value",
    "low",
    "high",
    "n",
    "undefined",
)
_EMPTY: Json = dict.fromkeys(COLUMNS)
_SWEEP_FIELDS = ("fair_rate", "fair_rate_all", "fair_rate_baseline")
_NOT_FIGURES = ("n", "missing", "coverage", "compared", "strata_total")


def columns(curves: bool) -> tuple[str, ...]:
    return (*COLUMNS, "threshold") if curves else COLUMNS


def tidy_rows(result: Json, curves: bool = False) -> Iterator[Json]:
    """`level` is measurement, column, group, pair, stratum or stratum_group. A point of a curve has a `threshold`."""
    for measurement in result["measurements"]:
        about = _EMPTY | {
            "metric": measurement["metric"],
            "attributes": " × ".join(measurement["attributes"]) or None,
            "context": " × ".join(measurement["context"]) or None,
            "class": measurement.get("class"),
        }
        about |= {"threshold": None} if curves else {}
        yield from (about | figure for figure in _figures(measurement))
        if curves and measurement["sweep"]:
            yield from (about | point for point in _points(measurement["sweep"]))


def _points(sweep: Json) -> Iterator[Json]:
    curves = [({"level": "measurement"}, "value", sweep)]
    for group in sweep["groups"]:
        where = {"level": "group", "group": _name(group["group"]), "n": group["n"]}
        rates = [(where, field, curve) for field, curve in group.items() if isinstance(curve, dict)]
        curves += rates or [(where, "value", group)]
    for pair in sweep["pairs"]:
        curves.append(({"level": "pair", "group": _name(pair["a"]), "versus": _name(pair["b"])}, "difference", pair))
    for where, field, curve in curves:
        for at, value, *ends in zip(sweep["thresholds"], curve["values"], curve["lower"], curve["upper"], strict=True):
            yield where | _figure(field, value, ends) | {"threshold": at}


def _figures(measurement: Json) -> Iterator[Json]:
    whole = {"level": "measurement", "n": measurement["n"]}
    yield from _numbers(measurement, whole)
    for form, value in measurement["forms"].items():
        yield whole | _figure(form, value, measurement["form_intervals"].get(form), measurement["undefined"])
    for column, value in (measurement.get("by_column") or {}).items():
        yield whole | {"level": "column", "group": column} | _figure("value", value)
    if change := measurement.get("change"):
        yield whole | {"n": change["n"]} | _figure("change", change["value"], change["interval"])
    yield whole | _figure("coverage", measurement["coverage"])
    if sweep := measurement["sweep"]:
        yield from (whole | _figure(field, sweep[field]) for field in _SWEEP_FIELDS)
    for group in measurement["groups"]:
        yield from _numbers(group, {"level": "group", "group": _name(group["group"]), "n": group["n"]})
    for pair in measurement["pairs"]:
        where = {"level": "pair", "group": _name(pair["a"]), "versus": _name(pair["b"])}
        yield from _numbers(pair, where, "difference", prefix=f"{pair['rate']}_" if pair.get("rate") else "")
        yield from (where | figure for figure in _within_a_pair(pair))
    for stratum in measurement["strata"]:
        where = {"stratum": _name(stratum["stratum"])}
        yield from _numbers(stratum, where | {"level": "stratum", "n": stratum["n"]})
        for group in stratum["groups"]:
            own = {"level": "stratum_group", "group": _name(group["group"]), "n": group["n"]}
            yield from _numbers(group, where | own)


def _within_a_pair(pair: Json) -> Iterator[Json]:
    """Regressions, decompositions and tests, with fields such as `regression.linear.coefficient`."""

    def flat(path: str, part: Any) -> Iterator[Json]:
        if not isinstance(part, dict):
            yield _figure(path, part)
        for name, inner in part.items() if isinstance(part, dict) else ():
            yield from flat(f"{path}.{name}", inner)

    for name in ("regression", "decomposition", "tests", "estimates"):
        yield from flat(name, pair[name]) if pair.get(name) else ()


def _numbers(part: Json, where: Json, main: str = "value", prefix: str = "") -> Iterator[Json]:
    """The main figure, null or not, and then whatever other numbers the metric puts beside it."""
    yield where | _figure(prefix + main, part[main], part["interval"], part.get("undefined"))
    for field, value in part.items():
        if isinstance(value, int | float) and field != main and field not in _NOT_FIGURES:
            yield where | _figure(prefix + field, value, part.get(f"{field}_interval"))


def _figure(field: str, value: float | None, interval: Sequence[Any] | None = None, why: str | None = None) -> Json:
    low, high = interval or (None, None)
    return {"field": field, "value": value, "low": low, "high": high, "undefined": why if value is None else None}


def _name(values: Sequence[str | None]) -> str:
    return " / ".join("(missing)" if value is None else value for value in values)
