"""Regressions against statsmodels, on people with numbers, categories and missing values among their controls."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

from evenhand.core.counting import summaries
from evenhand.core.judging.digest import differences
from evenhand.errors import ProblemError
from tests.core.harness import measurement, only, run

TERMS = "C(g, Treatment('b')) + x + filled + lacks + C(site)"
A = "C(g, Treatment('b'))[T.a]"


def people(size=900, seed=0):
    random = np.random.default_rng(seed)
    g = random.choice(list("abc"), size, p=[0.3, 0.5, 0.2])
    x, z, site = random.normal(size=size) + (g == "a"), random.normal(50, 9, size), random.choice(list("pqr"), size)
    own = 0.8 * x + 0.03 * (z - 50) + 0.5 * (site == "q") - 0.7 * (g == "a")
    frame = pd.DataFrame({"g": g, "x": x, "z": np.where(random.random(size) < 0.1, np.nan, z), "site": site})
    frame["h"], frame["y"] = (random.random((2, size)) < expit(own)) * 1
    frame["pay"] = np.exp(10 + own / 5 + random.normal(0, 0.2, size))
    frame["n"], frame["w"] = random.integers(1, 4, size), random.uniform(0.5, 3, size)
    return frame.assign(filled=frame.z.fillna(0), lacks=frame.z.isna() * 1)


def spec(metric="demographic_parity", columns=("x", "z", "site"), policy=(), **schema):
    like = {"name": "like", "columns": list(columns), "justification": "They are the published criteria."}
    own = {"decision": {"column": "h"}, "protected": [{"column": "g", "reference": "b"}], "adjustments": [like]}
    return {"context_schema": own | schema, "metrics": [metric], "policy": list(policy)}


def adjusted(given, frame):
    return measurement(run(given, frame), given["metrics"][0], context=["like"])


def pair_of(given, frame):
    return only(adjusted(given, frame)["pairs"], a=["a"], b=["b"])


def coefficient(fit):
    return pytest.approx({"coefficient": fit.params[A], "standard_error": fit.bse[A]}, rel=1e-6)


def as_if(fit, frame, group):
    return np.average(fit.predict(frame.assign(g=group)))


def test_both_regressions_and_the_rates_as_if_everyone_were_in_each_group():
    frame = people()
    pair, logit = pair_of(spec(), frame), smf.logit(f"h ~ {TERMS}", frame).fit(disp=False)
    assert pair["regression"]["linear"] == coefficient(smf.ols(f"h ~ {TERMS}", frame).fit(cov_type="HC1"))
    assert pair["regression"]["logistic"] == coefficient(logit)
    a, b = as_if(logit, frame, "a"), as_if(logit, frame, "b")
    assert (pair["difference"], pair["ratio"]) == pytest.approx((a - b, a / b))


def test_an_error_rate_is_fitted_among_the_people_of_its_denominator():
    frame = people()
    pair = pair_of(spec("equal_opportunity", label={"column": "y"}), frame)
    assert pair["regression"]["logistic"] == coefficient(smf.logit(f"h ~ {TERMS}", frame[frame.y == 1]).fit(disp=False))


def test_an_adverse_decision_is_turned_round():
    plain, adverse = (pair_of(spec(positive_is=way), people()) for way in ("favourable", "adverse"))
    assert adverse["difference"] == pytest.approx(-plain["difference"])


@pytest.mark.parametrize(("log", "outcome"), [(False, "pay"), (True, "np.log(pay)")])
def test_an_amount(log, outcome):
    frame = people()
    pair = pair_of(spec("amount_parity", amount={"column": "pay", "log": log}), frame)
    model = smf.ols(f"{outcome} ~ {TERMS}", frame)
    assert pair["regression"] == {"linear": coefficient(model.fit(cov_type="HC1")), "logistic": None}
    assert pair["interval"] == pytest.approx(list(model.fit(cov_type="HC3").conf_int().loc[A]), rel=0.02)
    if log:
        assert pair["percent_difference"] == pytest.approx(100 * np.expm1(model.fit().params[A]))


def test_gelbachs_parts_are_each_coefficient_times_its_controls_own_gap_in_any_order():
    frame = people()
    slope, means = smf.ols(f"h ~ {TERMS}", frame).fit().params, frame.groupby("g")[["h", "x"]].mean()
    gap = means.loc["a"] - means.loc["b"]
    split, backwards = (
        pair_of(spec(columns=c), frame)["decomposition"] for c in (["x", "z", "site"], ["site", "z", "x"])
    )
    assert (split["raw"], split["explained"]["x"], split["left"]) == pytest.approx((gap.h, slope.x * gap.x, slope[A]))
    assert backwards["explained"] == pytest.approx(split["explained"])


@pytest.mark.parametrize("metric", ["demographic_parity", "amount_parity"])
def test_a_count_is_so_many_rows(metric):
    frame, amount = people(), {"column": "pay"}
    counted = adjusted(spec(metric, amount=amount, count="n"), frame)
    assert not list(differences(adjusted(spec(metric, amount=amount), frame.loc[frame.index.repeat(frame.n)]), counted))


def test_sampling_weights():
    frame = people()
    pair = pair_of(spec(weight="w"), frame)
    assert pair["regression"]["linear"] == coefficient(
        smf.wls(f"h ~ {TERMS}", frame, weights=frame.w).fit(cov_type="HC1")
    )
    fit = smf.glm(f"h ~ {TERMS}", frame, family=sm.families.Binomial(), freq_weights=frame.w).fit()
    assert pair["regression"]["logistic"]["coefficient"] == pytest.approx(fit.params[A])


def test_rows_that_are_too_many_to_hold_are_read_again(monkeypatch):
    frame = people()
    held = adjusted(spec(), frame)
    monkeypatch.setattr(summaries, "MOST_NUMBERS_HELD", 10)
    again = run(spec(), frame[:400].reset_index(drop=True), frame[400:].reset_index(drop=True))
    assert not list(differences(held, measurement(again, "demographic_parity", context=["like"])))


@pytest.mark.parametrize(
    ("control", "reason"),
    [
        (lambda f: "id" + f.index.astype(str), "too_many_levels"),
        (lambda f: f.h.map({0: "no", 1: "yes"}), "control_is_outcome"),
        (lambda f: f.g.str.upper(), "control_is_group"),
        (lambda f: 2 * f.x + 1, "collinear_controls"),
        (lambda f: f.h + np.linspace(0, 0.9, len(f)), "separation"),
        (lambda f: np.where((f.h == 1) & (f.index % 4 == 0), "fast track", "usual"), "separation"),
    ],
)
def test_a_control_that_cannot_serve_gives_a_reason_and_no_figure(control, reason):
    rule = {"metric": "demographic_parity", "context": ["like"], "max": 0.5}
    result = run(spec(columns=["x", "odd"], policy=[rule]), people().assign(odd=control))
    taken = measurement(result, "demographic_parity", context=["like"])
    assert (taken["value"], taken["undefined"]) == (None, reason)
    assert [(pair["difference"], pair["regression"]) for pair in taken["pairs"]] == [(None, None)] * 3
    assert result["checks"][0]["outcome"] == "inconclusive"
    assert "“odd”" in only(result["findings"], code="adjustment_unfit")["message"]


def test_the_logarithm_of_the_amount_is_the_amount_in_disguise():
    given = spec("amount_parity", ["x", "odd"], amount={"column": "pay"})
    assert adjusted(given, people().assign(odd=lambda f: np.log(f.pay)))["undefined"] == "control_is_outcome"


def test_a_control_that_nearly_gives_the_group_away_buys_no_pass():
    frame = people(4000).query("g != 'c'").reset_index(drop=True)
    frame["odd"] = np.random.default_rng(1).normal(size=len(frame)) + 3 * (frame.g == "a")
    result = run(
        spec(columns=["odd"], policy=[{"metric": "demographic_parity", "context": ["like"], "max": 0.5}]), frame
    )
    assert (result["checks"][0]["outcome"], result["checks"][0]["reason_code"]) == ("inconclusive", "low_coverage")
    assert "“odd”" in only(result["findings"], code="context_tracks_attribute")["message"]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        (spec(columns=["x", "H"]), "invalid_spec"),
        (spec(policy=[{"metric": "demographic_disparity", "context": ["like"], "max": 0.1}]), "not_applicable"),
        (spec(contexts=[{"column": "like"}]), "invalid_spec"),
    ],
)
def test_what_cannot_be_adjusted_is_refused(given, code):
    with pytest.raises(ProblemError) as refusal:
        run(given, people())
    assert refusal.value.code == code
