"""A metric at every threshold of a score, and its FairRate (Calegari, §3.3)."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Flags, Floats, Json, highest, series, zero_where_undefined
from evenhand.core.measuring.describe import (
    MOST_GROUPS_WITH_ALL_PAIRS,
    Figures,
    coverage,
    group_sizes,
    listed_pairs,
    records,
    strata_coverage,
)
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate
from evenhand.core.tables import people
from evenhand.schemas.spec import Sweep

# Thresholds are taken a block at a time, so that no array holds many more figures than this.
BLOCK_FIGURES = 2**19

Compare = Callable[[Confusion], Figures]
Tabulate = Callable[[range], Confusion]


def blocks(grid: Grid, thresholds: int, copies: int = 1) -> Iterator[range]:
    step = max(1, BLOCK_FIGURES // (grid.figures * copies))
    return (range(start, min(start + step, thresholds)) for start in range(0, thresholds, step))


def draw(
    ways: Sequence[Compare], tabulate: Tabulate, grid: Grid, sweep: Sweep, alpha: float, count_strata: bool
) -> tuple[Json, list[Json]]:
    """The curves and FairRate, and each group's size and mean coverage. The first way to compare is drawn."""
    compare, *others = ways
    pairs = listed_pairs(grid.groups, _widest_gaps(compare, tabulate, grid, sweep))
    parts: dict[str, list[Floats | Flags]] = {}
    for block in blocks(grid, sweep.size):
        confusion = tabulate(block)
        figures = compare(confusion)
        assert figures.differences
        curves = {"value": figures.value, "groups": figures.groups, "pairs": figures.differences[pairs]}
        found: dict[str, Floats | Flags] = {name: _band(c, alpha) for name, c in (curves | {**figures.curves}).items()}
        found["defined"], found["fair"] = _judge(figures, confusion, sweep)
        for other in others:
            found["fair"] = np.logical_and(found["fair"], _judge(other(confusion), confusion, sweep)[1])
        found["coverage"], found["group_coverage"] = coverage(figures.comparable, grid)
        if count_strata:
            found["strata_coverage"] = strata_coverage(figures.comparable, grid)
        for name, values in found.items():
            parts.setdefault(name, []).append(values)
    whole: dict[str, Any] = {name: np.concatenate(values, axis=-1) for name, values in parts.items()}
    names, (a, b) = grid.groups.names, grid.groups.pairs
    defined, fair = int(whole["defined"].sum()), int(whole["fair"].sum())
    sizes = records(group_sizes(grid, whole["group_coverage"][:, whole["defined"]].sum(axis=1) / max(defined, 1)))
    drawn = _curve(np.where(whole["defined"], whole["value"], np.nan)) | {
        "groups": [
            size | _curve(whole["groups"][:, at]) | {c: _curve(whole[c][:, at]) for c in figures.curves}
            for at, size in enumerate(sizes)
        ],
        "pairs": [
            {"a": names[a[pair]], "b": names[b[pair]], **_curve(whole["pairs"][:, at])} for at, pair in enumerate(pairs)
        ],
        "size": sweep.size,
        "tolerance": sweep.tolerance,
        "defined": defined,
        "fair": fair,
        "fair_rate": fair / defined if defined else None,
        "fair_rate_all": fair / sweep.size,
    }
    for share in ("coverage", "strata_coverage") if count_strata else ("coverage",):
        drawn[share] = float(whole[share][whole["defined"]].sum() / max(defined, 1))
    return drawn, sizes


def baseline(compare: Compare, tabulate: Tabulate, grid: Grid, sweep: Sweep, copies: int) -> float | None:
    """The FairRate over all the shuffled copies, which `tabulate` lays side by side."""
    defined = fair = 0
    for block in blocks(grid, sweep.size, copies):
        confusion = tabulate(block)
        is_defined, is_fair = _judge(compare(confusion), confusion, sweep)
        defined, fair = defined + int(is_defined.sum()), fair + int(is_fair.sum())
    return fair / defined if defined else None


def _judge(figures: Figures, confusion: Confusion, sweep: Sweep) -> tuple[Flags, Flags]:
    value = figures.value.value
    both_occur = people(confusion.total(TP, FP)).any(axis=0) & people(confusion.total(FN, TN)).any(axis=0)
    defined = both_occur & np.isfinite(value)
    if figures.no_gap == 1:
        return defined, defined & (value >= 1 - sweep.tolerance - EQUAL_WITHIN)
    return defined, defined & (value < sweep.tolerance - EQUAL_WITHIN)


def _widest_gaps(compare: Compare, tabulate: Tabulate, grid: Grid, sweep: Sweep) -> Floats:
    widest = np.zeros(len(grid.groups.pairs[0]))
    if len(grid.groups) > MOST_GROUPS_WITH_ALL_PAIRS:
        for block in blocks(grid, sweep.size):
            differences = compare(tabulate(block)).differences
            assert differences
            widest = np.maximum(widest, zero_where_undefined(highest(np.abs(differences.value).T)))
    return widest


def _band(estimate: Estimate, alpha: float) -> Floats:
    value, (low, high) = estimate.value, estimate.bounds(alpha)
    return np.where(np.isfinite(value), np.array([value, np.minimum(low, value), np.maximum(high, value)]), np.nan)


def _curve(band: Floats) -> Json:
    return {"values": series(band[0]), "lower": series(band[1]), "upper": series(band[2])}
