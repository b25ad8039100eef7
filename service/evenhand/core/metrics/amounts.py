"""Gaps in an amount, such as pay, a price or a rate of interest."""

from dataclasses import replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.fields import Derived, Frame, known
from evenhand.core.counting.summaries import Passes, PowerSum, Summary, Tally
from evenhand.core.measuring.adjusting.comparison import Adjusted
from evenhand.core.measuring.adjusting.estimated import AdjustedEstimates
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.describe import Details, Figures, Measured
from evenhand.core.measuring.metric import DESIGNS, Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.stratified import cell_sums
from evenhand.core.statistics.by_person import MeansByPerson
from evenhand.core.statistics.comparison import STRATUM_FORMS, Forms
from evenhand.core.statistics.dependence import Powers, dependence
from evenhand.core.statistics.estimated import Estimated, estimated
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate
from evenhand.core.statistics.means import MeanComparison, Spread
from evenhand.core.tables import effective_size, people, squares, weight
from evenhand.core.wording.phrases import capital, name
from evenhand.schemas.context import Amount, ContextSchema
from evenhand.schemas.spec import Spec

FORMS = ("max_pairwise", "mean_pairwise", "min_max_ratio", *STRATUM_FORMS)
MEAN = Quantity(title="Mean amount", plainly="the mean amount", better="positive", unit="amount")


def _declared(schema: ContextSchema) -> Amount:
    assert schema.amount
    return schema.amount


def _as_given(frame: Frame) -> Floats:
    return frame.numbers(_declared(frame.schema).column).astype(float)


def _as_compared(frame: Frame) -> Floats:
    """Less a typical value, since sums of powers would otherwise lose the digits in which amounts differ."""
    amounts = _as_given(frame)
    return (np.log(amounts) if _declared(frame.schema).log else amounts) - frame.derived.amount_centre


GIVEN, COMPARED = Derived(_as_given), Derived(_as_compared)


def _tally(schema: ContextSchema) -> Tally:
    sums = [PowerSum(COMPARED, power, again) for again in (False, True) for power in (1, 2)]
    return Tally((known(_declared(schema).column),), (*sums, PowerSum(COMPARED, 3), PowerSum(GIVEN, 1)))


def _needs(spec: Spec, _options: Any) -> list[Summary]:
    return [_tally(spec.context_schema), Passes((GIVEN, COMPARED))]


def _spread(grid: Grid, tally: Tally, centre: float) -> Spread:
    mass = grid.mass[:, None]
    mean, raw_second, *reweighed, raw_third, _ = (cell_sums(grid, grid.table[total]) / mass for total in tally.sums)
    second, size = raw_second - mean**2, effective_size(grid.tally)[:, None]
    second = np.where(second > 1e-13 * raw_second, second, 0)
    # Where extreme amounts have the heavier weights, Σw²(x − mean)² implies a smaller size than Kish's.
    linearised = (reweighed[1] - 2 * mean * reweighed[0]) / mass + mean**2 / size
    if len(grid.tally) > 1:
        size = np.where((second > 0) & (linearised > 0), np.clip(second / linearised, np.minimum(size, 2), size), size)
    return Spread(mean + centre, second, (raw_third - 3 * mean * raw_second + 2 * mean**3) * (second > 0), size)


def _medians(asked: ToMeasure) -> Floats:
    """Exact, and weighted like the mean. With an even split, it is halfway between the two middle amounts."""
    breakdown = asked.breakdown
    parts: list[list[Floats]] = [[np.zeros((2, 0))] for _ in breakdown.groups.names]
    for piece in breakdown.counts.pieces():
        group = np.where(np.isnan(piece[GIVEN]), -1, breakdown.group_of(piece))
        order = np.argsort(group, kind="stable")
        runs = np.split(
            np.array([piece[GIVEN][order], weight(piece.tally)[order]]),
            np.searchsorted(group[order], np.arange(len(parts))),
            axis=1,
        )
        for own, run in zip(parts, runs[1:], strict=True):
            own.append(run)
    medians = np.full((len(parts), 1), np.nan)
    for at, own in enumerate(parts):
        amounts, weights = np.concatenate(own, axis=1)
        if len(amounts):
            order = np.argsort(amounts)
            below = weights[order].cumsum()
            medians[at] = amounts[
                order[np.searchsorted(below, below[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))]
            ].mean()
    return medians


class _OfLogarithms(Forms):
    """Differences stay in logarithms. Each group's own figure is its geometric mean, and ratios are of those."""

    def __init__(self, logs: Forms) -> None:
        self.logs, self.grid, self.comparable, self.strata = logs, logs.grid, logs.comparable, logs.strata

    @cached_property
    def groups(self) -> Estimate:
        return self.logs.groups.map(np.exp)

    @cached_property
    def cells(self) -> Estimate:
        return self.logs.cells.map(np.exp)

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        return self.logs.differences_of(a, b)

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        return self.differences_of(a, b).map(np.exp)


def _figures(comparison: Forms) -> Figures:
    def details() -> Details:
        forms = {form: comparison.form(form) for form in FORMS}
        return Details({}, comparison.cells, comparison.strata, forms, comparison.ratios)

    return Figures(
        comparison.form("max_pairwise"), comparison.groups, comparison.differences, comparison.comparable, details
    )


def _comparison(breakdown: Breakdown, plain: MeanComparison, tally: Tally, centre: float) -> Forms:
    grid, compared = plain.grid, itemgetter(COMPARED)
    if breakdown.adjustment and grid.is_estimated:
        return AdjustedEstimates(breakdown, grid, COMPARED, compared, False, centre)
    if breakdown.adjustment:
        return Adjusted(breakdown, grid, COMPARED, compared, centre=centre)
    if not grid.parts:
        return plain
    rows, (first, _, *reweighed) = grid.table.tally, (grid.table[total] for total in tally.sums[:4])
    sums = (people(rows), weight(rows), squares(rows), first, *reweighed, people(rows), people(rows))
    powers = Powers(*(column[:, None] for column in sums)).added_up(grid.parts.of_row, grid.parts.size)
    if grid.is_estimated:
        return estimated(grid, powers, is_rate=False, centre=centre)
    return MeansByPerson(plain.spread, grid, dependence(grid, powers, is_rate=False))


def measure(asked: ToMeasure) -> Measured:
    breakdown, tally, on_logs = asked.breakdown, _tally(asked.schema), _declared(asked.schema).log
    grid, centre = breakdown.split_grid(*tally.columns), breakdown.counts.meanings.derived.amount_centre
    plain = MeanComparison(_spread(grid, tally, centre), grid)
    comparison = _comparison(breakdown, plain, tally, centre)
    figures = _figures(_OfLogarithms(comparison) if on_logs else comparison)
    pair_fields = {"standardised_difference": comparison.differences.value / plain.pooled_deviations}
    if on_logs:
        pair_fields["percent_difference"] = 100 * np.expm1(comparison.differences.value)
    group_fields: dict[str, Floats] = {}
    if not breakdown.context_names:
        group_fields["mean"] = grid.by_group(cell_sums(grid, grid.table[tally.sums[-1]])) / grid.by_group(
            grid.mass[:, None]
        )
    if not (breakdown.context_names or grid.is_estimated):
        group_fields["median"] = breakdown.counts.remember(
            ("medians", *breakdown.attribute_names), lambda: _medians(asked), of_rows=True
        )
    details = replace(figures.details(), pair_fields=pair_fields, group_fields=group_fields)
    models = [comparison] if isinstance(comparison, Adjusted | Estimated) else []
    return asked.describe(replace(figures, details=lambda: details, models=models), grid)


def _varies(_options: Any, schema: ContextSchema) -> dict[str, Any]:
    if not schema.amount:
        return {}
    mean = f"{'geometric ' * schema.amount.log}mean {name(schema.amount.column)}".replace("{", "{{").replace("}", "}}")
    own = replace(
        MEAN, title=capital(mean.format()), plainly=f"the {mean}", unit="log" if schema.amount.log else "amount"
    )
    return {"quantities": (own,), "bounded": schema.amount.log}


METRICS = [
    Metric(
        id="amount_parity",
        title="Amount parity",
        formula="The largest gap between two groups in the mean amount, or in its mean logarithm.",
        reading="0 is parity. It is in the amount's own unit; on logarithms, 0.05 is a gap of about 5%.",
        misleads="A few very large amounts can move a mean, so read the medians beside it. Equal means can hide a gap "
        "at the top or the bottom.",
        source="Welch (1947); Cohen (1988)",
        criterion="independence",
        bounded=False,
        elsewhere={"SolasAI": "standardized_mean_difference"},
        inputs=("amount",),
        varies=_varies,
        needs=_needs,
        measure=measure,
        quantities=(MEAN,),
        value_is="max_pairwise",
        forms=FORMS,
        with_interval=("value", *FORMS),
        adjusts=True,
        honours=DESIGNS,
        per_class=False,
    )
]
