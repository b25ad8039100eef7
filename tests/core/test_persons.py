"""Repeated persons and pairs, against statsmodels, SciPy and McNemar's test."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from benchmarks import persons as simulation
from evenhand.core.judging.digest import result_digest
from evenhand.errors import ProblemError
from tests.core.harness import measurement, run


def spec(*metrics, policy=(), **schema):
    own = {"decision": {"column": "h"}, "protected": [{"column": "g", "reference": "b"}], "person": "who"}
    return {"context_schema": own | schema, "metrics": list(metrics) or None, "policy": list(policy)}


def customers(persons=400, most=12):
    return simulation.customers(np.random.default_rng(0), persons, 1, most, 0.4, 0.5).to_pandas()


def resumes(pairs=200, flips=16):
    a, b = (np.arange(pairs) < selected for selected in (80, 80 + flips))
    return pd.DataFrame({"who": [*range(pairs)] * 2, "g": np.repeat(["a", "b"], pairs), "h": np.append(a, b) * 1})


def first(given, rows, place=0):
    return run(given, rows)["measurements"][place]


def width(interval):
    return interval[1] - interval[0]


def clustered(formula, frame):
    return smf.ols(formula, frame).fit(cov_type="cluster", cov_kwds={"groups": frame.who})


def test_with_no_repeats_nothing_changes():
    frame = customers().assign(who=lambda f: np.where(f.index % 3, f.index, np.nan), s=0.3)
    given = {"score": {"column": "s"}, "amount": {"column": "pay"}}
    metrics = ["demographic_disparity", "disparate_impact", "amount_parity", "score_parity"]
    named, plain = (run(spec(*metrics, person=person, **given), frame) for person in ("who", None))
    assert result_digest(named) == result_digest(plain)
    assert (named["data"]["persons"], "persons" in plain["data"]) == (len(frame), False)


@pytest.mark.parametrize("persons", [400, 12_000])
@pytest.mark.parametrize(("metric", "column"), [("demographic_parity", "h"), ("amount_parity", "pay")])
def test_an_interval_is_the_cluster_robust_one(metric, column, persons):
    frame = customers(persons)
    (pair,) = first(spec(metric, amount={"column": "pay"}), frame)["pairs"]
    assert width(pair["interval"]) == pytest.approx(
        np.ptp(clustered(f"{column} ~ g", frame).conf_int().iloc[1]), rel=0.05
    )


@pytest.mark.parametrize(("metric", "column"), [("demographic_parity", "h"), ("amount_parity", "pay")])
def test_so_is_an_adjusted_one(metric, column):
    frame, like = customers(), [{"name": "like", "columns": ["x"]}]
    (pair,) = first(spec(metric, amount={"column": "pay"}, adjustments=like), frame, 1)["pairs"]
    error = clustered(f"{column} ~ g + x", frame).bse.iloc[1]
    assert pair["regression"]["linear"]["standard_error"] == pytest.approx(error, rel=0.03)
    assert width(pair["interval"]) == pytest.approx(2 * 1.96 * error, rel=0.05)


def test_copies_of_a_row_add_no_certainty():
    once = customers(200, 1)
    for metric in ("demographic_parity", "demographic_disparity", "disparate_impact"):
        alone, copied = (first(spec(metric), rows) for rows in (once, pd.concat([once] * 25, ignore_index=True)))
        assert copied["interval"] == pytest.approx(alone["interval"], abs=0.01)
        assert first(spec(metric, count="n"), once.assign(n=25))["interval"] == pytest.approx(copied["interval"])


@pytest.mark.parametrize("metric", ["demographic_parity", "demographic_disparity", "disparate_impact"])
def test_sixteen_flips_one_way_are_significant_and_three_are_not(metric):
    assert stats.binomtest(0, 16).pvalue / 10 < first(spec(metric), resumes())["p_value"] < 0.001
    assert first(spec(metric, person=None), resumes())["p_value"] > 0.1
    assert first(spec(metric), resumes(flips=3))["p_value"] > 0.05


def test_pairs_that_never_differ_still_have_an_interval():
    assert first(spec("demographic_parity"), resumes(flips=0))["interval"][1] >= 1 - 0.05 ** (1 / 200)


def test_paired_ratings_get_the_paired_t_interval():
    merit = stats.norm.ppf(np.linspace(0.01, 0.99, 200))
    a, b = merit + np.tile([0.2, -0.2, -0.2, 0.2], 50), merit + 0.1
    (pair,) = first(spec("amount_parity", amount={"column": "pay"}), resumes().assign(pay=np.append(a, b)))["pairs"]
    assert pair["interval"] == pytest.approx(stats.ttest_rel(a, b).confidence_interval(), abs=0.002)


def test_the_courts_test_of_pairs_is_near_mcnemars_and_not_exact():
    tests = first(spec("adverse_impact"), resumes())["pairs"][0]["tests"]
    assert (tests["z"], tests["exact_p"]) == (pytest.approx(-16 / 16**0.5, rel=0.1), None)


def test_a_sweeps_band_is_the_interval_at_that_threshold():
    frame = customers(100).assign(s=lambda f: f.pay.clip(0, 1))
    given = spec("demographic_parity", "demographic_disparity", decision=None, score={"column": "s", "threshold": 0.5})
    for taken in run(given | {"sweep": {"size": 10}}, frame)["measurements"]:
        assert [taken["sweep"][end][4] for end in ("lower", "upper")] == pytest.approx(taken["interval"])


def test_each_stratum_is_judged_by_its_own_persons():
    frame = pd.concat([resumes().assign(c="x"), resumes(flips=0).assign(c="y", who=lambda f: f.who + 200)])
    rule = {"metric": "demographic_parity", "context": ["c"], "max": 0.03, "each_stratum": True}
    result = run(
        spec(policy=[rule], contexts=[{"column": "c", "justification": "Jobs."}]), frame.reset_index(drop=True)
    )
    assert [check["outcome"] for check in result["checks"]] == ["fail", "pass"]


def test_a_fair_models_noise_is_that_of_its_persons():
    once = customers(200, 1).assign(c=lambda f: f.who // 20)
    given = spec("conditional_statistical_parity", contexts=[{"column": "c"}])
    alone, copied = (first(given, rows, 1)["noise_floor"] for rows in (once, pd.concat([once] * 25, ignore_index=True)))
    assert copied == pytest.approx(alone, rel=0.15)


def test_more_people_means_more_persons():
    once, rule = customers(200, 1), {"metric": "demographic_parity", "max": 0.25}
    more = [
        run(spec("demographic_parity", policy=[rule]), rows)["checks"][0]["more_people"]
        for rows in (once, pd.concat([once] * 10, ignore_index=True))
    ]
    assert more[1] == pytest.approx(10 * more[0], rel=0.3)


def test_the_order_of_the_rows_changes_nothing():
    frame = customers(6000, 3)
    turned = frame[::-1].reset_index(drop=True)
    assert result_digest(run(spec(), frame)) == result_digest(run(spec(), turned))


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (spec("score_parity", score={"column": "h"}), "score_parity"),
        (spec() | {"explore": {"subgroups": {"columns": ["g"]}}}, "explore.subgroups"),
    ],
)
def test_what_cannot_honour_repeats_refuses_them_by_name(given, named):
    with pytest.raises(ProblemError, match=f"not_applicable.*{named}.*`person`"):
        run(given, resumes())


def test_exploration_goes_by_persons_too():
    frame = customers().assign(c=lambda f: f.who % 3)
    result = run(spec("demographic_disparity", contexts=[{"column": "c"}]) | {"explore": {"contexts": ["c"]}}, frame)
    assert (
        result["exploration"]["contexts"][0]["interval"]
        == measurement(result, "demographic_disparity", context=["c"])["interval"]
    )
