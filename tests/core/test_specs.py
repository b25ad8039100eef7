"""Resolving a spec: defaults, refusals and presets."""

import pytest

from evenhand.core.judging.digest import spec_digest
from evenhand.core.specs.resolve import resolve
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.spec import Spec
from tests.core import literal
from tests.core.harness import measurement, only, run
from tests.core.samples import COUNTED, LABELLED, WEIGHTED, WITHIN, close, counts, people, spec

SCORED = {"decision": None, "score": {"column": "s"}}
ROLES = {"protected": [{"column": "g", "role": "race_ethnicity"}, {"column": "r", "role": "sex"}]}


def resolved(given):
    return resolve(Spec.model_validate(given), Limits())


def ruled(schema=None, **rule):
    return spec(schema=schema, policy=[{"metric": "demographic_parity", "max": 0.1, **rule}])


@pytest.mark.parametrize(
    ("code", "given", "named"),
    [
        ("unknown_metric", spec("demographic_party"), "demographic_parity"),
        ("unknown_metric", ruled(metric="fairness"), "fairness"),
        ("missing_input", spec("equal_opportunity"), "`label`"),
        ("missing_input", spec(sweep={}), "`score`"),
        ("missing_input", spec(preset="nyc_ll144"), "role"),
        ("missing_input", spec(explore={"subgroups": {"columns": ["g"], "metric": "accuracy_parity"}}), "`label`"),
        ("invalid_spec", spec("disparate_impact", "disparate_impact"), "`name`"),
        ("invalid_spec", spec(schema={"protected": [{"column": "g"}, {"column": "G"}]}), "twice"),
        ("invalid_spec", spec(schema={"decision": {"column": "h", "positive": [1], "negative": ["yes"]}}), "both"),
        ("invalid_spec", spec(schema={"protected": [{"column": "g", "merge": {"x": ["a"], "y": ["A"]}}]}), "merge"),
        ("unknown_column", spec(schema={"intersections": [["g", "age"]]}), "age"),
        ("unknown_column", ruled(context=["r"]), "'r'"),
        ("unknown_column", ruled(attributes=["age"]), "age"),
        ("unjustified_context", ruled({"contexts": [{"column": "r"}]}, context=["r"]), "'r'"),
        ("unjustified_context", ruled({"contexts": [{"column": "r", "justification": " "}]}, context=["R"]), "'r'"),
        ("rule_covers_nothing", ruled(ROLES, attributes=["g", "r"]), "intersections"),
        ("rule_covers_nothing", ruled(field="fair_rate", evidence="point"), "`sweep`"),
        ("rule_covers_nothing", ruled(field="typo"), "max_pairwise"),
        ("rule_covers_nothing", ruled(SCORED), "`threshold`"),
        ("no_interval", ruled(SCORED, field="fair_rate"), "point"),
        ("not_applicable", spec(schema=WEIGHTED, explore={"subgroups": {"columns": ["g"]}}), "`weight`"),
        ("limit_exceeded", spec(schema=SCORED, sweep={"size": 10**6}), "`sweep.size`"),
        ("preset_conflict", spec({"id": "disparate_impact", "against": "reference"}, preset="four_fifths"), "highest"),
        ("preset_conflict", spec(schema=ROLES, preset="nyc_ll144", small_groups={"min_size": 5}), "small_groups"),
        ("preset_conflict", spec(schema=ROLES | WEIGHTED, preset="nyc_ll144"), "`weight`"),
    ],
)
def test_a_spec_that_cannot_be_met_is_refused_with_what_to_change(code, given, named):
    with pytest.raises(ProblemError) as caught:
        resolved(given)
    assert caught.value.code == code
    assert named in caught.value.detail


def test_a_misspelled_option_is_refused():
    with pytest.raises(ProblemError, match="againts"):
        resolved(spec({"id": "disparate_impact", "againts": "highest"}))


def test_the_default_metrics_are_those_that_the_columns_allow():
    of_selection = {metric for metric, (rate, _) in literal.METRICS.items() if rate == "selection"}
    unlabelled, labelled = ({metric.id for metric in resolved(spec(schema=s)).metrics} for s in ({}, LABELLED))
    assert unlabelled == {"demographic_disparity", *of_selection}
    assert labelled == {"demographic_disparity", "equalized_odds", *literal.METRICS}


@pytest.mark.parametrize(
    "given",
    [
        spec(schema=SCORED | WITHIN, explore={"contexts": ["r"], "subgroups": {"columns": ["g"], "context": ["R"]}}),
        spec(preset="four_fifths"),
        spec(schema=ROLES | SCORED, preset="nyc_ll144"),
    ],
)
def test_a_stored_spec_resolves_to_itself_whatever_its_name(given):
    stored = resolved(given)
    assert spec_digest(resolved(stored.model_dump() | {"name": "other"})) == spec_digest(stored)
    assert spec_digest(resolved(given | {"seed": 1})) != spec_digest(stored)


def test_a_column_is_never_conditioned_on_itself():
    result = run(spec("demographic_parity", schema=ROLES | WITHIN | {"intersections": [["g", "r"]]}), people(1))
    taken = [(found["attributes"], found["context"]) for found in result["measurements"]]
    assert taken == [(["g"], []), (["g"], ["r"]), (["r"], []), (["g", "r"], [])]


def test_four_fifths_compares_with_the_highest_group_and_keeps_the_users_rules():
    given = spec(
        schema=COUNTED, reference="a", preset="four_fifths", policy=[{"metric": "demographic_parity", "max": 0.5}]
    )
    preset, own = run(given, counts(("a", 300, 1000), ("b", 600, 1000)))["checks"]
    assert (preset["value"], preset["min"], preset["outcome"], own["outcome"]) == (close(0.5), 0.8, "fail", "pass")


def test_new_yorks_tables_leave_categories_under_two_percent_out_of_the_ratios_and_count_the_unknown():
    rows = counts(
        *[("a", 60, 100, "f"), ("a", 40, 100, "m"), ("b", 20, 100, "f"), ("b", 30, 100, "m")],
        *[("c", 3, 3, "f"), (None, 0, 9, "m")],
    )
    result = run(spec(schema=ROLES | COUNTED, preset="nyc_ll144"), rows)
    by_race, by_both = (measurement(result, "disparate_impact", names) for names in (["g"], ["r", "g"]))
    assert [group["ratio"] for group in by_race["groups"]] == close([1, 0.5, None])
    assert only(by_both["groups"], group=["f", "b"])["ratio"] == close(1 / 3)
    assert (result["checks"], result["data"]["unknown"]) == ([], {"g": 9, "r": 0, "r × g": 9})


def test_new_yorks_scoring_rate_is_the_share_above_the_median():
    rows = {"g": list("aabbb"), "r": list("fmfmf"), "s": [0.9, 0.3, 0.8, 0.2, 0.1]}
    found = measurement(run(spec(schema=ROLES | SCORED, preset="nyc_ll144"), rows), "disparate_impact")
    assert [group["value"] for group in found["groups"]] == close([1 / 2, 1 / 3])
