"""For measures that are not one rate: each stratum has its own value, and the measurement is their weighted mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Flags, Floats, Ints, zero_where_undefined
from evenhand.core.measuring.describe import Details, Figures
from evenhand.core.statistics import intervals
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, without_interval
from evenhand.core.statistics.pooling import Mean, Sample
from evenhand.core.tables import effective_size, tally_by, total_by


def across_strata(
    grid: Grid,
    strata: Estimate,
    cells: Estimate | None = None,
    *,
    groups: Estimate | None = None,
    differences: Estimate | None = None,
    value: Estimate | None = None,
    forms: Mapping[str, Estimate] | None = None,
    counts: Mapping[str, Floats] | None = None,
    no_gap: float | None = None,
    **details: Any,
) -> Figures:
    """`strata` and each form are by stratum. With no `cells`, it is a measure of everyone, and compares no groups."""
    has_value = ~np.isnan(strata.value)[grid.stratum]
    comparable = has_value if cells is None else grid.comparable(~np.isnan(cells.value)) & has_value
    cells = cells or strata[grid.stratum]
    means = {name: intervals.mean(form, grid.stratum_weights) for name, form in (forms or {}).items()}
    return Figures(
        value or intervals.mean(strata, grid.stratum_weights),
        groups or group_means(cells, grid),
        differences,
        comparable,
        lambda: Details(counts=counts or {}, cells=cells, strata=strata, forms=means, **details),
        no_gap,
    )


def group_means(cells: Estimate, grid: Grid) -> Estimate:
    """Each group's mean over the strata, with its cells' intervals holding all at once."""
    defined = ~np.isnan(cells.value)
    weights, many = grid.weights * defined, np.maximum(grid.by_group(defined), 1)[grid.group]

    def average(values: Floats) -> Floats:
        return grid.by_group(np.where(defined, values, 0) * weights) / grid.by_group(weights)

    def bounds(alpha: Alpha) -> Bounds:
        low, high = cells.bounds(alpha / many)
        return average(low), average(high)

    return Estimate(average(cells.value), bounds)


def largest_in_runs(figures: Estimate, run: Ints, many: Floats | None = None) -> Estimate:
    """As `intervals.largest`, within each run of rows. `run` numbers them in order, from 0."""
    starts = np.flatnonzero(np.diff(run, prepend=-1))
    if many is None:
        many = np.maximum(np.add.reduceat(~np.isnan(figures.value) * 1.0, starts, axis=0), 1)[run]

    def highest(values: Floats) -> Floats:
        return np.asarray(np.fmax.reduceat(values, starts, axis=0))

    return Estimate(
        highest(figures.value),
        lambda alpha: (highest(figures.bounds(alpha / many)[0]), highest(figures.bounds(alpha)[1])),
    )


def worst_group(cells: Estimate, grid: Grid) -> Estimate:
    return largest_in_runs(cells.where(grid.compared), grid.stratum)


def where_groups_meet(strata: Estimate, grid: Grid) -> Estimate:
    """A stratum of one group has no gap. If all are so, nothing was compared, and there is no value."""
    return strata.where(np.asarray(grid.comparable(np.ones((grid.size, 1), bool)).any(axis=0)))


def tally_of(grid: Grid, rows: Flags) -> Floats:
    return tally_by(grid.cell_of_row, grid.table.tally * rows, grid.size)[..., None]


def share_of(grid: Grid, rows: Flags) -> Sample:
    return Sample(tally_of(grid, rows), grid.tally[..., None])


def cell_sums(grid: Grid, values: Floats) -> Floats:
    return total_by(grid.cell_of_row, values, grid.size)[:, None]


def mean_of(grid: Grid, moments: Floats) -> Mean:
    """Each cell's mean of a number on [0, 1], from what `Moments.read` gives."""
    mass = grid.mass[:, None]
    mean, second, *reweighed = (cell_sums(grid, total) / mass for total in moments)
    variance, size = second - mean**2, effective_size(grid.tally)[:, None]
    if reweighed:
        # Where large values have the heavier weights, Σw²(x − mean)² implies a smaller size than Kish's.
        linearised = (reweighed[1] - 2 * mean * reweighed[0]) / mass + mean**2 / size
        size = np.where((variance > EQUAL_WITHIN) & (linearised > 0), np.clip(variance / linearised, 1, size), size)
    return Mean.of(mean, variance, size)


def counts_of(sample: Sample) -> dict[str, Floats]:
    return {"numerator": sample.hits, "denominator": sample.total}


def plain(values: Floats) -> Estimate:
    """Figures with no sound interval, of which an infinite one is undefined."""
    return without_interval(np.where(np.isfinite(values), values, np.nan).reshape(len(values), 1))


def share_below(values: Floats, run: Ints) -> Floats:
    """For each row, the share of its run's total that lies in the rows before it."""
    shares = zero_where_undefined(values / total_by(run, values, 0)[run])
    before = shares.cumsum() - shares
    return np.asarray(before - before[np.flatnonzero(np.diff(run, prepend=-1))][run])
