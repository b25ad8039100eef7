"""Sampling weights that depend on the outcome.

A cell with few people, or few of one outcome, then has a weighted rate that is biased toward its unweighted one: for
one person the weight cancels altogether. The bias stays however many such cells are pooled, so intervals allow for it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.statistics.intervals import Alpha, Bounds
from evenhand.core.statistics.proportions import proportion_bounds
from evenhand.core.tables import people, squares, weight

# Standard errors by which hits must weigh more or less than misses, so that chance seldom widens an interval.
CLEAR_DEPENDENCE = 3.0


@dataclass(frozen=True)
class ThinCells:
    """Such cells, pooled: their share of the whole figure, their two rates, and their size in people."""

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
