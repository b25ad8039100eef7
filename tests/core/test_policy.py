"""Checks and verdicts."""

import pytest

from evenhand.core.judging.policy import summarise, verdict
from evenhand.errors import ProblemError
from evenhand.schemas.result import Check
from tests.core.harness import only, run
from tests.core.samples import COUNTED, LABELLED, WITHIN, counts, people, spec

GAP = {"metric": "demographic_parity", "max": 0.1}
RATIO = {"metric": "disparate_impact", "min": 0.8}
POINT, IN_CONTEXT = {"evidence": "point"}, {"context": ["r"]}
FAIR = [("a", 2000, 5000), ("b", 2000, 5000)]


def check(rule, rows, schema=None, **settings):
    given = spec(rule["metric"], schema=COUNTED | WITHIN | (schema or {}), policy=[rule], **settings)
    (found,) = run(given, rows)["checks"]
    return found


@pytest.mark.parametrize(
    ("rule", "cells", "outcome", "code"),
    [
        (GAP, FAIR, "pass", "within_limit"),
        (RATIO, FAIR, "pass", "within_limit"),
        (GAP, [("a", 200, 1000), ("b", 400, 1000)], "fail", "beyond_limit"),
        (RATIO, [("a", 200, 1000), ("b", 400, 1000)], "fail", "beyond_limit"),
        (GAP, [("a", 2, 5), ("b", 2, 5)], "inconclusive", "interval_spans_limit"),
        (RATIO, [("a", 1, 5), ("b", 4, 6)], "inconclusive", "interval_spans_limit"),
        (RATIO | POINT, [("a", 12, 20), ("b", 15, 20)], "pass", "within_limit"),
        (GAP | POINT, [("a", 7, 10), ("b", 8, 10)], "pass", "within_limit"),
        (RATIO | POINT, [("a", 79_999, 10**5), ("b", 1, 1)], "fail", "beyond_limit"),
        (RATIO | {"max": 0.9}, FAIR, "inconclusive", "limit_ineffective"),
        (GAP | {"field": "max_vs_overall"}, [("a", 2000, 5000), ("b", 2750, 5000)], "pass", "within_limit"),
        (GAP, [("a", 1, 5)], "inconclusive", "undefined"),
        (RATIO | POINT, [("a", 0, 50), ("b", 0, 50)], "inconclusive", "undefined"),
        (GAP | IN_CONTEXT, [*FAIR, ("a", 0, 20_000, "y")], "inconclusive", "low_coverage"),
        (GAP | IN_CONTEXT | {"min_coverage": 0.2}, [*FAIR, ("a", 0, 20_000, "y")], "pass", "within_limit"),
        (GAP | IN_CONTEXT, [*FAIR, ("c", 0, 50, "y")], "inconclusive", "low_coverage"),
        (GAP | IN_CONTEXT, [("a", 0, 99), ("b", 99, 99), ("c", 0, 5000, "y")], "fail", "beyond_limit"),
    ],
)
def test_a_check_has_the_outcome_that_its_evidence_supports(rule, cells, outcome, code):
    found = check(rule, counts(*cells))
    assert (found["outcome"], found["reason_code"]) == (outcome, code)


def test_a_group_that_small_groups_excuses_does_not_hold_a_pass_back():
    assert check(GAP | IN_CONTEXT, counts(*FAIR, ("c", 0, 50, "y")), small_groups={"min_size": 51})["outcome"] == "pass"


def test_groups_that_meet_each_other_but_never_the_reference_do_not_pass_against_it():
    found = check(RATIO | IN_CONTEXT, counts(*FAIR, ("c", 10, 1000, "y"), ("d", 900, 1000, "y")), reference="a")
    assert (found["outcome"], found["reason_code"]) == ("inconclusive", "low_coverage")


def test_a_group_with_next_to_no_labels_does_not_pass():
    rows = [row | {"y": y} for row in counts(*FAIR) for y in (0, 1)]
    rows += [{"g": "b", "r": "x", "h": 0, "y": None, "n": 18_000}]
    found = check(GAP | {"metric": "equal_opportunity"}, rows, LABELLED)
    assert (found["outcome"], found["reason_code"]) == ("inconclusive", "missing_inputs")


def test_a_group_that_meets_the_reference_only_where_nobody_is_selected_does_not_pass_on_its_ratio():
    rows = counts(*FAIR, ("a", 0, 2, "y"), ("c", 0, 900, "y"))
    for reference in ("a", None):
        found = check(RATIO | IN_CONTEXT, rows, reference=reference)
        assert (found["value"], found["interval"][0], found["outcome"]) == (1, 0, "inconclusive")


@pytest.mark.parametrize(
    ("metric", "rule", "lacking"),
    [
        ({"id": "discriminative_risk", "perturbed": "p"}, {"max": 0.05}, "p"),
        ({"id": "theil_index"}, {"max": 0.05, "attributes": []} | POINT, "y"),
        ({"id": "differential_fairness"}, {"max": 0.05, "field": "amplification"} | POINT, "y"),
        ({"id": "demographic_parity"}, {"min": 0.9, "field": "fair_rate"} | POINT, "s"),
    ],
)
def test_no_figure_passes_on_the_few_who_have_its_inputs(metric, rule, lacking):
    whole = [row | dict.fromkeys("pys", row["h"]) for row in counts(*FAIR)]
    schema = COUNTED | LABELLED | {"score": {"column": "s"}}
    given = spec(metric, schema=schema, sweep={"size": 2}, policy=[rule | {"metric": metric["id"]}])

    def code(times_as_many):
        rows = whole + [row | {lacking: None, "n": row["n"] * times_as_many} for row in whole]
        return only(run(given, rows)["checks"])["reason_code"]

    assert (code(1), code(2)) == ("within_limit", "missing_inputs")


def test_gamma_does_not_pass_where_only_one_group_has_the_rate():
    rows = [row | {"y": row["g"] == "a"} for row in counts(("a", 200, 1000), ("b", 800, 1000))]
    found = check({"metric": "gamma_subgroup_fairness", "max": 0.01}, rows, LABELLED)
    assert (found["value"], found["outcome"], found["reason_code"]) == (0, "inconclusive", "low_coverage")


@pytest.mark.parametrize(
    ("rule", "schema"),
    [
        (GAP | {"field": "fair_rate_all", "min": 0.9, "max": None}, {"decision": None, "score": {"column": "h"}}),
        ({"metric": "unawareness", "max": 0}, {"features": ["r"]}),
    ],
)
def test_with_nobody_in_the_data_a_check_neither_passes_nor_fails(rule, schema):
    found = check(rule | POINT, counts(("a", 0, 0)), schema)
    assert (found["outcome"], found["reason_code"]) == ("inconclusive", "undefined")


@pytest.mark.parametrize(
    "rule", [{"metric": "conditional_statistical_parity"}, {"field": "mean_stratum"}, {"field": "worst_stratum"}]
)
def test_a_limit_under_the_noise_floor_cannot_fail(rule):
    rows = counts(*((g, int(g == "a"), 1, f"r{at}") for at in range(20) for g in "ab"))
    found = check(GAP | POINT | IN_CONTEXT | rule, rows)
    assert (found["value"], found["outcome"], found["reason_code"]) == (1, "inconclusive", "under_noise_floor")
    assert check(GAP | POINT | IN_CONTEXT | rule, counts(("a", 0, 500), ("b", 500, 500)))["outcome"] == "fail"


def test_a_worst_stratum_that_its_interval_proves_unfair_fails_among_noisy_ones():
    noisy = [(g, int(g == "a"), 1, f"r{at}") for at in range(200) for g in "ab"]
    found = check(GAP | IN_CONTEXT | {"field": "worst_stratum"}, counts(("a", 0, 100), ("b", 100, 100), *noisy))
    assert found["outcome"] == "fail"


@pytest.mark.parametrize(
    "rule",
    [
        {"metric": "demographic_disparity", "max": 0.1},
        {"metric": "disparate_treatment", "max": 0.1},
        {"metric": "score_parity", "max": 0.1},
        {"metric": "demographic_disparity", "field": "fair_rate", "min": 0.9} | POINT,
    ],
)
def test_tiny_strata_of_one_group_do_not_buy_a_pass_where_strata_count_equally(rule):
    def code(*cells):
        settings = {"conditioning": {"weights": "equal"}, "sweep": {"size": 2}}
        return check(rule | IN_CONTEXT, counts(*cells), {"score": {"column": "h"}}, **settings)["reason_code"]

    alone = [("ab"[at % 2], 10, 20, f"r{at}") for at in range(100)]
    assert code(("a", 9000, 10_000), ("b", 1000, 10_000), *alone) == "low_coverage"
    assert code(*FAIR, ("a", 2000, 5000, "y")) == "within_limit"


def test_nor_do_they_for_one_group_while_the_others_meet_everywhere():
    met = [(g, 500, 1000, f"m{at}") for at in range(30) for g in "ab"]
    alone = [("c", 1, 2, f"r{at}") for at in range(20)]
    rule, rows = GAP | IN_CONTEXT | {"metric": "disparate_treatment"}, counts(*FAIR, ("c", 0, 900), *met, *alone)
    found = check(rule, rows, conditioning={"weights": "equal"})
    assert (found["reason_code"], "4.8%" in found["reason"]) == ("low_coverage", True)  # 1 of its 21 strata.


@pytest.mark.parametrize(
    ("metric", "field", "option"),
    [("minimax_fairness", "excess", "rivals"), ("lipschitz", "close_violations", "radius")],
)
def test_a_rule_on_a_form_that_lacks_its_option_is_refused(metric, field, option):
    schema = LABELLED | {"score": {"column": "h"}, "features": ["r"]}
    with pytest.raises(ProblemError, match=f"needs the option `{option}`"):
        check({"metric": metric, "field": field, "max": 0} | POINT, counts(*FAIR), schema)


@pytest.mark.parametrize("selected", [43, 56])
def test_about_as_many_more_people_as_a_check_asks_for_do_settle_it(selected):
    def at(scale):
        return check(
            GAP,
            counts(("a", round(40 * scale), round(100 * scale)), ("b", round(selected * scale), round(100 * scale))),
        )

    scale = 1 + at(1)["more_people"] / 200
    assert at(scale * 0.7)["outcome"] == "inconclusive"
    assert at(scale * 1.3)["outcome"] == ("pass" if selected < 50 else "fail")


def test_a_reason_never_rounds_a_failing_value_onto_its_limit():
    assert "is 0.79999," in check(RATIO | POINT, counts(("a", 79_999, 10**5), ("b", 1, 1)))["reason"]


def test_a_rule_can_judge_the_fair_rate():
    rule, schema = (
        {"metric": "demographic_parity", "field": "fair_rate", "min": 0.9} | POINT,
        {"decision": None, "score": {"column": "h"}},
    )
    assert check(rule, counts(*FAIR), schema)["outcome"] == "pass"
    assert check(rule, counts(("a", 1, 10), ("b", 9, 10)), schema)["outcome"] == "fail"


def test_by_default_a_rule_covers_every_attribute_and_intersection_with_no_context():
    schema = {"protected": [{"column": "g"}, {"column": "y"}], "intersections": [["g", "y"]]} | WITHIN
    checks = run(spec("disparate_impact", schema=schema, policy=[GAP]), people(1))["checks"]
    assert [(found["attributes"], found["context"]) for found in checks] == [(["g"], []), (["y"], []), (["g", "y"], [])]


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [([], None), (["pass"], "pass"), (["pass", "inconclusive"], "inconclusive"), (["inconclusive", "fail"], "fail")],
)
def test_the_verdict_is_the_worst_outcome(outcomes, expected):
    checks = [Check.model_construct(outcome=outcome) for outcome in outcomes]
    assert verdict(checks) == expected
    assert summarise(checks) == {outcome: outcomes.count(outcome) for outcome in ("pass", "fail", "inconclusive")}
