"""Which rows of a window's batches count, and with which label."""

from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from evenhand.cells.notation import Notation
from evenhand.core.counting.selection import Window
from evenhand.errors import ProblemError
from tests.core.harness import measurement, only
from tests.monitoring.support import GAP, codes, labels, run, spec_with
from tests.support.in_memory import source_of

MARCH = Window(datetime(2025, 3, 1, tzinfo=UTC), datetime(2025, 4, 1, tzinfo=UTC))
ERROR_GAP = {"metric": "equal_opportunity", "max": 0.1}
JOINED = spec_with(id="id", label={"column": "y"}) | {"metrics": ["base_rate_parity"]}


def one_group_each(ids, **more):
    """Row i is group i, so that a group's base rate is that row's label."""
    return {"id": ids, "g": list("abcdefgh"[: len(ids)]), "h": [1] * len(ids), **more}


def joined(*batches, spec=JOINED, window=None):
    return [group["value"] for group in measurement(run(spec, *batches, window=window), "base_rate_parity")["groups"]]


def groups(result):
    return "".join(group["group"][0] for group in result["measurements"][0]["groups"])


@pytest.mark.parametrize(
    ("zone", "times", "inside"),
    [
        ("UTC", ["2025-02-28 23:59:59.999999", "2025-03-01", "2025-03-31 23:59:59", "2025-04-01"], "bc"),
        ("UTC", ["2025-03-01T00:30:00+01:00", "2025-02-28T23:30:00-01:00", "2025-03-01T00:00:00Z"], "bc"),
        # Rome is one hour ahead on 1 March, and two on 1 April.
        ("Europe/Rome", ["2025-03-01 00:59", "2025-03-01 01:00", "2025-04-01 01:59", "2025-04-01 02:00"], "bc"),
        ("Europe/Rome", ["2025-03-01T00:30:00Z", "2025-03-01T00:30:00"], "a"),
        ("Europe/Rome", [datetime(2025, 3, 1, tzinfo=UTC), datetime(2025, 4, 1, tzinfo=UTC)], "a"),
        ("Europe/Rome", [1740787199, 1740787200], "b"),
        # A spreadsheet's day 45658 is 1 January 2025.
        ("UTC", ["45716.99", "45717", "45747.5", "45748"], "bc"),
    ],
)
def test_from_is_inclusive_and_to_is_exclusive(zone, times, inside):
    assert groups(run(spec_with(time="id", time_zone=zone), one_group_each(times), window=MARCH)) == inside


def test_a_missing_time_is_reported_and_an_unreadable_one_is_an_error():
    spec = spec_with(time="id", missing=["?"])
    result = run(spec, one_group_each(["2025-03-02", "", "?", "NA"]), window=MARCH)
    assert groups(result) == "a"
    assert only(result["findings"], code="missing_time")["message"].startswith("3 rows")
    with pytest.raises(ProblemError) as refusal:
        run(spec, one_group_each(["2025-03-02", "2025-02-31"]), window=MARCH)
    assert (refusal.value.code, refusal.value.to_json()["row"]) == ("not_a_time", 2)


def test_of_a_repeated_id_the_latest_batch_counts_and_then_the_last_row():
    first, second = {"id": ["1", "2", "", ""], "g": list("abcd")}, {"id": ["1", "1"], "g": list("ef")}
    result = run(spec_with(id="id"), first | {"h": [1] * 4}, second | {"h": [1] * 2})
    assert (groups(result), result["data"]["duplicates"], result["data"]["people"]) == ("bcdf", 2, 4)


def test_a_repeat_outside_the_window_takes_nobody_out_of_it():
    result = run(spec_with(id="id", time="t"), one_group_each([1, 1], t=["2025-03-02", "2025-04-02"]), window=MARCH)
    assert (groups(result), result["data"]["duplicates"]) == ("a", 0)


def test_a_marker_of_missing_values_is_no_id_unless_it_is_a_number():
    spec = JOINED | {"context_schema": JOINED["context_schema"] | {"missing": ["?", 999]}}
    assert joined(one_group_each(["?", "?", "999"]), labels(id=["?", "999"], y=[1, 1]), spec=spec) == [None, None, 1]


@pytest.mark.parametrize(
    ("predicted", "labelled"),
    [
        (["007", "7"], [7]),
        (["ab", "AB"], ["AB"]),
        (["1.10", "1.1"], ["1.1"]),
        ([2**53, 2**53 + 1], [str(2**53 + 1)]),
        (pa.array([2**64 - 2, 2**64 - 1], pa.uint64()), [str(2**64 - 1)]),
        ([6.0, 7.0], ["7"]),
        (["99999.0", "100000.0"], [100000]),
        (["1.2e+07", "1e+05"], ["100000"]),
        (["7", "12000000"], ["1.2e+07"]),
        (["007.0", "7.0"], ["7"]),
    ],
)
def test_ids_are_exact_text(predicted, labelled):
    assert joined(one_group_each(predicted), labels(id=labelled, y=[1])) == [None, 1]


def test_ids_that_look_like_grouped_thousands_stay_as_written():
    plain = source_of(pa.table(one_group_each(["1200", "1.200"])))
    european = replace(plain, columns={**plain.columns, "id": Notation(",")})
    assert joined(european, labels(id=["1.200"], y=[1])) == [None, 1]


def test_a_count_of_days_that_is_not_a_spreadsheets_is_named_as_such():
    """R counts from 1970."""
    with pytest.raises(ProblemError, match="count of days"):
        run(spec_with(time="id"), one_group_each(["20150"]), window=MARCH)


@pytest.mark.parametrize("ids", [[1.0, 2.0**53], ["1", "1.23457E+17"], ["1", "1,23457E+11"]])
def test_an_id_that_was_rounded_is_refused(ids):
    with pytest.raises(ProblemError) as refusal:
        run(JOINED, one_group_each(ids), labels(id=[1], y=[1]))
    assert refusal.value.code == "inexact_id"


def test_the_latest_label_wins_whatever_its_type():
    own = one_group_each([1, 2, 3, 4, 5], y=[0, 0, 0, 1, None])
    late = labels(id=["1", "2", "2", "9"], y=["no", "no", "Yes", "yes"]), labels(id=[1, 3], y=[True, False])
    assert joined(own, *late, labels(id=[3.0], y=[1.0])) == [1, 1, 1, 1, None]


@pytest.mark.parametrize("label", [{}, {"positive": [1]}])
def test_a_missing_label_takes_nothing_back(label):
    spec = JOINED | {"context_schema": JOINED["context_schema"] | {"label": {"column": "y", **label}}}
    late = labels(id=[1, 2], y=["1", "1"]), labels(id=[1, 2], y=["", "NA"])
    assert joined(one_group_each([1, 2]), *late, spec=spec) == [1, 1]


def test_continuous_labels_are_cut_at_the_threshold():
    scale = {"score": {"column": "h", "threshold": 0.7}, "label": {"column": "y", "continuous": True}, "decision": None}
    spec = JOINED | {"context_schema": JOINED["context_schema"] | scale}
    # As a double, the float32 nearest to 0.7 lies under it.
    late = labels(id=[1, 2], y=["0.9", "0.69"]), labels(id=[1, 3], y=pa.array([None, 0.7], pa.float32()))
    assert joined(one_group_each([1, 2, 3, 4]), *late, spec=spec) == [1, 0, 1, None]


def test_a_bad_label_is_blamed_on_its_own_batch_and_only_if_it_is_used():
    spec = JOINED | {"context_schema": JOINED["context_schema"] | {"time": "t"}}
    batches = one_group_each([1, 2], t=["2025-03-02", "2025-04-02"]), labels(id=[1, 2], y=["1", "maybe"])
    assert joined(*batches, spec=spec, window=MARCH) == [1]
    with pytest.raises(ProblemError) as refusal:
        run(spec, *batches)
    assert refusal.value.to_json().items() >= {"batch_id": "bat_labels", "row": 2, "value": "maybe"}.items()


def test_labels_that_match_no_id_are_reported():
    assert "labels_unmatched" in codes(run(JOINED, one_group_each(["1", "2"]), labels(id=["01"], y=[1])))


def test_a_window_that_finds_no_labels_says_so():
    predictions = one_group_each(["1", "2"])
    assert "labels_unmatched" in codes(run(JOINED, predictions, window=Window()))
    assert "labels_unmatched" not in codes(run(JOINED, predictions, labels(id=["1"], y=[1]), window=Window()))
    assert "labels_unmatched" not in codes(run(JOINED, predictions | {"Y": [1, 0]}, window=Window()))


@pytest.mark.parametrize(
    ("labelled", "outcome", "differs"),
    [
        ((1000, 1000, 1000), "pass", False),
        ((1000, 1000, 500), "pass", True),
        ((1000, 1000, 499), "inconclusive", True),
        ((1000, 1000, 0), "inconclusive", True),
        ((400, 400, 400), "inconclusive", False),
    ],
)
def test_an_error_rate_cannot_pass_while_a_group_lacks_labels(labelled, outcome, differs):
    """The model is always right, and one in four is positive."""
    predictions = {"id": range(3000), "g": [group for group in "abc" for _ in range(1000)], "h": [1, 0, 0, 0] * 750}
    ids = [1000 * group + row for group, many in enumerate(labelled) for row in range(many)]
    spec = spec_with(GAP, ERROR_GAP, id="id", label={"column": "y"})
    result = run(spec, predictions, labels(id=ids, y=[row % 4 == 0 for row in ids]))
    assert [check["outcome"] for check in result["checks"]] == ["pass", outcome]
    assert [group["share"] for group in result["data"]["labelled"][0]["groups"]] == [many / 1000 for many in labelled]
    assert ("label_coverage_differs" in codes(result)) == differs


def test_in_a_window_an_absent_label_gives_null_figures():
    result = run(spec_with(ERROR_GAP, label={"column": "y"}), one_group_each([1, 2]), window=Window())
    assert measurement(result, "equal_opportunity")["value"] is None
    assert result["checks"][0]["outcome"] == "inconclusive"


@pytest.mark.parametrize("rule", [{"metric": "disparate_impact", "min": 0.8}, GAP])
def test_a_window_without_its_reference_group_cannot_pass(rule):
    spec = spec_with(rule, protected=[{"column": "g", "reference": "z"}], count="n")
    result = run(spec, {"g": list("aabb"), "h": [0, 1, 0, 1], "n": [5000] * 4}, window=Window())
    assert (result["checks"][0]["value"], result["checks"][0]["outcome"]) == (None, "inconclusive")
    assert "reference_absent" in codes(result)


@pytest.mark.parametrize("field", ["fair_rate", "fair_rate_all"])
def test_nor_can_its_sweep(field):
    rule = {"metric": "demographic_parity", "field": field, "min": 0.1, "evidence": "point"}
    spec = spec_with(rule, decision=None, score={"column": "s"}, protected=[{"column": "g", "reference": "z"}])
    outcomes = [
        run(spec, {"g": list(names), "s": [0.2, 0.8] * 2}, window=Window())["checks"][0]["outcome"]
        for names in ("aazz", "aabb")
    ]
    assert outcomes == ["pass", "inconclusive"]


def test_every_default_metric_is_null_in_an_empty_window():
    schema = {"label": {"column": "y"}, "contexts": [{"column": "c"}], "id": "id", "time": "t"}
    spec = spec_with(GAP, **schema) | {"metrics": None}
    outside = one_group_each([1], c=["x"], t=["2024-01-01"]), labels(id=[1], y=[1])
    for result in (run(spec, window=MARCH), run(spec, *outside, window=MARCH)):
        assert {found["value"] for found in result["measurements"]} == {None}
        assert result["checks"][0]["outcome"] == "inconclusive"
        assert "no_data" in codes(result)
