"""Reports of amounts, adjustments, the courts' tests and representation."""

import numpy as np
import pandas as pd
import pytest

from evenhand.report.page import render_report
from tests.reports.audits import audited, counts, spec_of, text_of


def staff(cut):
    """Within each level, group a gets `cut` of what b gets. More of a are at the low level."""
    level = np.repeat([1, 2, 1, 2], [150, 50, 50, 150])
    frame = pd.DataFrame(
        {"g": np.repeat(["a", "b"], 200), "level": level, "x": np.tile([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], 40)}
    )
    frame["z"] = np.repeat(np.tile([0, 1, 2, 3, 4], 8), 10)
    return frame.assign(pay=cut(1000.0 * level * np.tile([0.8, 1.25], 200), frame.g == "a"))


def page_of(rows, log, positive_is="favourable"):
    schema = {"amount": {"column": "pay", "log": log}, "protected": [{"column": "g", "reference": "b"}]}
    schema |= {"adjustments": [{"name": "like", "columns": ["level", "x", "z"]}], "positive_is": positive_is}
    return render_report(*audited({"context_schema": schema}, rows))


@pytest.mark.parametrize(
    ("cut", "log", "positive_is", "said"),
    [
        (lambda pay, a: pay - 200 * a, False, "favourable", "the mean pay is 200.0 lower for “a” than for “b”"),
        (lambda pay, a: pay * 0.8**a, True, "favourable", "the geometric mean pay is 20.0% lower for “a” than for “b”"),
        (lambda pay, a: pay * 0.8**a, True, "adverse", "the geometric mean pay is 25.0% higher for “b” than for “a”"),
    ],
)
def test_the_adjusted_gap_is_told_in_the_outcomes_own_unit(cut, log, positive_is, said):
    summary = text_of(page_of(staff(cut), log, positive_is), "summary")
    assert f"Among people alike in these 3 respects (level, x and z), {said}" in summary


def test_the_raw_gap_is_split_among_the_controls():
    shown = text_of(page_of(staff(lambda pay, a: pay - 200 * a), False), "groups-1")
    assert all(part in shown for part in ("raw gap −712.5", "level accounts for −512.5", "What is left −200.0"))


def test_the_courts_tests_have_a_table():
    page = render_report(*audited(spec_of(["adverse_impact"]), counts({"a": (20, 80), "b": (40, 60)})))
    assert "a b 10.0 −3.08" in text_of(page, "groups-1")


def test_representation_is_drawn_with_no_outcome():
    metric = {"id": "representation", "attribute": "g", "shares": {"a": 0.5, "b": 0.5}}
    page = render_report(*audited(spec_of([metric], decision=None), counts({"a": (10, 10), "b": (40, 40)})))
    assert "divided by its share of the population" in text_of(page, "groups-1")
    assert "Representation is 0.400" in text_of(page, "summary")
