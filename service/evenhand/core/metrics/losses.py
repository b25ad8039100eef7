"""Measures of the worst group's loss."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evenhand.core.arrays import Flags, Floats, Ints, figure
from evenhand.core.counting.fields import Derived, Fields, Frame, OutcomeColumn, decision_field, label_field
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.counting.summaries import Moments, Tally
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.gaming import budget_need, gamed_decisions, validate_budgets
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.scores import residual_need, scale, score_column
from evenhand.core.measuring.stratified import across_strata, counts_of, mean_of, plain, share_of, worst_group
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import mean
from evenhand.core.statistics.pooling import Mean, Sample, pool
from evenhand.schemas.base import ColumnName, Input, Name
from evenhand.schemas.context import Bound, ContextSchema
from evenhand.schemas.spec import Spec

POWERS = {"absolute": 1, "squared": 2}
ERROR_RATE = Quantity(title="Error rate", plainly="the share of wrong decisions", better="lower")
LOWERED_FOR_ALL = "It can be met by a model that is equally poor for everyone, and says nothing of the kind of error."


class LossOptions(Input):
    loss: Literal["zero_one", "squared", "absolute"] = Field(
        default="zero_one", description="`zero_one` uses the decision, and the others the score on [0, 1]."
    )


class MinimaxOptions(Input):
    rivals: list[ColumnName] = Field(default=[], max_length=50, description="Columns with other models' decisions.")


class StrategicOptions(Input):
    budgets: Annotated[dict[Name, Bound], Field(min_length=1, max_length=1000)] | None = Field(
        default=None, description="By group: how far its people can move their score, on its own scale. Others get 0."
    )
    attribute: ColumnName | None = Field(
        default=None, description="The protected column whose groups the budgets name, where several could be meant."
    )
    responded: ColumnName | None = Field(default=None, description="A column with the decisions after gaming.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.budgets and self.responded:
            raise ValueError("give `budgets` or `responded`, not both")
        return self


def _worst_loss(asked: ToMeasure, grid: Grid, losses: Sample, **more: Any) -> Measured:
    cells, groups = losses.estimate(), pool(losses, grid.weights, grid.by_group).estimate()
    counts = {} if isinstance(losses, Mean) else counts_of(losses)
    return asked.describe(
        across_strata(grid, worst_group(cells, grid), cells, groups=groups, counts=counts, **more), grid
    )


def _wrong(asked: ToMeasure, grid: Grid, decisions: Ints) -> Flags:
    return np.asarray(decisions != grid.table[label_field(asked.schema)])


def _loss(frame: Frame, column: str, target: str | float, power: int) -> Floats:
    truth = scale(frame, target) if isinstance(target, str) else target
    return np.asarray(np.abs(scale(frame, column) - truth) ** power)


def _losses(schema: ContextSchema, loss: str) -> list[Moments]:
    """Which value of a label is positive is known only once all are seen, so the loss is taken against both."""
    targets = [schema.label.column] if schema.label and schema.label.continuous else [1.0, 0.0]
    return [Moments(Derived(_loss, (score_column(schema), to, POWERS[loss])), bool(schema.weight)) for to in targets]


def _loss_need(spec: Spec, options: LossOptions) -> Tally:
    schema = spec.context_schema
    if options.loss == "zero_one":
        return Tally((decision_field(schema), label_field(schema)))
    sums = tuple(total for moments in _losses(schema, options.loss) for total in moments.sums)
    return Tally(residual_need(schema).keys, sums)


def measure_loss(asked: ToMeasure) -> Measured:
    need = _loss_need(asked.spec, asked.options)
    grid = asked.breakdown.grid(*need.columns)
    if not need.sums:
        return _worst_loss(asked, grid, share_of(grid, _wrong(asked, grid, grid.table[need.keys[0]])))
    sums = [moments.read(grid.table) for moments in _losses(asked.schema, asked.options.loss)]
    return _worst_loss(asked, grid, mean_of(grid, np.where(grid.table[need.keys[1]] == POSITIVE, sums[0], sums[-1])))


def _of_scores(loss: str) -> dict[str, Any]:
    plainly = "how far scores are from the true outcomes"
    error = Quantity(title=f"Mean {loss} error", plainly=plainly, better="lower", unit="number")
    return {"inputs": ("score", "label"), "quantities": (error,)}


def _minimax_need(spec: Spec, options: MinimaxOptions) -> Fields:
    return label_field(spec.context_schema), decision_field(spec.context_schema), *map(OutcomeColumn, options.rivals)


def measure_minimax(asked: ToMeasure) -> Measured:
    _, *models = need = _minimax_need(asked.spec, asked.options)
    grid = asked.breakdown.grid(*need)
    errors = [share_of(grid, _wrong(asked, grid, grid.table[model])) for model in models]
    own, *rivals = worst = [worst_group(sample.estimate(), grid).value for sample in errors]
    measurement = _worst_loss(asked, grid, errors[0], forms={"excess": plain(own - np.min(worst, axis=0))})
    values = (figure(mean(plain(rival), grid.stratum_weights).value[0]) for rival in rivals)
    measurement.by_column = dict(zip(asked.options.rivals, values, strict=True))
    return measurement


def _strategic_need(spec: Spec, options: StrategicOptions) -> Fields:
    gamed = (OutcomeColumn(options.responded),) if options.responded else budget_need(spec, options.budgets or {})
    return label_field(spec.context_schema), *gamed


def measure_strategic(asked: ToMeasure) -> Measured:
    if asked.options.responded:
        grid = asked.breakdown.grid(*_strategic_need(asked.spec, asked.options))
        decisions = grid.table[OutcomeColumn(asked.options.responded)]
    else:
        grid, decisions = gamed_decisions(asked, asked.options.budgets, asked.options.attribute)
    return _worst_loss(asked, grid, share_of(grid, _wrong(asked, grid, decisions)))


_entry = partial(Metric, source="Bian, Table 1", value_is="worst_group", per_class=False)
METRICS = [
    _entry(
        id="bounded_group_loss",
        title="Bounded group loss",
        formula="The worst group's mean loss: [h ≠ y], (s − y)² or |s − y|.",
        reading="A rule's `max` is the bound that every group must be within.",
        misleads=LOWERED_FOR_ALL,
        elsewhere={"Fairlearn": "BoundedGroupLoss; zero_one_loss_group_max, mean_squared_error_group_max"},
        inputs=("decision", "label"),
        varies=lambda options, _: {} if options.loss == "zero_one" else _of_scores(options.loss),
        options=LossOptions,
        needs=lambda spec, options: [_loss_need(spec, options)],
        quantities=(ERROR_RATE,),
        measure=measure_loss,
    ),
    _entry(
        id="minimax_fairness",
        title="Minimax fairness",
        formula="The worst group's error rate. `excess` is that minus the lowest such figure among it and its rivals.",
        reading="An `excess` of 0 means that no rival serves its own worst-off group better. `by_column` has theirs.",
        misleads="It is the best only among the rivals that you give. Rows that lack a rival's decision are left out.",
        inputs=("decision", "label"),
        options=MinimaxOptions,
        needs=lambda spec, options: [Tally(_minimax_need(spec, options))],
        quantities=(ERROR_RATE,),
        measure=measure_minimax,
        forms=("excess",),
        forms_need={"excess": "rivals"},
    ),
    _entry(
        id="strategic_minimax_fairness",
        title="Strategic minimax fairness",
        formula="The worst group's error rate once people have gamed the model: h' = [score + budget_g ≥ threshold], "
        "or the column `responded`.",
        reading="Set it beside `minimax_fairness` to see what gaming costs the worst-off group.",
        misleads="The budgets are your assumption, and it supposes that gaming leaves the true outcome as it was.",
        inputs=("score", "label"),
        varies=lambda options, _: {} if options.budgets else {"inputs": ("label",)},
        options=StrategicOptions,
        validate=lambda spec, options: None if options.responded else validate_budgets(spec, options),
        needs=lambda spec, options: [Tally(_strategic_need(spec, options))],
        quantities=(replace(ERROR_RATE, title="Error rate after gaming"),),
        measure=measure_strategic,
    ),
]
