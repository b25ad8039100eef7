"""Figures with intervals, and how to combine them. The last axis of every array is the threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from evenhand.core.arrays import Flags, Floats, highest, lowest, zero_where_undefined

Alpha = float | Floats
Bounds = tuple[Floats, Floats]
BoundsAt = Callable[[Alpha], Bounds]

# Beyond this many standard errors, a p-value is too small for a double.
LARGEST_Z = 36.0
# A p-value is bracketed this closely, in standard errors, and a straight line does the rest.
Z_BRACKET = 0.002
MOST_REMEMBERED = 2**20


@dataclass(frozen=True)
class Estimate:
    """`bounds(α)` is the interval at level 1 − α. NaN stands for undefined."""

    value: Floats
    bounds: BoundsAt
    # For very many figures: some of them, without the work on the others.
    part: Callable[[Any], "Estimate"] | None = None
    # The first of the bounds, where it takes less work than both.
    lower_end: Callable[[Alpha], Floats] | None = None

    def __getitem__(self, index: Any) -> "Estimate":
        return self.part(index) if self.part else self.map(lambda values: values[index])

    def __neg__(self) -> "Estimate":
        return self.mirrored(np.negative)

    def mirrored(self, falling: Callable[[Floats], Floats]) -> "Estimate":
        """Apply a function that reverses order."""

        def bounds(alpha: Alpha) -> Bounds:
            low, high = self.bounds(alpha)
            return falling(high), falling(low)

        return Estimate(falling(self.value), bounds)

    def map(self, rising: Callable[[Floats], Floats]) -> "Estimate":
        """Apply a function that keeps order to the value and to both ends."""

        def bounds(alpha: Alpha) -> Bounds:
            low, high = self.bounds(alpha)
            return rising(low), rising(high)

        end = self.lower_end
        return Estimate(rising(self.value), bounds, lower_end=end and (lambda alpha: rising(end(alpha))))

    def where(self, defined: Flags) -> "Estimate":
        return self.map(lambda values: np.where(defined, values, np.nan))


def without_interval(value: Floats) -> Estimate:
    unknown = np.broadcast_to(np.nan, np.shape(value))
    return Estimate(value, lambda _: (unknown, unknown))


def z_of(alpha: Alpha) -> Floats:
    if not isinstance(alpha, np.ndarray) or alpha.ndim < 2 or alpha.size < 1000:
        return np.asarray(-ndtri(alpha / 2))
    # The inverse is costly, and neighbouring cells mostly share a level.
    starts = np.flatnonzero(np.append(True, np.diff(alpha, axis=0).any(axis=1)))
    return np.repeat(-ndtri(alpha[starts] / 2), np.diff(starts, append=len(alpha)), axis=0)


def with_freedom(estimate: Estimate, freedom: Floats) -> Estimate:
    """For a variance with so many degrees of freedom. Student's t is by Wallace's (1959) bound, which is quick."""

    def bounds(alpha: Alpha) -> Bounds:
        z = z_of(alpha)
        t = np.where(freedom < 1e9, np.sqrt(freedom * np.expm1(z**2 / (freedom - 0.5))), z)
        return estimate.bounds(2 * ndtr(-np.fmin(t, LARGEST_Z)))

    return estimate if np.isinf(freedom).all() else Estimate(estimate.value, bounds)


def difference(a: Estimate, b: Estimate, *, correlation: Floats | float = 0.0) -> Estimate:
    """Newcombe's (1998) square-and-add rule, with his term for figures that are correlated."""
    value, correlated = a.value - b.value, np.count_nonzero(correlation)

    def reach(first: Floats, second: Floats) -> Floats:
        squared = first**2 + second**2
        return np.sqrt(np.maximum(squared - 2 * correlation * first * second, 0) if correlated else squared)

    def bounds(alpha: Alpha) -> Bounds:
        (low_a, high_a), (low_b, high_b) = a.bounds(alpha), b.bounds(alpha)
        return value - reach(a.value - low_a, high_b - b.value), value + reach(high_a - a.value, b.value - low_b)

    return Estimate(value, bounds)


def dependent_difference(a: Estimate, b: Estimate) -> Estimate:
    """For figures that may move against each other, as two groups' shares of one total do."""

    def bounds(alpha: Alpha) -> Bounds:
        (low_a, high_a), (low_b, high_b) = a.bounds(alpha), b.bounds(alpha)
        return low_a - high_b, high_a - low_b

    return Estimate(a.value - b.value, bounds)


def ratio(a: Estimate, b: Estimate, *, correlation: Floats | float = 0.0) -> Estimate:
    """The MOVER interval (Donner and Zou, 2012). It excludes 1 exactly when Newcombe's excludes 0.

    0/0 has no value but bounds of 0 and infinity, so that a smallest ratio cannot pass over it as if it were known.
    """
    value, correlated = a.value / b.value, np.count_nonzero(correlation)

    def lower(top: Floats, top_low: Floats, bottom: Floats, bottom_high: Floats) -> Floats:
        product, part = top * bottom, top_low * (2 * top - top_low)
        if correlated:
            product = product - correlation * (top - top_low) * (bottom_high - bottom)
        root = np.sqrt(np.maximum(product**2 - part * bottom_high * (2 * bottom - bottom_high), 0))
        return np.where(np.isnan(product), np.nan, np.where(part > 0, part / (product + root), 0))

    def bounds(alpha: Alpha) -> Bounds:
        (low_a, high_a), (low_b, high_b) = a.bounds(alpha), b.bounds(alpha)
        return lower(a.value, low_a, b.value, high_b), 1 / lower(b.value, low_b, a.value, high_a)

    return Estimate(value, bounds)


def absolute(signed: Estimate) -> Estimate:
    def bounds(alpha: Alpha) -> Bounds:
        low, high = signed.bounds(alpha)
        return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)

    return Estimate(np.abs(signed.value), bounds)


def lower_over_higher(ratios: Estimate) -> Estimate:
    def bounds(alpha: Alpha) -> Bounds:
        low, high = ratios.bounds(alpha)
        return np.minimum(low, 1 / high), np.minimum(np.minimum(high, 1 / low), 1)

    return Estimate(np.minimum(ratios.value, 1 / ratios.value), bounds)


def largest(figures: Estimate, comparisons: int | None = None) -> Estimate:
    """Over the first axis. A pass needs every figure within the limit, so only the lower end is corrected."""
    many = comparisons or _how_many(figures)

    def low(alpha: Alpha) -> Floats:
        return highest(figures.bounds(alpha / many)[0])

    return Estimate(
        highest(figures.value), lambda alpha: (low(alpha), highest(figures.bounds(alpha)[1])), lower_end=low
    )


def smallest(figures: Estimate, comparisons: int | None = None) -> Estimate:
    many = comparisons or _how_many(figures)
    return Estimate(
        lowest(figures.value),
        lambda alpha: (lowest(figures.bounds(alpha)[0]), lowest(figures.bounds(alpha / many)[1])),
    )


def mean(figures: Estimate, weights: Floats | float = 1.0) -> Estimate:
    """The weighted mean over the first axis. Its bounds average intervals that all hold at once (Bonferroni)."""
    defined = ~np.isnan(figures.value)
    shares, many = np.where(defined, weights, 0.0), _how_many(figures)

    def average(values: Floats) -> Floats:
        return np.asarray((np.where(defined, values, 0) * shares).sum(axis=0) / shares.sum(axis=0))

    def bounds(alpha: Alpha) -> Bounds:
        low, high = figures.bounds(alpha / many)
        return average(low), average(high)

    return Estimate(average(figures.value), bounds)


def stacked(estimates: Sequence[Estimate]) -> Estimate:
    def bounds(alpha: Alpha) -> Bounds:
        lows, highs = zip(*(estimate.bounds(alpha) for estimate in estimates), strict=True)
        return np.stack(lows), np.stack(highs)

    return Estimate(np.stack([estimate.value for estimate in estimates]), bounds)


def joined(*estimates: Estimate) -> Estimate:
    def bounds(alpha: Alpha) -> Bounds:
        lows, highs = zip(*(estimate.bounds(alpha) for estimate in estimates), strict=True)
        return np.concatenate(lows), np.concatenate(highs)

    return Estimate(np.concatenate([estimate.value for estimate in estimates]), bounds)


def either_way(signed: Estimate) -> Estimate:
    return joined(signed, -signed)


def scaled(estimate: Estimate, factor: Floats) -> Estimate:
    """A factor of 0 gives 0, even where the figure is undefined."""
    return estimate.map(lambda values: zero_where_undefined(values) * factor)


def remembered(estimate: Estimate) -> Estimate:
    """The same estimate, for one whose bounds are costly and asked for more than once."""
    known: dict[float, Bounds] = {}

    def bounds(alpha: Alpha) -> Bounds:
        if (levels := np.asarray(alpha)).size != 1 or len(known) * estimate.value.size > MOST_REMEMBERED:
            return estimate.bounds(alpha)
        key = levels.item()
        return known[key] if key in known else known.setdefault(key, estimate.bounds(alpha))

    return Estimate(estimate.value, bounds, lower_end=estimate.lower_end)


def p_value(estimate: Estimate, no_gap: float, alpha: float, cost: int) -> float:
    """The smallest α at which the interval excludes `no_gap`. Trial levels run along the threshold axis."""

    def clearance(levels: Alpha) -> Floats:
        if estimate.lower_end and estimate.value.item() > no_gap:
            return np.asarray(np.fmax(estimate.lower_end(levels) - no_gap, 0))
        low, high = estimate.bounds(levels)
        return np.asarray(np.fmax(np.fmax(low - no_gap, no_gap - high), 0))

    # The first split is at the audit's own level, so the p-value and the interval never disagree.
    significant, own_z = bool(clearance(alpha)[0] > 0), float(z_of(alpha))
    low, high = (own_z, LARGEST_Z) if significant else (0.0, own_z)
    trials = min(max(2**14 // max(cost, 1), 1), 160)
    last_two: Floats = np.zeros(0)
    if trials == 1 and not significant and clearance(1.0)[0] <= 0:
        return 1.0  # As is usual among many groups, where each trial is costly.
    while high - low > Z_BRACKET:
        grid = np.linspace(low, high, trials + 2)
        clear = clearance(2 * ndtr(-grid[1:-1]))
        passed = np.count_nonzero(clear)
        low, high, last_two = grid[passed], grid[passed + 1], clear[:passed][-2:]
    if low > Z_BRACKET:
        step = high - low
        before, last = last_two if len(last_two) == 2 else [clearance(2 * ndtr(-z))[0] for z in (low - step, low)]
        low += step * (min(max(last / (before - last), 0), 1) if before > last else 0)
    return min(float(2 * ndtr(-low)), alpha) if significant else float(2 * ndtr(-low))


def _how_many(figures: Estimate) -> Floats:
    return np.asarray(np.maximum((~np.isnan(figures.value)).sum(axis=0), 1))
