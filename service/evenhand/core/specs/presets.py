"""Presets expand into an ordinary spec. Expanding one that is already expanded changes nothing."""

from evenhand.errors import ProblemError
from evenhand.schemas.spec import MetricRequest, Rule, SmallGroups, Spec

# 29 CFR 1607.4(D): a ratio from small numbers proves nothing unless the gap is significant.
FOUR_FIFTHS = Rule(name="four_fifths", metric="disparate_impact", min=0.8, evidence="significant")
# 29 CFR 1607.15A(2)(b) and 6 RCNY 5-301(d) both draw the line for a small group here.
TWO_PERCENT = 0.02


def expand_preset(spec: Spec) -> None:
    if spec.preset is None:
        return
    if spec.preset == "nyc_ll144":
        _set_impact_options(spec, against="highest", min_benchmark_share=0)
        _expand_new_york(spec)
        return
    _set_impact_options(spec, against="highest", min_benchmark_share=TWO_PERCENT)
    if FOUR_FIFTHS not in spec.policy:
        spec.policy.insert(0, FOUR_FIFTHS.model_copy(deep=True))


def _conflict(spec: Spec, what: str) -> ProblemError:
    return ProblemError("preset_conflict", f"The preset {spec.preset} {what}")


def _set_impact_options(spec: Spec, **options: object) -> None:
    metrics = spec.metrics or []
    own = next((request for request in metrics if request.key == "disparate_impact"), None)
    if own is None:
        metrics.insert(0, own := MetricRequest(id="disparate_impact"))
    if own.id != "disparate_impact" or own.options.get("against", "highest") != "highest":
        raise _conflict(spec, "compares with the highest group. Give your own `disparate_impact` another `name`.")
    for option, value in options.items():
        setattr(own, option, value)
    spec.metrics = metrics


def _expand_new_york(spec: Spec) -> None:
    schema = spec.context_schema
    by_role = {attribute.role: attribute.column for attribute in schema.protected}
    if "sex" not in by_role or "race_ethnicity" not in by_role:
        detail = 'The preset nyc_ll144 needs a protected column with `"role": "sex"`, and one with "race_ethnicity".'
        raise ProblemError("missing_input", detail)
    both = [by_role["sex"], by_role["race_ethnicity"]]
    if not any(set(names) == set(both) for names in schema.intersections):
        schema.intersections.append(both)
    if "min_share" not in spec.small_groups.model_fields_set:
        spec.small_groups = SmallGroups(min_size=spec.small_groups.min_size, min_share=TWO_PERCENT)
    if spec.small_groups.min_size or spec.small_groups.min_share > TWO_PERCENT:
        raise _conflict(
            spec, "may leave out only categories under 2%. Set just `small_groups.min_share`, to 0.02 or less."
        )
    if any(attribute.probabilities for attribute in schema.protected):
        raise _conflict(spec, "may not use inferred groups. Remove `probabilities`.")
    if schema.weight:
        raise _conflict(spec, "counts people. Remove `weight`.")
    if schema.score and not schema.decision:
        if schema.score.threshold not in (None, "median"):
            advice = "Remove `threshold`; or, for selection rates, send the outcome as `decision`."
            raise _conflict(spec, f"takes the scoring rate above the median. {advice}")
        schema.score.threshold = "median"
