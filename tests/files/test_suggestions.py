import pandas as pd
import pytest

from evenhand.auditing.drafting.suggest import suggest_for_stored
from evenhand.auditing.sources import StoredBatch
from tests.files.harness import converted, result

ROWS = 40
SEX, YES_OR_NO, FRACTIONS = ["F", "M"] * 20, [0, 0, 1, 1] * 10, [number / ROWS for number in range(ROWS)]
DECILES = [*range(1, 11)] * 4


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {"Sex": SEX, "age": range(20, 60), "riskScore": DECILES, "recid": YES_OR_NO, "priors": range(ROWS)},
            {
                "score": {"column": "riskScore", "range": [1, 10]},
                "label": {"column": "recid"},
                "positive_is": "adverse",
                "protected": [{"column": "Sex", "role": "sex"}, {"column": "age", "bins": [25, 40, 60]}],
                "contexts": [{"column": "priors", "bins": {"quantiles": 4}}],
            },
        ),
        (
            {"sex": SEX, "effect_of_sex": FRACTIONS, "mark": [3, 19] * 20, "predicted_mark": FRACTIONS},
            {
                "score": {"column": "predicted_mark", "range": [0, 20]},
                "label": {"column": "mark", "continuous": True},
                "protected": [{"column": "sex", "role": "sex"}],
            },
        ),
        (
            {"case_id": range(ROWS), "race": ["a", "b", "c", "?"] * 10, "decision": ["Hired", "Rejected"] * 20},
            {
                "decision": {"column": "decision", "positive": ["Hired"], "negative": ["Rejected"]},
                "id": None,
                "missing": ["?"],
            },
        ),
        (
            {"ethnicity": [*range(1, 21)] * 2, "sample_weight": FRACTIONS, "made": ["2026-03-04"] * ROWS}
            | {"Selection": YES_OR_NO},
            {
                "decision": {"column": "Selection"},
                "protected": [{"column": "ethnicity", "role": "race_ethnicity"}],
                "weight": "sample_weight",
                "time": "made",
            },
        ),
        (
            {"Female": [0, 1] * 20, "foreign-worker": ["yes", "no"] * 20, "not_hired": YES_OR_NO},
            {
                "decision": {"column": "not_hired"},
                "positive_is": "adverse",
                "protected": [{"column": "Female"}, {"column": "foreign-worker"}],
            },
        ),
        (
            {"sex": SEX, "stage": ["Not hired", "Hired", "Hired", "Rejected"] * 10, "account_age": range(ROWS)},
            {
                "decision": {"column": "stage", "positive": ["Hired"], "negative": ["Not hired", "Rejected"]},
                "positive_is": "favourable",
                "protected": [{"column": "sex", "role": "sex"}],
            },
        ),
        (
            {"sex": SEX, "approved": YES_OR_NO, "defaulted": [1, 1, 0, 0] * 10, "risk": FRACTIONS},
            {
                "label": {"column": "defaulted", "positive": ["0"], "negative": ["1"]},
                "score": None,
                "positive_is": "favourable",
            },
        ),
        (
            {"Gender": ["F", "M"], "# of Applicants": [600, 400], "# Selected": [240, 200]},
            {"decision": {"column": "# Selected", "out_of": "# of Applicants"}, "count": None},
        ),
    ],
)
def test_a_draft_follows_the_names_and_values_and_runs(columns, expected):
    content = pd.DataFrame(columns).to_csv(index=False)
    with converted(content) as (batch,):
        schema = suggest_for_stored(StoredBatch.of(batch), batch.path).spec["context_schema"]
    assert {field: schema.get(field) for field in expected} == expected
    assert result(schema, content)["measurements"]


def drafted(content):
    with converted(content) as (batch,):
        draft = suggest_for_stored(StoredBatch.of(batch), batch.path)
    return draft.spec["context_schema"], draft.notes


def test_which_value_is_positive_is_left_to_a_person_where_no_word_tells():
    schema, notes = drafted("sex,decision\nF,left\nM,right\n")
    assert schema["decision"] == {"column": "decision"}
    assert "List the values" in notes["context_schema.decision.positive"]


def test_a_third_word_is_left_to_a_person():
    schema, notes = drafted("sex,decision\nF,approve\nM,refer\nM,deny\n")
    assert schema["decision"] == {"column": "decision", "positive": ["approve"], "negative": ["deny"]}
    assert "'refer'" in notes["context_schema.decision.negative"]


@pytest.mark.parametrize("name", ["applicant_id", "", "rank", "predicted_rank", "score_id", "income"])
def test_nothing_is_guessed(name):
    schema, notes = drafted(pd.DataFrame({name: range(ROWS), "a": SEX, "b": YES_OR_NO}).to_csv(index=False))
    assert schema == {"protected": [], "contexts": []}
    assert {"context_schema.decision", "context_schema.protected"} <= set(notes)
