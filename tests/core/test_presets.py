"""The presets against the rules that they follow, with ratios worked out from the counts."""

import pytest

from tests.core.harness import measurement, only, run
from tests.core.samples import COUNTED, close, counts, refusal, spec

ROLES = COUNTED | {"protected": [{"column": "r", "role": "sex"}, {"column": "g", "role": "race_ethnicity"}]}


@pytest.mark.parametrize(
    ("cells", "ratio", "outcome"),
    [
        ([("a", 210, 1000), ("b", 300, 1000)], 0.7, "fail"),
        ([("a", 7, 30), ("b", 10, 30)], 0.7, "inconclusive"),
        ([("a", 2460, 10_000), ("b", 3000, 10_000)], 0.82, "inconclusive"),
        ([("a", 2900, 10_000), ("b", 3000, 10_000)], 29 / 30, "pass"),
        ([("a", 0, 1), ("b", 90, 100)], 0, "inconclusive"),
        ([("a", 1450, 5000), ("b", 1500, 5000), ("small", 120, 150)], 29 / 30, "pass"),
        ([("a", 1450, 5000), ("b", 1500, 5000), ("small", 15, 150)], 1 / 3, "fail"),
    ],
)
def test_four_fifths(cells, ratio, outcome):
    (check,) = run(spec(schema=COUNTED, preset="four_fifths"), counts(*cells))["checks"]
    assert (check["value"], check["outcome"]) == (close(ratio), outcome)


def test_a_small_group_is_measured_against_the_benchmark_that_it_cannot_be():
    result = run(spec(schema=COUNTED, preset="four_fifths"), counts(("a", 1500, 5000), ("small", 60, 100)))
    assert [group["ratio"] for group in measurement(result, "disparate_impact")["groups"]] == close([1, 2])


def new_york(rows, attributes=("g",), **settings):
    result = run(spec(schema=ROLES, preset="nyc_ll144", **settings), rows)
    return measurement(result, "disparate_impact", attributes)


def test_new_york_may_keep_a_small_category_but_not_drop_a_large_one():
    rows = counts(("a", 500, 1000), ("b", 400, 1000), ("c", 24, 30))
    assert new_york(rows)["value"] == close(0.8)
    assert new_york(rows, small_groups={"min_share": 0})["value"] == close(0.5)
    for wider in ({"min_share": 0.05}, {"min_size": 30}):
        assert refusal(spec(schema=ROLES, preset="nyc_ll144", small_groups=wider), rows).code == "preset_conflict"


def test_new_yorks_two_percent_is_of_those_who_enter_the_table():
    rows = counts(("a", 500, 1000), ("c", 24, 30), ("Declined to state", 900, 1000))
    rows.append({"g": "a", "r": "x", "h": None, "n": 2000})
    assert new_york(rows)["value"] == close(0.5 / 0.8)


def test_a_category_that_new_york_leaves_out_is_the_benchmark_of_no_intersection():
    rows = counts(("a", 250, 500, "f"), ("a", 200, 500, "m"), ("a", 900, 2000, None), ("c", 30, 30, "f"))
    found = new_york(rows, ("r", "g"))
    assert (found["value"], only(found["groups"], group=["f", "c"])["compared"]) == (close(0.8), False)
