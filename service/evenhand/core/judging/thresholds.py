"""The policy's verdict at every threshold of the score, and what each does to selections and accuracy."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Flags, Floats, Ints, series
from evenhand.core.catalog import metric_for
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import decision_field, swept_fields
from evenhand.core.counting.numbers import sweep_thresholds
from evenhand.core.counting.outcomes import NEGATIVE, POSITIVE
from evenhand.core.counting.summaries import Summary, Tally
from evenhand.core.judging.grounds import Grounds, doubts_on, under_the_noise
from evenhand.core.judging.limits import standing
from evenhand.core.judging.policy import OUTCOMES, ruled, run_checks, verdict
from evenhand.core.measurements import Planned
from evenhand.core.measuring import sweep
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.decisions import Decided, in_strata, swept
from evenhand.core.measuring.describe import Figures, Measured, coverage, strata_coverage
from evenhand.core.measuring.labels import accuracy
from evenhand.core.measuring.metric import ToMeasure
from evenhand.core.specs.plan import covers, slots
from evenhand.core.specs.searchable import moves_with_threshold
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion, Levels, confuse
from evenhand.core.statistics.intervals import Estimate
from evenhand.core.tables import people, weight
from evenhand.limits import Limits
from evenhand.schemas.result import Candidate, ThresholdSearch, Verdict
from evenhand.schemas.spec import Rule, Spec, Sweep

NOTE = "It is one threshold for everyone. One that was picked on these rows must be confirmed on others."
BEST_FIRST: tuple[Verdict, ...] = ("pass", "inconclusive", "fail")
PASS, UNSURE, FAIL = range(3)
# These doubts depend on the threshold, and are raised afresh at each.
MOVING_DOUBTS = ("one_outcome", "low_coverage", "stratum_beyond_limit", "group_beyond_limit")


def _size(spec: Spec) -> int:
    return (spec.sweep or Sweep()).size


def needs(spec: Spec) -> Iterator[Summary]:
    schema = spec.context_schema
    yield Tally(swept_fields(schema, _size(spec), True))
    for slot in slots(spec):
        if slot.metric.compare and any(covers(rule, slot.name, *map(list, slot.columns)) for rule in spec.policy):
            yield Tally(swept_fields(schema, _size(spec), "label" in slot.metric.inputs)).by(slot.keys(spec))


def search(
    spec: Spec, counts: Summaries, limits: Limits, planned: list[Planned], taken: list[Measured], grounds: Grounds
) -> ThresholdSearch:
    score, size = spec.context_schema.score, _size(spec)
    assert score
    worst = np.zeros(size, int)
    for rule, place in ruled(spec, taken):
        slot, measurement = planned[place].slot, taken[place]
        if rule.severity == "warning":
            continue
        if (
            moves_with_threshold(rule, metric_for(spec.request(rule.metric), spec), spec)
            and measurement.undefined != "no_reference"
        ):
            breakdown = Breakdown(spec, counts, slot.attributes, slot.context, limits)
            asked = ToMeasure(slot.name, slot.metric, slot.options, breakdown)
            worst = np.maximum(worst, _judged(rule, swept(asked, size), measurement, grounds))
        else:
            checks = run_checks(spec.model_copy(update={"policy": [rule]}), [measurement], grounds)
            worst = np.maximum(worst, BEST_FIRST.index(verdict(checks) or "pass"))
    thresholds, (selected, right) = (
        sweep_thresholds(score.range[0], score.range[1], size).tolist(),
        _selected_and_right(spec, counts),
    )
    figures = zip(thresholds, worst.tolist(), series(selected), series(right), strict=True)
    candidates = [
        Candidate(threshold=at, verdict=BEST_FIRST[outcome], selection_rate=rate, accuracy=correct)
        for at, outcome, rate, correct in figures
    ]
    own = _current(spec, counts, verdict(run_checks(spec, taken, grounds)) or "pass")
    passing = [one for one in candidates if one.verdict == "pass"]
    nearest = min(
        passing, key=lambda one: (round(abs(one.threshold - own.threshold), 12), -(one.accuracy or 0)), default=None
    )
    ranges = {"passing": stretches(thresholds, worst == PASS), "failing": stretches(thresholds, worst == FAIL)}
    return ThresholdSearch(note=NOTE, current=own, candidates=candidates, nearest_passing=nearest, **ranges)


def stretches(thresholds: Sequence[float], chosen: Sequence[bool] | Flags) -> list[list[float]]:
    """The first and last threshold of each unbroken run."""
    runs = (
        [at for at, _ in run]
        for within, run in groupby(zip(thresholds, chosen, strict=True), lambda both: both[1])
        if within
    )
    return [[run[0], run[-1]] for run in runs]


def _current(spec: Spec, counts: Summaries, outcome: Verdict) -> Candidate:
    schema, field = spec.context_schema, decision_field(spec.context_schema)
    assert schema.score
    cut = schema.score.threshold
    cut = (
        cut
        if isinstance(cut, float)
        else (counts.meanings.derived.resolved.get(schema.score.column) or schema.score.range)[0]
    )
    table, right = counts.table((field,)), accuracy(counts, spec)
    favoured = table[field] == (NEGATIVE if schema.positive_is == "adverse" else POSITIVE)
    (rate,) = series(np.array([weight(table.tally) @ favoured / (weight(table.tally) @ (table[field] > 0))]))
    return Candidate(threshold=cut, verdict=outcome, selection_rate=rate, accuracy=right.value if right else None)


def _selected_and_right(spec: Spec, counts: Summaries) -> tuple[Floats, Floats]:
    schema, size = spec.context_schema, _size(spec)
    score, *label = fields = swept_fields(schema, size, True)
    table = counts.table(fields)

    def confusion(rows: Flags, labels: Ints | None) -> Confusion:
        own = None if labels is None else labels[rows]
        return confuse(
            Levels(np.zeros(rows.sum(), int), table[score][rows] - 1, own, table.tally[:, rows]), 1, range(size)
        )

    def share(found: Confusion, *names: str) -> Floats:
        return np.asarray((weight(found.total(*names)) / weight(found.total(TP, FP, FN, TN)))[0])

    selected = share(confusion(table[score] > 0, None), TN if schema.positive_is == "adverse" else FP)
    if not label:
        return selected, np.full(size, np.nan)
    levels = table[label[0]] - 1 if schema.has_continuous_label else (table[label[0]] == POSITIVE) * size
    return selected, share(confusion((table[score] > 0) & (table[label[0]] > 0), levels), TP, TN)


def _judged(rule: Rule, decisions: Decided, measurement: Measured, grounds: Grounds) -> Ints:
    """As `judging.policy` would at each threshold. A fair model's noise is taken at the spec's own threshold."""
    asked, grid = decisions.asked, decisions.grid
    assert asked.metric.compare
    doubts = [doubt for doubt in doubts_on(rule, measurement, asked.spec, grounds) if doubt.code not in MOVING_DOUBTS]
    left_out = grounds.left_out.get(tuple(measurement.attributes))
    stops_all = any(doubt.stops == "verdict" for doubt in (*doubts, *under_the_noise(rule, measurement, asked.spec)))
    stops_pass = bool(
        doubts or (left_out and left_out.everyone and left_out.compared_share < rule.min_coverage - EQUAL_WITHIN)
    )
    found = []
    for block in sweep.blocks(grid, decisions.thresholds, len(grid.groups) if rule.context else 1):
        confusion = decisions.confusion(block)
        figures = asked.metric.compare(asked, grid, confusion)
        if rule.each_stratum:
            outcomes = _outcomes(rule, asked, in_strata(decisions, block, rule.field, np.arange(grid.strata))).max(
                axis=0, initial=PASS
            )
        else:
            outcomes = _outcomes(
                rule, asked, figures.value if rule.field == "value" else figures.details().forms[rule.field]
            )
        blocked = stops_pass | _blocked(rule, decisions, block, figures, confusion)
        found.append(np.where(outcomes == PASS, blocked * UNSURE, UNSURE if stops_all else outcomes))
    return np.concatenate(found)


def _outcomes(rule: Rule, asked: ToMeasure, estimate: Estimate) -> Ints:
    values, (low, high) = estimate.value, estimate.bounds(asked.spec.alpha)
    ends = zip(
        *(series(part.ravel()) for part in (values, np.minimum(low, values), np.maximum(high, values))), strict=True
    )
    outcomes = [
        UNSURE
        if value is None
        else BEST_FIRST.index(OUTCOMES[standing(rule, value, None if low is None else [low, high], asked.metric)][0])
        for value, low, high in ends
    ]
    return np.array(outcomes, int).reshape(values.shape)


def _blocked(rule: Rule, decisions: Decided, block: range, figures: Figures, confusion: Confusion) -> Flags:
    asked, grid, least = decisions.asked, decisions.grid, rule.min_coverage - EQUAL_WITHIN
    sides = [(people(confusion.total(*names)) * grid.compared).sum(axis=0) for names in ((TP, FP), (FN, TN))]
    blocked: Flags = (sides[0] == 0) | (sides[1] == 0)
    if rule.each_stratum:
        return blocked
    overall, by_group = coverage(figures.comparable, grid)
    blocked = blocked | (overall < least) | (by_group[grid.groups.compared] < least).any(axis=0)
    if asked.strata_count_equally:
        blocked |= strata_coverage(figures.comparable, grid) < least
    if rule.context and grid.strata:
        own = in_strata(decisions, block, rule.field, np.arange(grid.strata))
        measured = np.maximum((~np.isnan(own.value)).sum(axis=0), 1)
        for strata in np.unique(measured):
            low, high = own.bounds(asked.spec.alpha / strata)
            beyond = (high < (-np.inf if rule.min is None else rule.min) - EQUAL_WITHIN) | (
                low > (np.inf if rule.max is None else rule.max) + EQUAL_WITHIN
            )
            blocked |= (beyond & ~np.isnan(own.value)).any(axis=0) & (measured == strata)
    if rule.max is not None and rule.max >= 1 and rule.field == "value" and figures.group_ratios:
        ratios = figures.group_ratios()
        highest = ratios.value if rule.evidence == "point" else ratios.bounds(asked.spec.alpha)[1]
        blocked |= (np.isfinite(ratios.value) & (highest > rule.max + EQUAL_WITHIN)).any(axis=0)
    return blocked
