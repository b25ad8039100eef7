"""Amounts, the courts' tests and representation, against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from evenhand.errors import ProblemError
from tests.core.harness import measurement, only, run

PROTECTED = {"protected": [{"column": "g", "reference": "b"}]}


def amounts(rows, context=(), log=False, **schema):
    schema = PROTECTED | {"amount": {"column": "pay", "log": log}} | schema
    return measurement(run({"context_schema": schema}, rows), "amount_parity", context=context)


def two_groups(a, b):
    return {"g": ["a"] * len(a) + ["b"] * len(b), "pay": [*a, *b]}


@pytest.mark.parametrize("offset", [0, 1e9])
def test_symmetric_amounts_get_welchs_interval_and_cohens_d(offset):
    a, b = offset + np.linspace(10, 50, 14), offset + np.linspace(30, 40, 31)
    (pair,) = amounts(two_groups(a, b))["pairs"]
    assert pair["interval"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).confidence_interval(), rel=1e-5)
    pooled = np.sqrt((13 * a.var(ddof=1) + 30 * b.var(ddof=1)) / 43)
    assert (pair["ratio"], pair["standardised_difference"]) == pytest.approx((a.mean() / b.mean(), -5 / pooled))


def test_means_medians_and_logarithms():
    a, b = [10, 20, 40, 1000], [30, 60, 90]
    taken = amounts(two_groups(a, b), log=True)
    assert [(group["mean"], group["median"]) for group in taken["groups"]] == [(267.5, 30), (60, 60)]
    assert taken["pairs"][0]["percent_difference"] == pytest.approx(100 * (stats.gmean(a) / stats.gmean(b) - 1))


def test_counts_and_weights():
    rows = two_groups([1, 2, 9], [3, 4, 5]) | {"n": [3, 1, 1, 1, 2, 1]}
    expanded = amounts(two_groups([1, 1, 1, 2, 9], [3, 4, 4, 5]))
    assert amounts(rows, count="n")["interval"] == pytest.approx(expanded["interval"])
    for setting in ("count", "weight"):
        assert [(g["mean"], g["median"]) for g in amounts(rows, **{setting: "n"})["groups"]] == [(2.8, 1), (4, 4)]


def test_within_a_context_the_strata_are_averaged_by_size():
    rows = two_groups([10, 12, 50], [20, 60, 70, 80]) | {"c": list("xxyxyyy")}
    (pair,) = amounts(rows, ["c"], contexts=[{"column": "c"}])["pairs"]
    assert pair["difference"] == pytest.approx((3 * (11 - 20) + 4 * (50 - 70)) / 7)


@pytest.mark.parametrize(("cell", "code"), [("0", "not_positive"), ("plenty", "not_a_number")])
def test_an_amount_that_cannot_serve_is_refused_with_its_row(cell, code):
    with pytest.raises(ProblemError, match="Row 2") as refusal:
        amounts(two_groups(["5", cell], ["6", "7"]), log=True)
    assert refusal.value.code == code


TABLES = np.array([[[8, 22], [20, 25]], [[3, 9], [15, 11]], [[12, 30], [9, 14]]])


def court_tests(context=()):
    cells = [
        {"c": f"job {c}", "g": "ab"[g], "h": 1 - h, "n": int(people)} for (c, g, h), people in np.ndenumerate(TABLES)
    ]
    schema = PROTECTED | {"decision": {"column": "h"}, "count": "n", "contexts": [{"column": "c"}]}
    result = run({"context_schema": schema, "metrics": ["adverse_impact"]}, cells)
    return measurement(result, "adverse_impact", context=context)["pairs"][0]["tests"]


def selections(table):
    return stats.hypergeom(table.sum(), table[:, 0].sum(), table[0].sum())


def test_fishers_test_the_shortfall_and_the_standard_deviations():
    table, found = TABLES.sum(axis=0), court_tests()
    expected = selections(table)
    assert found["exact_p"] == pytest.approx(stats.fisher_exact(table).pvalue)
    assert found["shortfall"] == pytest.approx(expected.mean() - table[0, 0])
    assert (found["z"], found["breslow_day_p"]) == (pytest.approx(-found["shortfall"] / expected.std()), None)


def test_the_stratified_tests():
    peer, found = StratifiedTable(list(TABLES)), court_tests(["c"])
    assert (found["p"], found["odds_ratio"], found["breslow_day_p"]) == pytest.approx(
        (peer.test_null_odds(correction=False).pvalue, peer.oddsratio_pooled, peer.test_equal_odds(adjust=False).pvalue)
    )
    chances = np.ones(1)
    for table in TABLES:
        chances = np.convolve(chances, selections(table).pmf(np.arange(50)))
    assert found["exact_p"] == pytest.approx(chances[chances <= chances[TABLES[:, 0, 0].sum()] * (1 + 1e-7)].sum())


def represented(shares):
    metric = {"id": "representation", "attribute": "g", "shares": shares}
    rows = pd.DataFrame({"g": ["a"] * 20 + ["b"] * 80})
    return run({"context_schema": {"protected": [{"column": "g"}]}, "metrics": [metric]}, rows)["measurements"][0]


def test_representation_needs_no_outcome():
    taken = represented({"A": 0.5, "b": 0.5})
    assert ([group["ratio"] for group in taken["groups"]], taken["value"]) == ([0.4, 1.6], 0.4)


def test_a_group_that_is_absent_is_not_represented_and_a_misspelt_one_is_refused():
    assert only(represented({"a": 0.2, "b": 0.7, "c": 0.1})["groups"], group=["c"])["ratio"] == 0
    with pytest.raises(ProblemError, match="never holds"):
        represented({"x": 0.5, "b": 0.5})
