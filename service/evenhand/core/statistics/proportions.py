"""The interval of a proportion, also where sampling weights depend on the outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.statistics.intervals import Alpha, Bounds, BoundsAt, z_of
from evenhand.core.tables import number_combinations, people, squares, weight

# Wilson's bounds are too tight up to so many people, or so many with the rarer outcome. The widening fades out by twice
# as many, so that one more person never makes an interval jump.
FEW_PEOPLE = 30
FEW_EVENTS = 5
# Standard errors by which hits must weigh more or less than misses, so that chance seldom widens an interval.
CLEAR_DEPENDENCE = 3.0


def proportion_bounds(rate: Floats, size: Floats, alpha: Alpha) -> Bounds:
    return proportion_interval(rate, size)(alpha)


def proportion_interval(rate: Floats, size: Floats) -> BoundsAt:
    """Wilson's, or Clopper and Pearson's where events are few. P-values rely on their only widening as α falls.

    The upper end is 1 less the lower end of the other outcome, so both outcomes lie along a first axis.
    """
    rates = np.array([rate, 1 - rate])
    events, wilson = rates * size, _wilson_low(rates, size)
    widening = 2 - np.minimum(size / FEW_PEOPLE, np.minimum(events[0], events[1]) / FEW_EVENTS)
    exact = _clopper_pearson_low(events, events[::-1]) if np.count_nonzero(widening > 0) else None
    widening = np.minimum(np.maximum(widening, 0), 1)

    def bounds(alpha: Alpha) -> Bounds:
        ends = wilson(z := z_of(alpha))
        low, high = ends[0], 1 - ends[1]
        if exact:
            ends = exact(z)
            return low - widening * np.fmax(low - ends[0], 0), high + widening * np.fmax(1 - ends[1] - high, 0)
        return low, high

    return bounds


def bounds_by_counts(rate: Floats, size: Floats, counts: list[Floats]) -> BoundsAt:
    """For very many cells. Most are small and have the same `counts` as others, so each kind is worked out once."""
    if any((count != np.floor(count)).any() or count.max() > 2**20 for count in counts):
        return partial(proportion_bounds, rate, size)
    kind, examples = number_combinations([count.astype(np.intp) for count in counts], len(rate))

    def bounds(alpha: Alpha) -> Bounds:
        if np.ndim(alpha) and np.shape(alpha)[-1] > 1:
            return proportion_bounds(rate, size, alpha)
        # Neighbouring cells mostly share a level, so the runs are far fewer than the cells.
        given = np.ravel(alpha)
        starts = np.flatnonzero(np.append(True, given[1:] != given[:-1]))
        levels, level_of_run = np.unique(given[starts], return_inverse=True)
        if len(levels) * len(examples) > len(rate):
            return proportion_bounds(rate, size, alpha)
        low, high = proportion_bounds(rate[examples], size[examples], levels)
        places = (kind * len(levels) + level_of_run.repeat(np.diff(starts, append=len(given))))[:, None]
        return low.take(places), high.take(places)

    return bounds


def _wilson_low(rates: Floats, size: Floats) -> Callable[[Floats], Floats]:
    """Wilson (1927), as a function of z, in a form that gives exactly 0 at the edge."""
    spread, squared = 2 * rates[0] * rates[1], rates * rates

    def low(z: Floats) -> Floats:
        half = z**2 / 2 / size
        return np.asarray(squared / (rates + (half + np.sqrt(half * (spread + half)))))

    return low


def _clopper_pearson_low(hits: Floats, misses: Floats) -> Callable[[Floats], Floats]:
    """A quantile of Beta(hits, misses + 1), by Paulson's cube root of F: the beta function is slow to invert.

    For one or two hits, and far in the tail, it is too low, which errs toward a wider interval.
    """
    # Up to a ninth of a hit, the bound is 0.
    a, b = np.maximum(hits, 1 / 9), misses + 1
    spread_a, spread_b = 1 / 9 / a, 1 / 9 / b
    centre_a, centre_b = 1 - spread_a, 1 - spread_b
    most_room, centres, least_spread = centre_a**2, centre_a * centre_b, centre_b**2 * spread_a

    def low(z: Floats) -> Floats:
        room = np.maximum(most_room - z**2 * spread_a, 0)
        root = room / (centres + z * np.sqrt(room * spread_b + least_spread))
        odds = a * root * root * root
        return np.asarray(odds / (odds + b))

    return low


@dataclass(frozen=True)
class ThinCells:
    """Cells with few people, or few of one outcome, pooled: their share of the figure, two rates and size in people.

    Where weights depend on the outcome, such a cell's weighted rate is biased toward its unweighted one: for one
    person the weight cancels altogether. Pooling many cells does not remove the bias, so intervals allow for it.
    """

    heavier: Floats
    share: Floats
    weighted: Floats
    unweighted: Floats
    size: Floats

    def widen(self, value: Floats, bounds: Bounds, index: Any, alpha: Alpha) -> Bounds:
        """To hold what they give when they are pooled first, and weighted by outcome after."""
        rate = np.minimum(self.unweighted[index], 1)
        centre, down, up = (
            self.share[index] * (end * self.heavier / (end * self.heavier + 1 - end) - self.weighted[index])
            for end in (rate, *proportion_bounds(rate, self.size[index], alpha))
        )
        low, high = bounds
        low, high = np.fmin(low + np.fmin(centre, 0), value + down), np.fmax(high + np.fmax(centre, 0), value + up)
        return np.maximum(low, 0), np.minimum(high, 1)


def hits_heavier_by(hits: Floats, total: Floats) -> Floats | None:
    """A hit's mean weight over a miss's, within cells; 1 where a permutation test cannot tell them apart."""
    size, many = people(total), people(hits)
    mean = weight(total) / size
    mixed = (many > 0) & (many < size)
    pairs = np.where(mixed, many * (size - many), 0)

    def over_cells(values: Floats) -> Floats:
        return np.asarray(np.where(mixed, values, 0).sum(axis=0))

    excess = over_cells(weight(hits) / mean - many)
    variance = over_cells(pairs / (size - 1) * np.maximum(squares(total) / size / mean**2 - 1, 0))
    clear = (excess**2 > CLEAR_DEPENDENCE**2 * variance) & (variance > 1e-9 * over_cells(size))
    if not clear.any():
        return None
    apart = np.log(weight(hits) / many * (size - many) / (weight(total) - weight(hits)))
    factor = np.exp(over_cells(pairs / size * apart) / over_cells(pairs / size))
    return np.where(clear & np.isfinite(factor), factor, 1.0)
