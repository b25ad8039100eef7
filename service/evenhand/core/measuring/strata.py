"""Each stratum's own figure, on the metric's scale, for the rules that judge a conditioned measurement."""

from collections.abc import Callable, Sequence

import numpy as np

from evenhand.core.arrays import Ints, Json
from evenhand.core.measuring.describe import LISTED_STRATA, records, with_intervals
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate
from evenhand.schemas.spec import Rule

# Where a measurement holds these figures until it has been judged. They are no part of a result.
IN_EACH_STRATUM = "in_each_stratum"

# From a field and some strata to their figures, as [stratum, 1]; or None where the field has none.
OwnFigures = Callable[[str, Ints], Estimate | None]
PAIRS_AT_ONCE = 2**18


def in_each_stratum(rules: Sequence[Rule], own: OwnFigures, gaps: Estimate, grid: Grid, alpha: float) -> Json:
    """By field: `each` has every stratum, and `extremes` those that are surest to be high and low.

    The intervals of the extremes hold for all strata at once, by Bonferroni's bound.
    """
    found: Json = {}
    for field, each in dict.fromkeys((rule.field, rule.each_stratum) for rule in rules):
        if each:
            found.setdefault(field, {})["each"] = _figures(own, field, np.arange(grid.strata), grid, alpha)
        elif strata := int((~np.isnan(gaps.value)).sum()):
            suspects = _figures(own, field, _suspects(gaps, alpha), grid, alpha / strata)
            found.setdefault(field, {})["extremes"] = _extremes(suspects)
    return found


def _suspects(gaps: Estimate, alpha: float) -> Ints:
    """Among very many strata, one that shows no gap even when tested alone cannot be surely beyond a limit."""
    low, high = gaps.bounds(alpha)
    sure = np.fmax(low, -high)[:, 0]
    return np.union1d(np.flatnonzero(sure > 0), np.argsort(-sure, kind="stable")[:LISTED_STRATA])


def _figures(own: OwnFigures, field: str, strata: Ints, grid: Grid, alpha: float) -> list[Json]:
    sizes, step = grid.by_stratum(grid.people[:, None])[:, 0], max(PAIRS_AT_ONCE // max(len(grid.groups), 1) ** 2, 1)
    found = []
    for start in range(0, len(strata), step):
        some = strata[start : start + step]
        if (estimate := own(field, some)) is None:
            return []
        values, intervals = with_intervals(estimate, alpha)
        names = [grid.name_stratum(place) for place in some]
        found += records({"value": values, "interval": intervals, "people": sizes[some].tolist(), "stratum": names})
    return found


def _extremes(figures: list[Json]) -> list[Json]:
    bounded = [one for one in figures if one["interval"]]
    capped = [one for one in bounded if one["interval"][1] is not None]
    highest = sorted(bounded, key=lambda one: -one["interval"][0])[:1]
    return highest + sorted(capped, key=lambda one: one["interval"][1])[:1]
