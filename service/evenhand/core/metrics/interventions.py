"""Measures of the model's answers to changed inputs. The client sends those as columns, coded like the decision."""

from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import Field

from evenhand.core.arrays import figure
from evenhand.core.counting.fields import Fields, OutcomeColumn, decision_field
from evenhand.core.counting.summaries import Tally
from evenhand.core.declarations import declared_names, require_distinct
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.stratified import across_strata, share_of
from evenhand.core.statistics import intervals
from evenhand.core.statistics.pooling import pool
from evenhand.schemas.base import ColumnName, Input, Name
from evenhand.schemas.spec import Spec

Columns = Annotated[dict[Name, ColumnName], Field(min_length=2, max_length=30)]
YOUR_CAUSAL_MODEL = "It is only as sound as the causal model that made the columns."


class RiskOptions(Input):
    perturbed: ColumnName = Field(description="A column with the decisions after the protected values were changed.")


class CounterfactualOptions(Input):
    attribute: ColumnName = Field(description="The protected column that was set.")
    columns: Columns = Field(description="For each of its values, a column with the decisions had everyone that value.")


class ProxyOptions(Input):
    proxy: ColumnName = Field(description="The input that was set.")
    columns: Columns = Field(description="For each of its values, a column with the decisions under do(proxy = value).")


def _risk_need(spec: Spec, options: RiskOptions) -> Fields:
    return decision_field(spec.context_schema), OutcomeColumn(options.perturbed)


def _columns_need(options: CounterfactualOptions | ProxyOptions) -> Fields:
    return tuple(OutcomeColumn(column) for _, column in sorted(options.columns.items()))


def _validate(spec: Spec, options: CounterfactualOptions | ProxyOptions) -> None:
    require_distinct(options.columns.values(), "`columns`")
    if isinstance(options, CounterfactualOptions):
        declared_names([options.attribute], spec.context_schema.protected, "`attribute`", "protected")


def _share_changed(asked: ToMeasure, need: Fields) -> Measured:
    grid = asked.breakdown.grid(*need)
    first, *others = (grid.table[field] for field in need)
    changed = share_of(grid, np.any([other != first for other in others], axis=0))
    if asked.spec.conditioning.weights == "size":
        # The mean over the strata is then the plain share, and is no surer for their having been told apart.
        overall = changed.map(lambda tally: tally.sum(axis=1)).estimate()
    else:
        overall = pool(changed, grid.weights, lambda values: values.sum(axis=0)).estimate()
    return asked.describe(across_strata(grid, changed.estimate(), value=overall), grid)


def measure_proxy(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.grid(*(need := _columns_need(asked.options)))
    positives = [grid.table[field] == asked.positive for field in need]
    # The columns describe the same people, so a gap is made only by those whose decisions differ.
    gaps = [
        intervals.dependent_difference(share_of(grid, a & ~b).estimate(), share_of(grid, b & ~a).estimate())
        for a, b in combinations(positives, 2)
    ]
    strata = intervals.largest(intervals.absolute(intervals.stacked(gaps)), comparisons=len(gaps))
    rates = (intervals.mean(share_of(grid, rows).estimate(), grid.stratum_weights).value[0] for rows in positives)
    by_column = {
        column: figure(rate) for (_, column), rate in zip(sorted(asked.options.columns.items()), rates, strict=True)
    }
    return asked.describe(across_strata(grid, strata, no_gap=0.0), grid, by_column=by_column)


METRICS = [
    Metric(
        id="discriminative_risk",
        title="Discriminative risk",
        formula="The share of people whose decision changes when their protected values are perturbed.",
        reading="0 means no direct use of them. `GET /v1/batches/{id}/perturbed` gives the rows to score.",
        misleads="A model that discriminates through proxies alone gets 0.",
        source="Bian, Eq. 12",
        family="individual",
        inputs=("decision",),
        options=RiskOptions,
        needs=lambda spec, options: [Tally(_risk_need(spec, options))],
        measure=lambda asked: _share_changed(asked, _risk_need(asked.spec, asked.options)),
        scopes=("batch",),
        per_class=False,
    ),
    Metric(
        id="counterfactual_fairness",
        title="Counterfactual fairness",
        formula="The share of people whose decision is not the same in all of `columns`.",
        reading="0 means that nobody would have been treated otherwise had they been in another group.",
        misleads=f"{YOUR_CAUSAL_MODEL} They must change the attribute's descendants too.",
        source="Bian, Table 1",
        family="causal",
        inputs=(),
        options=CounterfactualOptions,
        validate=_validate,
        needs=lambda _, options: [Tally(_columns_need(options))],
        measure=lambda asked: _share_changed(asked, _columns_need(asked.options)),
        scopes=("batch",),
        per_class=False,
    ),
    Metric(
        id="proxy_discrimination",
        title="Proxy discrimination",
        formula="The largest gap in the positive rate between `columns`, each scored under do(proxy = value).",
        reading="0 means that the proxy has no effect overall. `by_column` has each column's rate.",
        misleads=f"{YOUR_CAUSAL_MODEL} Gains for some and losses for others cancel.",
        source="Bian, Table 1",
        family="causal",
        inputs=(),
        options=ProxyOptions,
        validate=_validate,
        needs=lambda _, options: [Tally(_columns_need(options))],
        measure=measure_proxy,
        scopes=("batch",),
    ),
]
