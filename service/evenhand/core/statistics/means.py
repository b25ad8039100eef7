"""Means of a number with no range: Welch's (1947) interval, stretched toward the side that the data are skewed to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import stdtrit

from evenhand.core.arrays import Floats, Ints, zero_where_undefined
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import Forms
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, z_of

# Within a context, each cell's variance is drawn toward its group's, as if by this many more people.
BORROWED_FREEDOM = 2
# A small sample mostly misses the long tail, so its skewness is raised by a factor of 1 + this over its size.
UNSEEN_SKEW = 30


@dataclass(frozen=True)
class Means:
    """Estimates, with the parts of their error that add up when independent ones are combined."""

    value: Floats
    variance: Floats
    # The third moment's parts above and below 0. They do not cancel, since a sample that misses one tail would hide it.
    upward: Floats
    downward: Floats
    # Each part's variance squared over its degrees of freedom, as in Satterthwaite's formula.
    unsteadiness: Floats

    @classmethod
    def of(cls, mean: Floats, spread: Floats, skew: Floats, size: Floats, freedom: Floats) -> Self:
        variance = spread / size
        third = skew * variance**1.5 / np.sqrt(size)
        return cls(mean, variance, third.clip(0), (-third).clip(0), variance**2 / freedom)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(part[index] for part in vars(self).values()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(
            self.value - other.value,
            self.variance + other.variance,
            self.upward + other.downward,
            self.downward + other.upward,
            self.unsteadiness + other.unsteadiness,
        )

    def pooled(self, weights: Floats, add_up: Callable[[Floats], Floats]) -> Self:
        total = add_up(weights)
        parts = zip((1, 2, 3, 3, 4), vars(self).values(), strict=True)
        # One unknown variance makes the sum unknown. It is counted apart, since a product with NaN would spread.
        unknown = np.where(add_up(weights * np.isnan(self.variance)) > 0, np.nan, 1)
        sums = [add_up(weights**power * zero_where_undefined(part)) / total**power for power, part in parts]
        return type(self)(sums[0], sums[1] * unknown, *sums[2:])

    def with_variance(self, variance: Floats) -> Self:
        """For figures that are not independent. The skewness and the degrees of freedom stay."""
        factor = np.where(self.variance > 0, variance / self.variance, 0)
        skewed = self.upward * factor**1.5, self.downward * factor**1.5
        return type(self)(self.value, variance + 0 * self.variance, *skewed, self.unsteadiness * factor**2)

    @property
    def freedom(self) -> Floats:
        return np.asarray(self.variance**2 / self.unsteadiness)

    def with_freedom(self, most: Floats) -> Self:
        return replace(self, unsteadiness=np.fmax(self.unsteadiness, self.variance**2 / most))

    def estimate(self) -> Estimate:
        """The stretch is the first Cornish–Fisher term of the t statistic (Johnson, 1978). No side is shortened."""
        error = np.sqrt(self.variance)
        skews = [zero_where_undefined(third / self.variance**1.5) for third in (self.downward, self.upward)]
        freedom = np.fmin(np.fmax(self.freedom, 1), 1e9)

        def bounds(alpha: Alpha) -> Bounds:
            z = np.maximum(z_of(alpha), 1e-9)
            t = np.where(freedom < 1e9, np.abs(stdtrit(freedom, np.maximum(alpha, 1e-100) / 2)), z)
            stretch = (2 * z**2 + 1) / 6 * t / z
            down, up = (np.where(np.isnan(error), np.inf, error * (t + skew * stretch)) for skew in skews)
            return self.value - down, self.value + up

        return Estimate(self.value, bounds)


def skewness(second: Floats, third: Floats, size: Floats) -> Floats:
    """Each group's, from its central moments. A small group is taken to be as skewed as everyone, if that is more."""
    own = zero_where_undefined(third / second**1.5) * (second > 0)
    everyone = np.nansum(own * size) / np.nansum(size)
    shared = own + (everyone - own) * UNSEEN_SKEW / (size + UNSEEN_SKEW)
    return np.where(np.abs(own) > np.abs(shared), own, shared) * (1 + UNSEEN_SKEW / size)


@dataclass(frozen=True)
class Spread:
    """Each cell's mean, its second and third central moments, and its effective size."""

    mean: Floats
    second: Floats
    third: Floats
    size: Floats


class MeanComparison(Forms):
    def __init__(self, spread: Spread, grid: Grid) -> None:
        self.spread, self.grid = spread, grid
        self.comparable = grid.comparable(np.ones((grid.size, 1), bool))

    @cached_property
    def _means(self) -> Means:
        grid, cells = self.grid, self.spread
        freedom, squares, size = np.maximum(cells.size - 1, 0), cells.second * cells.size, grid.by_group(cells.size)
        # Where a group has one person to a stratum, only its variance across strata is known, which is larger.
        centre = (grid.by_group(cells.mean * cells.size) / size)[grid.group]
        across = grid.by_group(squares + cells.size * (cells.mean - centre) ** 2) / (size - 1)
        own = np.where(grid.by_group(freedom) >= 1, grid.by_group(squares) / grid.by_group(freedom), across)
        # A few people who all have one amount do not prove that there is no spread.
        overall = (
            np.sum(squares + cells.size * (cells.mean - np.average(cells.mean, weights=cells.size)) ** 2)
            if grid.size
            else 0
        )
        own = np.where(size < 1.5, np.nan, np.where(own > 0, own, overall / size.sum() / size))[grid.group]
        borrowed = BORROWED_FREEDOM if grid.strata > 1 else 0
        spread = (squares + borrowed * own) / (freedom + borrowed) if borrowed else own
        moments = (grid.by_group(moment * cells.size) / size for moment in (cells.second, cells.third))
        skew = skewness(next(moments), next(moments), size)[grid.group]
        freedom = np.minimum(freedom + borrowed, size[grid.group] - 1)
        return Means.of(cells.mean, spread, skew, cells.size, freedom)

    @cached_property
    def groups(self) -> Estimate:
        return self._means.pooled(self.grid.weights, self.grid.by_group).estimate()

    @cached_property
    def cells(self) -> Estimate:
        return intervals.remembered(self._means.estimate())

    @cached_property
    def _on_shared_strata(self) -> Means:
        return self._means.pooled(self.grid.weights, self.grid.by_pair(np.ones((self.grid.size, 1), bool)))

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        return (self._on_shared_strata[a, b] - self._on_shared_strata[b, a]).estimate()

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        return positive_ratio(self._on_shared_strata[a, b].estimate(), self._on_shared_strata[b, a].estimate())

    @property
    def pooled_deviations(self) -> Floats:
        """What Cohen's d divides each pair's gap by: the spread within the strata that the two groups share."""
        by_pair, (a, b) = self.grid.by_pair(np.ones((self.grid.size, 1), bool)), self.grid.groups.pairs
        squares, freedom = by_pair(self.spread.second * self.spread.size), by_pair(self.spread.size - 1)
        deviation = np.sqrt((squares[a, b] + squares[b, a]) / (freedom[a, b] + freedom[b, a]))
        return np.where(deviation > 0, deviation, np.nan)


def positive_ratio(a: Estimate, b: Estimate, correlation: Floats | float = 0.0) -> Estimate:
    """A ratio of means has no meaning unless both are above 0. An interval that reaches 0 leaves it unbounded."""
    sides = [side.map(lambda values: np.clip(values, 0, 1e150)) for side in (a, b)]
    return intervals.ratio(sides[0], sides[1], correlation=correlation).where((a.value > 0) & (b.value > 0))
