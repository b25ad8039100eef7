"""The one mechanism that compares any figure between groups, raw or within strata, in all of its forms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Flags, Floats, Ints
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


class Forms(ABC):
    """The ways to sum a comparison up. Each part is computed when first asked for, since a sweep draws only one form.

    A kind of comparison gives its own differences and ratios, since only it knows how its figures depend on each other.
    """

    grid: Grid
    # The cells that are compared with another.
    comparable: Flags

    @cached_property
    @abstractmethod
    def groups(self) -> Estimate: ...

    @cached_property
    @abstractmethod
    def cells(self) -> Estimate: ...

    @cached_property
    def strata(self) -> Estimate:
        """Each stratum's largest gap."""
        return intervals.remembered(stratum_gaps(self.cells, self.grid))

    @cached_property
    def against_the_rest(self) -> Estimate:
        """Only a kind that offers the forms `binarised` and `max_vs_overall` needs this and the next."""
        raise NotImplementedError

    @cached_property
    def against_overall(self) -> Estimate:
        raise NotImplementedError

    @abstractmethod
    def differences_of(self, a: Ints, b: Ints) -> Estimate: ...

    @abstractmethod
    def ratios_of(self, a: Ints, b: Ints) -> Estimate: ...

    @cached_property
    def differences(self) -> Estimate:
        return intervals.remembered(self.differences_of(*self.grid.groups.pairs))

    @cached_property
    def ratios(self) -> Estimate:
        return intervals.remembered(self.ratios_of(*self.grid.groups.pairs))

    def contenders(self, form: str) -> Callable[[], Estimate] | None:
        """See `Figures.contenders`."""
        return None

    def form(self, name: str) -> Estimate:
        form: Estimate = getattr(self, name)
        return form.where(np.asarray(self.comparable.any(axis=0)))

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
        return largest(self.against_overall, comparisons=1 if mirrored else None)

    @property
    def mean_vs_overall(self) -> Estimate:
        return mean(self.against_overall)

    @property
    def binarised(self) -> Estimate:
        reference = self.grid.groups.compared_reference
        if reference is None:
            return intervals.without_interval(np.full(self.comparable.shape[1], np.nan))
        return absolute(self.against_the_rest[reference])

    @property
    def min_max_ratio(self) -> Estimate:
        return intervals.smallest(intervals.lower_over_higher(self.ratios))

    @property
    def mean_stratum(self) -> Estimate:
        return mean(self.strata, self.grid.stratum_weights)

    @property
    def worst_stratum(self) -> Estimate:
        return largest(self.strata)


class Comparison(Forms):
    """Of a rate, raw or within strata."""

    def __init__(self, sample: Sample, grid: Grid) -> None:
        self.sample, self.grid = sample, grid
        self.comparable = grid.comparable(sample.defined)
        self._sides: dict[tuple[bytes, bytes], list[Estimate]] = {}

    @cached_property
    def groups(self) -> Estimate:
        return pool(self.sample, self.grid.weights, self.grid.by_group, self.grid.mix_size).estimate()

    @cached_property
    def cells(self) -> Estimate:
        return self.sample.estimate()

    @cached_property
    def _on_shared_strata(self) -> Pool:
        return pool(self.sample, self.grid.weights, self.grid.by_pair(self.sample.defined))

    def sides(self, a: Ints, b: Ints) -> list[Estimate]:
        """Each side's mean over the strata where both are defined. Differences and ratios share their bounds."""
        if (key := (a.tobytes(), b.tobytes())) not in self._sides:
            self._sides[key] = [intervals.remembered(self._side(*way)) for way in ((a, b), (b, a))]
        return self._sides[key]

    def _side(self, own: Ints, other: Ints) -> Estimate:
        return self._on_shared_strata.estimate((own, other))

    def _correlation(self, a: Ints, b: Ints) -> Floats | float:
        return 0.0

    @cached_property
    def independent_cells(self) -> Sample:
        """Each cell as so many independent people."""
        return self.sample

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        first, second = self.sides(a, b)
        return difference(first, second, correlation=self._correlation(a, b))

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        first, second = self.sides(a, b)
        return intervals.ratio(first, second, correlation=self._correlation(a, b))

    @cached_property
    def _rest(self) -> Sample:
        """For each cell, everyone else in its stratum."""
        return self.sample.map(self.grid.others_in_stratum)

    def _against_the_rest(self, weights: Floats) -> Estimate:
        weights = weights * (self.sample.defined & self._rest.defined)
        own, rest = (pool(side, weights, self.grid.by_group).estimate() for side in (self.sample, self._rest))
        return difference(own, rest)

    @cached_property
    def against_the_rest(self) -> Estimate:
        return self._against_the_rest(self.grid.weights)

    @cached_property
    def against_overall(self) -> Estimate:
        return intervals.remembered(absolute(self._from_overall))

    def contenders(self, form: str) -> Callable[[], Estimate] | None:
        if form == "max_pairwise" or (form == "mean_stratum" and self.grid.strata == 1):
            return lambda: intervals.either_way(self.differences)
        if form == "min_max_ratio":
            return lambda: -intervals.joined(self.ratios, self.ratios.mirrored(np.reciprocal))
        return (lambda: intervals.either_way(self._from_overall)) if form == "max_vs_overall" else None

    @cached_property
    def _from_overall(self) -> Estimate:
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
        return gaps[grid.groups.compared]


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
