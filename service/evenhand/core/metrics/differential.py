"""Differential fairness (Foulds and others): how many times likelier an outcome is in one group than in another."""

import numpy as np
from pydantic import Field

from evenhand.core.arrays import figure
from evenhand.core.counting.fields import Field as Column
from evenhand.core.counting.fields import outcome_fields
from evenhand.core.counting.summaries import Tally
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.stratified import across_strata, counts_of, plain, share_of
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import stratum_gaps
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import weight
from evenhand.schemas.base import Input
from evenhand.schemas.spec import Spec


class Options(Input):
    concentration: float = Field(
        default=1.0,
        ge=1e-9,
        le=1e9,
        description="So many people, half of them positive, are added to each group. Each weighs 1, or the mean weight "
        "if that is less.",
    )


def _needs(spec: Spec, _options: Options) -> list[Tally]:
    schema = spec.context_schema
    return [Tally(outcome_fields(schema, ("decision", "label") if schema.has_binary_label else ("decision",)))]


def _smoothed(sample: Sample, concentration: float) -> Estimate:
    """The interval is the unsmoothed rate's, widened to hold the smoothed one."""
    rate, seen = (weight(sample.hits) + concentration / 2) / (sample.base + concentration), sample.estimate()

    def bounds(alpha: Alpha) -> Bounds:
        low, high = seen.bounds(alpha)
        return np.minimum(low, rate), np.maximum(high, rate)

    return Estimate(rate, bounds)


def _concentration(asked: ToMeasure, grid: Grid) -> float:
    """Beside weights that were scaled down, as to a sum of 1, whole people would smooth every gap away."""
    return float(asked.options.concentration * np.fmin(grid.mass.sum() / grid.people.sum(), 1))


def _epsilon(asked: ToMeasure, grid: Grid, column: Column) -> Estimate:
    positive = grid.table[column] == asked.positive
    logs = (_smoothed(share_of(grid, side), _concentration(asked, grid)).map(np.log) for side in (positive, ~positive))
    return intervals.largest(intervals.stacked([stratum_gaps(log, grid) for log in logs]), comparisons=2)


def measure(asked: ToMeasure) -> Measured:
    decision, *label = _needs(asked.spec, asked.options)[0].keys
    grid = asked.breakdown.grid(decision)
    selected = share_of(grid, grid.table[decision] == asked.positive)
    cells = _smoothed(selected, _concentration(asked, grid))
    figures = across_strata(grid, _epsilon(asked, grid, decision), cells, counts=counts_of(selected), no_gap=0.0)
    measurement, amplification = asked.describe(figures, grid), None
    if label:
        # On the same people for both, which are fewer where labels are missing.
        both = asked.breakdown.grid(decision, *label)
        added = plain(_epsilon(asked, both, decision).value - _epsilon(asked, both, label[0]).value)
        amplification = figure(intervals.mean(added, both.stratum_weights).value[0])
        for group, labelled in zip(measurement.groups, both.by_group(both.people[:, None])[:, 0], strict=True):
            group.labelled = int(labelled)
    measurement.forms, measurement.form_intervals = {"amplification": amplification}, {"amplification": None}
    return measurement


METRICS = [
    Metric(
        id="differential_fairness",
        title="Differential fairness",
        formula="With q = (positives + c/2)/(size + c) for each group, the larger of the ranges of ln q and ln(1 − q). "
        "`amplification` is that minus the same for the labels.",
        reading="At a value of ε, either outcome is at most e^ε times as likely in one group as in another; 0.223 "
        "matches the four-fifths rule. Positive `amplification` means that the model widens the gap in the labels.",
        misleads="The smallest groups decide it, and there it rests on the smoothing more than on the data.",
        source="Bian, Table 1",
        criterion="independence",
        bounded=False,
        elsewhere={"AIF360": "smoothed_empirical_differential_fairness; differential_fairness_bias_amplification"},
        inputs=("decision",),
        options=Options,
        needs=_needs,
        quantities=(Quantity(title="Smoothed rate", plainly="the share who got {decision}", better="positive"),),
        value_is="other_gap",
        measure=measure,
        forms=("amplification",),
    )
]
