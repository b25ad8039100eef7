"""Measures of how scores are distributed and how well they rank: both need every distinct score."""

from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Floats, Ints, zero_where_undefined
from evenhand.core.counting.fields import label_field
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.counting.summaries import Rows
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure, require_binary_label
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.scores import scaled_score
from evenhand.core.measuring.stratified import across_strata, share_below, tally_of, where_groups_meet, worst_group
from evenhand.core.statistics.comparison import Comparison
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate
from evenhand.core.statistics.means import MeanComparison, Spread
from evenhand.core.statistics.pooling import Mean
from evenhand.core.tables import effective_size, number_combinations, tally_by, total_by, weight


class Ranked(NamedTuple):
    """One entry for each distinct score in each cell, in order."""

    of_row: Ints
    cell: Ints
    rank: Ints
    score: Floats


def _ranked(asked: ToMeasure, grid: Grid) -> Ranked:
    scores, rank = np.unique(grid.table[scaled_score(asked.schema)], return_inverse=True)
    of_row, examples = number_combinations([grid.cell_of_row, rank], len(rank))
    return Ranked(of_row, grid.cell_of_row[examples], rank[examples], scores[rank[examples]])


def measure_score_parity(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.rows(scaled_score(asked.schema))
    ranked = _ranked(asked, grid)
    mass = total_by(ranked.of_row, weight(grid.table.tally), 0)
    gaps = _gaps_to_overall(grid, ranked, mass)
    mean = total_by(ranked.cell, mass * ranked.score, 0) / grid.mass
    second, third = (
        total_by(ranked.cell, mass * (ranked.score - mean[ranked.cell]) ** power, 0) / grid.mass for power in (2, 3)
    )
    second = np.where(second > 1e-14, second, 0)
    means = MeanComparison(Spread(*(part[:, None] for part in (mean, second, third, effective_size(grid.tally)))), grid)
    figures = across_strata(
        grid,
        where_groups_meet(worst_group(gaps, grid), grid),
        gaps,
        differences=means.differences.map(lambda gaps: np.clip(gaps, -1, 1)),
        no_gap=0.0,
        cell_fields={"mean_score": means.cells.map(_on_the_scale)},
        group_fields={"mean_score": means.groups.map(_on_the_scale)},
        pair_fields={"standardised_difference": means.differences.value / means.pooled_deviations},
    )
    return asked.describe(figures, grid)


def _on_the_scale(scores: Floats) -> Floats:
    return np.clip(scores, 0, 1)


def _gaps_to_overall(grid: Grid, ranked: Ranked, mass: Floats) -> Estimate:
    """The largest gap between two distribution functions is at a step of the group's own, on one side or the other."""
    stratum = grid.stratum[ranked.cell]
    step, examples = number_combinations([stratum, ranked.rank], len(mass))
    step_mass = total_by(step, mass, 0)
    overall_before = share_below(step_mass, stratum[examples])[step]
    overall_after = overall_before + step_mass[step] / total_by(stratum, mass, 0)[stratum]
    before = share_below(mass, ranked.cell)
    widest = np.maximum(before + mass / grid.mass[ranked.cell] - overall_after, overall_before - before)
    gaps = np.maximum.reduceat(widest, np.flatnonzero(np.diff(ranked.cell, prepend=-1)))[:, None]

    # Smirnov's band for the group against the rest, of which the gap to everyone is the rest's share.
    own = grid.tally[..., None]
    rest = grid.others_in_stratum(own)
    others = weight(rest) / (weight(own) + weight(rest))
    noise = zero_where_undefined(others * np.sqrt(1 / effective_size(own) + 1 / effective_size(rest)))
    gaps = np.clip(gaps, 0, others)

    def bounds(alpha: Alpha) -> Bounds:
        reach = np.sqrt(np.log(2 / alpha) / 2) * noise
        return np.maximum(gaps - reach, 0), np.minimum(gaps + reach, others)

    return Estimate(gaps, bounds)


def measure_auc(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.rows(scaled_score(asked.schema), label_field(asked.schema))
    ranked, positive = _ranked(asked, grid), grid.table[label_field(asked.schema)] == POSITIVE
    masses = [
        weight(tally_by(ranked.of_row, grid.table.tally * side, len(ranked.cell))) for side in (positive, ~positive)
    ]
    ones, zeros = (mass / total_by(ranked.cell, mass, 0)[ranked.cell] for mass in masses)
    # DeLong's placements: the share of the other label that each score beats, a tie counting half.
    beats = share_below(masses[1], ranked.cell) + zeros / 2
    beaten_by = 1 - share_below(masses[0], ranked.cell) - ones / 2
    auc = np.clip(total_by(ranked.cell, ones * beats, 0), 0, 1)[:, None]
    tallies = {"positives": tally_of(grid, positive), "negatives": tally_of(grid, ~positive)}
    sizes = [effective_size(tally) for tally in tallies.values()]
    placed = (total_by(ranked.cell, part, 0)[:, None] for part in (ones * beats**2, zeros * beaten_by**2))
    variance = sum(np.maximum(second - auc**2, 0) / size for second, size in zip(placed, sizes, strict=True))
    # Its variance is at most that of a proportion among the rarer label (Birnbaum and Klose, 1957).
    fewer = np.minimum(*sizes)
    comparison = Comparison(Mean.of(auc, variance * fewer, fewer), grid)
    figures = across_strata(
        grid,
        comparison.strata,
        comparison.cells,
        groups=comparison.groups,
        differences=comparison.differences,
        counts=tallies,
        no_gap=0.0,
        why_no_group_value="one_label",
    )
    return asked.describe(figures, grid)


MEAN_SCORE = Quantity(
    title="Mean score", plainly="scaled from 0 to 1", better="positive", unit="number", field="mean_score"
)
AUC = Quantity(
    title="AUC", plainly="how well the score ranks people, from 0.5 for chance to 1", better="higher", unit="number"
)
METRICS = [
    Metric(
        id="score_parity",
        title="Score parity",
        formula="The largest |P(s ≥ z | g) − P(s ≥ z)|, over the groups and the scores z that occur.",
        reading="The worst gap in selection rate that any threshold would give. Each group carries its `mean_score` on "
        "[0, 1], and each pair their difference and Cohen's d as `standardised_difference`.",
        misleads="The largest of many gaps is pushed up by chance in small groups and strata: read its interval.",
        source="Bian, Eq. 10",
        criterion="independence",
        inputs=("score",),
        needs=lambda spec, _: [Rows((scaled_score(spec.context_schema),))],
        quantities=(MEAN_SCORE,),
        value_is="other_gap",
        measure=measure_score_parity,
        per_class=False,
    ),
    Metric(
        id="auc_parity",
        title="AUC parity",
        formula="The largest gap between two groups' areas under the ROC curve.",
        reading="0 means that the score ranks people equally well within each group.",
        misleads="It looks only within groups: lowering every score in one group changes nothing.",
        source="The area under the ROC curve, by group; the variance is DeLong's",
        criterion="separation",
        elsewhere={"Fairlearn": "MetricFrame with roc_auc_score"},
        inputs=("score", "label"),
        validate=lambda spec, _: require_binary_label(spec, "auc_parity"),
        needs=lambda spec, _: [Rows((scaled_score(spec.context_schema), label_field(spec.context_schema)))],
        quantities=(AUC,),
        value_is="max_pairwise",
        measure=measure_auc,
    ),
]
