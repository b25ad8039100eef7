"""Comparisons of rates and of means whose intervals go by persons, and not by rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import Comparison
from evenhand.core.statistics.dependence import Dependence
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Estimate, difference, with_freedom
from evenhand.core.statistics.means import MeanComparison, Means, Spread, positive_ratio
from evenhand.core.statistics.pooling import Pool, Sample, pool


def thinned(sample: Sample, effect: Floats) -> Sample:
    return sample.map(lambda tally: tally / effect)


class RatesByPerson(Comparison):
    def __init__(self, sample: Sample, grid: Grid, dependence: Dependence) -> None:
        super().__init__(sample, grid)
        self.dependence, self._thinned = dependence, thinned(sample, dependence.effect[grid.group])

    @cached_property
    def independent_cells(self) -> Sample:
        return thinned(self.sample, self.dependence.cell_effect)

    @cached_property
    def groups(self) -> Estimate:
        mix_size = self.grid.mix_size / self.dependence.worst.max(initial=1)
        pooled = pool(self._thinned, self.grid.weights, self.grid.by_group, mix_size)
        return with_freedom(pooled.estimate(), self.dependence.freedom)

    @cached_property
    def cells(self) -> Estimate:
        return with_freedom(self.independent_cells.estimate(), self.dependence.freedom[self.grid.group])

    @cached_property
    def _on_shared_strata(self) -> Pool:
        return pool(self._thinned, self.grid.weights, self.grid.by_pair(self.sample.defined, self._examples))

    def _side(self, own: Ints, other: Ints) -> Estimate:
        return with_freedom(super()._side(own, other), self.dependence.freedom[own])

    def _rivals(self, alpha: Alpha) -> None:
        """Groups that share persons are correlated, each pair in its own way."""

    def _correlation(self, a: Ints, b: Ints) -> Floats:
        return np.asarray(self.dependence.correlation[a, b])

    def _against_the_rest(self, weights: Floats) -> Estimate:
        grid, rest = self.grid, self.dependence.rest
        weights = weights * (self.sample.defined & self._rest.defined)
        own, others = (
            with_freedom(pool(side, weights, grid.by_group).estimate(), freedom)
            for side, freedom in (
                (self._thinned, self.dependence.freedom),
                (thinned(self._rest, rest.effect[grid.group]), rest.freedom),
            )
        )
        return difference(own, others, correlation=rest.correlation)


class MeansByPerson(MeanComparison):
    def __init__(self, spread: Spread, grid: Grid, dependence: Dependence) -> None:
        super().__init__(replace(spread, size=spread.size / dependence.effect[grid.group]), grid)
        self.dependence = dependence
        self._alone = MeanComparison(replace(spread, size=spread.size / dependence.cell_effect), grid)

    @cached_property
    def groups(self) -> Estimate:
        pooled = self._means.pooled(self.grid.weights, self.grid.by_group)
        return pooled.with_freedom(self.dependence.freedom).estimate()

    @cached_property
    def cells(self) -> Estimate:
        return intervals.remembered(
            self._alone._means.with_freedom(self.dependence.freedom[self.grid.group]).estimate()
        )

    def _sides(self, a: Ints, b: Ints) -> tuple[Means, Means]:
        freedom = self.dependence.freedom
        return self._on_shared_strata[a, b].with_freedom(freedom[a]), self._on_shared_strata[b, a].with_freedom(
            freedom[b]
        )

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        (first, second), correlation = self._sides(a, b), self.dependence.correlation[a, b]
        gap = first - second
        gap = gap.with_variance(gap.variance - 2 * correlation * np.sqrt(first.variance * second.variance))
        # Pairs have the degrees of freedom of one side, as in the paired t test.
        return gap.with_freedom(np.where(correlation != 0, np.fmin(first.freedom, second.freedom), np.inf)).estimate()

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        first, second = self._sides(a, b)
        return positive_ratio(first.estimate(), second.estimate(), self.dependence.correlation[a, b])
