"""Intervals against their four steps and against statsmodels."""

from itertools import combinations
from math import exp, inf, sqrt

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from tests.core import literal
from tests.core import literal_intervals as steps
from tests.core.harness import measurement, only, run
from tests.core.samples import COUNTED, LABELLED, WEIGHTED, WITHIN, close, counts, people, pooled, spec, with_column


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
@pytest.mark.parametrize("table", [(56, 70, 48, 80), (10, 60, 50, 60), (90, 100, 10, 9000)])
def test_raw_intervals_of_large_groups_are_wilsons_and_newcombes(table, confidence):
    given = spec("demographic_parity", schema=COUNTED, confidence=confidence)
    found = measurement(run(given, counts(("a", *table[:2]), ("b", *table[2:]))), "demographic_parity")
    assert found["groups"][0]["interval"] == close(proportion_confint(*table[:2], 1 - confidence, "wilson"))
    expected = confint_proportions_2indep(*table, method="newcomb", alpha=1 - confidence)
    assert found["pairs"][0]["interval"] == close(expected)


@pytest.mark.parametrize(
    ("rows", "schema"),
    [
        (people(1, 900), {}),
        (people(2, 90, 3, 12), {}),
        (people(3, 200, 18, 18, groups_in_stratum=2), {}),
        (with_column(people(4, 700), "w", [0.5, 1, 3]), WEIGHTED),
        (with_column(people(5, 40), "w", [0.3, 0.7, 1e9]), WEIGHTED),
    ],
)
@pytest.mark.parametrize("metric", ["demographic_parity", "predictive_equality"])
def test_conditioned_intervals_take_the_four_steps(rows, schema, metric):
    found = measurement(run(spec(metric, schema=schema | LABELLED | WITHIN), rows), metric, context=["r"])
    rates = literal.Rates(rows, literal.METRICS[metric][0])
    kish = steps.effective_size(rows, lambda _: False)
    for g in filter(rates.shared, rates.groups):
        assert only(found["groups"], group=[g])["interval"] == close(steps.group(rates, g, mix_size=kish)[1:], 1e-7)
    pairs = [pair for pair in combinations(rates.groups, 2) if rates.shared(*pair)]
    for a, b in pairs:
        pair = only(found["pairs"], a=[a], b=[b])
        assert pair["interval"] == close(steps.difference(rates, a, b), 1e-7)
        if (rates.value(b, a) or 0) > 0.01:
            assert [inf if end is None else end for end in pair["ratio_interval"]] == pytest.approx(
                steps.ratio(rates, a, b), abs=1e-6, rel=1e-8
            )
    expected = steps.largest(lambda alpha: [steps.difference(rates, *pair, alpha) for pair in pairs])
    assert found["interval"] == close(expected, 1e-7)


UNEVEN = counts(
    *[("a", 20, 200, "x"), ("b", 90, 150, "x"), ("c", 40, 100, "x")],
    *[("a", 15, 50, "y"), ("b", 70, 80, "y"), ("c", 30, 60, "y")],
)


def uneven(metric):
    return measurement(run(spec(metric, schema=COUNTED | WITHIN), UNEVEN), metric, context=["r"])


def test_a_smallest_ratio_is_corrected_at_its_upper_end_only():
    rates, lower_first = literal.Rates(UNEVEN, "selection"), ["ab", "ac", "cb"]
    low = min(steps.ratio(rates, *pair)[0] for pair in lower_first)
    high = min(steps.ratio(rates, *pair, 0.05 / 3)[1] for pair in lower_first)
    assert uneven("disparate_impact")["interval"] == close([low, high])


def test_mean_stratum_averages_intervals_that_hold_in_all_strata_at_once():
    ends = []
    for part in literal.split(UNEVEN, "r").values():
        rates = literal.Rates(part, "selection")
        own = steps.largest(
            lambda alpha, rates=rates: [steps.difference(rates, *pair, alpha) for pair in combinations("abc", 2)], 0.025
        )
        ends.append((literal.mass(part), own))
    expected = [literal.mean([(size, own[end]) for size, own in ends]) for end in (0, 1)]
    assert uneven("conditional_statistical_parity")["interval"] == close(expected)


@pytest.mark.parametrize("rows", [UNEVEN, [row | {"n": 1} for row in people(6, 80, 4, 15)]])
def test_disparity_is_a_difference_of_two_pooled_shares(rows):
    found = measurement(run(spec(schema=COUNTED | WITHIN), rows), "demographic_disparity", context=["r"])
    strata = [literal.split(part, "h") for part in literal.split(rows, "r").values()]

    def share(g, h):
        cells = [(literal.mass(sides[0] + sides[1]), sides[h]) for sides in strata if len(sides) == 2]
        own = [(w, literal.mass(side, lambda row: row["g"] == g), literal.mass(side)) for w, side in cells]
        return steps.pooled([(w, part / whole, whole) for w, part, whole in own], 0.05)

    expected = {g: steps.newcombe(share(g, 0), share(g, 1)) for g in literal.split(rows, "g")}
    for g, interval in expected.items():
        assert only(found["groups"], group=[g])["interval"] == close(interval)
    for pair in found["pairs"]:
        (low_a, high_a), (low_b, high_b) = expected[pair["a"][0]], expected[pair["b"][0]]
        assert pair["interval"] == close([low_a - high_b, high_a - low_b])


def test_weights_that_have_nothing_to_do_with_the_outcome_enter_through_kishs_size():
    rows = [row | {"w": w} for row in counts(("a", 10, 50), ("b", 20, 50)) for w in (1, 3)]
    found = measurement(run(spec("demographic_parity", schema=COUNTED | WEIGHTED), rows), "demographic_parity")
    # (50 + 150)² / (50 + 450) is 80.
    assert found["groups"][0]["interval"] == close(proportion_confint(16, 80, method="wilson"))


def test_group_benefit_takes_the_delta_method_on_its_log():
    cells = {(1, 1): 120, (1, 0): 50, (0, 1): 30, (0, 0): 200}
    rows = pooled([{"g": g, "h": h, "y": y, "n": n} for g in "ab" for (h, y), n in cells.items()])
    group = measurement(run(spec("group_benefit", schema=COUNTED | LABELLED), rows), "group_benefit")["groups"][0]
    # The variance of the log of a ratio of paired counts is the discordant pairs over the product of the counts.
    factor = exp(1.959963985 * sqrt((50 + 30) / (170 * 150)))
    assert group["interval"] == close([170 / 150 / factor, 170 / 150 * factor])


def test_weights_that_cancel_in_cells_of_one_person_do_not_fail_a_fair_model():
    # Half of each group is selected, and one in four of the selected is sampled. Group a has one person to a stratum.
    cells = [cell for at in range(500) for cell in (("a", int(at % 5 == 0), 1, at), ("b", 10, 50, at))]
    rows = [row | {"w": 4 if row["h"] else 1} for row in counts(*cells)]
    result = run(spec("demographic_parity", schema=COUNTED | WEIGHTED | WITHIN), rows)
    assert measurement(result, "demographic_parity")["value"] == close(0)
    (pair,) = measurement(result, "demographic_parity", context=["r"])["pairs"]
    # A stratum weighs 84 where its person of group a is selected, and 81 in the four times as many others.
    assert pair["difference"] == close(84 / (84 + 4 * 81) - 0.5)
    assert pair["interval"][0] < 0 < pair["interval"][1]


def test_a_context_makes_the_share_of_changed_decisions_no_surer():
    rows = [row | {"p": 0} for row in counts(("a", 1, 300, "x"), ("a", 99, 100, "y"))]
    result = run(spec({"id": "discriminative_risk", "perturbed": "p"}, schema=COUNTED | WITHIN), rows)
    found = measurement(result, "discriminative_risk", attributes=[], context=["r"])
    assert found["interval"] == close(proportion_confint(100, 400, method="wilson"))
