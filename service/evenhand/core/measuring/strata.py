"""Each stratum's own figure, on the metric's scale, for the rules that judge a conditioned measurement."""

from collections.abc import Callable, Sequence

import numpy as np

from evenhand.core.arrays import Ints
from evenhand.core.measuring.describe import LISTED_STRATA, Figure, with_intervals
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate
from evenhand.schemas.spec import Rule

# From a field and some strata to their figures, as [stratum, 1]; or None where the field has none.
OwnFigures = Callable[[str, Ints], Estimate | None]
PAIRS_AT_ONCE = 2**18


def in_each_stratum(
    rules: Sequence[Rule], own: OwnFigures, gaps: Estimate, grid: Grid, alpha: float
) -> dict[tuple[str, str], list[Figure]]:
    """By field: `each` has every stratum, and `extremes` those that are surest to be high and low.

    The intervals of the extremes hold for all strata at once, by Bonferroni's bound.
    """
    found = {}
    for field, each in dict.fromkeys((rule.field, rule.each_stratum) for rule in rules):
        if each:
            found[field, "each"] = _figures(own, field, np.arange(grid.strata), grid, alpha)
        elif strata := int((~np.isnan(gaps.value)).sum()):
            suspects = _figures(own, field, _suspects(gaps, alpha), grid, alpha / strata)
            found[field, "extremes"] = _extremes(suspects)
    return found


def _suspects(gaps: Estimate, alpha: float) -> Ints:
    """Among very many strata, one that shows no gap even when tested alone cannot be surely beyond a limit."""
    low, high = gaps.bounds(alpha)
    sure = np.fmax(low, -high)[:, 0]
    return np.union1d(np.flatnonzero(sure > 0), np.argsort(-sure, kind="stable")[:LISTED_STRATA])


def _figures(own: OwnFigures, field: str, strata: Ints, grid: Grid, alpha: float) -> list[Figure]:
    sizes, step = grid.by_stratum(grid.people[:, None])[:, 0], max(PAIRS_AT_ONCE // max(len(grid.groups), 1) ** 2, 1)
    found: list[Figure] = []
    for start in range(0, len(strata), step):
        some = strata[start : start + step]
        if (estimate := own(field, some)) is None:
            return []
        values, intervals = with_intervals(estimate, alpha)
        names = [grid.name_stratum(place) for place in some]
        found += map(Figure, values, intervals, sizes[some].tolist(), names)
    return found


def _extremes(figures: list[Figure]) -> list[Figure]:
    lows = [(one.interval[0], one) for one in figures if one.interval and one.interval[0] is not None]
    highs = [(-one.interval[1], one) for one in figures if one.interval and one.interval[1] is not None]
    return [max(side, key=lambda found: found[0])[1] for side in (lows, highs) if side]
