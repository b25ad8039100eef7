"""The figures of a measurement that a rule judges."""

from typing import NamedTuple

from evenhand.core.arrays import Json
from evenhand.core.measuring.strata import IN_EACH_STRATUM
from evenhand.schemas.spec import Rule


class Figure(NamedTuple):
    value: float | None
    interval: list[float | None] | None
    people: float
    stratum: list[str | None] | None = None


def fair_rate(measurement: Json, field: str) -> float | None:
    """With no defined threshold, `fair_rate_all` is 0 only for want of evidence, and is not to be judged."""
    sweep = measurement["sweep"]
    return None if sweep["fair_rate"] is None else float(sweep[field])


def judged_figures(rule: Rule, measurement: Json) -> list[Figure]:
    """One figure, or with `each_stratum` one for each stratum that has people."""
    if rule.each_stratum and (each := in_strata(rule, measurement, "each")):
        return each
    if rule.field == "value":
        return [Figure(measurement["value"], measurement["interval"], measurement["n"])]
    if rule.field in measurement["forms"]:
        return [Figure(measurement["forms"][rule.field], measurement["form_intervals"][rule.field], measurement["n"])]
    return [Figure(fair_rate(measurement, rule.field), None, measurement["n"])]


def in_strata(rule: Rule, measurement: Json, which: str) -> list[Figure]:
    return [Figure(**one) for one in measurement.get(IN_EACH_STRATUM, {}).get(rule.field, {}).get(which, [])]
