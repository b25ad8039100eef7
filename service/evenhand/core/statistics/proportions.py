"""The bounds of one proportion: Wilson's, widened to Clopper and Pearson's where people or events are few."""

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.statistics.intervals import Alpha, Bounds, z_of

# Wilson's bounds are too tight up to so many people, or so many with the rarer outcome. The widening fades out by twice
# as many, so that one more person never makes an interval jump.
FEW_PEOPLE = 30
FEW_EVENTS = 5


def proportion_bounds(rate: Floats, size: Floats, alpha: Alpha) -> Bounds:
    """They only widen as α falls, which p-values rely on. Neither the size nor the count need be whole."""
    z, rest = z_of(alpha), 1 - rate
    low, high = _wilson(rate, size, z)
    hits, misses = rate * size, rest * size
    widening = 2 - np.minimum(size / FEW_PEOPLE, np.minimum(hits, misses) / FEW_EVENTS)
    if not (widening > 0).any():
        return low, high
    widening = np.clip(widening, 0, 1)
    low -= widening * np.fmax(low - _clopper_pearson_low(hits, misses, z), 0)
    high += widening * np.fmax(1 - _clopper_pearson_low(misses, hits, z) - high, 0)
    return low, high


def _wilson(rate: Floats, size: Floats, z: Floats) -> Bounds:
    """Wilson (1927), in a form that gives exactly 0 and 1 at the edges."""
    half = z**2 / 2 / size
    rest = 1 - rate
    reach = half + np.sqrt(half * (2 * rate * rest + half))
    return rate * rate / (rate + reach), 1 - rest * rest / (rest + reach)


def _clopper_pearson_low(hits: Floats, misses: Floats, z: Floats) -> Floats:
    """A quantile of Beta(hits, misses + 1), by Paulson's cube root of F: the beta function is slow to invert.

    For one or two hits, and far in the tail, it is too low, which errs toward a wider interval.
    """
    # Up to a ninth of a hit, the bound is 0.
    a, b = np.maximum(hits, 1 / 9), misses + 1
    spread_a, spread_b = 1 / 9 / a, 1 / 9 / b
    centre_a, centre_b = 1 - spread_a, 1 - spread_b
    room = np.maximum(centre_a**2 - z**2 * spread_a, 0)
    root = room / (centre_a * centre_b + z * np.sqrt(room * spread_b + centre_b**2 * spread_a))
    odds = a * root * root * root
    return np.asarray(odds / (odds + b))
