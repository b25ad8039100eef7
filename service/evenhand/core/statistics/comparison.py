"""The one mechanism that compares any figure between groups, raw or within strata, in all of its forms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.statistics import intervals
from evenhand.core.statistics.grid import PAIRS_IN_A_BLOCK, Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, absolute, difference, largest, mean
from evenhand.core.statistics.pooling import PairedRatio, Pool, Sample, pool
from evenhand.core.statistics.rivals import FEW_GROUPS, rivals
from evenhand.core.tables import people

# These forms take each stratum's absolute gap, so chance pushes them up where strata are small.
STRATUM_FORMS = ("mean_stratum", "worst_stratum")
MOST_SHARED_SIDES = 2**17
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

    @property
    def differences(self) -> Estimate:
        return self._of_pairs(self.differences_of)

    @property
    def ratios(self) -> Estimate:
        return self._of_pairs(self.ratios_of)

    @cached_property
    def _known(self) -> dict[str, Estimate]:
        return {}

    def _of_pairs(self, figure_of: Callable[[Ints, Ints], Estimate]) -> Estimate:
        """Of many pairs only the values are kept, and bounds are worked out for those that are asked for."""
        (a, b), few = self.grid.groups.pairs, len(self.grid.groups) <= FEW_GROUPS
        if (name := figure_of.__name__) not in self._known:
            whole = figure_of(a, b)
            self._known[name] = intervals.remembered(whole) if few else intervals.without_interval(whole.value)
        if few:
            return self._known[name]

        def bounds(alpha: Alpha) -> Bounds:
            blocks = (slice(start, start + PAIRS_IN_A_BLOCK) for start in range(0, max(len(a), 1), PAIRS_IN_A_BLOCK))
            lows, highs = zip(*(figure_of(a[block], b[block]).bounds(alpha) for block in blocks), strict=True)
            return np.concatenate(lows), np.concatenate(highs)

        return Estimate(self._known[name].value, bounds, lambda rows: figure_of(a[rows], b[rows]))

    def _rivals(self, alpha: Alpha) -> Flags | None:
        """The groups that can give an end of an extreme at this level, where a kind can tell."""
        return None

    def _extreme(self, pairs: Estimate, of: Callable[[Estimate, int | None], Estimate]) -> Estimate:
        if not pairs.part or pairs.value.shape[1] > 1:
            return of(pairs, None)
        many = max(int((~np.isnan(pairs.value)).sum()), 1)

        def bounds(alpha: Alpha) -> Bounds:
            plain, corrected = self._rivals(alpha), self._rivals(alpha / many)
            if plain is None or corrected is None:
                return of(pairs, many).bounds(alpha)
            return of(pairs[self.grid.groups.pairs_among(plain | corrected)], many).bounds(alpha)

        return Estimate(of(pairs, many).value, bounds)

    def contenders(self, form: str) -> Callable[[], Estimate] | None:
        """See `Figures.contenders`."""
        return None

    def form(self, name: str) -> Estimate:
        if name in self._known:
            return self._known[name]
        form: Estimate = intervals.remembered(getattr(self, name).where(self.comparable.any(axis=0)))
        # A form of many groups refers to this object, and the cycle would keep their pairs in memory.
        return self._known.setdefault(name, form) if len(self.grid.groups) <= FEW_GROUPS else form

    @property
    def max_pairwise(self) -> Estimate:
        return self._extreme(self.differences, lambda gaps, many: largest(absolute(gaps), many))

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
        return self._extreme(
            self.ratios, lambda some, many: intervals.smallest(intervals.lower_over_higher(some), many)
        )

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
        self._examples, self._kind = grid.alike(sample.defined)

    @cached_property
    def groups(self) -> Estimate:
        return pool(self.sample, self.grid.weights, self.grid.by_group, self.grid.mix_size).estimate()

    @cached_property
    def cells(self) -> Estimate:
        return intervals.remembered(self.sample.estimate())

    @cached_property
    def _on_shared_strata(self) -> Pool:
        """[group, kind]: the group's mean over the strata where the groups of that kind are defined too."""
        return pool(self.sample, self.grid.weights, self.grid.by_pair(self.sample.defined, self._examples))

    @cached_property
    def _every_side(self) -> Estimate | None:
        """Where there are few kinds of group, many pairs share each side's bounds."""
        shared = self._on_shared_strata
        return intervals.remembered(shared.estimate()) if shared.value.size <= MOST_SHARED_SIDES else None

    def _side(self, own: Ints, other: Ints) -> Estimate:
        if not self._every_side:
            return self._on_shared_strata.estimate((own, self._kind[other]))
        places = own * len(self._examples) + self._kind[other]
        return self._every_side.map(lambda sides: sides.reshape(-1, sides.shape[-1]).take(places, axis=0))

    def _rivals(self, alpha: Alpha) -> Flags | None:
        if not (sides := self._every_side) or np.size(alpha) > 1:
            return None
        (low, high), kept = sides.bounds(alpha), self.grid.groups.compared.copy()
        for kind in np.flatnonzero(np.bincount(self._kind) > FEW_GROUPS):
            own = kept & (self._kind == kind)
            kept[own] = rivals(sides.value[own, :, 0], (low[own, :, 0], high[own, :, 0]))
        return kept

    def _correlation(self, a: Ints, b: Ints) -> Floats | float:
        return 0.0

    @cached_property
    def independent_cells(self) -> Sample:
        """Each cell as so many independent people."""
        return self.sample

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        first, second = self._side(a, b), self._side(b, a)
        return difference(first, second, correlation=self._correlation(a, b))

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        first, second = self._side(a, b), self._side(b, a)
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
    many = grid.rivals(comparable)
    pairs = np.maximum(many * (many - 1) / 2, 1)
    comparable_strata = many[grid.starts] > 0

    def end(alpha: Alpha, sign: float) -> Floats:
        """The largest a − b, moved down or up by Newcombe's rule, over the ordered pairs of each stratum."""
        low, high = cells.bounds(alpha)
        down, up = (value - low) ** 2, (high - value) ** 2
        own, other = (down, up) if sign < 0 else (up, down)
        best = np.empty((grid.strata, own.shape[1]))
        for strata, members in grid.strata_alike(own.shape[1]):
            if len(members) > FEW_GROUPS and own.shape[1] == 1:
                members = members[rivals(value[members, 0], (low[members, 0], high[members, 0]))]
            values, places = value.take(members, axis=0), np.arange(len(members))
            moved = own.take(members, axis=0)[:, None] + other.take(members, axis=0)
            np.sqrt(moved, out=moved)
            (np.add if sign > 0 else np.subtract)(values[:, None] - values, moved, out=moved)
            moved[places, places] = 0
            best[strata] = np.fmax.reduce(moved, axis=(0, 1), initial=0)
        return np.where(comparable_strata, best, np.nan)

    def bounds(alpha: Alpha) -> Bounds:
        return end(alpha / pairs, -1), end(alpha, 1)

    return Estimate(grid.highest_in_stratum(value) - grid.lowest_in_stratum(value), bounds)
