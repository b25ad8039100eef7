"""Audits as they are published: a row for each group, with how many applied and how many were selected."""

import pytest
from pydantic import ValidationError

from evenhand.schemas.context import ContextSchema
from tests.files.harness import rates, refusal, result

SCHEMA = {"decision": {"column": "selected", "out_of": "applicants"}, "protected": [{"column": "g"}]}
HEADER = "g,job,applicants,selected\n"
ROWS = [("F", "a", 1600, 240), ("M", "a", 400, 200), ("F", "b", 50, 0), ("M", "b", 70, 70)]


def test_the_figures_are_those_of_the_same_people_counted_by_decision():
    within, spec = {"contexts": [{"column": "job"}]}, {"metrics": ["disparate_impact", "demographic_disparity"]}
    wide = HEADER + "".join(f'{g},{job},"{n:,}",{k}\n' for g, job, n, k in ROWS)
    long = "g,job,h,n\n" + "".join(f"{g},{job},1,{k}\n{g},{job},0,{n - k}\n" for g, job, n, k in ROWS)
    found = result(SCHEMA | within, wide, spec=spec, decimal=".")
    expected = result(SCHEMA | within | {"decision": {"column": "h"}, "count": "n"}, long, spec=spec)
    assert found["measurements"] == expected["measurements"]
    assert (found["data"]["rows"], found["data"]["people"]) == (4, 2120)
    assert found["measurements"][0]["value"] == pytest.approx((240 / 1650) / (270 / 470))


def test_a_suppressed_count_leaves_its_people_without_a_decision():
    content = HEADER + "F,a,600,240\nM,a,400,200\nX,a,7,*\n"
    assert refusal(result, SCHEMA, content).code == "not_a_number"
    assert result(SCHEMA | {"missing": ["*"]}, content)["data"]["missing"]["selected"] == 7


def test_an_exclusion_counts_the_people_of_its_rows():
    schema = SCHEMA | {"exclude": [{"column": "job", "values": ["b"], "reason": "Another tool."}]}
    content = HEADER + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
    assert rates(schema, content) == {"F": (1600, 0.15), "M": (400, 0.5)}
    assert result(schema, content)["data"]["excluded"][0]["people"] == 120


@pytest.mark.parametrize("selected", ["401", "-1", "0.5"])
def test_the_selected_are_a_whole_number_of_the_applicants(selected):
    problem = refusal(result, SCHEMA, HEADER + f"F,a,600,240\nM,a,400,{selected}\n")
    assert (problem.code, problem.members["row"], problem.members["column"]) == ("invalid_count", 2, "selected")


def test_counts_given_as_decisions_are_pointed_to_out_of():
    schema = SCHEMA | {"decision": {"column": "selected"}, "count": "applicants"}
    assert "`out_of`" in refusal(result, schema, HEADER + "F,a,600,240\nM,a,400,200\n").detail


@pytest.mark.parametrize("more", [{"count": "n"}, {"decision": SCHEMA["decision"] | {"positive": [1]}}])
def test_out_of_takes_no_other_count_and_no_values(more):
    with pytest.raises(ValidationError, match="out_of"):
        ContextSchema.model_validate(SCHEMA | more)
