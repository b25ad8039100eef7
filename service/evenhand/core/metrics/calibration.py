"""Whether a score means the same in every group."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from evenhand.core.arrays import Floats, Ints, Json
from evenhand.core.counting.fields import Derived, Frame, sweep_level
from evenhand.core.counting.summaries import Tally
from evenhand.core.measuring.describe import Measured, records, with_intervals
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.scores import residual_need, residual_sums, score_column
from evenhand.core.measuring.stratified import across_strata, worst_group
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, absolute
from evenhand.core.statistics.pooling import Sample, each_as_a_pool
from evenhand.core.tables import number_combinations, people, tally_by, total_by
from evenhand.schemas.base import Input
from evenhand.schemas.result import ReliabilityPoint
from evenhand.schemas.spec import Spec


class Options(Input):
    bins: int = Field(default=10, ge=1, le=100, description="Of equal width, over the score's range.")


def _bin(frame: Frame, column: str, bins: int) -> Ints:
    """Placed as in a sweep, so that a score on an edge is in the bin from that edge. The top score joins the last."""
    return np.minimum(sweep_level(frame, column, bins), bins)


def _need(spec: Spec, options: Options) -> Tally:
    return residual_need(spec.context_schema).by([Derived(_bin, (score_column(spec.context_schema), options.bins))])


class Bins(NamedTuple):
    """The bins that have people, in order of their owner: a cell or a group."""

    owner: Ints
    place: Ints
    people: Floats
    mass: Floats
    mean_score: Floats
    mean_label: Estimate


def _bins(asked: ToMeasure, grid: Grid, owner: Ints) -> Bins:
    place = grid.table[_need(asked.spec, asked.options).keys[0]] - 1
    of_row, examples = number_combinations([owner, place], len(owner))
    scores, positives = residual_sums(grid.table, asked.schema)
    labels = Sample(*(tally_by(of_row, tally, len(examples))[..., None] for tally in (positives, grid.table.tally)))
    mean_score = total_by(of_row, scores, len(examples))[:, None] / labels.base
    # Given the scores, a mean of labels varies no more than a proportion does.
    mean_label = each_as_a_pool(labels)
    return Bins(owner[examples], place[examples], people(labels.total)[:, 0], labels.base, mean_score, mean_label)


def measure(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.grid(*_need(asked.spec, asked.options).columns)
    errors = _errors(_bins(asked, grid, grid.cell_of_row), grid)
    measurement = asked.describe(across_strata(grid, worst_group(errors, grid), errors, no_gap=0.0), grid)
    curves = _bins(asked, grid, grid.group[grid.cell_of_row])
    points = _reliability(curves, asked.options.bins, asked.spec.alpha)
    for at, group in enumerate(measurement.groups):
        group.reliability = [ReliabilityPoint(**points[place]) for place in np.flatnonzero(curves.owner == at)]
    return measurement


def _errors(bins: Bins, grid: Grid) -> Estimate:
    cell, mass = bins.owner, bins.mass
    gaps = absolute(bins.mean_label.map(lambda label: label - bins.mean_score))
    starts, many = np.flatnonzero(np.diff(cell, prepend=-1)), np.bincount(cell)[cell, None]

    def average(values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values * mass, starts, axis=0) / grid.mass[:, None])

    def bounds(alpha: Alpha) -> Bounds:
        low, high = gaps.bounds((alpha * np.ones((grid.size, 1)))[cell] / many)
        return average(low), average(high)

    return Estimate(average(gaps.value), bounds)


def _reliability(bins: Bins, count: int, alpha: float) -> list[Json]:
    place = bins.place
    columns = {"bin": place, "low": place / count, "high": (place + 1) / count, "n": bins.people.astype(int)}
    listed = {name: values.tolist() for name, values in (columns | {"score": bins.mean_score[:, 0]}).items()}
    listed["label"], listed["interval"] = with_intervals(bins.mean_label.map(lambda label: np.minimum(label, 1)), alpha)
    return records(listed)


ERROR = Quantity(
    title="Calibration error",
    plainly="how far a score is from the true rate, on average",
    better="lower",
    unit="number",
)
METRICS = [
    Metric(
        id="calibration",
        title="Calibration",
        formula="The worst group's Σ_bins |Σ(s − y)| / n_g, where a score's bin is min(⌊bins·s⌋, bins − 1).",
        reading="How far, on average, a score is from the true rate among those who got it. Each group carries its "
        "`reliability` curve.",
        misleads="Chance pushes it up in small groups, and a score that is the same for everyone can be calibrated.",
        source="Bian, on sufficiency",
        criterion="sufficiency",
        inputs=("score", "label"),
        options=Options,
        needs=lambda spec, options: [_need(spec, options)],
        quantities=(ERROR,),
        value_is="worst_group",
        measure=measure,
    )
]
