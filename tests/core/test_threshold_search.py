"""The search over thresholds, against an audit at each of them."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import ProblemError
from evenhand.report.page import render_report
from evenhand.report.work import render_csv
from tests.core.harness import run
from tests.reports.audits import audited, text_of

WITHIN = {"context": ["c"]}


def people(size=6000):
    random = np.random.default_rng(0)
    g, c = random.choice(list("abc"), size), random.choice(["u", "v", "w"], size, p=[0.6, 0.3, 0.1])
    s = random.random(size) ** np.where(g == "a", np.where(c == "w", 2.5, 1.15), 1) * 0.93
    return pd.DataFrame({"g": g, "c": c, "s": s, "y": (random.random(size) < s) * 1, "who": np.arange(size) // 2})


def spec(threshold, *policy, search=True, **schema):
    schema |= {"score": {"column": "s", "threshold": threshold}, "label": {"column": "y"}}
    schema |= {
        "protected": [{"column": "g", "reference": "a"}],
        "contexts": [{"column": "c", "justification": "Sites."}],
    }
    own = {"metrics": ["base_rate_parity"], "sweep": {"size": 12}, "explore": {"thresholds": search}}
    return {"context_schema": schema, "policy": list(policy)} | own


@pytest.mark.parametrize(
    ("policy", "schema"),
    [
        ([{"metric": "disparate_impact", "min": 0.8, "max": 1.2}], {}),
        ([{"metric": "demographic_parity", "max": 0.06, "evidence": "point"}], {"positive_is": "adverse"}),
        ([{"metric": "demographic_parity", "max": 0.13} | WITHIN], {}),
        ([{"metric": "demographic_parity", "max": 0.2, "each_stratum": True} | WITHIN], {"person": "who"}),
        ([{"metric": "equalized_odds", "field": "min_max_ratio", "min": 0.8, "evidence": "significant"}], {}),
        ([{"metric": "demographic_disparity", "max": 0.08}, {"metric": "base_rate_parity", "max": 0.2}], {}),
    ],
)
def test_each_candidate_is_what_an_audit_at_its_threshold_gives(policy, schema):
    frame = people()
    search = run(spec(0.5, *policy, **schema), frame)["exploration"]["thresholds"]
    for candidate in search["candidates"]:
        at = candidate["threshold"]
        outcomes = {check["outcome"] for check in run(spec(at, *policy, search=False, **schema), frame)["checks"]}
        assert candidate["verdict"] == next(one for one in ("fail", "inconclusive", "pass") if one in outcomes), at
        assert candidate["accuracy"] == pytest.approx(((frame.s >= at) == frame.y).mean())
        assert candidate["selection_rate"] == pytest.approx(((frame.s >= at) != ("positive_is" in schema)).mean())
    assert len({candidate["verdict"] for candidate in search["candidates"]}) > 1


RULE = {"metric": "demographic_parity", "field": "min_max_ratio", "min": 0.9, "evidence": "point"}


def test_the_report_gives_the_nearest_pass_with_its_cost_or_says_how_to_ask():
    frame = people().assign(s=lambda f: f.s.where((f.g != "a") | (f.s < 0.7), 0.7))
    audit, stored = audited(spec(0.75, RULE), frame)
    search = audit["result"]["exploration"]["thresholds"]
    nearest = max(one["threshold"] for one in search["candidates"] if one["verdict"] == "pass")
    said = text_of(page := render_report(audit, stored), "verdict")
    assert f"The nearest threshold that passes is {nearest:.6g}, in place of 0.75." in said
    assert f"would go from {(frame.s >= 0.75).mean():.1%} to {(frame.s >= nearest).mean():.1%}, a gain of" in said
    assert ("confirmed on others" in said, "Thresholds that pass" in text_of(page, "exploration")) == (True, True)
    assert '"thresholds": true' in text_of(render_report(*audited(spec(0.75, RULE, search=False), frame)), "verdict")


@pytest.mark.parametrize(
    "given", [spec(0.5), spec(0.5, {"metric": "bounded_group_loss", "max": 0.3}), spec({"top": 3, "within": "c"}, RULE)]
)
def test_what_cannot_be_searched_is_refused(given):
    with pytest.raises(ProblemError, match=r"not_applicable: `explore\.thresholds`"):
        run(given, people(50))


def test_a_sweeps_report_names_and_draws_the_small_group_that_fails_and_its_curves_are_exported():
    scores = np.linspace(0.05, 0.95, 10)
    rows = [{"g": g, "s": s, "n": 100} for g in "abcd" for s in scores] + [{"g": "small", "s": 0.45, "n": 50}]
    schema = {"score": {"column": "s"}, "count": "n", "protected": [{"column": "g"}]}
    audit, stored = audited(
        {"context_schema": schema, "metrics": ["demographic_parity"], "sweep": {"size": 10, "tolerance": 0.25}}, rows
    )
    said = text_of(render_report(audit, stored), "groups-1")
    assert "It is beyond the tolerance at 0.3 to 0.7 (“a” and “small”)." in said
    assert ("small, overall" in said, "Thresholds that fail" in said) == (True, True)
    exported = list(csv.DictReader(io.StringIO(render_csv(audit["result"], curves=True))))
    assert [float(row["value"]) for row in exported if row["group"] == "small" and row["threshold"]] == [1] * 4 + [
        0
    ] * 6
