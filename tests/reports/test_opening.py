"""The opening sentences. Their figures are worked out by hand from the counts."""

import re

import pytest

from evenhand.report.page import render_report
from tests.reports.audits import audited, counts, spec_of, text_of
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC

A_BEHIND = counts({"a": (200, 800), "b": (600, 400)})
# Among those with y = 0, a gets a positive decision 40% of the time and b 10%. Among the rest, both get 70%.
FALSE_ALARMS = counts({"a": (400, 600), "b": (100, 900)}, y=0) + counts({"a": (700, 300), "b": (700, 300)}, y=1)


def opening(spec, rows, section="summary"):
    return text_of(render_report(*audited(spec, rows)), section)


def test_berkeley_is_told_with_its_reversal():
    # Bickel and others: 557 of 1,835 women and 1,198 of 2,691 men were admitted.
    said = opening(BERKELEY_SPEC, BERKELEY_ROWS)
    assert "Overall, “female” is worse off than “male”." in said
    assert "30.4% for “female” and 44.5% for “male”: a gap of 14.2 percentage points" in said
    assert "same department, the gap turns round: “male” is worse off than “female”" in said


# Half of each group has y = 1. Of those, LOW gets a positive decision 40% of the time and HIGH 90%; of the rest, 10%
# and 30%. So HIGH has more positive decisions of every kind, and more right ones: 80% against 65%.
MORE_POSITIVES = (
    "demographic_disparity",
    "demographic_parity",
    "disparate_treatment",
    "conditional_statistical_parity",
    "disparate_impact",
    "equal_opportunity",
    "predictive_equality",
    "equalized_odds",
    "group_benefit",
    "score_parity",
    "differential_fairness",
    "generalized_entropy",
    "theil_index",
)
MORE_RIGHT = ("accuracy_parity", "auc_parity", "bounded_group_loss", "minimax_fairness")


@pytest.mark.parametrize("positive_is", ["favourable", "adverse"])
@pytest.mark.parametrize(("low", "high"), ["ab", "ba"])
def test_every_measure_names_the_group_that_is_worse_off(positive_is, low, high):
    rows = counts({low: (400, 600), high: (900, 100)}, y=1) + counts({low: (100, 900), high: (300, 700)}, y=0)
    rows = [row | {"s": 0.75 if row["h"] else 0.25} for row in rows]
    columns = {"label": {"column": "y"}, "score": {"column": "s"}, "positive_is": positive_is}
    for metric in (*MORE_POSITIVES, *MORE_RIGHT):
        behind = high if positive_is == "adverse" and metric in MORE_POSITIVES else low
        said = opening(spec_of([metric], **columns), rows)
        assert re.findall("“(.)” (?:is worse off|fares worst)", said) == [behind], metric


def test_a_group_behind_the_reference_is_named_before_the_reference_itself():
    rows = counts({"a": (400, 600), "ref": (500, 500), "top": (900, 100)})
    said = opening(spec_of(protected=[{"column": "g", "reference": "ref"}]), rows)
    assert "Overall, “a” is worse off than “ref”." in said
    assert "The widest gap among the 3 groups is 50.0 points: “a” is worse off than “top”." in said


def test_a_quiet_measure_says_which_it_is_and_points_to_the_others():
    spec = spec_of(policy=[{"metric": "equal_opportunity", "max": 0.1}], label={"column": "y"})
    said = opening(spec, FALSE_ALARMS)
    assert "no clear gap in the true positive rate" in said
    assert "Clear gaps do show overall in the selection rate (worse for “b”)." in said


def test_a_score_that_is_equally_wrong_for_all_is_no_gap():
    rows = counts({"a": (500, 500), "b": (500, 500)}, s=0.9)
    spec = spec_of(["demographic_parity", "calibration"], score={"column": "s"}, label={"column": "y"})
    assert "calibration" not in opening(spec, [row | {"y": row["h"]} for row in rows])


def test_a_limit_in_percent_is_inconclusive_and_the_verdict_says_why():
    said = opening(spec_of(policy=[{"metric": "demographic_parity", "max": 10}]), A_BEHIND, "verdict")
    assert "Inconclusive" in said
    assert "cannot tell a fair model from an unfair one: its max is 10" in said


def test_a_gap_within_chance_is_not_said_to_turn_round():
    # Overall, a has 41 of 60 and b 39 of 60. Within each context, b is 10 and 50 points ahead.
    rows = counts({"a": (40, 10), "b": (9, 1)}, c="x") + counts({"a": (1, 9), "b": (30, 20)}, c="y")
    said = opening(spec_of(contexts=[{"column": "c"}]), rows)
    assert "same c, “a” is worse off than “b” by 30.0 points" in said


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ({"metric": "disparate_impact", "min": 0.8}, "of “a” (20.0%) is 0.333 times that of “b” (60.0%)."),
        ({"metric": "demographic_parity", "max": 0.1}, "of “a” (20.0%) is 40.0 points below that of “b” (60.0%)."),
        # 800 of the 1,200 rejected, less 200 of the 800 accepted.
        ({"metric": "demographic_disparity", "max": 0.1}, "“a” gets 41.7 points more of the unfavourable decisions"),
    ],
)
def test_the_verdict_names_the_groups_behind_a_figure(rule, sentence):
    assert sentence in opening(spec_of(policy=[rule]), A_BEHIND, "verdict")


@pytest.mark.parametrize(
    "rule", [{"metric": "disparate_impact", "min": 0.8}, {"metric": "demographic_parity", "max": 0.1}]
)
def test_a_tiny_group_is_not_blamed_for_a_failure_that_a_large_one_causes(rule):
    said = opening(spec_of(policy=[rule]), A_BEHIND + counts({"tiny": (1, 9)}), "verdict")
    assert "comes from “tiny” and “b”, but the surest evidence is that the selection rate of “a” (20.0%)" in said


@pytest.mark.parametrize("metric", ["predictive_equality", "equalized_odds"])
@pytest.mark.parametrize(("positive_is", "behind"), [("favourable", "b"), ("adverse", "a")])
def test_false_positives_harm_only_where_the_decision_is_adverse(metric, positive_is, behind):
    said = opening(spec_of([metric], label={"column": "y"}, positive_is=positive_is), FALSE_ALARMS)
    assert f"Overall, “{behind}” is worse off" in said
    assert "whose true outcome was not positive" in said
    assert "40.0% for “a”" in said


def test_nobody_is_called_worse_off_on_precision():
    said = opening(spec_of(["predictive_parity"], label={"column": "y"}), FALSE_ALARMS)
    assert "“a” is lower than “b” on precision" in said
    assert "worse off" not in said


@pytest.mark.parametrize("selected", [{"a": (4, 6), "b": (6, 4)}, {"a": (50, 50), "b": (50, 50)}])
def test_a_gap_within_chance_is_neither_claimed_nor_ruled_out(selected):
    said = opening(spec_of(), counts(selected))
    assert "no clear gap in the selection rate, but do not rule out" in said
    assert "worse off" not in said
    assert "unlikely" not in said


def test_the_widest_of_many_gaps_is_not_called_sure_on_its_own_interval():
    # 42% against 58% of 100 each is z = 2.3: beyond 1.96, but not beyond 3.3, which 45 pairs call for.
    two = {"a": (42, 58), "b": (58, 42)}
    assert "unlikely to be chance" in opening(spec_of(), counts(two))
    said = opening(spec_of(), counts(two | {f"c{at}": (50, 50) for at in range(8)}))
    assert "could be chance, with so many comparisons" in said
    assert "unlikely" not in said


def test_a_context_that_separates_the_groups_explains_nothing():
    rows = counts({"a": (200, 800)}, c="x") + counts({"b": (600, 400)}, c="y")
    said = opening(spec_of(contexts=[{"column": "c"}]), rows)
    assert "same c, these two groups cannot be compared" in said
    assert "No justification is given for c" in said


def test_the_measure_that_failed_leads():
    policy = [{"metric": "predictive_equality", "max": 0.1}, {"metric": "demographic_parity", "max": 0.5}]
    spec = spec_of(policy=policy, label={"column": "y"})
    assert "Fail 1 of the policy's 2 checks failed. Predictive equality by g is 0.300" in opening(
        spec, FALSE_ALARMS, "verdict"
    )
    assert "a gap of 30.0 percentage points" in opening(spec, FALSE_ALARMS)


@pytest.mark.parametrize(("positive_is", "behind"), [("favourable", "a"), ("adverse", "b")])
@pytest.mark.parametrize("metric", ["demographic_disparity", "disparate_impact"])
def test_a_score_alone_is_told_by_its_thresholds(metric, positive_is, behind):
    # Thresholds 0.3 to 0.7 part the two scores.
    rows = [row | {"s": 0.75 if row["h"] else 0.25} for row in A_BEHIND]
    spec = spec_of([metric], decision=None, score={"column": "s"}, positive_is=positive_is) | {"sweep": {"size": 10}}
    said = opening(spec, rows)
    assert "within the tolerance at 0 of 5 thresholds" in said
    assert f"Overall, “{behind}” is worse off" in said
    assert "at 5 thresholds, and at 5 of them that is unlikely to be chance" in said


def test_the_opening_says_who_is_left_out_and_why():
    exclude = [{"column": "r", "values": ["test"], "reason": "Staff <accounts>."}]
    rows = counts({"a": (500, 500), "b": (500, 500), "Unknown": (10, 90)}, r="live") + counts(
        {"a": (50, 200)}, r="test"
    )
    given = spec_of()
    given["context_schema"] |= {"exclude": exclude}
    said = opening(given, rows)
    assert "excludes 250 people whose r is “test”. By g, that is 250 of 1,250 in “a”" in said
    assert "The reason given: “Staff <accounts>.”" in said
    assert "the 100 people whose group is not known. Of those with a decision, 10.0% got the favourable one" in said


def test_a_stratums_check_says_who_is_behind_there():
    rows = counts({"a": (200, 800), "b": (600, 400)}, r="x") + counts({"a": (500, 500), "b": (500, 500)}, r="y")
    given = spec_of(policy=[{"metric": "disparate_impact", "min": 0.8, "context": ["r"], "each_stratum": True}])
    given["context_schema"] |= {"contexts": [{"column": "r", "justification": "Jobs."}]}
    assert "There, the selection rate runs from 20.0% for “a” to 60.0% for “b”." in opening(given, rows, "verdict")


def test_labels_alone_have_a_report():
    given = spec_of() | {"metrics": None}
    given["context_schema"] |= {"decision": None, "label": {"column": "h"}}
    assert "only the true outcome, h, is compared" in opening(given, A_BEHIND)
