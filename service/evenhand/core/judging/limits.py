"""The figures that a rule judges, how each stands against its limits, and how many more people would settle it."""

import math
from collections.abc import Callable
from typing import Literal

from evenhand.core.arrays import within
from evenhand.core.catalog import metric_for, title_of
from evenhand.core.measuring.describe import Figure, Measured
from evenhand.core.measuring.metric import Metric
from evenhand.core.wording.checks import Flaw, Standing
from evenhand.core.wording.phrases import Subject
from evenhand.schemas.result import Interval, Measurement
from evenhand.schemas.spec import Rule, Spec

# Takes the measurement at a place again, with each person counted so many times.
Repeated = Callable[[int, float], Measured]
# The people to add, as a share of those there are, is a power of this. Checks then share their measurements.
STEP = 1.1
MOST_PEOPLE = 1e12


def metric_of(rule: Rule, spec: Spec) -> Metric:
    return metric_for(spec.request(rule.metric), spec)


def subject_of(taken: Measurement, spec: Spec, field: str = "value") -> Subject:
    request = spec.request(taken.metric)
    units = [quantity.unit for quantity in metric_for(request, spec).quantities]
    return Subject(title_of(request), taken.metric, taken.attributes, taken.context, taken.class_, field, *units[:1])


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
    if rule.field == "change" and (change := measurement.change):
        return [Figure(change.value, change.interval, change.n)]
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
    no_gap = 1 if metric.direction_of(rule.field) == "higher" and rule.field != "change" else 0
    return "significant" if rule.evidence == "significant" and not meets and not within(no_gap, low, high) else "spans"


def flaw_of(rule: Rule, spec: Spec) -> Flaw | None:
    """Why a limit would pass the most unfair model or fail the fairest, if it would."""
    metric = metric_of(rule, spec)
    direction = metric.direction_of(rule.field)
    # Two rules may each hold one side of a range.
    alike = [other for other in spec.policy if (other.metric, other.field) == (rule.metric, rule.field)]
    if direction == "lower" and all(other.max is None for other in alike):
        return "no_max"
    if rule.field == "change":
        if direction == "higher" and all(other.min is None for other in alike):
            return "no_least_change"
        limit = (rule.min if direction == "higher" else rule.max) or 0
        return (
            "change_off_scale"
            if (metric.bounded and abs(limit) >= 1) or (direction == "higher" and limit >= 0.5)
            else None
        )
    if direction == "higher" and all(other.min is None or other.min <= 0 for other in alike):
        return "no_min"
    if not within(1 if direction == "higher" else 0, rule.min, rule.max):
        return "fails_at_1" if direction == "higher" else "fails_at_0"
    if metric.bounded and direction != "higher" and rule.max is not None and rule.max >= 1:
        return "max_in_per_cent" if any(one.unit == "log" for one in metric.quantities) else "max_off_scale"
    if metric.bounded and direction == "zero" and rule.min is not None and rule.min <= -1:
        return "min_off_scale"
    return None


def more_people(rule: Rule, metric: Metric, figure: Figure, repeated: Repeated, place: int, which: int) -> int | None:
    """`which` is the figure's place among those that the rule judges in the measurement."""

    def settles(rung: int) -> bool:
        larger = judged_figures(rule, repeated(place, 1 + STEP**rung))[which]
        return larger.value is not None and standing(rule, larger.value, larger.interval, metric) != "spans"

    if (guess := _guess(rule, figure)) is None:
        return None
    lowest, highest = (math.ceil(math.log(more / figure.people, STEP)) for more in (1, MOST_PEOPLE))
    rung = _first(settles, min(max(round(math.log(guess, STEP)), lowest), highest), lowest, highest)
    return None if rung is None else _rounded_up(figure.people * STEP**rung)


def _guess(rule: Rule, figure: Figure) -> float | None:
    """Where to start: wide intervals narrow about as 1/√n. A figure on its limit is never settled."""
    assert figure.value is not None
    value, (low, high) = figure.value, ends(figure.interval)
    spanned = [limit for limit in (rule.min, rule.max) if limit is not None and low <= limit <= high]
    if not spanned or not figure.people or any(abs(limit - value) < 1e-6 for limit in spanned):
        return None
    growth = max(((high if limit > value else low) - value) / (limit - value) for limit in spanned)
    return max(growth**2 - 1, 1e-9) if math.isfinite(growth) else 1.0


def _first(holds: Callable[[int], bool], start: int, lowest: int, highest: int) -> int | None:
    """The first rung at which something holds, by doubling steps from a guess and then by halves."""
    below, above, stride, rung = lowest - 1, highest + 1, 1, start
    while above - below > 1:
        if holds(rung):
            above, rung = rung, rung - stride
        else:
            below, rung = rung, rung + stride
        stride *= 2
        if not below < rung < above:
            rung = (below + above) // 2
    return above if above <= highest else None


def _rounded_up(people: float) -> int:
    step = 10 ** max(math.floor(math.log10(people)) - 1, 0)
    return int(math.ceil(people / step) * step)
