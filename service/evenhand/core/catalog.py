"""Every metric, by id."""

from evenhand.core.measuring.metric import Metric
from evenhand.core.metrics import (
    amounts,
    attribution,
    calibration,
    conjunctions,
    courts,
    differential,
    disparity,
    distributions,
    entropy,
    exposure,
    interventions,
    lipschitz,
    losses,
    manifold,
    parity,
    surveys,
    unawareness,
)
from evenhand.core.wording.phrases import quoted
from evenhand.schemas.catalog import CatalogEntry
from evenhand.schemas.spec import MetricRequest, Spec

_GROUP = (disparity, parity, courts, amounts, exposure, distributions, calibration, losses, conjunctions, differential)
_OTHER = (entropy, lipschitz, manifold, unawareness, interventions, surveys, attribution)
CATALOG: dict[str, Metric] = {metric.id: metric for module in (*_GROUP, *_OTHER) for metric in module.METRICS}

# Taken when a spec lists none, as far as its columns allow. Only a metric of a new input may join them.
DEFAULT_METRICS = (
    "demographic_disparity",
    "demographic_parity",
    "disparate_treatment",
    "conditional_statistical_parity",
    "disparate_impact",
    "equal_opportunity",
    "predictive_equality",
    "predictive_parity",
    "negative_predictive_parity",
    "accuracy_parity",
    "base_rate_parity",
    "equalized_odds",
    "group_benefit",
    "amount_parity",
    "exposure_parity",
)
# Taken in place of the default metrics where the schema has only a label.
OF_LABELS_ALONE = "base_rate_parity"


def metric_for(request: MetricRequest, spec: Spec) -> Metric:
    return CATALOG[request.id].given(request.options, spec.context_schema)


def title_of(request: MetricRequest) -> str:
    return CATALOG[request.id].title + (f" {quoted(request.name)}" if request.name else "")


def entry(metric: Metric) -> CatalogEntry:
    schema = metric.options.model_json_schema()
    described = {name: getattr(metric, name, None) for name in CatalogEntry.model_fields}
    options = {"options": _inlined(schema["properties"], schema), "required_options": schema.get("required", [])}
    return CatalogEntry.model_validate(described | options)


def _inlined(part: object, schema: dict[str, dict[str, object]]) -> object:
    """Part of a JSON Schema without references, so that it can be read alone."""
    if isinstance(part, list):
        return [_inlined(item, schema) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)
    return {key: _inlined(value, schema) for key, value in part.items() if key != "title"}
