"""Harmonic fairness via manifold (Bian and Luo): does the model set groups further apart than the labels do?"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from evenhand.core.arrays import Floats
from evenhand.core.counting.fields import Fields, category, outcome_fields
from evenhand.core.counting.summaries import Rows
from evenhand.core.measuring.breakdown import ROW, Breakdown
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.points import distance_features, points, require_distances, rows_by_stratum, sample_note
from evenhand.core.measuring.stratified import across_strata, plain
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.nearest import nearest_in_other_group
from evenhand.core.tables import total_by, weight
from evenhand.errors import ProblemError
from evenhand.schemas.base import Input
from evenhand.schemas.result import RowSample
from evenhand.schemas.spec import Spec

MOST_ROWS = 100_000


class Options(Input):
    sample: int | None = Field(
        default=None,
        ge=2,
        le=MOST_ROWS,
        description=f"Take a seeded sample of so many rows. Needed past {MOST_ROWS:,}.",
    )


class Distances(NamedTuple):
    """[h or y, row] for each protected column, and for its reference against the rest. NaN where there is none."""

    by_column: dict[str, Floats]
    by_reference: dict[str, Floats]
    sample: RowSample | None


def _need(spec: Spec) -> Fields:
    schema = spec.context_schema
    return *outcome_fields(schema, ("decision", "label")), *distance_features(schema)


def measure(asked: ToMeasure) -> Measured:
    breakdown, need = asked.breakdown, _need(asked.spec)
    everyone = Breakdown(asked.spec, breakdown.counts, [], breakdown.context, breakdown.limits)
    key = "hfm", asked.options.sample, tuple(breakdown.context_names)
    distances = breakdown.counts.remember(key, lambda: _distances(asked, everyone))
    # All the columns together are not their intersection, so that measurement has no groups.
    alone = len(breakdown.attributes) == 1
    grid = (breakdown if alone else everyone).rows(*need)
    rows = grid.table[ROW]
    own = [_by_stratum(distances.by_column[column][:, rows], grid) for column in breakdown.attribute_names]
    largest, average = np.fmax.reduce([most for most, _ in own]), np.array([mean for _, mean in own])
    average = np.nansum(average, axis=0) / (~np.isnan(average)).sum(axis=0)
    previous = np.full_like(largest, np.nan)
    if alone and breakdown.attribute_names[0] in distances.by_reference:
        previous, _ = _by_stratum(distances.by_reference[breakdown.attribute_names[0]][:, rows], grid)
    forms = {
        "maximal": plain(np.log10(largest[0] / largest[1])),
        "average": plain(np.log10(average[0] / average[1])),
        "previous": plain(previous[0] / previous[1] - 1),
    }
    why = "no_comparison" if np.isnan(largest).all() else "zero_distance"
    cells = forms["maximal"][grid.stratum] if alone else None
    measurement = asked.describe(across_strata(grid, forms["maximal"], cells, forms=forms, why_no_value=why), grid)
    for group in [*measurement.groups, *(group for stratum in measurement.strata for group in stratum.groups)]:
        group.value, group.undefined = None, "not_by_group"
    measurement.sample = distances.sample
    return measurement


def _by_stratum(distances: Floats, grid: Grid) -> tuple[Floats, Floats]:
    """G_max and G_avg, as [h or y, stratum]."""
    known = ~np.isnan(distances[0])
    stratum, mass = grid.stratum[grid.cell_of_row][known], weight(grid.table.tally)[known]
    largest = np.full((2, grid.strata), np.nan)
    for side in range(2):
        np.fmax.at(largest[side], stratum, distances[side, known])
    sums = [total_by(stratum, mass * side[known], grid.strata) for side in distances]
    return largest, np.array(sums) / total_by(stratum, mass, grid.strata)


def _distances(asked: ToMeasure, everyone: Breakdown) -> Distances:
    need, kept = _need(asked.spec), everyone.counts.kept_rows
    grid = everyone.rows(*need)
    size, sample = len(grid.table), asked.options.sample
    if size > MOST_ROWS and not sample:
        detail = f"hfm compares every pair of rows, so it takes {MOST_ROWS:,}, not {size:,}. Set its option `sample`."
        raise ProblemError("limit_exceeded", detail)
    taken = np.random.default_rng(asked.spec.seed).permutation(size) < (sample or size)

    groupings, referenced = [], []
    for attribute in asked.schema.protected:
        coding, codes = everyone.coding(category(attribute)), grid.table[category(attribute)]
        groupings.append(np.where(codes == coding.missing, -1, codes))
        if attribute.reference is not None and (reference := coding.find(attribute.reference)) is not None:
            referenced.append((attribute.column, np.where(codes == coding.missing, -1, codes == reference)))
    groups = np.array(groupings + [codes for _, codes in referenced])
    outcomes = np.array([grid.table[field] for field in need[:2]])

    found = np.full((2, len(groups), len(kept)), np.nan)
    strata = [rows[taken[rows]] for rows in rows_by_stratum(grid)]
    work, done = sum(len(rows) ** 2 for rows in strata), 0
    for rows in (rows for rows in strata if len(rows) > 1):
        places, own = grid.table[ROW][rows], len(rows) ** 2
        found[..., places] = nearest_in_other_group(
            points(everyone, places),
            groups[:, rows],
            outcomes[:, rows],
            lambda share: asked.progress((done + share * own) / work),  # noqa: B023
        )
        done += own
    found[np.isinf(found)] = np.nan
    columns = [attribute.column for attribute in asked.schema.protected]
    return Distances(
        {column: found[:, at] for at, column in enumerate(columns)},
        {column: found[:, at] for at, (column, _) in enumerate(referenced, len(columns))},
        sample_note(int(taken.sum()), size, asked.spec.seed),
    )


METRICS = [
    Metric(
        id="hfm",
        title="Harmonic fairness via manifold",
        formula="A point is (outcome, features), and m_i the distance from row i to the nearest row in another group. "
        "The value, `maximal`, is log10(max m with h / max m with y); `average` takes means; `previous` is "
        "max m with h / max m with y − 1, for the reference against the rest.",
        reading="Signed: above 0, the model sets groups further apart than the labels do. Over all the protected "
        "columns, the maximum is the largest of theirs and the mean is the mean of theirs.",
        misleads="One outlying row decides the maximum, and with many features the outcome adds little to a distance, "
        "so the value stays near 0.",
        source="Bian, Eq. 12 and 13 on HFM",
        family="individual",
        direction="zero",
        bounded=False,
        inputs=("decision", "label", "features"),
        options=Options,
        validate=require_distances,
        needs=lambda spec, _: [Rows((*_need(spec), *map(category, spec.context_schema.protected)))],
        measure=measure,
        with_interval=(),
        scopes=("column", "all"),
        forms=("maximal", "average", "previous"),
        per_class=False,
    )
]
