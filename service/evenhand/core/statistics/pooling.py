"""A group's figure pooled over strata, with an interval that holds up when the strata are small."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evenhand.core.arrays import Flags, Floats, once
from evenhand.core.statistics.intervals import Alpha, Bounds, BoundsAt, Estimate, z_of
from evenhand.core.statistics.proportions import (
    ThinCells,
    bounds_by_counts,
    hits_heavier_by,
    proportion_interval,
)
from evenhand.core.tables import people, squares, weight

# A smaller cell's own variance is unreliable, so its rate is drawn toward the pooled one, by this many people.
LARGE_CELL = 30
BORROWED_PEOPLE = 10
# However few events were seen, the variance is at least that of this many: about z², as in Wilson's interval at 0.
FEWEST_EVENTS = 4
MANY_CELLS = 2000


@dataclass(frozen=True)
class Sample:
    """`hits` over `total` in each cell. Every member is a tally, so samples of cells add up."""

    hits: Floats
    total: Floats

    def map(self, change: Callable[[Floats], Floats]) -> Self:
        return type(self)(*(change(getattr(self, member.name)) for member in fields(self)))

    @property
    def base(self) -> Floats:
        return weight(self.total)

    @cached_property
    def defined(self) -> Flags:
        return (people(self.total) > 0) & (self.base > 0)

    @cached_property
    def value(self) -> Floats:
        """Each cell's rate. An undefined one is 0 here, so that it can be summed."""
        return np.where(self.defined, np.maximum(weight(self.hits) / self.base, 0), 0)

    @cached_property
    def size(self) -> Floats:
        """The effective size, at most Kish's; infinite where there is nobody, so that it adds no variance."""
        if len(self.total) == 1:
            return np.where(self.defined, people(self.total), np.inf)
        # Rounded, so that 30 people of equal weight are not 29.999… and a small cell.
        size = np.round(self.base**2 / self._squares(), 9)
        return np.where(self.defined, np.fmin(np.fmax(size, 1), people(self.total)), np.inf)

    def _squares(self) -> Floats:
        """Kish's Σw², or more where the rarer outcome has the heavier weights: Σw²(h − p)² / p(1 − p)."""
        hits, misses = self.hits, self.total - self.hits
        odds = weight(hits) / weight(misses)
        by_outcome = np.where((odds > 0) & np.isfinite(odds), squares(hits) / odds + squares(misses) * odds, 0)
        return np.maximum(squares(self.total), by_outcome)

    @cached_property
    def hits_heavier_by(self) -> Floats | None:
        """None unless this is a proportion whose sampling weights depend on the outcome."""
        return hits_heavier_by(self.hits, self.total) if type(self) is Sample and len(self.total) > 1 else None

    @cached_property
    def variance_terms(self) -> tuple[Floats, Floats, Floats]:
        """One person's variance in each cell, as a polynomial in the pooled value p."""
        # q = own + pull·p, and the variance is q(1 − q).
        pull = np.where(self.size < LARGE_CELL, BORROWED_PEOPLE / (self.size + BORROWED_PEOPLE), 0)
        own = self.value * (1 - pull)
        return own * (1 - own), pull * (1 - 2 * own), -(pull**2)

    @staticmethod
    def interval(value: Floats, variance: Floats, inverse_size: Floats) -> BoundsAt:
        rate = np.minimum(value, 1)
        return proportion_interval(rate, np.maximum(rate * (1 - rate) / variance, 1 / inverse_size))

    def estimate(self) -> Estimate:
        rate = np.where(self.defined, np.minimum(self.value, 1), np.nan)
        if len(self.total) > 1 or len(rate) < MANY_CELLS or rate.shape[1] > 1:
            interval = once(lambda: proportion_interval(rate, self.size))
            return Estimate(rate, lambda alpha: interval()(alpha))
        counts = [people(tally)[:, 0] for tally in (self.hits, self.total)]
        return Estimate(rate, bounds_by_counts(rate, self.size, counts))


@dataclass(frozen=True)
class PairedRatio(Sample):
    """Two counts over the same people, of whom `both` are in each."""

    both: Floats

    def _squares(self) -> Floats:
        """Kish's Σw² is enough here, since `variance_terms` already allows for each person's weight."""
        return squares(self.total)

    @cached_property
    def variance_terms(self) -> tuple[Floats, Floats, Floats]:
        """The delta method: Σ(h − B·y)², with B the cell's own ratio if the cell is large and else the pooled one."""
        scale = np.where(self.defined, 1 / squares(self.total), 0)
        constant, linear = squares(self.hits) * scale, -2 * squares(self.both) * scale
        large = self.size >= LARGE_CELL
        own = constant + linear * self.value + self.value**2
        # A small cell often shows no disagreement between the two counts by luck, so it is credited with one.
        return np.where(large, own, constant + 1 / self.size), np.where(large, 0, linear), np.where(large, 0.0, 1.0)

    @staticmethod
    def interval(value: Floats, variance: Floats, inverse_size: Floats) -> BoundsAt:
        def bounds(alpha: Alpha) -> Bounds:
            z = z_of(alpha)
            factor = np.exp(np.minimum(z * np.sqrt(variance) / value, 100))
            # The log has no interval at 0, where Poisson's score bound stands in.
            return value / factor, np.where(value == 0, z**2 * inverse_size, value * factor)

        return bounds

    def estimate(self) -> Estimate:
        return each_as_a_pool(self)


@dataclass(frozen=True)
class Mean(Sample):
    """The mean of a number on [0, 1]. It varies at most as a proportion does: `tightness` says by how much less."""

    tightness: Floats

    @classmethod
    def of(cls, mean: Floats, variance: Floats, size: Floats) -> Self:
        size = np.where(np.isnan(mean + size), 0, size)
        seen = np.clip(np.nan_to_num(variance / (mean * (1 - mean)), nan=1), 0, 1)
        # A few people's variance may miss a rare large value, so it is drawn toward a proportion's.
        tightness = (seen * size + BORROWED_PEOPLE) / (size + BORROWED_PEOPLE)
        return cls((np.nan_to_num(mean) * size)[None], size[None], tightness)

    @cached_property
    def variance_terms(self) -> tuple[Floats, Floats, Floats]:
        constant, linear, square = super().variance_terms
        return constant * self.tightness, linear * self.tightness, square * self.tightness

    def estimate(self) -> Estimate:
        return each_as_a_pool(self)


@dataclass(frozen=True)
class Pool:
    value: Floats
    spread: Callable[[], tuple[Floats, Floats]]
    interval: Callable[[Floats, Floats, Floats], BoundsAt]
    thin_cells: Callable[[], ThinCells | None]

    def inflated(self, effect: Floats) -> "Pool":
        """As if there were so many times fewer people."""
        return replace(self, spread=lambda: (self.spread()[0] * effect, self.spread()[1] * effect))

    def estimate(self, index: Any = ...) -> Estimate:
        value = self.value[index]
        interval = once(lambda: self.interval(value, *(part[index] for part in self.spread())))

        def bounds(alpha: Alpha) -> Bounds:
            ends, thin = interval()(alpha), self.thin_cells()
            return ends if thin is None else thin.widen(value, ends, index, alpha)

        return Estimate(value, bounds)


def pool(sample: Sample, weights: Floats, add_up: Callable[[Floats], Floats], mix_size: float = np.inf) -> Pool:
    """The weighted mean of the cells that `add_up` sums together. The variance is left until it is asked for.

    Weights that are shares of `mix_size` people vary too. That cancels in a gap, but not in one group's own figure.
    """
    weights = weights * sample.defined
    total = add_up(weights)
    value = add_up(weights * sample.value) / total

    @once
    def spread() -> tuple[Floats, Floats]:
        per_person = weights**2 / sample.size
        constant, linear, square = (add_up(per_person * term) for term in sample.variance_terms)
        inverse_size = add_up(per_person) / total**2
        variance = (constant + value * (linear + value * square)) / total**2
        variance = np.maximum(variance, FEWEST_EVENTS * inverse_size**2)
        return (variance + between_cells() / (mix_size * total) if mix_size < np.inf else variance), inverse_size

    def between_cells() -> Floats:
        """The variance of the cells' true values: that of those seen, less what chance adds to it."""
        constant, linear, square = (add_up(weights / sample.size * term) for term in sample.variance_terms)
        chance = constant + value * (linear + value * square)
        return np.maximum((add_up(weights * sample.value**2) - chance) / total - value**2, 0)

    @once
    def thin_cells() -> ThinCells | None:
        if (heavier := sample.hits_heavier_by) is None:
            return None
        many, size = people(sample.hits), np.maximum(people(sample.total), 1)
        thin = weights * (heavier != 1) * ((size < LARGE_CELL) | (np.minimum(many, size - many) <= FEWEST_EVENTS))
        own = add_up(thin)
        weighted, unweighted = add_up(thin * sample.value) / own, add_up(thin * many / size) / own
        return ThinCells(heavier, own / total, weighted, unweighted, own**2 / add_up(thin**2 / size))

    return Pool(value, spread, sample.interval, thin_cells)


def each_as_a_pool(sample: Sample) -> Estimate:
    """Each cell on its own, with the interval that a pool of that one cell would get."""
    return pool(sample, np.ones(1), lambda values: values).estimate()
