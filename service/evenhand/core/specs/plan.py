"""Which measurements a resolved spec asks for."""

from collections.abc import Iterator
from dataclasses import dataclass

from evenhand.core.catalog import CATALOG, metric_for
from evenhand.core.counting.fields import Fields, baseline_field, control_fields, outcome_fields, part_keys
from evenhand.core.counting.summaries import Passes, Rows, Summary, Tally
from evenhand.core.measuring.breakdown import dimension_fields
from evenhand.core.measuring.decisions import has_outcomes
from evenhand.core.measuring.metric import Design, Metric, Scope
from evenhand.errors import ProblemError
from evenhand.schemas.base import Input
from evenhand.schemas.context import Adjustment, Context, ContextSchema, Protected
from evenhand.schemas.spec import MetricRequest, Rule, Spec


@dataclass(frozen=True)
class Slot:
    name: str
    metric: Metric
    options: Input
    attributes: list[Protected]
    context: list[Context]
    adjustment: Adjustment | None = None

    @property
    def columns(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        context = (self.adjustment.name,) if self.adjustment else tuple(part.column for part in self.context)
        return tuple(part.column for part in self.attributes), context

    def summaries(self, spec: Spec) -> list[Summary]:
        own = list(self.metric.needs(spec, self.options))
        if self.adjustment:
            own.append(Passes((*own[0].fields, *control_fields(self.adjustment).values())))
        elif (
            self.metric.compare and "decision" in self.metric.inputs and (theirs := baseline_field(spec.context_schema))
        ):
            own.append(Tally((*outcome_fields(spec.context_schema, self.metric.inputs), theirs)))
        return [one.by(self.keys(spec)) for one in own]

    def keys(self, spec: Spec) -> Fields:
        parts = part_keys(spec.context_schema, self.attributes) if self.metric.honours else ()
        return *dimension_fields(self.attributes, self.context), *parts


def has_change(request: MetricRequest, spec: Spec) -> bool:
    """Whether the baseline has the answers that the metric reads. Columns that options name are the audited model's."""
    ours, theirs, inputs = spec.context_schema, spec.context_schema.of_baseline, metric_for(request, spec).inputs
    if not theirs or request.columns() or {"decision", "score"}.isdisjoint(inputs):
        return False
    scored = theirs.score is not None and not theirs.decision
    return ("decision" not in inputs or (ours.has_decision and theirs.has_decision)) and (
        "score" not in inputs or scored
    )


def baseline_spec(spec: Spec) -> Spec | None:
    """For the measurements whose change is taken from two separate figures."""
    unpaired = [
        request
        for request in spec.metrics or []
        if has_change(request, spec) and (spec.context_schema.adjustments or not CATALOG[request.id].compare)
    ]
    own = {
        "context_schema": spec.context_schema.of_baseline,
        "metrics": unpaired,
        "policy": [],
        "sweep": None,
        "explore": None,
    }
    return spec.model_copy(update=own) if unpaired else None


def attribute_sets(schema: ContextSchema) -> list[list[Protected]]:
    declared = {attribute.column: attribute for attribute in schema.protected}
    return [[declared[name] for name in names] for names in [*([name] for name in declared), *schema.intersections]]


def context_sets(schema: ContextSchema) -> list[list[Context]]:
    declared = {context.column: context for context in schema.contexts}
    return [[declared[name] for name in names] for names in [*([name] for name in declared), *schema.joint_contexts]]


def crossings(attributes: list[Protected], contexts: list[list[Context]]) -> Iterator[list[Context]]:
    """The contexts to measure these attributes within: all but those that hold one of their own columns."""
    own = {attribute.column for attribute in attributes}
    return (context for context in contexts if own.isdisjoint(part.column for part in context))


def slots(spec: Spec) -> Iterator[Slot]:
    schema = spec.context_schema
    contexts = context_sets(schema)
    by_scope: dict[Scope, list[list[Protected]]] = {
        "batch": [[]],
        "attribute": attribute_sets(schema),
        "column": [[attribute] for attribute in schema.protected],
        "all": [schema.protected],
    }
    for request in spec.metrics or []:
        metric = CATALOG[request.id]
        options = metric.options.model_validate(request.options)
        by_scope["named"] = [[one] for one in schema.protected if one.column == request.options.get("attribute")]
        distinct = {tuple(a.column for a in found): found for scope in metric.scopes for found in by_scope[scope]}
        for attributes in distinct.values():
            for context in [[], *([] if "context" in metric.refuses else crossings(attributes, contexts))]:
                yield Slot(request.key, metric, options, attributes, context)
            for adjustment in schema.adjustments if metric.adjusts and has_outcomes(schema, metric.inputs) else ():
                yield Slot(request.key, metric, options, attributes, [], adjustment)


def keeps_rows(spec: Spec) -> bool:
    """Such an audit takes time and memory for each row, beyond the one pass."""
    listed = ((CATALOG[request.id], request.options) for request in spec.metrics or [])
    return bool(spec.context_schema.adjustments) or any(
        isinstance(one, Rows) for metric, given in listed for one in metric.needs(spec, metric.options(**given))
    )


def require_honoured(spec: Spec, design: Design) -> None:
    why = {
        "person": "takes rows as independent, so it cannot honour `person` where somebody has several rows",
        "probabilities": "needs each row's own group, so it cannot honour `probabilities`",
    }[design]
    unable = [request.id for request in spec.metrics or [] if design not in CATALOG[request.id].honours]
    if spec.explore and (spec.explore.subgroups or (spec.explore.contexts and design == "probabilities")):
        unable.append("`explore.subgroups`" if spec.explore.subgroups else "`explore.contexts`")
    for name in unable:
        raise ProblemError("not_applicable", f"{name} {why}. Leave it out of this spec.")


def covers(rule: Rule, metric: str, attributes: list[str], context: list[str]) -> bool:
    same_attributes = rule.attributes is None or sorted(rule.attributes) == sorted(attributes)
    return rule.metric == metric and same_attributes and sorted(rule.context) == sorted(context)
