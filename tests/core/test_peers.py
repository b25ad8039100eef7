"""The engine against other libraries and against published figures."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy.stats import fisher_exact, hypergeom
from scipy.stats.contingency import association

from evenhand.core.explore.subgroups import SMALLEST_P, lower_tail
from evenhand.core.statistics.association import cramers_v
from tests.core.harness import measurement, only, run
from tests.core.samples import BERKELEY, COUNTED, LABELLED, WEIGHTED, WITHIN, close, counts, people, spec, with_column


@pytest.mark.parametrize("weighted", [False, True])
def test_raw_figures_are_fairlearns(weighted):
    rows = with_column(people(1, 400, 4), "w", [0.3, 1, 4.5])
    frame, result = pd.DataFrame(rows), run(spec(schema=LABELLED | (WEIGHTED if weighted else {})), rows)
    given = {"sensitive_features": frame.g, "sample_weight": frame.w if weighted else None}
    peers = {
        "demographic_parity": fairlearn.demographic_parity_difference,
        "disparate_impact": fairlearn.demographic_parity_ratio,
        "equal_opportunity": fairlearn.equal_opportunity_difference,
        "predictive_equality": fairlearn.false_positive_rate_difference,
        "equalized_odds": fairlearn.equalized_odds_difference,
        "accuracy_parity": fairlearn.accuracy_score_difference,
    }
    expected = {metric: peer(frame.y, frame.h, **given) for metric, peer in peers.items()}
    expected["disparate_treatment"] = peers["demographic_parity"](frame.y, frame.h, method="to_overall", **given)
    assert {metric: measurement(result, metric)["value"] for metric in expected} == close(expected)
    odds_ratio = measurement(result, "equalized_odds")["forms"]["min_max_ratio"]
    assert odds_ratio == close(fairlearn.equalized_odds_ratio(frame.y, frame.h, **given))


def tail(observed, *strata):
    return lower_tail(observed, *np.array(strata, float).T)


@pytest.mark.parametrize(
    "table", [(0, 3, 90, 7), (1, 9, 11, 3), (430, 570, 24_500, 24_500), (2, 3, 47_500, 2_500), (30, 1, 5, 40)]
)
def test_the_exact_test_in_one_stratum_is_fishers(table):
    a, b, c, d = table
    expected = fisher_exact([[a, b], [c, d]], alternative="less").pvalue
    assert tail(a, (a + b, a + b + c + d, a + c)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("observed", [60, 130, 150, 170, 185, 400])
def test_the_exact_test_in_many_strata_sums_hypergeometric_draws(observed):
    strata = [(1, 3, 1)] * 300 + [(100, 400, 250), (7, 20, 19), (5, 9, 0)]
    chances = np.ones(1)
    for size, everyone, successes in strata[-4:]:
        own = hypergeom(everyone, successes, size).pmf(np.arange(size + 1))
        for _ in range(strata.count((size, everyone, successes))):
            chances = np.convolve(chances, own)
    assert tail(observed, *strata) == pytest.approx(max(chances[: observed + 1].sum(), SMALLEST_P), rel=1e-5)


def test_the_normal_curve_that_stands_in_for_large_tables_is_close_in_the_tail():
    assert tail(498_000, (10**6, 10**7, 5 * 10**6)) == pytest.approx(hypergeom.cdf(498_000, 10**7, 5e6, 10**6), 0.01)


def test_cramers_v_is_scipys_with_bergsmas_correction():
    table = np.array([[20, 5, 9], [4, 30, 11]])
    n, phi_squared = table.sum(), association(table) ** 2
    expected = np.sqrt((phi_squared - 2 / (n - 1)) / (1 - 1 / (n - 1)))
    assert cramers_v(*np.divmod(np.arange(6), 3), table.ravel()[None] * 1.0) == close(expected)


def test_berkeley_admitted_fewer_women_overall_but_not_within_departments():
    result = run(spec(schema=COUNTED | WITHIN, reference="male"), BERKELEY)
    raw, within = (measurement(result, "demographic_disparity", context=context) for context in ([], ["r"]))
    assert result["data"]["people"] == 4526
    assert raw["groups"][0]["value"] == close(1278 / 2771 - 557 / 1755)
    assert raw["groups"][0]["selection_rate"] == close(557 / 1835)
    assert within["groups"][0]["value"] == close(-0.0193, 5e-5)


def test_the_worked_example_of_calegari_and_others():
    # Calegari, Table 1: (passed, size) by socio-economic status, within the mother's level of education.
    rows = counts(
        *[("1", 3, 3, "1"), ("1", 1, 2, "2"), ("1", 1, 3, "3"), ("1", 1546, 1546 + 1134, "4")],
        *[("0", 434, 434 + 491, "1"), ("0", 843, 843 + 732, "2"), ("0", 1106, 1106 + 565, "3")],
        ("0", 2210, 2210 + 514, "4"),
    )
    result = run(spec("demographic_disparity", schema=COUNTED | WITHIN, reference="0"), rows)
    within = measurement(result, "demographic_disparity", context=["r"])
    assert [group["value"] for group in within["groups"]] == close([-0.156, 0.156], 5e-4)
    cells = [only(stratum["groups"], group=["1"]) for stratum in within["strata"]]
    disadvantaged = only(within["groups"], group=["1"])
    # Their Tables 3 and 2.
    assert [disadvantaged["share_of_accepted"], disadvantaged["share_of_rejected"]] == close([0.233, 0.389], 5e-4)
    assert [cell["share_of_accepted"] for cell in cells] == close([0.007, 0.001, 0.001, 0.412], 5e-4)
    assert [cell["share_of_rejected"] for cell in cells] == close([0, 0.001, 0.004, 0.688], 5e-4)
