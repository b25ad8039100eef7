"""Whether the policy of a resolved spec can be judged at every threshold."""

from evenhand.core.catalog import metric_for
from evenhand.core.measuring.metric import SWEEP_FIELDS, Metric
from evenhand.errors import ProblemError, quote
from evenhand.schemas.context import TopFew
from evenhand.schemas.spec import Rule, Spec


def moves_with_threshold(rule: Rule, metric: Metric, spec: Spec) -> bool:
    cut = (
        {"decision", "label"}
        if spec.context_schema.has_continuous_label and "score" not in metric.inputs
        else {"decision"}
    )
    return rule.field not in SWEEP_FIELDS and not cut.isdisjoint(metric.inputs)


def obstacle(spec: Spec) -> str | None:
    """Why it cannot."""
    schema = spec.context_schema
    if not (schema.score and schema.has_threshold and spec.policy) or schema.decision:
        return "needs a `policy`, and a `score` with a `threshold` in place of a `decision`"
    if isinstance(schema.score.threshold, TopFew) and schema.score.threshold.within:
        return "tries one threshold for everyone, but this spec has a cut for each list"
    adjustments = {adjustment.name for adjustment in schema.adjustments}
    for rule in (rule for rule in spec.policy if rule.severity == "error"):
        metric = metric_for(spec.request(rule.metric), spec)
        if moves_with_threshold(rule, metric, spec) and (
            not metric.compare or rule.field == "change" or adjustments & {*rule.context}
        ):
            return f"judges rates and disparity, raw or within strata, and so not the rule on {quote(rule.metric)}"
    return None


def require_searchable(spec: Spec) -> None:
    if why := obstacle(spec):
        raise ProblemError("not_applicable", f"`explore.thresholds` {why}.")
