from functools import reduce

import pytest

from benchmarks import alerts as simulation
from evenhand.core import alarms, engine
from evenhand.core.counting.selection import Window
from tests.monitoring.support import GAP, count, spec_with

ERROR_GAP = {"metric": "equal_opportunity", "max": 0.1}


def signal(gap, *policy, ticks_a_year=365, unlabelled=0, erased=0, size=3500):
    """Everyone who has a label is positive, so both gaps are `gap`."""
    selected = [round(size * (0.5 + side * gap / 2)) for side in (1, -1)]
    people = [selected[0], size - selected[0], selected[1], size - selected[1], unlabelled, unlabelled]
    rows = {"g": list("aabbab"), "h": [1, 0, 1, 0, 1, 1], "y": [1, 1, 1, 1, None, None], "n": people}
    spec, counted = count(
        spec_with(*policy, count="n", label={"column": "y", "blank": "missing"}),
        rows,
        window=Window(erased_rows=erased),
    )
    return alarms.read(spec, counted, engine.evaluate(spec, counted), ticks_a_year).signal


@pytest.mark.parametrize(
    ("checks", "ticks_a_year", "z"), [(1, 1, 1.960), (1, 365, 3.814), (10, 365, 4.349), (1, 8760, 4.537)]
)
def test_an_alarm_needs_a_fail_at_the_corrected_confidence(checks, ticks_a_year, z):
    """z is the normal quantile at 1 − 0.025 / (ticks × checks)."""
    edge = 0.1 + z * (2 * 0.245 / 3500) ** 0.5
    found = [signal(edge + step, *[GAP] * checks, ticks_a_year=ticks_a_year) for step in (-0.002, 0.002)]
    assert found == ["unsure", "alarm"]


@pytest.mark.parametrize("evidence", ["point", "significant"])
def test_an_alarm_goes_by_the_interval_whatever_the_rules_evidence(evidence):
    """The corrected interval clears 0.1 at a gap of 0.1 + 3.814 × √(2 × 0.245 / 3500), or 0.145."""
    assert [signal(gap, GAP | {"evidence": evidence}) for gap in (0.101, 0.14, 0.15)] == ["unsure", "unsure", "alarm"]


@pytest.mark.parametrize("broken", [{"unlabelled": 10_000}, {"erased": 1}])
def test_a_run_that_could_not_pass_has_no_data_but_can_still_raise_an_alarm(broken):
    assert [signal(gap, ERROR_GAP, **broken) for gap in (0, 0.1, 0.3)] == ["no_data", "no_data", "alarm"]


def test_labels_that_stop_are_told_even_while_another_rule_is_measured():
    assert signal(0, GAP, ERROR_GAP, unlabelled=10_000) == "no_data"


def test_with_no_policy_only_an_empty_window_is_told():
    assert (signal(0.5), signal(0, size=0)) == ("clear", "no_data")


X_FAILS, X_PASSES = alarms.Reading("alarm", ["x"]), alarms.Reading("unsure", [], ["x"])
CLEAR, UNSURE, NO_DATA, ERROR = map(alarms.Reading, ("clear", "unsure", "no_data", "error"))


@pytest.mark.parametrize(
    ("readings", "state"),
    [
        ([CLEAR, X_FAILS, UNSURE], "alerting"),
        ([X_FAILS, CLEAR, UNSURE], "ok"),
        ([X_FAILS, X_PASSES], "ok"),
        ([X_FAILS, alarms.Reading("alarm", ["y"]), X_PASSES], "alerting"),
        ([X_FAILS, NO_DATA], "alerting"),
        ([X_FAILS, ERROR], "error"),
        ([X_FAILS, ERROR, NO_DATA], "alerting"),
        ([CLEAR, NO_DATA, UNSURE], "ok"),
        ([X_FAILS, CLEAR, NO_DATA], "no_data"),
    ],
)
def test_an_alert_stands_until_the_checks_that_raised_it_pass(readings, state):
    assert reduce(alarms.after, readings, alarms.Standing("ok", [])).state == state


def test_the_simulation_signals_as_an_audit_does():
    gaps = [0, 0.09, 0.13, 0.16]
    selected = [[round(3500 * (0.5 + side * gap / 2)) for gap in gaps] for side in (1, -1)]
    assert (
        [found.signal for found in simulation.signals(selected)]
        == [signal(gap, GAP) for gap in gaps]
        == ["clear", "unsure", "unsure", "alarm"]
    )


def test_a_model_at_the_limit_seldom_alerts_and_one_past_it_soon_does():
    assert simulation.ever_alerting(years=40) <= simulation.MOST_FALSE
    assert simulation.alerting_in_time(before=0, years=10) >= simulation.LEAST_CAUGHT
