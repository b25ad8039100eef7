"""Compares the mean of a number between groups, such as an amount or an exposure."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Ints
from evenhand.core.counting.fields import Derived, known
from evenhand.core.counting.summaries import PowerSum, Tally
from evenhand.core.measuring.adjusting.comparison import Adjusted
from evenhand.core.measuring.adjusting.estimated import AdjustedEstimates
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.describe import Details, Figures
from evenhand.core.measuring.stratified import cell_sums
from evenhand.core.statistics.by_person import MeansByPerson
from evenhand.core.statistics.comparison import Forms
from evenhand.core.statistics.dependence import Powers, dependence
from evenhand.core.statistics.estimated import estimated
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate
from evenhand.core.statistics.means import MeanComparison, Spread
from evenhand.core.tables import effective_size, people, squares, weight


class Number(NamedTuple):
    """`field` is the number less `centre`, and has a value wherever `column` has."""

    column: str
    field: Derived
    centre: float = 0

    @property
    def tally(self) -> Tally:
        sums = [PowerSum(self.field, power, again) for again in (False, True) for power in (1, 2)]
        return Tally((known(self.column),), (*sums, PowerSum(self.field, 3)))


def spread_of(number: Number, grid: Grid) -> Spread:
    mass = grid.mass[:, None]
    mean, raw_second, *reweighed, raw_third = (cell_sums(grid, grid.table[total]) / mass for total in number.tally.sums)
    second, size = raw_second - mean**2, effective_size(grid.tally)[:, None]
    second = np.where(second > 1e-13 * raw_second, second, 0)
    # Where extreme amounts have the heavier weights, Σw²(x − mean)² implies a smaller size than Kish's.
    linearised = (reweighed[1] - 2 * mean * reweighed[0]) / mass + mean**2 / size
    if len(grid.tally) > 1:
        size = np.where((second > 0) & (linearised > 0), np.clip(second / linearised, np.minimum(size, 2), size), size)
    return Spread(mean + number.centre, second, (raw_third - 3 * mean * raw_second + 2 * mean**3) * (second > 0), size)


def compare_means(number: Number, breakdown: Breakdown, grid: Grid) -> Forms:
    if breakdown.adjustment and grid.is_estimated:
        return AdjustedEstimates(breakdown, grid, number.field, itemgetter(number.field), False, number.centre)
    if breakdown.adjustment:
        return Adjusted(breakdown, grid, number.field, itemgetter(number.field), centre=number.centre)
    if not grid.parts:
        return MeanComparison(spread_of(number, grid), grid)
    rows, (first, _, *reweighed) = grid.table.tally, (grid.table[total] for total in number.tally.sums[:4])
    sums = (people(rows), weight(rows), squares(rows), first, *reweighed, people(rows), people(rows))
    powers = Powers(*(column[:, None] for column in sums)).added_up(grid.parts.of_row, grid.parts.size)
    if grid.is_estimated:
        return estimated(grid, powers, is_rate=False, centre=number.centre)
    return MeansByPerson(spread_of(number, grid), grid, dependence(grid, powers, is_rate=False))


def figures_of(comparison: Forms, headline: str, forms: tuple[str, ...]) -> Figures:
    def details() -> Details:
        own = {form: comparison.form(form) for form in forms}
        return Details({}, comparison.cells, comparison.strata, own, comparison.ratios)

    no_gap = 1.0 if headline == "min_max_ratio" else 0.0
    return Figures(
        comparison.form(headline), comparison.groups, comparison.differences, comparison.comparable, details, no_gap
    )


def in_strata(comparison: Forms, headline: str, field: str, strata: Ints) -> Estimate:
    """A stratum's ratio has the bounds of its groups' own intervals, which hold however they depend on each other."""
    if (headline if field == "value" else field) != "min_max_ratio":
        return comparison.strata[strata]
    grid, cells = comparison.grid, comparison.cells.where(comparison.comparable & (comparison.cells.value > 0))

    def bounds(alpha: Alpha) -> Bounds:
        low, high = (end.clip(0) for end in cells.bounds(alpha))
        lowest, highest = grid.lowest_in_stratum, grid.highest_in_stratum
        return lowest(low) / highest(high), np.minimum(lowest(high) / highest(low), 1)

    return Estimate(grid.lowest_in_stratum(cells.value) / grid.highest_in_stratum(cells.value), bounds)[strata]
