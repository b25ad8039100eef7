import csv
import io
import runpy

import pyarrow.parquet as pq
import pytest

from tests.catalog.people import random_people, spec_for
from tests.support.examples import EXAMPLES, SMALL_ROWS, SMALL_SPEC

GROUPS = b"id,g,note\n" + b"".join(b"%d,%s,x\n" % (row, [b"a", b"b", b"A ", b"c", b""][row % 5]) for row in range(200))


def test_every_metric_in_the_catalog_runs_and_carries_a_rule(sqlite_api):
    catalog = sqlite_api.get("/v1/catalog").json()["data"]
    rules = [
        {
            "metric": entry["id"],
            "field": field,
            "min": -1000,
            "evidence": "interval" if field in entry["with_interval"] else "point",
        }
        for entry in catalog
        for field in ["value", *entry["forms"]]
    ]
    for_forms = {"minimax_fairness": {"rivals": ["h2"]}, "lipschitz": {"radius": 0.5, "delta": 0.1}}
    metrics = [{"id": entry["id"]} | for_forms.get(entry["id"], {}) for entry in catalog]
    spec = spec_for(*metrics) | {"policy": rules, "sweep": {"size": 5}}
    result = sqlite_api.audit(spec=spec, rows=random_people(7, 200))["result"]
    assert len(catalog) == 38
    assert "fail" not in {check["outcome"] for check in result["checks"]}
    assert {found["metric"] for found in result["measurements"] if found["value"] is not None} == {
        entry["id"] for entry in catalog
    }
    assert {check["metric"] for check in result["checks"] if check["value"] is not None} == {
        entry["id"] for entry in catalog
    }


def test_a_missing_option_is_named_at_submission(sqlite_api):
    refusal = sqlite_api.post(
        "/v1/audits", json={"spec": SMALL_SPEC | {"metrics": ["discriminative_risk"]}, "rows": SMALL_ROWS}
    )
    assert (refusal.status_code, refusal.json()["code"], "`perturbed`" in refusal.json()["detail"]) == (
        422,
        "missing_input",
        True,
    )


def test_perturbed_rows_have_another_group_and_nothing_else_changed(sqlite_api):
    path = f"/v1/batches/{sqlite_api.upload(GROUPS)['id']}/perturbed"

    def rows(**query):
        return list(csv.DictReader(io.StringIO(sqlite_api.get(path, params={"columns": "G"} | query).text)))

    before, after = list(csv.DictReader(io.StringIO(GROUPS.decode()))), rows()
    moves = {(old["g"].strip().lower(), new["g"].lower()) for old, new in zip(before, after, strict=True)}
    assert moves == {(old, new) for old in "abc" for new in "abc" if old != new} | {("", "")}
    assert [row | {"g": ""} for row in after] == [row | {"g": ""} for row in before]
    assert rows(seed=0) == after != rows(seed=1)
    assert 15 < sum(old != new for old, new in zip(before, rows(share=0.25), strict=True)) < 65
    assert [sqlite_api.get(path, params={"columns": name}).json()["code"] for name in ("sex", "note")] == [
        "unknown_column",
        "too_few_groups",
    ]


def test_perturbed_text_stays_text_in_csv_and_exact_in_parquet(sqlite_api):
    batch = sqlite_api.upload(b"g,note\na,=1+1\nb,-2.5\n")
    path = f"/v1/batches/{batch['id']}/perturbed?columns=g"
    assert [row["note"] for row in csv.DictReader(io.StringIO(sqlite_api.get(path).text))] == ["'=1+1", "-2.5"]
    exact = sqlite_api.get(path, headers={"Accept": "application/vnd.apache.parquet"}).content
    assert pq.read_table(io.BytesIO(exact)).to_pydict() == {"g": ["b", "a"], "note": ["=1+1", "-2.5"]}


def test_the_example_finds_risk_only_in_the_model_that_is_given_sex(sqlite_api):
    risks = runpy.run_path(str(EXAMPLES / "discriminative_risk.py"))["risks"](sqlite_api)
    assert risks["without sex"]["value"] == 0
    assert risks["with sex"]["interval"][0] > 0.1


def test_a_comparison_marks_the_models_that_no_other_beats(api):
    def audit(model, selected_in_a, selected_in_b, spec_change=None):
        """In each group of ten, the first five deserve it, and the first so many get it."""
        rows = [
            {"g": g, "y": at < 5, "h": at < taken}
            for g, taken in (("a", selected_in_a), ("b", selected_in_b))
            for at in range(10)
        ]
        schema = SMALL_SPEC["context_schema"] | {"label": {"column": "y"}}
        spec = {"context_schema": schema, "metrics": ["demographic_parity", "disparate_impact"]} | (spec_change or {})
        return api.audit(spec=spec, rows=rows, model=model)["id"]

    audits = [audit("accurate", 5, 4), audit("even", 7, 7), audit("neither", 8, 4)]
    comparison = api.get("/v1/comparisons", params={"audits": ",".join(audits)}).json()
    assert [model["accuracy"] for model in comparison["models"]] == pytest.approx([19 / 20, 16 / 20, 16 / 20])
    values = {"demographic_parity": [0.1, 0, 0.4], "disparate_impact": [4 / 5, 1, 4 / 8]}
    for place, figure in enumerate(comparison["figures"]):
        if figure["field"] == "value":
            standings = [model["figures"][place] for model in comparison["models"]]
            assert [standing["value"] for standing in standings] == pytest.approx(values.pop(figure["metric"]))
            assert [standing["unbeaten"] for standing in standings] == [True, True, False]
    assert not values
    schema = SMALL_SPEC["context_schema"] | {"label": {"column": "y"}, "protected": [{"column": "g", "reference": "a"}]}
    referenced = {"context_schema": schema, "metrics": ["disparate_impact"]}
    over = [audit(name, 4, taken, referenced) for name, taken in (("level", 4), ("over", 6))]
    models = api.get("/v1/comparisons", params={"audits": ",".join(over)}).json()["models"]
    # Both are right 18 times in 20, and a ratio of 1.5 to the reference is not fairer than one of 1.
    assert [model["figures"][0]["unbeaten"] for model in models] == [True, False]
    other = audit("other", 5, 5, {"confidence": 0.9})
    refusals = [
        api.get("/v1/comparisons", params={"audits": listed}).json()["code"]
        for listed in (f"{audits[0]},{other}", audits[0])
    ]
    assert refusals == ["different_specs", "invalid_request"]
