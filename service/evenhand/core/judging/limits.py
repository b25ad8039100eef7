"""A figure against a rule's limits, and the words for both."""

import math
from typing import NamedTuple

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.catalog import metric_for
from evenhand.core.judging.figures import Figure
from evenhand.core.measuring.metric import Metric
from evenhand.schemas.result import Verdict
from evenhand.schemas.spec import Rule, Spec

UNSETTLED = "interval_spans_limit"


class Judgement(NamedTuple):
    outcome: Verdict
    reason_code: str
    because: str


def metric_of(rule: Rule, spec: Spec) -> Metric:
    return next(metric_for(request) for request in spec.metrics or [] if request.key == rule.metric)


def within(value: float, low: float | None, high: float | None) -> bool:
    return (low is None or value >= low - EQUAL_WITHIN) and (high is None or value <= high + EQUAL_WITHIN)


def ends(interval: list[float | None]) -> tuple[float, float]:
    return -math.inf if interval[0] is None else interval[0], math.inf if interval[1] is None else interval[1]


def wholly_beyond(rule: Rule, interval: list[float | None]) -> bool:
    low, high = ends(interval)
    return not within(high, rule.min, None) or not within(low, None, rule.max)


def against_limits(rule: Rule, figure: Figure, metric: Metric) -> Judgement:
    assert figure.value is not None
    limit, meets = limit_in_words(rule), within(figure.value, rule.min, rule.max)
    if rule.evidence == "point":
        if meets:
            return Judgement("pass", "within_limit", f"which meets {limit}")
        return Judgement("fail", "beyond_limit", f"which breaks {limit}")
    if figure.interval is None:
        return Judgement("inconclusive", "no_interval", "but these data give it no interval")
    low, high = ends(figure.interval)
    if within(low, rule.min, None) and within(high, None, rule.max):
        return Judgement("pass", "within_limit", f"and the whole interval meets {limit}")
    if wholly_beyond(rule, figure.interval):
        return Judgement("fail", "beyond_limit", f"and the whole interval breaks {limit}")
    no_gap = 1 if metric.direction_of(rule.field) == "higher" else 0
    if rule.evidence == "significant" and not meets and not within(no_gap, low, high):
        return Judgement("fail", "beyond_limit", f"which breaks {limit}, and the gap is significant")
    return Judgement("inconclusive", UNSETTLED, f"so the data cannot tell if it meets {limit}")


def why_ineffective(rule: Rule, spec: Spec) -> str | None:
    """Why a limit would pass the most unfair model or fail the fairest, if it would."""
    metric = metric_of(rule, spec)
    direction = metric.direction_of(rule.field)
    # Two rules may each hold one side of a range.
    alike = [other for other in spec.policy if (other.metric, other.field) == (rule.metric, rule.field)]
    if direction == "lower" and all(other.max is None for other in alike):
        return "lower is fairer, and it has no `max`"
    if direction == "higher" and all(other.min is None or other.min <= 0 for other in alike):
        return "higher is fairer, and it has no `min` above 0"
    no_gap = 1 if direction == "higher" else 0
    if not within(no_gap, rule.min, rule.max):
        hint = ", and 80% is 0.8" if direction == "higher" else ""
        return f"the fairest model gets {no_gap}, which breaks {limit_in_words(rule)}{hint}"
    if metric.bounded and direction != "higher":
        if rule.max is not None and rule.max >= 1:
            return f"its `max` is {rule.max:g} on a scale that ends at 1, where ten percentage points are 0.1"
        if direction == "zero" and rule.min is not None and rule.min <= -1:
            return f"its `min` is {rule.min:g} on a scale that ends at -1, where ten percentage points are 0.1"
    return None


def limit_in_words(rule: Rule) -> str:
    if rule.min is not None and rule.max is not None:
        return f"the limits of {rule.min:g} to {rule.max:g}"
    return f"the minimum of {rule.min:g}" if rule.max is None else f"the maximum of {rule.max:g}"


def shown(value: float, rule: Rule) -> str:
    """With enough digits that rounding never carries a figure onto or across its limit."""
    for digits in range(3, 13):
        if within(round(value, digits), rule.min, rule.max) == within(value, rule.min, rule.max):
            break
    return f"{value:.{digits}f}"


def interval_in_words(interval: list[float | None] | None, rule: Rule, spec: Spec) -> str:
    if interval is None or rule.evidence == "point":
        return ""
    low, high = ("no bound" if end is None else shown(end, rule) for end in interval)
    return f" ({spec.confidence * 100:.10g}% interval: {low} to {high})"
