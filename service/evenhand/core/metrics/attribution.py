"""Whether similar people in different groups are decided for the same reasons: the MMD² between their attributions."""

from itertools import combinations
from typing import Literal

import numpy as np
import scipy
from pydantic import Field

from evenhand.core.arrays import EQUAL_WITHIN, Floats, Ints
from evenhand.core.counting.fields import Derived, Fields, Frame
from evenhand.core.counting.summaries import Rows
from evenhand.core.declarations import require_distinct
from evenhand.core.measuring.breakdown import ROW
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.points import distance_features, points, require_distances, rows_by, sample_note
from evenhand.core.measuring.stratified import across_strata, plain
from evenhand.core.statistics.grid import Grid
from evenhand.core.tables import people
from evenhand.errors import ProblemError
from evenhand.schemas.base import ColumnName, Input
from evenhand.schemas.spec import Spec

SHUFFLES = 1000
MOST_COMPARISONS = 50_000
BLOCK_ROWS = 4096


class Options(Input):
    attributions: list[ColumnName] = Field(min_length=1, max_length=10_000, description="Columns such as SHAP values.")
    pairs: int = Field(
        default=100, ge=2, le=2000, multiple_of=2, description="Rows on each side; fewer in small groups."
    )
    anchors: Literal["random", "first"] = Field(default="random", description="Which rows of a group are matched.")


def _number(frame: Frame, column: str) -> Floats:
    return frame.numbers(column).astype(float)


def _attributions(options: Options) -> Fields:
    return tuple(Derived(_number, (column,), (column,)) for column in options.attributions)


def _validate(spec: Spec, options: Options) -> None:
    require_distances(spec, options)
    require_distinct(options.attributions, "`attributions`")


def measure(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.rows(*_attributions(asked.options), *distance_features(asked.schema))
    generator, members = np.random.default_rng(asked.spec.seed), list(rows_by(grid.cell_of_row, grid.size))
    anchors = [_anchors(rows, people(grid.table.tally)[rows], asked.options, generator) for rows in members]
    compared = [cells[grid.compared[cells, 0]] for cells in rows_by(grid.stratum, grid.strata)]
    if (many := sum(len(cells) * (len(cells) - 1) // 2 for cells in compared)) > MOST_COMPARISONS:
        detail = f"attribution_fairness would compare {many:,} pairs of groups, and takes {MOST_COMPARISONS:,}."
        raise ProblemError("limit_exceeded", f"{detail} Declare fewer groups or strata.")
    cells, worst = np.full(grid.size, np.nan), None
    for done, (a, b) in enumerate(pair for own in compared for pair in combinations(own, 2)):
        size = min(len(anchors[a]), len(anchors[b]))
        first, second = anchors[a][:size], anchors[b][:size]
        sides = [first, _match(asked, grid, second, members[a]), second, _match(asked, grid, first, members[b])]
        kernel = _kernel(
            np.stack([grid.table[field][np.concatenate(sides)] for field in _attributions(asked.options)], axis=1)
        )
        value = _mmd(kernel, (np.arange(len(kernel)) < 2 * size)[None] * 1.0)[0]
        cells[[a, b]] = np.fmax(cells[[a, b]], value)
        if worst is None or value > worst[0]:
            worst = value, a, b, kernel
        asked.progress(done / many)
    strata = plain(grid.highest_in_stratum(cells[:, None]))
    measurement = asked.describe(across_strata(grid, strata, plain(cells), why_no_group_value="no_comparison"), grid)
    measurement.worst_pair = worst and [grid.groups.names[grid.group[cell]] for cell in worst[1:3]]
    if asked.options.anchors == "random":
        measurement.sample = sample_note(sum(map(len, anchors)), int(grid.people.sum()), asked.spec.seed)
    if worst and not asked.breakdown.context:
        halves = np.tile(np.arange(len(worst[3])) % 2 * 1.0, (SHUFFLES, 1))
        as_large = (_mmd(worst[3], generator.permuted(halves, axis=1)) >= worst[0] - EQUAL_WITHIN).sum()
        # Bonferroni, for having taken the worst of the pairs.
        measurement.p_value = min(float(as_large + 1) / (SHUFFLES + 1) * many, 1.0)
    return measurement


def _anchors(rows: Ints, counts: Floats, options: Options, generator: np.random.Generator) -> Ints:
    """People are drawn, so a row that stands for many may be drawn more than once."""
    everyone = int(counts.sum())
    size = min(options.pairs // 2, everyone)
    drawn = np.arange(size) if options.anchors == "first" else generator.choice(everyone, size, replace=False)
    return rows[np.searchsorted(counts.cumsum(), drawn, side="right")]


def _match(asked: ToMeasure, grid: Grid, anchors: Ints, candidates: Ints) -> Ints:
    """Each anchor's nearest candidate; of equally near ones, the first."""
    own = points(asked.breakdown, grid.table[ROW][anchors])
    best, nearest = np.full(len(anchors), np.inf), np.zeros(len(anchors), np.intp)
    for start in range(0, len(candidates), BLOCK_ROWS):
        block = candidates[start : start + BLOCK_ROWS]
        distances = np.round(scipy.spatial.distance.cdist(own, points(asked.breakdown, grid.table[ROW][block])), 12)
        nearer = distances.min(axis=1) < best
        best[nearer], nearest[nearer] = distances.min(axis=1)[nearer], block[distances.argmin(axis=1)][nearer]
    return nearest


def _kernel(attributions: Floats) -> Floats:
    distances, half = scipy.spatial.distance.cdist(attributions, attributions), len(attributions) // 2
    median = np.median(distances[:half, half:])
    return np.asarray(np.exp(-(distances**2) / median) if median else (distances == 0) * 1.0)


def _mmd(kernel: Floats, on_first_side: Floats) -> Floats:
    """Unbiased, for each row of `on_first_side`. The kernel's diagonal is 1."""
    half, other = len(kernel) // 2, 1 - on_first_side
    within = ((on_first_side @ kernel) * on_first_side).sum(axis=1) + ((other @ kernel) * other).sum(axis=1)
    across = ((on_first_side @ kernel) * other).sum(axis=1)
    return np.asarray((within - 2 * half) / (half * (half - 1)) - 2 * across / half**2)


METRICS = [
    Metric(
        id="attribution_fairness",
        title="Attribution fairness",
        formula="Of two groups, pairs/2 rows of each are matched to their nearest rows in the other. The value is the "
        "worst pair's unbiased MMD² between the sides' attributions, with the kernel exp(−d²/median distance).",
        reading=f"Near 0, or below, similar people are decided for the same reasons. `p_value` comes from {SHUFFLES:,} "
        "seeded shuffles, times the number of pairs of groups; within a context there is none.",
        misleads="The test is conservative, so a high p-value proves little. Where groups overlap poorly, the matched "
        "people are not similar. It rests on a few rows, and moves with the seed.",
        source="Bian, on FAE-based procedural fairness",
        family="procedural",
        bounded=False,
        inputs=("features",),
        options=Options,
        validate=_validate,
        refuses={"weight": "It matches single people and shuffles them, which has no meaning for weighted ones."},
        needs=lambda spec, options: [Rows((*_attributions(options), *distance_features(spec.context_schema)))],
        measure=measure,
        with_interval=(),
        per_class=False,
    )
]
