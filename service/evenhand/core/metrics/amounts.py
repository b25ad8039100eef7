"""Gaps in an amount, such as pay, a price or a rate of interest."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.fields import Derived, Frame
from evenhand.core.counting.summaries import Passes, PowerSum, Summary, Tally
from evenhand.core.measuring.adjusting.comparison import Adjusted
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.means import Number, compare_means, figures_of, in_strata, spread_of
from evenhand.core.measuring.metric import DESIGNS, Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.stratified import cell_sums
from evenhand.core.statistics.comparison import STRATUM_FORMS, Forms
from evenhand.core.statistics.estimated import Estimated
from evenhand.core.statistics.intervals import Estimate
from evenhand.core.statistics.means import MeanComparison
from evenhand.core.tables import weight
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
    own = Number(_declared(schema).column, COMPARED).tally
    return replace(own, sums=(*own.sums, PowerSum(GIVEN, 1)))


def _needs(spec: Spec, _options: Any) -> list[Summary]:
    return [_tally(spec.context_schema), Passes((GIVEN, COMPARED))]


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


def measure(asked: ToMeasure) -> Measured:
    breakdown, tally, on_logs = asked.breakdown, _tally(asked.schema), _declared(asked.schema).log
    number = Number(_declared(asked.schema).column, COMPARED, breakdown.counts.meanings.derived.amount_centre)
    grid = breakdown.split_grid(*tally.columns)
    comparison, plain = compare_means(number, breakdown, grid), MeanComparison(spread_of(number, grid), grid)
    shown = _OfLogarithms(comparison) if on_logs else comparison
    figures = figures_of(shown, "max_pairwise", FORMS)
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
    return asked.describe(
        replace(figures, details=lambda: details, models=models), grid, partial(in_strata, shown, "max_pairwise")
    )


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
