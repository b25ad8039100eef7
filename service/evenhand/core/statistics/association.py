"""Whether groups are tied to a context, and whether one gap between them holds in every stratum."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from evenhand.core.arrays import Floats, Ints, Json, figure
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import squares, total_by, weight

# Smaller cells say next to nothing, and spoil the χ² approximation.
SMALLEST_CELL = 5


def _contingency(rows: Ints, columns: Ints, tally: Floats) -> tuple[float, float, int, int]:
    """φ², Kish's effective size, and the numbers of rows and columns, from a table's cells that have people."""
    mass = weight(tally)
    by_row, by_column = total_by(rows, mass, 0), total_by(columns, mass, 0)
    phi_squared = float((mass**2 / (by_row[rows] * by_column[columns])).sum() - 1)
    size = float(mass.sum() ** 2 / squares(tally).sum())
    return max(phi_squared, 0), size, int(np.count_nonzero(by_row)), int(np.count_nonzero(by_column))


def cramers_v(rows: Ints, columns: Ints, tally: Floats) -> float | None:
    """Cramér's V, with Bergsma's (2013) correction for bias."""
    phi_squared, size, height, width = _contingency(rows, columns, tally)
    if min(height, width) < 2 or size <= 1:
        return None
    room = min(side - 1 - (side - 1) ** 2 / (size - 1) for side in (height, width))
    corrected = max(phi_squared - (height - 1) * (width - 1) / (size - 1), 0)
    return min(math.sqrt(corrected / room), 1.0) if room > 1e-9 else None


def context_association(grid: Grid) -> float | None:
    return cramers_v(grid.stratum, grid.group, grid.tally)


def independence_p_value(rows: Ints, columns: Ints, tally: Floats) -> float:
    phi_squared, size, height, width = _contingency(rows, columns, tally)
    return float(chdtrc((height - 1) * (width - 1), phi_squared * size)) if min(height, width) > 1 else 1.0


def homogeneity(rates: Sequence[Sample], grid: Grid) -> Json | None:
    """Cochran's Q, for each group against a comparator."""
    tests = [test for rate in rates if grid.strata > 1 and (test := _test(rate, grid))]
    if not tests:
        return None
    worst = min(tests, key=lambda test: test["p_value"])
    return worst | {"p_value": min(1.0, worst["p_value"] * len(tests))}


def _test(sample: Sample, grid: Grid) -> Json | None:
    groups, rate, size = grid.groups, sample.value[:, 0], sample.size[:, 0]
    comparator = groups.compared_reference
    comparator = int(np.argmax(groups.people)) if comparator is None else comparator
    usable = (sample.defined & grid.compared)[:, 0] & (size >= SMALLEST_CELL)
    anchors = np.flatnonzero(usable & (grid.group == comparator))
    anchor_in = np.full(grid.strata, -1)
    anchor_in[grid.stratum[anchors]] = anchors
    a = np.flatnonzero(usable & (grid.group != comparator) & (anchor_in[grid.stratum] >= 0))
    b, group = anchor_in[grid.stratum[a]], grid.group[a]
    freedom = np.bincount(group, minlength=len(groups)) - 1
    if not (freedom > 0).any():
        return None

    # The larger of two variances, pooled and Agresti–Caffo, since either alone raises false alarms in small strata.
    both = size[a] + size[b]
    pooled = (rate[a] * size[a] + rate[b] * size[b]) / both
    adjusted = (rate * size + 1) / (size + 2)
    apart = adjusted * (1 - adjusted) / size
    precision = 1 / np.maximum(pooled * (1 - pooled) * both**2 / (size[a] * size[b] * (both - 1)), apart[a] + apart[b])
    gap = rate[a] - rate[b]
    total, weighted = total_by(group, precision, len(groups)), total_by(group, precision * gap, len(groups))
    surprise = precision * (gap - (weighted / total)[group]) ** 2
    p_values = np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), total_by(group, surprise, len(groups))), 2)
    worst = int(np.argmin(p_values))
    # Each of two strata is as far from the other, so on a tie the one with the wider gap stands out.
    distance = np.where(group == worst, surprise / (1 - precision / total[group]), -1)
    odd = int(np.argmax(np.where(np.isclose(distance, distance.max()), np.abs(gap), -1)))
    return {
        "p_value": min(1.0, float(p_values[worst] * (freedom > 0).sum())),
        "a": groups.names[worst],
        "b": groups.names[comparator],
        "stratum": grid.name_stratum(grid.stratum[a[odd]]),
        "difference": figure(gap[odd]),
        "elsewhere": figure((weighted[worst] - precision[odd] * gap[odd]) / (total[worst] - precision[odd])),
    }
