"""The figures that a rule judges, and how each stands against the rule's limits."""

import math
from typing import Literal

from evenhand.core.arrays import within
from evenhand.core.catalog import metric_for, title_of
from evenhand.core.measuring.describe import Figure, Measured
from evenhand.core.measuring.metric import Metric
from evenhand.core.wording.checks import Flaw, Standing
from evenhand.core.wording.phrases import Subject
from evenhand.schemas.result import Interval, Measurement
from evenhand.schemas.spec import Rule, Spec


def metric_of(rule: Rule, spec: Spec) -> Metric:
    return metric_for(spec.request(rule.metric))


def subject_of(taken: Measurement, spec: Spec, field: str = "value") -> Subject:
    title = title_of(spec.request(taken.metric))
    return Subject(title, taken.metric, taken.attributes, taken.context, taken.class_, field)


def fair_rate(measurement: Measurement, field: str) -> float | None:
    """With no defined threshold, `fair_rate_all` is 0 only for want of evidence, and is not to be judged."""
    sweep = measurement.sweep
    return None if not sweep or sweep.fair_rate is None else float(getattr(sweep, field))


def judged_figures(rule: Rule, measurement: Measured) -> list[Figure]:
    """One figure, or with `each_stratum` one for each stratum that has people."""
    if rule.each_stratum and (each := in_strata(rule, measurement, "each")):
        return each
    if rule.field == "value":
        return [Figure(measurement.value, measurement.interval, measurement.n)]
    if rule.field in measurement.forms:
        return [Figure(measurement.forms[rule.field], measurement.form_intervals[rule.field], measurement.n)]
    return [Figure(fair_rate(measurement, rule.field), None, measurement.n)]


def in_strata(rule: Rule, measurement: Measured, which: Literal["each", "extremes"]) -> list[Figure]:
    return measurement.in_strata.get((rule.field, which), [])


def ends(interval: Interval | None) -> tuple[float, float]:
    low, high = interval or (None, None)
    return -math.inf if low is None else low, math.inf if high is None else high


def wholly_beyond(rule: Rule, interval: Interval | None) -> bool:
    low, high = ends(interval)
    return not within(high, rule.min, None) or not within(low, None, rule.max)


def standing(rule: Rule, value: float, interval: Interval | None, metric: Metric) -> Standing:
    meets, (low, high) = within(value, rule.min, rule.max), ends(interval)
    if rule.evidence == "point":
        return "meets" if meets else "breaks"
    if interval is None:
        return "no_interval"
    if within(low, rule.min, None) and within(high, None, rule.max):
        return "wholly_meets"
    if wholly_beyond(rule, interval):
        return "wholly_breaks"
    no_gap = 1 if metric.direction_of(rule.field) == "higher" else 0
    return "significant" if rule.evidence == "significant" and not meets and not within(no_gap, low, high) else "spans"


def flaw_of(rule: Rule, spec: Spec) -> Flaw | None:
    """Why a limit would pass the most unfair model or fail the fairest, if it would."""
    metric = metric_of(rule, spec)
    direction = metric.direction_of(rule.field)
    # Two rules may each hold one side of a range.
    alike = [other for other in spec.policy if (other.metric, other.field) == (rule.metric, rule.field)]
    if direction == "lower" and all(other.max is None for other in alike):
        return "no_max"
    if direction == "higher" and all(other.min is None or other.min <= 0 for other in alike):
        return "no_min"
    if not within(1 if direction == "higher" else 0, rule.min, rule.max):
        return "fails_at_1" if direction == "higher" else "fails_at_0"
    if metric.bounded and direction != "higher" and rule.max is not None and rule.max >= 1:
        return "max_off_scale"
    if metric.bounded and direction == "zero" and rule.min is not None and rule.min <= -1:
        return "min_off_scale"
    return None
