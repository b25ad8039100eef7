"""One stratum's gap neither cancels another's nor drowns among fair ones."""

import pytest

from evenhand.core.catalog import CATALOG
from evenhand.limits import Limits
from tests.catalog.people import random_people, spec_for, split
from tests.core.harness import run
from tests.core.samples import BERKELEY, COUNTED, WITHIN, close, counts, refusal, spec

RATIO = {"metric": "disparate_impact", "min": 0.8, "context": ["r"]}
GAP = {"metric": "demographic_parity", "max": 0.1, "context": ["r"]}
EACH = {"each_stratum": True}
OPPOSITE = counts(("a", 300, 1000, "x"), ("b", 600, 1000, "x"), ("a", 600, 1000, "y"), ("b", 300, 1000, "y"))


def checks(rule, rows, **settings):
    return run(spec(schema=COUNTED | WITHIN, policy=[rule], **settings), rows)["checks"]


@pytest.mark.parametrize("rule", [RATIO, GAP, GAP | {"field": "max_vs_overall"}, GAP | {"evidence": "point"}])
def test_opposite_gaps_do_not_pass(rule):
    (check,) = checks(rule, OPPOSITE)
    assert (check["outcome"], check["reason_code"]) == ("inconclusive", "stratum_beyond_limit")


def test_one_unfair_stratum_among_hundreds_is_found_even_if_it_is_the_smallest():
    fair = [(g, 100, 200, f"r{at}") for g in "ab" for at in range(300)]
    (check,) = checks(RATIO, counts(*fair, ("a", 5, 90, "bad"), ("b", 70, 90, "bad")))
    assert "in stratum “bad” it is 0.071" in check["reason"]
    assert checks(RATIO, counts(*fair, ("a", 40, 90, "odd"), ("b", 60, 90, "odd")))[0]["outcome"] == "pass"


def test_a_stratum_that_favours_the_others_does_not_break_a_minimum_against_the_reference():
    assert checks(RATIO, BERKELEY, reference="male")[0]["outcome"] == "pass"


def test_each_stratum_has_its_own_check_on_the_metrics_scale():
    rows = OPPOSITE + counts(("a", 500, 1000, "w"), ("b", 500, 1000, "w"), ("a", 5, 10, "z"))
    assert [(check["stratum"], check["value"], check["outcome"]) for check in checks(RATIO | EACH, rows)] == [
        (["w"], 1, "pass"),
        (["x"], close(0.5), "fail"),
        (["y"], close(0.5), "fail"),
        (["z"], None, "inconclusive"),
    ]


@pytest.mark.parametrize("metric", [m for m in CATALOG.values() if "context" not in m.refuses], ids=lambda m: m.id)
def test_a_stratums_figure_is_what_its_people_alone_would_get(metric):
    rows = [row | {"r": "xy"[at % 2]} for at, row in enumerate(random_people(3, 240))]
    given = spec_for(metric.id, protected=[{"column": "g", "reference": "a"}])
    rule = {"metric": metric.id, "max": 0.5, "evidence": "point"}
    each = run(given | {"policy": [rule | EACH | {"context": ["r"]}]}, rows)["checks"]
    alone = {part[0]["r"]: run(given | {"policy": [rule]}, part)["checks"] for part in split(rows, "r")}
    # Distances are on the scale of all the rows' features, which one stratum alone would set differently.
    within = 0.2 if "features" in metric.inputs else 1e-9
    assert len(each) == sum(map(len, alone.values())) > 0
    for check in each:
        (own,) = (one for one in alone[check["stratum"][0]] if one["attributes"] == check["attributes"])
        assert check["value"] == pytest.approx(own["value"], rel=within, abs=1e-9)


def test_each_stratum_needs_a_figure_that_a_stratum_has():
    rule = GAP | EACH | {"field": "fair_rate", "evidence": "point"}
    given = spec(schema=WITHIN | {"score": {"column": "s"}}, sweep={}, policy=[rule])
    assert "each_stratum" in refusal(given, OPPOSITE).detail


def test_too_many_checks_are_refused():
    given = spec("disparate_impact", schema=COUNTED | WITHIN, policy=[RATIO | EACH])
    assert refusal(given, BERKELEY, limits=Limits(max_measurements=5)).code == "limit_exceeded"
