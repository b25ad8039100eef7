"""What a catalog entry is. It feeds the engine, validation, the OpenAPI document, the docs and the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from evenhand.core.arrays import Ints
from evenhand.core.counting.fields import outcome_fields
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.counting.summaries import Summary
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.describe import Figures, Measured, describe, strata_coverage
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.strata import OwnFigures, in_each_stratum
from evenhand.core.statistics.comparison import STRATUM_FORMS
from evenhand.core.statistics.confusion import Confusion
from evenhand.core.statistics.grid import Grid
from evenhand.core.tables import Table
from evenhand.errors import ProblemError
from evenhand.schemas.base import Input
from evenhand.schemas.catalog import Criterion, Direction, Family, InputName
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.spec import Rule, Spec

# Which measurements a metric has: one for each protected column and intersection ("attribute"), for each protected
# column alone ("column"), for the column that its option `attribute` names ("named"), for all
# the protected columns at once ("all"), and for the whole batch ("batch").
Scope = Literal["attribute", "column", "named", "all", "batch"]
# What a metric's value is. The first four are forms of a comparison, and "disparity" sets each group against everyone.
# "worst_group" is one group's own figure, and "other_gap" is any other figure whose p-value tests a gap between groups.
ValueKind = Literal[
    "max_pairwise", "min_max_ratio", "max_vs_overall", "mean_stratum", "disparity", "worst_group", "other_gap", "other"
]
# The ways in which rows may be other than independent people of a known group.
Design = Literal["person", "probabilities"]
DESIGNS: tuple[Design, ...] = ("person", "probabilities")
SWEEP_FIELDS = ("fair_rate", "fair_rate_all")
# Within one stratum, each of these is that stratum's gap.
GAP_FIELDS = ("value", "max_pairwise", *STRATUM_FORMS)


class NoOptions(Input):
    pass


def require_binary_label(spec: Spec, asker: str) -> None:
    if not spec.context_schema.has_binary_label:
        detail = f"{asker} needs a `label` of yes or no, or a `threshold` to cut the continuous one at."
        raise ProblemError("missing_input", detail)


@dataclass(frozen=True)
class ToMeasure:
    name: str
    metric: "Metric"
    options: Any
    breakdown: Breakdown
    positive: int = POSITIVE
    progress: Callable[[float], None] = lambda _: None
    # The rules that will judge this measurement.
    rules: Sequence[Rule] = ()
    # For estimated groups: whether values come from least squares, in place of the weighted means.
    linear: bool = False

    @property
    def spec(self) -> Spec:
        return self.breakdown.spec

    @property
    def schema(self) -> ContextSchema:
        return self.spec.context_schema

    @property
    def flipped(self) -> bool:
        """Whether the benefit is the outcome that is not positive."""
        return self.metric.follows_benefit and self.schema.positive_is == "adverse"

    @property
    def whole_classes(self) -> bool:
        return self.schema.has_classes and not self.metric.per_class

    def positives(self, table: Table) -> tuple[Ints, Ints | None]:
        """For each row, 1 where its decision is positive, and the same for its label if the metric reads one."""
        codes = [table[field] for field in outcome_fields(self.schema, self.metric.inputs)]
        if self.whole_classes:
            # Right and wrong stand in as true positive and false negative.
            return (codes[0] == codes[-1]) * 1, np.ones(len(table), np.intp)
        return (codes[0] == self.positive) * 1, (
            codes[-1] == self.positive
        ) * 1 if "label" in self.metric.inputs else None

    @property
    def strata_count_equally(self) -> bool:
        return bool(self.breakdown.context) and self.spec.conditioning.weights == "equal"

    def describe(self, figures: Figures, grid: Grid, own: OwnFigures | None = None, **members: Any) -> Measured:
        """`own` gives a stratum's figures, for a metric that has more there than a gap."""
        details, alpha = figures.details(), self.spec.alpha
        measurement = describe(figures, details, grid, alpha, bool(self.breakdown.context), **members)
        rules = [rule for rule in self.rules if rule.field not in (*SWEEP_FIELDS, "change")]
        if self.breakdown.context and rules:
            own = own or (lambda field, strata: details.strata[strata] if field in GAP_FIELDS else None)
            measurement.in_strata = in_each_stratum(rules, own, details.strata, grid, alpha)
        if self.strata_count_equally:
            measurement.strata_coverage = float(strata_coverage(figures.comparable, grid)[0])
        return measurement


@dataclass(frozen=True, kw_only=True)
class Metric:
    id: str
    title: str
    formula: str
    reading: str
    misleads: str
    source: str
    family: Family = "group"
    criterion: Criterion = "none"
    direction: Direction = "lower"
    # Whether its gaps, shares or losses are all on a scale from 0 to 1.
    bounded: bool = True
    elsewhere: Mapping[str, str] = field(default_factory=dict)

    inputs: tuple[InputName, ...]
    options: type[Input] = NoOptions
    # The members of this entry that depend on the options or the schema. The entry itself describes the defaults.
    varies: Callable[[Any, ContextSchema], dict[str, Any]] | None = None
    # Refuses options that do not fit the rest of the spec.
    validate: Callable[[Spec, Any], None] = lambda _spec, _options: None
    # For "context", "count" or "weight": why it has no meaning here.
    refuses: Mapping[str, str] = field(default_factory=dict)

    # The summaries that it reads. The engine makes each one for every group and stratum.
    needs: Callable[[Spec, Any], Sequence[Summary]]
    measure: Callable[[ToMeasure], Measured]
    # For a metric of decisions: its figures at any thresholds, from their confusion tables.
    compare: Callable[[ToMeasure, Grid, Confusion], Figures] | None = None
    scopes: tuple[Scope, ...] = ("attribute",)
    # What each group has of its own, and what the value makes of that. The report's sentences follow from these.
    quantities: tuple[Quantity, ...] = ()
    value_is: ValueKind = "other"
    forms: tuple[str, ...] = ()
    # For a form that says nothing without an option: that option.
    forms_need: Mapping[str, str] = field(default_factory=dict)
    with_interval: tuple[str, ...] = ("value",)
    sweeps: bool = False
    adjusts: bool = False
    honours: tuple[Design, ...] = ()
    follows_benefit: bool = False
    # With several classes: whether each is taken as the positive one in turn.
    per_class: bool = True

    def given(self, options: Mapping[str, Any], schema: ContextSchema) -> Self:
        return replace(self, **self.varies(self.options(**options), schema)) if self.varies else self

    def has_interval(self, field: str) -> bool:
        return ("value" if field == "change" else field) in self.with_interval

    def direction_of(self, field: str) -> Direction:
        """Which way is fairer, for its value, a form or a FairRate."""
        if field in ("min_max_ratio", *SWEEP_FIELDS):
            return "higher"
        return self.direction if field in ("value", "change") or self.direction == "zero" else "lower"
