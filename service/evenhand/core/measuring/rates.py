"""The ways in which metrics compare a rate between groups."""

from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Flags, Floats
from evenhand.core.counting.fields import outcome_fields
from evenhand.core.counting.outcomes import MISSING
from evenhand.core.measuring.adjusting.comparison import Adjusted
from evenhand.core.measuring.adjusting.estimated import AdjustedEstimates
from evenhand.core.measuring.describe import Details, Figures
from evenhand.core.measuring.metric import ToMeasure
from evenhand.core.measuring.quantities import EVERYONE, FALSE_POSITIVE, SELECTION, TRUE_POSITIVE, Rate
from evenhand.core.statistics import intervals
from evenhand.core.statistics.by_person import RatesByPerson
from evenhand.core.statistics.comparison import FORMS, Comparison, Forms
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.dependence import Dependence, Powers, dependence
from evenhand.core.statistics.estimated import Estimated, estimated
from evenhand.core.statistics.grid import Grid, Groups
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate
from evenhand.core.statistics.pooling import Sample
from evenhand.core.statistics.rivals import FEW_GROUPS
from evenhand.core.tables import Table

# Equalized odds gives each group both rates, under these names.
TWO_RATES = replace(TRUE_POSITIVE, field="true_positive_rate"), replace(FALSE_POSITIVE, field="false_positive_rate")
RateComparison = Comparison | Adjusted | Estimated


def dependence_of(rate: Rate, grid: Grid, confusion: Confusion) -> Dependence:
    assert confusion.split
    return dependence(grid, Powers.of(rate.sample(confusion.split)), is_rate=True)


def comparison_of(rate: Rate, asked: ToMeasure, grid: Grid, confusion: Confusion) -> RateComparison:
    """Shuffled groups have no `split`, and need none, since only their values are used."""
    if asked.breakdown.adjustment:
        key = rate.hits, rate.among, asked.metric.inputs, asked.positive, asked.flipped, asked.whole_classes
        if grid.is_estimated:
            return AdjustedEstimates(asked.breakdown, grid, key, partial(_hits, rate, asked), is_rate=True)
        return Adjusted(asked.breakdown, grid, key, partial(_hits, rate, asked), rate.sample(confusion))
    if not confusion.split:
        sample = rate.sample(confusion)
        if len(grid.groups) > FEW_GROUPS or sample.hits.shape[-1] > 1:
            return Comparison(sample, grid)
        # Several metrics compare the same rate.
        same = grid, type(sample), *(getattr(sample, part.name).tobytes() for part in fields(sample))
        return asked.breakdown.shared(same, lambda: Comparison(sample, grid))
    if grid.is_estimated:
        return estimated(grid, Powers.of(rate.sample(confusion.split)), True, asked.linear)
    return RatesByPerson(rate.sample(confusion), grid, dependence_of(rate, grid, confusion))


def _hits(rate: Rate, asked: ToMeasure, piece: Table) -> Floats:
    """1 for a hit and 0 for a miss, among the rows in the rate's denominator."""
    codes = [piece[field] for field in outcome_fields(asked.schema, asked.metric.inputs)]
    decision, label = asked.positives(piece)
    by_part = np.array([(part in rate.hits) if part in rate.among else np.nan for part in (TN, FN, FP, TP)], float)
    hits = by_part[2 * (decision ^ asked.flipped) + (0 if label is None else label ^ asked.flipped)]
    return np.where((codes[0] != MISSING) & (codes[-1] != MISSING), hits, np.nan)


def compare_rate(rate: Rate, headline: str, asked: ToMeasure, grid: Grid, confusion: Confusion) -> Figures:
    return figures_of(comparison_of(rate, asked, grid, confusion), headline, rate.sample(confusion), rate.why_undefined)


def _models(*comparisons: Forms) -> list[Adjusted | Estimated]:
    return [comparison for comparison in comparisons if isinstance(comparison, Adjusted | Estimated)]


def _to_test(*comparisons: Forms) -> tuple[Sample, ...]:
    cells = (one.independent_cells for one in comparisons if isinstance(one, Comparison))
    return tuple(sample for sample in cells if type(sample) is Sample)


def figures_of(comparison: RateComparison, headline: str, sample: Sample, why_undefined: str) -> Figures:
    def details() -> Details:
        return Details(
            counts={"numerator": sample.hits, "denominator": sample.total},
            cells=comparison.cells,
            strata=comparison.strata,
            forms={form: comparison.form(form) for form in FORMS},
            ratios=comparison.ratios,
            rates=_to_test(comparison),
            why_no_group_value=why_undefined,
            why_no_value="zero_rate" if comparison.comparable.any() else "no_comparison",
        )

    no_gap = 1.0 if headline == "min_max_ratio" else 0.0
    return Figures(
        comparison.form(headline),
        comparison.groups,
        comparison.differences,
        comparison.comparable,
        details,
        no_gap,
        contenders=comparison.contenders(headline),
        models=_models(comparison),
    )


def compare_impact(asked: ToMeasure, grid: Grid, confusion: Confusion) -> Figures:
    comparison, groups = comparison_of(SELECTION, asked, grid, confusion), grid.groups
    figures = figures_of(comparison, "min_max_ratio", SELECTION.sample(confusion), SELECTION.why_undefined)
    to_reference = groups.reference_named and asked.options.against == "reference"
    with_reference = groups.pairs[1] == groups.compared_reference
    comparable, benchmarks = figures.comparable, _benchmarks(groups, asked.options.min_benchmark_share)
    if to_reference:
        # Groups that meet only each other have no ratio to the reference, and so no coverage.
        is_reference = (grid.group == groups.compared_reference)[:, None]
        comparable = comparable & (grid.rivals(comparable & is_reference) > 0)

    def details() -> Details:
        plain, rates = figures.details(), np.where(benchmarks, comparison.groups.value[:, 0], np.nan)
        top = None if np.isnan(rates).all() else int(np.nanargmax(rates))
        comparator = groups.compared_reference if to_reference else top
        why = "zero_rate" if comparable.any() else "no_comparison"
        why = "no_reference" if to_reference and comparator is None else why
        return replace(plain, group_fields={"ratio": _ratios_to(comparator, comparison)}, why_no_value=why)

    value = figures.value
    if to_reference:
        value = intervals.smallest(comparison.ratios[with_reference])
    elif (benchmarks != groups.compared).any():
        value = intervals.smallest(_to_benchmarks(comparison.ratios, *(benchmarks[side] for side in groups.pairs)))

    def contenders() -> Estimate:
        ratios, (a, b) = comparison.ratios, groups.pairs
        if to_reference:
            return -ratios[with_reference]
        parity = Estimate(np.ones_like(value.value)[None], lambda _: (np.ones((1, 1)), np.ones((1, 1))))
        ways = ratios[benchmarks[b]], ratios[benchmarks[a]].mirrored(np.reciprocal)
        return -intervals.joined(*ways, *([parity] if (benchmarks != groups.compared).any() else []))

    def group_ratios() -> Estimate:
        if to_reference:
            return comparison.ratios[with_reference]
        ways = intervals.joined(comparison.ratios, comparison.ratios.mirrored(np.reciprocal))
        return ways.where(ways.value <= 1)

    figures = replace(figures, contenders=contenders if figures.contenders else None, group_ratios=group_ratios)
    return replace(figures, value=value, comparable=comparable, details=details)


def _benchmarks(groups: Groups, least_share: float) -> Flags:
    """The groups that may count as the highest. If all are small, all may."""
    large = groups.compared & (groups.people >= (least_share - EQUAL_WITHIN) * groups.people.sum())
    return large if large.any() else groups.compared


def _to_benchmarks(ratios: Estimate, a_may: Flags, b_may: Flags) -> Estimate:
    """Each pair's lower rate over its higher one, or 1 where the higher group may not be the benchmark."""
    ratios, a_may, b_may = ratios[a_may | b_may], a_may[a_may | b_may, None], b_may[a_may | b_may, None]

    def lower(over_b: Floats, under_a: Floats) -> Floats:
        return np.minimum(np.minimum(np.where(b_may, over_b, 1), np.where(a_may, 1 / under_a, 1)), 1)

    def bounds(alpha: Alpha) -> Bounds:
        low, high = ratios.bounds(alpha)
        return lower(low, high), lower(high, low)

    return Estimate(lower(ratios.value, ratios.value), bounds)


def _ratios_to(comparator: int | None, comparison: RateComparison) -> Estimate:
    groups = comparison.grid.groups
    if comparator is None:
        return intervals.without_interval(np.full((len(groups), 1), np.nan))
    everyone = np.arange(len(groups))
    ratios = comparison.ratios_of(everyone, np.full_like(everyone, comparator))
    itself = (everyone == comparator)[:, None] & ~np.isnan(ratios.value)
    return ratios.map(lambda values: np.where(itself, 1.0, values)).where(groups.compared[:, None])


def compare_odds(asked: ToMeasure, grid: Grid, confusion: Confusion) -> Figures:
    """The worse of two rates. With either one undefined, the worse is unknown."""
    names = [rate.field for rate in TWO_RATES]
    both = hits, alarms = [comparison_of(rate, asked, grid, confusion) for rate in TWO_RATES]
    alarms_wider = np.abs(alarms.differences.value) > np.abs(hits.differences.value)
    known = ~np.isnan(hits.differences.value + alarms.differences.value)

    def worse(first: Estimate, second: Estimate, form: str = "") -> Estimate:
        either = intervals.stacked([first, second])
        extreme = intervals.smallest(either) if form == "min_max_ratio" else intervals.largest(either, comparisons=2)
        return extreme.where(~np.isnan(first.value + second.value))

    def of_wider(first: Estimate, second: Estimate, rows: Any = slice(None)) -> Estimate:
        def bounds(alpha: Alpha) -> Bounds:
            low, high = (
                np.where(alarms_wider[rows], *ends)
                for ends in zip(second.bounds(alpha), first.bounds(alpha), strict=True)
            )
            return low, high

        wider = Estimate(np.where(alarms_wider[rows], second.value, first.value), bounds).where(known[rows])
        return replace(wider, part=first.part and (lambda some: of_wider(first[some], second[some], some)))

    def no_single_value(like: Floats) -> Estimate:
        return intervals.without_interval(np.full_like(like, np.nan))

    def details() -> Details:
        return Details(
            counts={name: confusion.total(name) for name in EVERYONE},
            cells=no_single_value(hits.cells.value),
            strata=worse(hits.strata, alarms.strata),
            forms={form: worse(hits.form(form), alarms.form(form), form) for form in FORMS},
            ratios=of_wider(hits.ratios, alarms.ratios),
            cell_fields={name: rate.cells for name, rate in zip(names, both, strict=True)},
            pair_fields={"rate": np.array(names)[alarms_wider * 1]},
            rates=_to_test(*both),
            why_no_group_value="two_rates",
        )

    return Figures(
        worse(hits.form("max_pairwise"), alarms.form("max_pairwise")),
        no_single_value(hits.groups.value),
        of_wider(hits.differences, alarms.differences),
        hits.comparable & alarms.comparable,
        details,
        curves={name: rate.groups for name, rate in zip(names, both, strict=True)},
        contenders=lambda: intervals.either_way(intervals.joined(hits.differences, alarms.differences)),
        models=_models(*both),
    )
