"""Each finding fires when it should, once, and not otherwise."""

import numpy as np
import pytest

from evenhand.errors import quote
from tests.core.harness import only, run
from tests.core.samples import BERKELEY, COUNTED, LABELLED, WEIGHTED, WITHIN, counts, spec

FAIR = counts(*((g, selected, 500, r) for g in "ab" for r, selected in (("x", 100), ("y", 300))))


def findings(rows, schema=None, **settings):
    return run(spec(schema=COUNTED | WITHIN | (schema or {}), **settings), rows)["findings"]


def codes(*given, **settings):
    return sorted(note["code"] for note in findings(*given, **settings))


def confounded(a_in_x, a_in_y):
    """Group a is mostly in the hard stratum, x. Group b's rates are 0.2 and 0.8."""
    return counts(("a", a_in_x, 800, "x"), ("b", 40, 200, "x"), ("a", a_in_y, 200, "y"), ("b", 640, 800, "y"))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (FAIR, []),
        (counts(*((g, selected, 500, r) for r in "xy" for g, selected in (("a", 100), ("b", 300)))), []),
        (confounded(168, 162), ["context_tracks_attribute", "simpson_reversal"]),
        (confounded(152, 158), ["context_explains_disparity", "context_tracks_attribute"]),
        (confounded(160, 160), ["context_explains_disparity", "context_tracks_attribute"]),
        (
            counts(("a", 180, 600, "x"), ("b", 80, 400, "x"), ("a", 320, 400, "y"), ("b", 420, 600, "y")),
            ["context_reveals_disparity"],
        ),
        (
            counts(("a", 100, 500, "x"), ("b", 300, 500, "x"), ("a", 300, 500, "y"), ("b", 100, 500, "y")),
            ["strata_disagree"],
        ),
        (counts(("a", 50, 100, "x"), ("b", 50, 100, "y")), ["context_tracks_attribute", "low_coverage"]),
        (counts(("a", 0, 29), ("b", 1, 100)), ["small_group"]),
        (counts(("a", 0, 30), ("b", 1, 100)), []),
        (FAIR + counts((None, 120, 300)), ["many_unknown"]),
        (FAIR + counts((None, 80, 200)), []),
        (FAIR + counts((None, 0, 200)), ["excused_group_is_worse"]),
        (FAIR + counts(("A", 1, 5)), ["spellings_merged"]),
        (counts(("a", 0, 0)), ["no_data"]),
    ],
)
def test_the_data_raise_just_the_findings_that_they_warrant(rows, expected):
    assert codes(rows) == expected


def test_a_reversal_of_a_gap_that_may_be_chance_is_no_finding():
    rows = counts(("a", 4, 18, "x"), ("b", 3, 14, "x"), ("a", 12, 14, "y"), ("b", 15, 18, "y"))
    assert codes(rows) == []


def test_berkeley_is_a_reversal_in_which_department_a_stands_out():
    notes = findings(BERKELEY, reference="male")
    reversal = only(notes, code="simpson_reversal", attributes=["g"], context=["r"])
    assert "“female” is 14.2 percentage points below “male” overall" in reversal["message"]
    assert (
        "in “A” the rate of “female” is 20.3 percentage points above" in only(notes, code="strata_disagree")["message"]
    )


def test_one_gap_in_every_stratum_seldom_looks_like_disagreement():
    generator = np.random.default_rng(0)

    def disagrees():
        cells = [(g, generator.binomial(20, rate), 20, r) for r in "uvwxyz" for g, rate in (("a", 0.1), ("b", 0.3))]
        result = run(spec("demographic_disparity", schema=COUNTED | WITHIN), counts(*cells))
        return any(note["code"] == "strata_disagree" for note in result["findings"])

    assert sum(disagrees() for _ in range(60)) <= 6


def test_a_group_that_is_never_compared_is_named():
    assert "“c”" in only(findings(FAIR + counts(("c", 10, 40, "z"))), code="low_coverage")["message"]


def test_a_context_needs_a_justification_and_must_not_be_protected():
    assert codes(FAIR, {"contexts": [{"column": "r"}]}) == ["context_unjustified"]
    assert codes(FAIR, {"contexts": [{"column": "G", "justification": "None."}]}) == ["context_is_protected"]


@pytest.mark.parametrize(
    ("metrics", "positives_in_b", "conflict"),
    [
        (["demographic_parity", "equal_opportunity"], 300, True),
        (["predictive_parity", "equalized_odds"], 300, True),
        (["demographic_parity", "equal_opportunity"], 100, False),
        (["predictive_equality", "equal_opportunity", "accuracy_parity"], 300, False),
    ],
)
def test_criteria_conflict_where_a_policy_spans_two_and_base_rates_differ(metrics, positives_in_b, conflict):
    rows = [row | {"y": row["h"]} for row in counts(("a", 100, 500), ("b", positives_in_b, 500))]
    policy = [{"metric": metric, "max": 0.1} for metric in metrics]
    assert ("criteria_conflict" in codes(rows, LABELLED, policy=policy)) == conflict


@pytest.mark.parametrize(("positive", "other"), [(">50K", "<=50K"), (1, "-1")])
def test_a_plain_negative_value_raises_no_doubt(positive, other):
    rows = [row | {"h": str(positive) if row["h"] else other} for row in FAIR]
    assert codes(rows, {"decision": {"column": "h", "positive": [positive]}}) == []


def test_a_column_of_one_negative_value_is_pointed_out():
    rows = [row | {"h": "rejected"} for row in FAIR]
    assert "no_positive_value" in codes(rows, {"decision": {"column": "h", "positive": ["hired"]}})


def test_gaps_that_cancel_when_the_other_groups_are_pooled_are_pointed_out():
    rows = counts(("a", 250, 500), ("b", 100, 500), ("c", 400, 500))
    assert (codes(rows, reference="a"), codes(rows, reference="b")) == (["binarising_hides_disparity"], [])


def test_labels_that_are_missing_more_in_one_group_are_pointed_out():
    def unlabelled(*groups):
        rows = [row | {"y": None if row["g"] in groups and row["r"] == "x" else row["h"]} for row in FAIR]
        return "label_coverage_differs" in codes(rows, LABELLED)

    assert (unlabelled("a"), unlabelled("a", "b")) == (True, False)


def test_people_of_no_weight_are_pointed_out():
    assert codes([*(row | {"w": 1} for row in FAIR), FAIR[0] | {"w": 0}], WEIGHTED) == ["zero_weight"]


@pytest.mark.parametrize("unfair", ["x", "y"])
def test_of_two_strata_the_one_with_the_gap_stands_out(unfair):
    cells = [(group, 200 if (group, r) == ("b", unfair) else 500, 1000, r) for group in "ab" for r in "xy"]
    assert f"in “{unfair}”" in only(findings(counts(*cells)), code="strata_disagree")["message"]


@pytest.mark.parametrize(("values", "collapsed"), [([0, 0, 0, 1, 2], True), ([0, 1, 2, 3, 4], False)])
def test_quantiles_that_tie_are_told(values, collapsed):
    spec = {"context_schema": {"decision": {"column": "h"}, "protected": [{"column": "x", "bins": {"quantiles": 2}}]}}
    found = run(spec, {"x": values, "h": [0, 1, 0, 1, 0]})["findings"]
    assert any(note["code"] == "bins_collapsed" for note in found) is collapsed


@pytest.mark.parametrize(
    ("metric", "rules", "ineffective"),
    [
        ("demographic_parity", [{"max": 10}], True),
        ("demographic_parity", [{"min": 0}], True),
        ("demographic_parity", [{"max": 0.9, "field": "min_max_ratio"}], True),
        ("disparate_impact", [{"max": 0.8}], True),
        ("disparate_impact", [{"min": 0.8}, {"max": 1.25}], False),
        ("demographic_parity", [{"max": 0.1}], False),
        ("differential_fairness", [{"max": 1}], False),
    ],
)
def test_a_limit_that_the_most_unfair_model_meets_is_pointed_out(metric, rules, ineffective):
    policy = [rule | {"metric": metric} for rule in rules]
    assert ("limit_ineffective" in codes(FAIR, metrics=[metric], policy=policy)) == ineffective


def test_subgroup_fairness_in_selection_does_not_conflict_with_demographic_parity():
    rows = [row | {"y": row["h"]} for row in counts(("a", 100, 500), ("b", 300, 500))]
    policy = [{"metric": metric, "max": 0.1} for metric in ("demographic_parity", "gamma_subgroup_fairness")]
    for rate, conflict in (("selection", False), ("false_positive", True)):
        metrics = [{"id": "gamma_subgroup_fairness", "rate": rate}]
        assert ("criteria_conflict" in codes(rows, LABELLED, metrics=metrics, policy=policy)) == conflict


@pytest.mark.parametrize(("second_score", "expected"), [(0.1, ["6 pairs"]), (0.9, [])])
def test_people_who_differ_only_in_group_and_score_are_pointed_out(second_score, expected):
    rows = [{"g": "a", "x": 1, "s": 0.9, "n": 2}, {"g": "b", "x": 1, "s": second_score, "n": 3}]
    schema = {"decision": None, "score": {"column": "s"}, "features": ["x", "g"], "count": "n"}
    findings = run(spec("lipschitz", schema=schema), rows)["findings"]
    said = [note["message"] for note in findings if note["code"] == "equal_features_unequal_scores"]
    assert all(words in message for words, message in zip(expected, said, strict=True))


@pytest.mark.parametrize("name", ["\u06a9\u0631\u062f\u200c\u0647\u0627", 'O\'Brien \\ "Jr"', "a\u00a0b"])
def test_a_name_is_printed_as_it_was_typed(name):
    schema = {"decision": {"column": "h"}, "protected": [{"column": "g"}]}
    result = run({"context_schema": schema}, {"g": [name, "x"], "h": [1, 0]})
    typed = result["measurements"][0]["groups"][name > "x"]["group"][0]
    assert typed.replace(" ", "\u00a0") == name.replace(" ", "\u00a0")
    assert typed in only(result["findings"], code="small_group")["message"]
    assert quote(name) == f"'{name}'"
