"""Comparisons of groups that are known only as probabilities.

Weighting by the probabilities is right where the outcome follows what they were estimated from, and least squares on
them where it follows the group (Chen et al., 2019; Elzayn et al., 2023). Values are the first, and intervals span both.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Flags, Floats, Ints, Json, figure, zero_where_undefined
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import Forms
from evenhand.core.statistics.dependence import Powers, dependence, drawn_to_the_pool
from evenhand.core.statistics.grid import Grid, sum_by
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, absolute, with_freedom, z_of
from evenhand.core.statistics.pooling import FEWEST_EVENTS


class Fitted(NamedTuple):
    """One estimator's `values` as [stratum, group, threshold], and `spread` as [2, stratum, group, group, threshold].

    The first layer of `spread` is the covariance. The second is what it would be if each row's variance were 1.
    """

    values: Floats
    spread: Floats


class Estimated(Forms):
    why: str | None = None
    overlap: tuple[Floats, Floats] | None = None

    def __init__(self, grid: Grid, fits: dict[str, Fitted], mass: Floats, freedom: Floats, is_rate: bool) -> None:
        """The first of `fits` gives the values."""
        self.grid, self.fits, self.freedom, self.is_rate = grid, fits, freedom, is_rate
        self.shares = zero_where_undefined(mass / mass.sum(axis=1, keepdims=True))
        # A group has a figure in a stratum where the probabilities say as much about it as one person would.
        told = np.einsum("sggt->sgt", fits["linear"].spread[1]) <= 1 + 1e-6
        self.defined: Flags = (mass > 0) & told
        self.comparable = grid.comparable(self.defined[grid.stratum, grid.group])

    def _estimate(self, value: Floats, spread: Floats) -> Estimate:
        error = np.sqrt(np.maximum(spread[0], 0) + self.is_rate * FEWEST_EVENTS * spread[1] ** 2)
        plain = Estimate(value, lambda alpha: (value - z_of(alpha) * error, value + z_of(alpha) * error))
        return with_freedom(plain, self.freedom)

    def _spanning(self, make: Callable[[Fitted], Estimate], least: float = -np.inf) -> Estimate:
        first, second = map(make, self.fits.values())

        def bounds(alpha: Alpha) -> Bounds:
            (low, high), (other_low, other_high) = first.bounds(alpha), second.bounds(alpha)
            return np.minimum(low, other_low), np.maximum(high, other_high)

        both = intervals.remembered(Estimate(first.value, bounds))
        return both.map(lambda values: values.clip(least, 1)) if self.is_rate and least > -np.inf else both

    def _pooled(self, weights: Floats, values: Floats, spread: Floats) -> Estimate:
        return self._estimate((weights * values).sum(axis=0), (weights**2 * spread).sum(axis=1))

    def _weights(self, entering: Flags) -> Floats:
        weights = self.grid.stratum_weights[:, None] * entering
        return np.asarray(weights / weights.sum(axis=0))

    @cached_property
    def groups(self) -> Estimate:
        weights = self._weights(self.defined)
        return self._spanning(lambda fit: self._pooled(weights, fit.values, np.einsum("lsggt->lsgt", fit.spread)), 0)

    @cached_property
    def cells(self) -> Estimate:
        s, g = self.grid.stratum, self.grid.group
        each = self._spanning(lambda fit: self._estimate(fit.values[s, g], fit.spread[:, s, g, g]), 0)
        return each.where(self.defined[s, g])

    @staticmethod
    def _gaps(fit: Fitted, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        spread = fit.spread[:, :, a, a] + fit.spread[:, :, b, b] - 2 * fit.spread[:, :, a, b]
        return fit.values[:, a] - fit.values[:, b], spread

    @cached_property
    def strata(self) -> Estimate:
        a, b = self.grid.groups.pairs
        gaps = self._spanning(
            lambda fit: self._estimate(*(part.swapaxes(-2, -3) for part in self._gaps(fit, a, b))), -1
        )
        return intervals.largest(absolute(gaps.where((self.defined[:, a] & self.defined[:, b]).swapaxes(0, 1))))

    def _difference(self, fit: Fitted, a: Ints, b: Ints) -> Estimate:
        return self._pooled(self._weights(self.defined[:, a] & self.defined[:, b]), *self._gaps(fit, a, b))

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        return self._spanning(lambda fit: self._difference(fit, a, b), -1)

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        weights = self._weights(self.defined[:, a] & self.defined[:, b])

        def ratio(fit: Fitted) -> Estimate:
            own, other, both = ((weights**2 * fit.spread[0][:, x, y]).sum(axis=0) for x, y in ((a, a), (b, b), (a, b)))
            first, second = (self._pooled(weights, fit.values[:, x], fit.spread[:, :, x, x]) for x in (a, b))
            # A linear estimate may be under 0. A correlation above 0 would narrow the interval, and is left out.
            return intervals.ratio(
                first.map(lambda values: values.clip(0)),
                second.map(lambda values: values.clip(0)),
                correlation=np.clip(np.nan_to_num(both / np.sqrt(own * other)), -1, 0),
            )

        return self._spanning(ratio).where(self.is_rate | (self.groups.value[a] > 0) & (self.groups.value[b] > 0))

    def from_overall(self, weights: Floats | None = None, factor: Floats | float = 1.0) -> Estimate:
        """Each group's figure less its stratum's, times a factor. With no `weights`, in each cell."""

        def gaps(fit: Fitted) -> Estimate:
            with_all = (fit.spread * self.shares[:, None]).sum(axis=3)
            own, whole = np.einsum("lsggt->lsgt", fit.spread), (with_all * self.shares).sum(axis=2, keepdims=True)
            values = (fit.values - (fit.values * self.shares).sum(axis=1, keepdims=True)) * factor
            spread = (own - 2 * with_all + whole) * factor**2
            if weights is None:
                return self._estimate(
                    values[self.grid.stratum, self.grid.group], spread[:, self.grid.stratum, self.grid.group]
                )
            return self._pooled(weights, values, spread)

        return self._spanning(gaps, -1)

    @cached_property
    def against_the_rest(self) -> Estimate:
        others = self.shares < 1
        return self.from_overall(self._weights(self.defined & others), np.where(others, 1 / (1 - self.shares), 0))

    @cached_property
    def against_overall(self) -> Estimate:
        return absolute(self.from_overall(self._weights(self.defined))[self.grid.groups.compared])

    def members(self) -> Json:
        return {}

    def about_pair(self, a: int, b: int) -> Json:
        gaps = {name: self._difference(fit, np.array([a]), np.array([b])) for name, fit in self.fits.items()}
        return {"estimates": {name: figure(gap.value[0, 0]) for name, gap in gaps.items()}}


def estimated(grid: Grid, sums: Powers, is_rate: bool, linear_first: bool = False, centre: float = 0) -> Estimated:
    """Residuals are taken about the stratum's mean and not the fitted one, which can only widen an interval."""
    parts, groups = grid.parts, len(grid.groups)
    assert parts
    assert parts.twin is not None
    everyone, of_part = grid.together()
    strata = sums.added_up(grid.stratum[parts.cell], grid.strata)
    weights = zero_where_undefined(strata.mass / strata.mass.sum(axis=0))
    size = strata.mass**2 / strata.squares
    mean = drawn_to_the_pool(everyone, weights, strata, size)[grid.stratum[parts.cell]]
    effect, freedom = np.ones(1), np.fmax(np.nansum(size, axis=0) - groups, 1)
    if everyone.parts:
        repeats = dependence(everyone, sums.added_up(of_part, everyone.parts.size), is_rate)
        effect, freedom = repeats.effect[0], np.minimum(freedom, repeats.freedom[0])
    place = (grid.stratum[parts.cell] * groups + grid.group[parts.cell]) * groups + parts.twin

    def matrices(values: Floats) -> Floats:
        return (
            sum_by(place, grid.strata * groups**2, values)
            .reshape(grid.strata, groups, groups, -1)
            .transpose(0, 3, 1, 2)
        )

    gram, totals = matrices(sums.mass), matrices(sums.first).sum(axis=-1, keepdims=True)
    meat, mass = (
        np.array([matrices(sums.squared_about(mean) * effect), matrices(sums.squares * effect)]),
        gram.sum(axis=-1),
    )
    fits = {}
    for name, inverse in inverses(gram, mass).items():
        spread = inverse @ meat @ inverse
        fits[name] = Fitted((inverse @ totals)[..., 0].transpose(0, 2, 1) + centre, spread.transpose(0, 1, 3, 4, 2))
    return Estimated(
        grid, dict(reversed(fits.items())) if linear_first else fits, mass.transpose(0, 2, 1), freedom, is_rate
    )


def inverses(gram: Floats, mass: Floats) -> dict[str, Floats]:
    """Where the probabilities cannot tell groups apart, a tiny ridge gives a huge variance in place of an error."""
    diagonal = np.where(mass > 0, mass, 1)[..., None] * np.eye(mass.shape[-1])
    return {"weighted": np.linalg.inv(diagonal), "linear": np.linalg.inv(gram + 1e-11 * diagonal)}
