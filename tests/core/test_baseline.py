"""The change from a baseline model, against separate audits and the paired formula."""

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import ProblemError
from tests.core.harness import run


def people(size=4000):
    random = np.random.default_rng(0)
    g, merit = random.choice(["a", "b"], size), random.random(size)
    frame = pd.DataFrame({"g": g, "c": random.choice(["u", "v"], size), "y": (random.random(size) < merit) * 1})
    frame["s"], frame["old_s"] = (
        merit * np.where(g == "a", cut, 1) * random.uniform(0.9, 1, size) for cut in (0.75, 0.85)
    )
    return frame.assign(
        h=(frame.s >= 0.5) * 1, old=(frame.old_s >= 0.5) * 1, x=random.normal(size=size), who=range(size)
    )


def spec(*metrics, policy=(), **schema):
    own = {"decision": {"column": "h"}, "baseline": {"column": "old"}, "protected": [{"column": "g"}]}
    return {"context_schema": own | schema, "metrics": list(metrics) or None, "policy": list(policy)}


def change(given, frame):
    return run(given, frame)["measurements"][0]["change"]


@pytest.mark.parametrize("positive_is", ["favourable", "adverse"])
def test_it_is_the_difference_of_two_audits_and_narrower_than_either(positive_is):
    frame, schema = people(), {"label": {"column": "y"}, "contexts": [{"column": "c"}], "positive_is": positive_is}
    theirs = run(spec(decision={"column": "old"}, baseline=None, **schema), frame)["measurements"]
    for new, old in zip(run(spec(**schema), frame)["measurements"], theirs, strict=True):
        if new["metric"] != "base_rate_parity":
            assert new["change"]["value"] == pytest.approx(new["value"] - old["value"])
            assert new["change"]["interval"][0] < new["change"]["value"] < new["change"]["interval"][1]
        if new["metric"] in ("demographic_parity", "disparate_impact", "demographic_disparity", "disparate_treatment"):
            assert np.ptp(new["change"]["interval"]) < 0.8 * np.ptp(new["interval"])


def test_with_a_clear_gap_the_interval_is_the_paired_one():
    frame = people()
    moves = (frame.h - frame.old).groupby(frame.g)
    error = np.sqrt((moves.var() / moves.size()).sum())
    assert np.ptp(change(spec("demographic_parity"), frame)["interval"]) == pytest.approx(2 * 1.96 * error, rel=0.03)


def test_copies_of_a_person_add_no_certainty():
    frame, given = people(800), spec("demographic_parity", person="who")
    assert change(given, pd.concat([frame] * 9, ignore_index=True))["interval"] == pytest.approx(
        change(given, frame)["interval"], abs=0.004
    )


@pytest.mark.parametrize("threshold", [0.5, "median", {"top": 900, "within": "c"}])
def test_a_score_is_cut_like_the_audited_one(threshold):
    frame, metrics = people(), ("demographic_parity", "auc_parity", "bounded_group_loss")
    schema = {"decision": None, "label": {"column": "y"}, "adjustments": [{"name": "like", "columns": ["x"]}]}
    new, old = (
        run(spec(*metrics, score={"column": column, "threshold": threshold}, baseline=baseline, **schema), frame)[
            "measurements"
        ]
        for column, baseline in (("s", {"column": "old_s"}), ("old_s", None))
    )
    assert [one["change"]["baseline"] for one in new] == pytest.approx([one["value"] for one in old])
    assert [one["change"]["paired"] for one in new] == [True, False, False, False]


def test_the_baseline_may_be_the_same_score_at_another_threshold():
    frame, score = people(), {"column": "s", "threshold": 0.5}
    found = change(
        spec("demographic_parity", decision=None, score=score, baseline={"column": "s", "threshold": 0.3}), frame
    )
    assert found["baseline"] == pytest.approx(np.ptp((frame.s >= 0.3).groupby(frame.g).mean()))


def test_a_baseline_on_another_scale_is_refused():
    given = spec(decision=None, score={"column": "s", "threshold": 0.5}, baseline={"column": "old_s"})
    with pytest.raises(ProblemError, match=r"baseline\.range"):
        run(given, people().assign(old_s=lambda f: 100 * f.old_s))


def test_rows_with_no_baseline_are_left_out_of_the_change_alone():
    frame = people().assign(old=lambda f: f.old.where((f.index % 4 == 0) | (f.g == "b")))
    result = run(
        spec("demographic_parity", policy=[{"metric": "demographic_parity", "field": "change", "max": 0.5}]), frame
    )
    (taken,), (check,) = result["measurements"], result["checks"]
    assert (taken["n"], taken["change"]) == (
        4000,
        change(spec("demographic_parity"), frame.dropna().reset_index(drop=True)),
    )
    assert (check["outcome"], check["reason_code"]) == ("inconclusive", "missing_inputs")


@pytest.mark.parametrize(
    ("rule", "outcome", "code"),
    [
        ({"metric": "demographic_parity", "max": 0}, "fail", "beyond_limit"),
        ({"metric": "demographic_parity", "max": 0.15}, "pass", "within_limit"),
        ({"metric": "disparate_impact", "min": -0.02}, "fail", "beyond_limit"),
        ({"metric": "disparate_impact", "max": 0}, "inconclusive", "limit_ineffective"),
        ({"metric": "disparate_impact", "min": 0.8}, "inconclusive", "limit_ineffective"),
    ],
)
def test_a_rule_on_the_change(rule, outcome, code):
    (check,) = run(spec(policy=[rule | {"field": "change"}]), people())["checks"]
    assert (check["outcome"], check["reason_code"]) == (outcome, code)


def test_such_a_rule_needs_a_baseline():
    with pytest.raises(ProblemError, match="needs a `baseline`"):
        run(spec(policy=[{"metric": "demographic_parity", "field": "change", "max": 0}], baseline=None), people())
