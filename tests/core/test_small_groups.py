"""A handful of people proves no more than it can."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from benchmarks import small_groups
from evenhand.core.statistics.proportions import proportion_bounds
from tests.core import literal_intervals as steps
from tests.core.harness import measurement, run
from tests.core.samples import COUNTED, close, counts, spec


@pytest.mark.parametrize("alpha", small_groups.LEVELS)
@pytest.mark.parametrize("others", [(1, 2, 4, 7, 16, 29), (100, 1000)], ids=["both small", "one large"])
def test_a_fair_model_fails_no_more_often_than_the_level(others, alpha):
    assert alpha / 5 < small_groups.most_false_fails(others, alpha, rates=small_groups.RATES[::10]) <= alpha


@pytest.mark.parametrize("case", small_groups.UNFAIR[1:])
def test_an_unfair_model_fails_within_five_points_as_often_as_by_fishers_test(case):
    ours, fishers = small_groups.power(*case)
    assert ours >= fishers - 0.05


@pytest.mark.parametrize("metric", ["demographic_parity", "disparate_impact"])
def test_one_rejection_proves_nothing(metric):
    # Fisher's exact test gives 0.11.
    found = measurement(run(spec(metric, schema=COUNTED), counts(("a", 0, 1), ("b", 90, 100))), metric)
    assert found["p_value"] > 0.05


def test_one_hire_proves_nothing():
    given = spec("disparate_impact", schema=COUNTED, policy=[{"metric": "disparate_impact", "min": 0.8}])
    result = run(given, counts(("a", 1, 1), ("b", 50, 1000), ("c", 25, 500)))
    assert [check["outcome"] for check in result["checks"]] == ["inconclusive"]
    assert measurement(result, "disparate_impact")["p_value"] > 0.05


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
@pytest.mark.parametrize("table", [(9, 10, 3, 10), (0, 10, 0, 20), (10, 10, 0, 20), (1, 900, 1, 1), (20, 45, 7, 500)])
def test_the_intervals_follow_their_formula(table, confidence):
    given = spec("demographic_parity", schema=COUNTED, confidence=confidence)
    found = measurement(run(given, counts(("a", *table[:2]), ("b", *table[2:]))), "demographic_parity")
    a, b = (steps.proportion(hits / size, size, 1 - confidence) for hits, size in (table[:2], table[2:]))
    assert found["groups"][0]["interval"] == close(a[1:])
    assert found["pairs"][0]["interval"] == close(steps.newcombe(a, b))


@pytest.mark.parametrize("size", [1, 2, 5, 12, 30])
def test_the_bounds_are_within_a_twentieth_of_a_person_of_clopper_and_pearsons_or_wilsons(size):
    hits = np.arange(size + 1)
    lows, highs = zip(*(proportion_confint(hits, size, method=method) for method in ("beta", "wilson")), strict=True)
    found = np.array(proportion_bounds(hits / size, np.full(size + 1, size), 0.05))
    assert found == pytest.approx(np.array([np.min(lows, axis=0), np.max(highs, axis=0)]), abs=0.05 / size)


@pytest.mark.parametrize("size", [1, 1.5, 3, 30, 44.4, 60, 1000, 1e9])
def test_the_bounds_hold_the_rate_and_widen_with_the_confidence_and_rise_with_the_rate(size):
    rate = np.unique(np.append(np.linspace(0, 1, 201), np.minimum(np.arange(0, 12, 0.05) / size, 1)))[:, None]
    low, high = proportion_bounds(rate, np.full_like(rate, size), np.geomspace(0.999, 1e-280, 3000))
    assert ((low >= 0) & (low <= rate + 1e-12) & (rate - 1e-12 <= high) & (high <= 1)).all()
    assert (np.diff(low) <= 1e-12).all()
    assert (np.diff(high) >= -1e-12).all()
    assert (np.diff([low[:, :20], high[:, :20]], axis=1) >= -1e-12).all()
