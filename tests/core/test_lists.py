"""The top few and exposure, against pandas' ranks and the formula."""

import numpy as np
import pandas as pd
import pytest

from evenhand.errors import ProblemError
from evenhand.report.page import render_report
from tests.core.harness import run
from tests.reports.audits import audited, text_of


def applicants(size=600):
    random = np.random.default_rng(0)
    jobs = random.choice(["clerk", "cook", "driver", "rare"], size, p=[0.5, 0.3, 0.195, 0.005])
    return pd.DataFrame(
        {
            "g": random.choice(["a", "b"], size),
            "job": jobs,
            "s": random.random(size).round(2),
            "n": random.integers(0, 4, size),
        }
    )


def selected(threshold, *batches, **schema):
    schema |= {"score": {"column": "s", "threshold": threshold}, "protected": [{"column": "g"}]}
    (taken,) = run({"context_schema": schema, "metrics": ["demographic_parity"]}, *batches)["measurements"]
    return [group["counts"]["numerator"] for group in taken["groups"]]


@pytest.mark.parametrize("few", [{"top": 10}, {"share": 0.1}, {"top": 10_000}, {"share": 1.0}])
@pytest.mark.parametrize("within", [None, "job"])
def test_ties_at_the_cut_and_all_of_a_short_list_are_selected(few, within):
    frame = applicants()
    lists = frame.s.groupby(frame.job if within else frame.job * 0)
    places = few.get("top") or np.ceil((lists.transform("size") * few["share"]).round(9))
    expected = (lists.rank(method="min", ascending=False) <= places).groupby(frame.g).sum().tolist()
    assert selected(few | {"within": within}, frame) == expected


def test_a_list_spans_batches_and_spellings_and_a_count_takes_so_many_places():
    frame, few = applicants(), {"top": 25, "within": "job"}
    shouted = frame[300:].assign(job=lambda f: f.job.str.upper()).reset_index(drop=True)
    assert selected(few, frame[:300], shouted) == selected(few, frame)
    assert selected(few, frame, count="n") == selected(
        few, frame.loc[frame.index.repeat(frame.n)].reset_index(drop=True)
    )


def test_a_row_with_no_score_or_no_list_has_no_decision():
    rows = {"g": list("aabb"), "s": [None, 0.2, 0.9, 0.1], "job": ["x", "x", None, "x"]}
    assert selected({"top": 1, "within": "job"}, rows) == [1, 0]


def exposure(rows, policy=(), **schema):
    schema |= {"rank": {"column": "place", "within": "job"}, "protected": [{"column": "g"}]}
    return {"context_schema": schema, "policy": list(policy)}, rows


def test_ranks_are_taken_as_given_with_their_ties_and_gaps():
    (taken,) = run(*exposure({"g": list("aabb"), "job": list("xxxx"), "place": [1, 1, 3, 15]}))["measurements"]
    assert ([group["value"] for group in taken["groups"]], taken["value"]) == (
        pytest.approx([1, 0.375]),
        pytest.approx(0.375),
    )


def test_a_rank_of_zero_is_refused():
    with pytest.raises(ProblemError, match=r"invalid_rank: Row 1 .*add 1"):
        run(*exposure({"g": list("ab"), "job": list("xx"), "place": [0, 1]}))


def test_lists_and_not_rows_are_the_units():
    first_is_a = np.arange(100) % 3 > 0
    rows = pd.DataFrame(
        {
            "job": np.arange(100).repeat(2),
            "g": ["a", "b"] * 100,
            "place": np.column_stack([2 - first_is_a, 1 + first_is_a]).ravel(),
        }
    )
    gaps = np.where(first_is_a, 1, -1) * (1 - 1 / np.log2(3))
    (pair,) = run(*exposure(rows))["measurements"][0]["pairs"]
    assert np.ptp(pair["interval"]) == pytest.approx(2 * 1.984 * gaps.std(ddof=1) / 10, rel=0.07)


def test_a_stratum_is_judged_by_its_ratio_and_the_report_names_who_is_behind():
    rows = pd.DataFrame(
        {
            "job": np.arange(200).repeat(2),
            "g": ["a", "b"] * 200,
            "place": [1, 3] * 100 + [1, 2, 2, 1] * 50,
            "c": np.repeat(["u", "v"], 200),
        }
    )
    rule = {"metric": "exposure_parity", "context": ["c"], "min": 0.8, "each_stratum": True}
    audit, spec = audited(*exposure(rows, [rule], contexts=[{"column": "c", "justification": "Sites."}]))
    assert [(check["value"], check["outcome"]) for check in audit["result"]["checks"]] == [
        (pytest.approx(0.5), "fail"),
        (pytest.approx(1), "pass"),
    ]
    assert "“b” is worse off than “a”" in text_of(render_report(audit, spec), "summary")
