"""The one mechanism that compares any rate between groups, raw or within strata, in all of its forms."""

from functools import cached_property

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.statistics import intervals
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, absolute, difference, largest, mean
from evenhand.core.statistics.pooling import PairedRatio, Pool, Sample, pool
from evenhand.core.tables import people

# These forms take each stratum's absolute gap, so chance pushes them up where strata are small.
STRATUM_FORMS = ("mean_stratum", "worst_stratum")
FORMS = (
    "max_pairwise",
    "mean_pairwise",
    "max_vs_overall",
    "mean_vs_overall",
    "binarised",
    "min_max_ratio",
    *STRATUM_FORMS,
)


class Comparison:
    """Each part is computed when it is first asked for, since a sweep draws only one form."""

    def __init__(self, sample: Sample, grid: Grid) -> None:
        self.sample, self.grid = sample, grid
        self.comparable = grid.comparable(sample.defined)

    def form(self, name: str) -> Estimate:
        form: Estimate = getattr(self, name)
        return form.where(np.asarray(self.comparable.any(axis=0)))

    @cached_property
    def groups(self) -> Estimate:
        return pool(self.sample, self.grid.weights, self.grid.by_group, self.grid.mix_size).estimate()

    @cached_property
    def cells(self) -> Estimate:
        return self.sample.estimate()

    @cached_property
    def _on_shared_strata(self) -> Pool:
        return pool(self.sample, self.grid.weights, self.grid.by_pair(self.sample.defined))

    def sides(self, a: Ints, b: Ints) -> tuple[Estimate, Estimate]:
        """Each side's mean over the strata where both are defined."""
        return self._on_shared_strata.estimate((a, b)), self._on_shared_strata.estimate((b, a))

    @cached_property
    def _pairs(self) -> list[Estimate]:
        return [intervals.remembered(side) for side in self.sides(*self.grid.groups.pairs)]

    @cached_property
    def differences(self) -> Estimate:
        return intervals.remembered(difference(*self._pairs))

    @cached_property
    def ratios(self) -> Estimate:
        return intervals.remembered(intervals.ratio(*self._pairs))

    @cached_property
    def strata(self) -> Estimate:
        return intervals.remembered(stratum_gaps(self.cells, self.grid))

    @cached_property
    def _rest(self) -> Sample:
        """For each cell, everyone else in its stratum."""
        return self.sample.map(self.grid.others_in_stratum)

    def _against_the_rest(self, weights: Floats) -> Estimate:
        weights = weights * (self.sample.defined & self._rest.defined)
        return difference(*(pool(side, weights, self.grid.by_group).estimate() for side in (self.sample, self._rest)))

    @cached_property
    def _against_overall(self) -> Estimate:
        """A group is part of the overall rate, so m − overall is taken as (1 − its share) × (m − the rest)."""
        grid, own, rest = self.grid, self.sample, self._rest
        others = np.where(own.defined & rest.defined, rest.base / (own.base + rest.base), 0)
        total = grid.by_group(grid.weights * own.defined)
        gaps = self._against_the_rest(grid.weights * others)
        gaps = intervals.scaled(gaps, grid.by_group(grid.weights * others) / total)
        if isinstance(own, PairedRatio):
            # Where the others have no denominator, their hits still raise the overall figure.
            alone = grid.weights * (own.defined & ~rest.defined & (people(rest.hits) > 0))
            raised = pool(PairedRatio(rest.hits, own.total, np.zeros_like(own.both)), alone, grid.by_group).estimate()
            gaps = difference(gaps, intervals.scaled(raised, grid.by_group(alone) / total))
        return intervals.remembered(absolute(gaps[grid.groups.compared]))

    @property
    def max_pairwise(self) -> Estimate:
        return largest(absolute(self.differences))

    @property
    def mean_pairwise(self) -> Estimate:
        return mean(absolute(self.differences))

    @property
    def max_vs_overall(self) -> Estimate:
        # In one stratum, two groups' gaps are one comparison seen from both sides. Over several, they weigh the strata
        # differently, and are two.
        mirrored = len(self.grid.groups) == 2 and self.grid.strata == 1
        return largest(self._against_overall, comparisons=1 if mirrored else None)

    @property
    def mean_vs_overall(self) -> Estimate:
        return mean(self._against_overall)

    @property
    def binarised(self) -> Estimate:
        reference = self.grid.groups.compared_reference
        if reference is None:
            return intervals.without_interval(np.full(self.sample.value.shape[1], np.nan))
        return absolute(self._against_the_rest(self.grid.weights)[reference])

    @property
    def min_max_ratio(self) -> Estimate:
        return intervals.smallest(intervals.lower_over_higher(self.ratios))

    @property
    def mean_stratum(self) -> Estimate:
        return mean(self.strata, self.grid.stratum_weights)

    @property
    def worst_stratum(self) -> Estimate:
        return largest(self.strata)


def stratum_gaps(cells: Estimate, grid: Grid) -> Estimate:
    """Each stratum's largest gap between compared groups."""
    comparable = grid.comparable(~np.isnan(cells.value))
    value = np.where(comparable, cells.value, np.nan)
    rivals = grid.rivals(comparable)
    pairs = np.maximum(rivals * (rivals - 1) / 2, 1)
    comparable_strata = rivals[grid.starts] > 0

    def end(alpha: Alpha, sign: float) -> Floats:
        """The largest a − b, moved down or up by Newcombe's rule, over the ordered pairs of each stratum."""
        low, high = cells.bounds(alpha)
        down, up = (value - low) ** 2, (high - value) ** 2
        own, other = (down, up) if sign < 0 else (up, down)
        best = np.empty((grid.strata, own.shape[1]))
        for strata, members in grid.strata_alike(own.shape[1]):
            values, places = value.take(members, axis=0), np.arange(len(members))
            moved = np.sqrt(own.take(members, axis=0)[:, None] + other.take(members, axis=0))
            moved *= sign
            moved += values[:, None] - values
            moved[places, places] = 0
            best[strata] = np.fmax.reduce(moved, axis=(0, 1))
        return np.where(comparable_strata, best, np.nan)

    def bounds(alpha: Alpha) -> Bounds:
        return end(alpha / pairs, -1), end(alpha, 1)

    return Estimate(grid.highest_in_stratum(value) - grid.lowest_in_stratum(value), bounds)
