"""Turns a spec as submitted into the stored form, with every default written out, or says what is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice

from pydantic import ValidationError

from evenhand.core.catalog import CATALOG, DEFAULT_METRICS, OF_LABELS_ALONE
from evenhand.core.declarations import declared_names, invalid_spec, repeated, settle_schema
from evenhand.core.explore import settle_exploration
from evenhand.core.measuring.decisions import Inputs, has_outcomes
from evenhand.core.measuring.metric import GAP_FIELDS, SWEEP_FIELDS, Metric
from evenhand.core.specs.plan import Slot, covers, has_change, require_honoured, slots
from evenhand.core.specs.presets import expand_preset
from evenhand.core.specs.searchable import require_searchable
from evenhand.core.statistics.comparison import STRATUM_FORMS
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.limits import Limits
from evenhand.schemas.refusals import invalid
from evenhand.schemas.spec import MOST_METRICS, MetricRequest, Rule, Spec, Sweep


def resolve(given: Spec, limits: Limits) -> Spec:
    spec = given.model_copy(deep=True)
    settle_schema(spec.context_schema)
    with _at("preset"):
        expand_preset(spec)
    with _at("sweep"):
        _settle_sweep(spec, limits)
    with _at("metrics"):
        _settle_metrics(spec)
    planned = list(islice(slots(spec), limits.max_measurements + 1))
    if len(planned) > limits.max_measurements:
        what = "The spec asks for too many measurements"
        raise limits.exceeded("max_measurements", what, "List fewer metrics, protected columns or contexts.")
    # A preset's rule comes first, and is not among those that were given.
    for place, rule in enumerate(spec.policy, len(given.policy) - len(spec.policy)):
        with _at(f"policy.{place}" if place >= 0 else "preset"):
            _settle_rule(rule, spec, planned)
    with _at("explore"):
        settle_exploration(spec)
        if spec.explore and spec.explore.thresholds:
            require_searchable(spec)
    return Spec.model_validate(spec.model_dump())


@contextmanager
def _at(field: str) -> Iterator[None]:
    """Says which part of the spec a refusal is about, so that a form can show it there."""
    try:
        yield
    except ProblemError as problem:
        problem.members.setdefault("errors", [{"field": field, "message": problem.detail.removesuffix(".")}])
        raise


def _settle_sweep(spec: Spec, limits: Limits) -> None:
    schema = spec.context_schema
    if schema.score and not schema.has_decision:
        spec.sweep = spec.sweep or Sweep()
    if spec.sweep and not schema.score:
        raise ProblemError("missing_input", "A `sweep` moves a threshold over the scores, so it needs a `score`.")
    if spec.sweep and schema.has_classes:
        raise invalid_spec("A `sweep` makes decisions of yes or no, so it cannot go with `classes`.")
    if spec.sweep and spec.sweep.size > limits.max_sweep_size:
        raise limits.exceeded("max_sweep_size", "The sweep has too many thresholds", "Lower `sweep.size`.")


def _settle_metrics(spec: Spec) -> None:
    defaults = [name for name in DEFAULT_METRICS if not _lacks(CATALOG[name].inputs, True, spec)]
    estimated = any(attribute.probabilities for attribute in spec.context_schema.protected)
    defaults = [name for name in defaults if not estimated or "probabilities" in CATALOG[name].honours]
    requests = spec.metrics or [MetricRequest(id=name) for name in defaults or [OF_LABELS_ALONE]]
    for rule in spec.policy:
        if not any(request.key == rule.metric for request in requests):
            if named := [request.key for request in requests if request.id == rule.metric]:
                detail = f"A rule is on {quote(rule.metric)}, which is listed as {quote_some(named)}. Use that name."
                raise invalid_spec(detail)
            requests.append(MetricRequest(id=rule.metric))
    if len(requests) > MOST_METRICS:
        raise invalid_spec(f"With those of its rules, the spec has more than {MOST_METRICS} metrics. List fewer.")
    for key in repeated(request.key for request in requests):
        raise invalid_spec(f"{quote(key)} is listed twice under `metrics`. Give each its own `name`.")
    spec.metrics = [_with_defaults(request, place, spec) for place, request in enumerate(requests)]
    if estimated:
        require_honoured(spec, "probabilities")


def _with_defaults(request: MetricRequest, place: int, spec: Spec) -> MetricRequest:
    if not (metric := CATALOG.get(request.id)):
        guess = "".join(f"Did you mean {name}? " for name in get_close_matches(request.id, CATALOG, 1))
        raise ProblemError("unknown_metric", f"There is no metric {quote(request.id)}. {guess}See GET /v1/catalog.")
    for option, declared in metric.options.model_fields.items():
        if declared.is_required() and option not in request.options:
            raise ProblemError("missing_input", f"{metric.id} needs the option `{option}`: {declared.description}")
    try:
        options = metric.options.model_validate(request.options)
    except ValidationError as error:
        raise invalid(error, "metrics", str(place)) from None
    inputs = metric.given(request.options, spec.context_schema).inputs
    if lacking := _lacks(inputs, metric.sweeps, spec):
        raise ProblemError("missing_input", f"{metric.id} needs {lacking} in the context schema.")
    if spec.context_schema.has_classes and {"score", "label"} <= set(inputs):
        raise ProblemError(
            "not_applicable", f"{metric.id} sets one score against a yes or no, so it takes no `classes`."
        )
    for setting, column in (("count", spec.context_schema.people_column), ("weight", spec.context_schema.weight)):
        if setting in metric.refuses and column:
            raise ProblemError("not_applicable", f"{metric.id} takes no `{setting}`. {metric.refuses[setting]}")
    metric.validate(spec, options)
    return MetricRequest(id=request.id, name=request.name, **options.model_dump())


def _lacks(inputs: Inputs, sweeps: bool, spec: Spec) -> str | None:
    schema, swept = spec.context_schema, sweeps and spec.sweep is not None
    has = {
        "decision": (schema.has_decision or swept, "a `decision`, or a `score` with a `threshold`,"),
        "score": (schema.score, "a `score`"),
        "label": (schema.label, "a `label`"),
        "amount": (schema.amount, "an `amount`"),
        "rank": (schema.rank, "a `rank`"),
        "features": (schema.features, "`features`"),
    }
    for name in inputs:
        if not has[name][0]:
            return has[name][1]
    if "label" in inputs and "score" not in inputs and not (schema.has_binary_label or swept):
        return "a `label` of yes or no, or a `threshold` to cut the continuous one at,"
    return None


def _settle_rule(rule: Rule, spec: Spec, planned: list[Slot]) -> None:
    schema, about = spec.context_schema, f"The rule on {quote(rule.metric)}"
    metric, options = next((slot.metric, slot.options) for slot in planned if slot.name == rule.metric)
    if rule.context and "context" in metric.refuses:
        raise ProblemError("not_applicable", f"{metric.id} takes no context. {metric.refuses['context']}")
    rule.context = declared_names(rule.context, schema.conditions, about, "contexts")
    if rule.attributes is not None:
        rule.attributes = declared_names(rule.attributes, schema.protected, about, "protected")
    for name in rule.context:
        if not schema.conditions[name].justified:
            detail = f"{about} is conditioned on {quote(name)}. Give that context a `justification`."
            raise ProblemError("unjustified_context", detail, column=name)
    if any(adjustment.name in rule.context for adjustment in schema.adjustments):
        _require_adjustable(rule, metric, spec, about)
    if not any(covers(rule, slot.name, *map(list, slot.columns)) for slot in planned):
        advice = "Its `attributes` and `context` must name one measurement's lists; declare several columns together "
        detail = f"{about} covers no measurement. {advice}under `intersections` or `joint_contexts`."
        raise ProblemError("rule_covers_nothing", detail)
    fields = ["value", *metric.forms] if not metric.sweeps or has_outcomes(schema, metric.inputs) else []
    fields += SWEEP_FIELDS if metric.sweeps and spec.sweep else ()
    if rule.field == "change":
        _require_change(rule, spec, about)
    elif rule.field not in fields:
        needs = "a `decision` or a `threshold`" if rule.field in ("value", *metric.forms) else None
        needs = "a `score` and a `sweep`" if metric.sweeps and rule.field in SWEEP_FIELDS else needs
        advice = f"It needs {needs}; or set" if needs else "Set"
        detail = f"{about} is on {quote(rule.field)}, which is not measured. {advice} `field` to {quote_some(fields)}."
        raise ProblemError("rule_covers_nothing", detail)
    if (option := metric.forms_need.get(rule.field)) and getattr(options, option) in (None, []):
        raise ProblemError("missing_input", f"{about} is on {quote(rule.field)}, which needs the option `{option}`.")
    if rule.each_stratum and (
        rule.field in SWEEP_FIELDS or (metric.family != "group" and rule.field not in GAP_FIELDS)
    ):
        detail = f"{about} has `each_stratum`, but a stratum has no {quote(rule.field)} of its own."
        raise ProblemError("not_applicable", f'{detail} Set `field` to "value".')
    if rule.evidence != "point" and not metric.has_interval(rule.field):
        detail = f'{about} is on {quote(rule.field)}, which has no sound interval. Ask for `"evidence": "point"`.'
        raise ProblemError("no_interval", detail)


def _require_change(rule: Rule, spec: Spec, about: str) -> None:
    if not spec.context_schema.baseline:
        raise ProblemError("missing_input", f"{about} is on `change`, which needs a `baseline` in the context schema.")
    if rule.each_stratum or not has_change(spec.request(rule.metric), spec):
        why = (
            "is not given stratum by stratum" if rule.each_stratum else "needs the same kind of answer from both models"
        )
        raise ProblemError("not_applicable", f"{about} is on `change`, which {why}.")


def _require_adjustable(rule: Rule, metric: Metric, spec: Spec, about: str) -> None:
    if not metric.adjusts:
        able = quote_some((one.id for one in CATALOG.values() if one.adjusts), 20)
        raise ProblemError("not_applicable", f"{metric.id} cannot be adjusted by regression. These can: {able}.")
    if (
        rule.each_stratum
        or rule.field in (*STRATUM_FORMS, *SWEEP_FIELDS)
        or not has_outcomes(spec.context_schema, metric.inputs)
    ):
        detail = f"{about} is under an adjustment, which has no strata and no sweep."
        raise ProblemError("not_applicable", f"{detail} Judge its `value`, at a `decision` or a `threshold`.")
