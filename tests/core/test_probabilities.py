"""Groups that are known only as probabilities, against the two estimators read literally."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from evenhand.errors import ProblemError
from evenhand.report.page import render_report
from tests.core.harness import measurement, only, run
from tests.reports.audits import audited, text_of

COLUMNS = {"a": "p_a", "b": "p_b", "c": "p_c"}


def people(size=3000):
    random = np.random.default_rng(0)
    chances = random.dirichlet([0.4, 0.6, 0.3], size)
    in_a = random.random(size) < chances[:, 0]
    frame = pd.DataFrame(chances, columns=list(COLUMNS.values()))
    x, s = random.normal(size=size) + in_a, random.random(size) * np.where(in_a, 0.7, 1)
    frame = frame.assign(s=s, h=(s >= 0.5) * 1, y=random.integers(0, 2, size), x=x, pay=50 + x - 5 * in_a + s)
    return frame.assign(c=random.choice(["u", "v"], size), w=random.uniform(0.5, 2, size), who=range(size))


def spec(*metrics, policy=(), **schema):
    protected = [{"column": "g", "probabilities": COLUMNS, "reference": "b"}]
    own = {"decision": {"column": "h"}, "protected": protected}
    return {"context_schema": own | schema, "metrics": list(metrics) or None, "policy": list(policy)}


def literal(frame, outcome="h", weights=1.0):
    chances, weights = frame[list(COLUMNS.values())], weights * np.ones(len(frame))
    a, b = (np.average(frame[outcome], weights=weights * chances[column]) for column in ("p_a", "p_b"))
    slopes = sm.WLS(frame[outcome], chances, weights).fit().params
    return np.array([a - b, slopes.p_a - slopes.p_b])


def estimates(taken):
    pair = only(taken["pairs"], a=["a"], b=["b"])
    both = [pair["estimates"]["weighted"], pair["estimates"]["linear"]]
    assert pair["interval"][0] < min(both) <= max(both) < pair["interval"][1]
    assert pair["difference"] == pytest.approx(both[0])
    return pytest.approx(both)


def test_rates_error_rates_and_amounts():
    frame = people()
    result = run(spec(label={"column": "y"}, amount={"column": "pay"}), frame)
    assert estimates(measurement(result, "demographic_parity")) == literal(frame)
    assert estimates(measurement(result, "equal_opportunity")) == literal(frame[frame.y == 1])
    assert estimates(measurement(result, "amount_parity")) == literal(frame, "pay")
    assert (result["data"]["people"], result["data"]["unknown"], result["data"]["accuracy"]["n"]) == (
        3000,
        {"g": 0},
        3000,
    )


def test_weights_contexts_and_intersections():
    frame = people()
    assert estimates(run(spec("demographic_parity", weight="w"), frame)["measurements"][0]) == literal(
        frame, "h", frame.w
    )
    within = run(spec("demographic_parity", contexts=[{"column": "c"}]), frame)["measurements"][1]
    assert estimates(within) == sum(len(part) * literal(part) for _, part in frame.groupby("c")) / len(frame)
    given = spec("demographic_parity", intersections=[["g", "c"]])
    given["context_schema"]["protected"].append({"column": "c"})
    pair = only(run(given, frame)["measurements"][2]["pairs"], a=["a", "u"], b=["b", "u"])
    assert list(pair["estimates"].values()) == pytest.approx(literal(frame[frame.c == "u"]))


def test_an_adjustment_is_least_squares_on_the_probabilities_and_the_controls():
    frame = people()
    given = spec("amount_parity", amount={"column": "pay"}, adjustments=[{"name": "like", "columns": ["x"]}])
    pair = only(run(given, frame)["measurements"][1]["pairs"], a=["a"], b=["b"])
    peer = sm.OLS(frame.pay, frame[[*COLUMNS.values(), "x"]]).fit(cov_type="HC1").t_test([1, -1, 0, 0])
    assert list(pair["regression"]["linear"].values()) == pytest.approx([peer.effect.item(), peer.sd.item()], rel=1e-5)
    shared_out = frame.melt(["pay", "x"], list(COLUMNS.values()))
    terms = pd.get_dummies(shared_out.variable, dtype=float).assign(x=shared_out.x)
    slopes = sm.WLS(shared_out.pay, terms, shared_out.value).fit().params
    assert pair["estimates"]["weighted"] == pytest.approx(slopes.p_a - slopes.p_b)


def test_certain_groups_give_the_ordinary_figures():
    frame = people().assign(g=lambda f: f[list(COLUMNS.values())].idxmax(axis=1).str[-1])
    frame = frame.assign(**{column: (frame.g == group) * 1.0 for group, column in COLUMNS.items()})
    metrics = ("demographic_disparity", "disparate_impact", "disparate_treatment", "conditional_statistical_parity")
    known = {"protected": [{"column": "g", "reference": "b"}]}
    both = (run(spec(*metrics, contexts=[{"column": "c"}], **own), frame)["measurements"] for own in ({}, known))
    for estimated, plain in zip(*both, strict=True):
        assert estimated["value"] == pytest.approx(plain["value"])
        assert estimated["interval"] == pytest.approx(plain["interval"], abs=0.012)


def test_a_sweep_and_repeated_persons():
    frame, given = (
        people(500),
        spec("demographic_parity", person="who", score={"column": "s"}) | {"sweep": {"size": 10}},
    )
    once, copied = (run(given, rows)["measurements"][0] for rows in (frame, pd.concat([frame] * 9, ignore_index=True)))
    assert copied["interval"] == pytest.approx(once["interval"], abs=0.01)
    assert [copied["sweep"][end][4] for end in ("lower", "upper")] == pytest.approx(copied["interval"])


def test_a_value_alone_buys_no_pass():
    frame = people()
    limit = np.abs(literal(frame)).mean()
    (check,) = run(spec(policy=[{"metric": "demographic_parity", "max": limit, "evidence": "point"}]), frame)["checks"]
    assert (check["value"] < limit, check["evidence"], check["outcome"]) == (True, "interval", "inconclusive")


def test_probabilities_that_are_the_same_for_everyone_say_nothing():
    assert (
        run(spec("demographic_parity"), people().assign(p_a=0.2, p_b=0.5, p_c=0.3))["measurements"][0]["value"] is None
    )


def test_a_row_with_no_probabilities_is_of_no_known_group():
    frame = people()
    frame.loc[:99, list(COLUMNS.values())] = np.nan
    result = run(spec("demographic_parity"), frame)
    assert result["data"]["unknown"] == {"g": 100}
    assert estimates(result["measurements"][0]) == literal(frame[100:])


@pytest.mark.parametrize(
    ("row", "said"), [([-0.1, 0.6, 0.5], "from 0 to 1"), ([20, 50, 30], "25%"), ([0.2, 0.2, 0.2], "up to 0.6")]
)
def test_what_is_no_probability_is_refused_with_its_row(row, said):
    frame = people()
    frame.loc[6, list(COLUMNS.values())] = row
    with pytest.raises(ProblemError, match=f"invalid_probability: Row 7 .*{said}"):
        run(spec(), frame)


@pytest.mark.parametrize("metric", ["adverse_impact", "group_benefit", "theil_index"])
def test_a_metric_that_needs_known_groups_refuses_by_name(metric):
    with pytest.raises(ProblemError, match=f"{metric} needs each row's own group"):
        run(spec(metric, label={"column": "y"}), people())


def test_the_report_gives_both_estimates():
    frame = people()
    said = text_of(render_report(*audited(spec(), frame)), "findings")
    assert all(f"{-100 * gap:.1f} percentage points below" in said for gap in literal(frame))
