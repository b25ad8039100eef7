"""Runs a metric of decisions: at the one decision, across the sweep, and on shuffled groups."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats, Ints, Json, figure
from evenhand.core.counting.fields import Field, baseline_field, decision_field, outcome_fields, swept_fields
from evenhand.core.counting.numbers import sweep_thresholds
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.counting.summaries import Summary, Tally
from evenhand.core.measuring import sweep
from evenhand.core.measuring.change import paired_change
from evenhand.core.measuring.describe import Figures, Measured, blank
from evenhand.core.measuring.metric import DESIGNS, Metric, ToMeasure, ValueKind
from evenhand.core.measuring.quantities import SELECTION, Rate
from evenhand.core.measuring.rates import compare_rate, dependence_of
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import FORMS, STRATUM_FORMS
from evenhand.core.statistics.confusion import Confusion, Levels, confuse
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate, mean, without_interval
from evenhand.core.statistics.shuffles import how_many_shuffles, shuffle
from evenhand.core.tables import Table
from evenhand.schemas.catalog import InputName
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import Change, SweepResult
from evenhand.schemas.spec import Spec

Compare = Callable[[ToMeasure, Grid, Confusion], Figures]
Inputs = tuple[InputName, ...]
ONE_DECISION = range(1)


def has_outcomes(schema: ContextSchema, inputs: Inputs) -> bool:
    """Whether the inputs are there as yes or no, without a sweep."""
    return ("decision" not in inputs or schema.has_decision) and ("label" not in inputs or schema.has_binary_label)


def needs(inputs: Inputs, spec: Spec, _options: Any) -> list[Summary]:
    schema = spec.context_schema
    point: list[Summary] = [Tally(outcome_fields(schema, inputs))] if has_outcomes(schema, inputs) else []
    return point + ([Tally(swept_fields(schema, spec.sweep.size, "label" in inputs))] if spec.sweep else [])


def rate_metric(
    rate: Rate, value_is: ValueKind = "max_pairwise", compare: Compare | None = None, **entry: Any
) -> Metric:
    """A metric that compares a rate, and so gets every form, intervals, contexts, sweeps and the report's sentences."""
    inputs = entry.pop("inputs", ("decision", "label"))
    return Metric(
        inputs=inputs,
        needs=partial(needs, inputs),
        measure=measure,
        compare=compare or partial(compare_rate, rate, value_is),
        quantities=entry.pop("quantities", (rate,)),
        value_is=value_is,
        forms=FORMS,
        with_interval=("value", *FORMS),
        sweeps=True,
        honours=DESIGNS if rate.unit == "share" else ("person",),
        adjusts=rate.unit == "share" and value_is != "mean_stratum",
        **entry,
    )


@dataclass(frozen=True)
class Decided:
    """The decisions of one measurement's people. Metrics with the same `key` share the work on them."""

    asked: ToMeasure
    key: tuple[Any, ...]
    grid: Grid
    levels: Levels
    thresholds: int

    def confusion(self, block: range = ONE_DECISION) -> Confusion:
        return self._tabulate(0, block, lambda: _confused(self.levels, self.grid, block))

    @property
    def copies(self) -> int:
        return how_many_shuffles(self.grid, self.thresholds)

    def shuffled(self, block: range = ONE_DECISION) -> Confusion:
        copies, seed = self.copies, self.asked.spec.seed
        levels = self.asked.breakdown.shared(
            (self.key, "shuffled"), lambda: shuffle(self.levels, self.grid, copies, seed, self._rows_worth_a_person())
        )
        return self._tabulate(
            copies, block, lambda: confuse(levels, self.grid.size * copies, block).side_by_side(copies)
        )

    def _rows_worth_a_person(self) -> Floats:
        """By cell, at the threshold that divides people most evenly. It is under 1 for pairs, whose gaps vary less."""
        if not self.grid.parts:
            return np.ones(self.grid.size)
        middle = int(np.median(self.levels.decision).clip(1, self.thresholds))
        found = dependence_of(SELECTION, self.grid, _confused(self.levels, self.grid, range(middle - 1, middle)))
        return np.asarray(found.cell_effect * (1 - found.rest.correlation.clip(max=0.99))[self.grid.group])[:, 0]

    def _tabulate(self, copies: int, block: range, make: Callable[[], Confusion]) -> Confusion:
        confusion = self.asked.breakdown.shared((self.key, copies), make) if len(block) == self.thresholds else make()
        return confusion.flipped() if self.asked.flipped else confusion


def _confused(levels: Levels, grid: Grid, block: range) -> Confusion:
    confusion = confuse(levels, grid.size, block)
    if not grid.parts:
        return confusion
    return replace(confusion, split=confuse(replace(levels, cell=grid.parts.of_row), grid.parts.size, block))


def decided(asked: ToMeasure) -> Decided:
    fields = outcome_fields(asked.schema, asked.metric.inputs)
    grid = asked.breakdown.split_grid(*fields)
    levels = Levels(grid.cell_of_row, *asked.positives(grid.table), grid.table.tally)
    return Decided(asked, (fields, asked.positive, asked.whole_classes), grid, levels, 1)


def swept(asked: ToMeasure, size: int) -> Decided:
    fields = swept_fields(asked.schema, size, "label" in asked.metric.inputs)
    grid, label = asked.breakdown.split_grid(*fields), None
    if len(fields) > 1:
        codes = grid.table[fields[1]]
        label = codes - 1 if asked.schema.has_continuous_label else (codes == POSITIVE) * size
    return Decided(
        asked, fields, grid, Levels(grid.cell_of_row, grid.table[fields[0]] - 1, label, grid.table.tally), size
    )


def measure(asked: ToMeasure) -> Measured:
    compare = asked.metric.compare
    assert compare
    measurement = _at_the_decision(compare, asked) if has_outcomes(asked.schema, asked.metric.inputs) else None
    if not asked.spec.sweep or asked.breakdown.adjustment:
        assert measurement
        return measurement
    assert asked.schema.score
    settings, decisions = asked.spec.sweep, swept(asked, asked.spec.sweep.size)
    grid, (low, high) = decisions.grid, asked.schema.score.range
    # With estimated groups, a threshold is fair only if it is so by both estimators.
    ways = [partial(compare, replace(asked, linear=linear), grid) for linear in (False, True)[: 1 + grid.is_estimated]]
    curves, sizes = sweep.draw(ways, decisions.confusion, grid, settings, asked.spec.alpha, asked.strata_count_equally)
    baseline = None
    if curves["defined"] and not grid.is_estimated:
        baseline = sweep.baseline(partial(compare, asked, grid), decisions.shuffled, grid, settings, decisions.copies)
    if measurement is None:
        nothing: Json = {"value": None, "interval": None, "undefined": "no_decision", "counts": {}}
        forms = {part: dict.fromkeys(asked.metric.forms) for part in ("forms", "form_intervals")}
        groups, strata = [group | nothing for group in sizes], grid.strata if asked.breakdown.context else 0
        measurement = blank(
            grid.people.sum(), "no_decision", curves["coverage"], groups=groups, strata_total=strata, **forms
        )
    thresholds, shuffles = (
        sweep_thresholds(low, high, settings.size).tolist(),
        0 if baseline is None else decisions.copies,
    )
    measurement.sweep = SweepResult(
        thresholds=thresholds, fair_rate_baseline=baseline, baseline_shuffles=shuffles, **curves
    )
    return measurement


def _at_the_decision(compare: Compare, asked: ToMeasure) -> Measured:
    decisions = decided(asked)
    grid, confusion = decisions.grid, decisions.confusion()
    measurement = asked.describe(compare(asked, grid, confusion), grid, partial(in_strata, decisions, ONE_DECISION))
    if (
        "decision" in asked.metric.inputs
        and not asked.breakdown.adjustment
        and (theirs := baseline_field(asked.schema))
    ):
        paired = asked.breakdown.split_grid(*outcome_fields(asked.schema, asked.metric.inputs), theirs)
        measurement.change = _change(compare, asked, paired, theirs)
        shares = paired.by_group(paired.people[:, None]) / grid.by_group(grid.people[:, None])
        measurement.paired_share = float(np.fmin.reduce(shares[grid.groups.compared].ravel(), initial=1))
    ruled = any(rule.metric == asked.name and rule.field in STRATUM_FORMS for rule in asked.spec.policy)
    if (
        asked.breakdown.counts.real
        and not (asked.breakdown.adjustment or grid.is_estimated)
        and (ruled or asked.metric.value_is == "mean_stratum")
    ):
        measurement.noise_floor = None
        if measurement.forms["mean_stratum"] is not None:
            by_shuffle = compare(asked, decisions.grid, decisions.shuffled()).details().forms["mean_stratum"].value
            measurement.noise_floor = figure(mean(without_interval(by_shuffle)).value)
    return measurement


def _change(compare: Compare, asked: ToMeasure, grid: Grid, theirs: Field) -> Change:
    ours, both = decision_field(asked.schema), []
    for field in (ours, theirs):
        table = Table({**grid.table.columns, ours: grid.table[field]}, grid.table.tally)
        levels = Levels(grid.cell_of_row, *asked.positives(table), table.tally)
        both.append((levels, _confused(levels, grid, ONE_DECISION)))

    def compared(confusion: Confusion) -> Figures:
        return compare(asked, grid, confusion.flipped() if asked.flipped else confusion)

    return paired_change(compared, grid, both, asked.metric.direction == "higher", asked.spec.alpha)


def in_strata(decisions: Decided, block: range, field: str, strata: Ints) -> Estimate:
    """[stratum, threshold]: each stratum's figure, measured as if it were alone."""
    asked, grid, levels = decisions.asked, decisions.grid, decisions.levels

    def measured(alone: Grid, confusion: Confusion) -> Estimate:
        assert asked.metric.compare
        figures = asked.metric.compare(asked, alone, confusion)
        return figures.value if field == "value" else figures.details().forms[field]

    def by_itself(stratum: int) -> Estimate:
        alone = grid.alone(rows := grid.stratum[grid.cell_of_row] == stratum)
        own = Levels(
            alone.cell_of_row,
            levels.decision[rows],
            None if levels.label is None else levels.label[rows],
            alone.table.tally,
        )
        confusion = _confused(own, alone, block)
        return measured(alone, confusion.flipped() if asked.flipped else confusion)

    if grid.parts:
        return intervals.stacked([by_itself(stratum) for stratum in strata])
    # Where cells are not split, it is quicker to lay the strata along the threshold axis of a grid with no context.
    alone = Grid(Table({}, grid.tally), grid.group, np.zeros_like(grid.group), grid.groups, lambda _: [], False)
    cells = np.flatnonzero(np.isin(grid.stratum, strata))
    places = alone.cell_of_row[cells], np.searchsorted(strata, grid.stratum[cells])

    def lay(tally: Floats) -> Floats:
        laid = np.zeros((len(tally), alone.size, len(strata), len(block)))
        laid[:, *places] = tally[:, cells]
        return laid.reshape(len(tally), alone.size, -1)

    laid = Confusion({name: lay(tally) for name, tally in decisions.confusion(block).parts.items()})
    return measured(alone, laid).map(lambda values: values.reshape(len(strata), len(block)))
