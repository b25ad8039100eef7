"""Model servers' payloads, and dotted paths into objects and lists. Women are hired at 0.75 and men at 0.5."""

import io
import json

import pandas as pd
import pytest

from evenhand import audit
from tests.files.harness import cells, parquet, rates, read, refusal

ROWS = [["f", 1], ["f", 1], ["f", 1], ["f", 0], ["m", 1], ["m", 0]]
G, H = (list(column) for column in zip(*ROWS, strict=True))
RECORDS = [{"g": g, "h": h} for g, h in ROWS]
RATES = {"f": (4, 0.75), "m": (2, 0.5)}
NESTED = [{"features": {"sex": g, "name": "Ann", "a.b": g}, "output": {"labels": [h, 1 - h]}} for g, h in ROWS]


def schema(group="g", decision="h"):
    return {"decision": {"column": decision}, "protected": [{"column": group}]}


def tensor(name, shape, data):
    return {"name": name, "shape": shape, "datatype": "BYTES", "data": data}


def payloads(times=1):
    rows, records, g, h, n = ROWS * times, RECORDS * times, G * times, H * times, 6 * times
    flat = [cell for row in rows for cell in row]
    return {
        "MLflow's records": ({"dataframe_records": records, "params": {"t": 1}}, schema()),
        "MLflow's split": ({"dataframe_split": {"data": rows, "index": [*range(n)], "columns": ["g", "h"]}}, schema()),
        "Seldon's ndarray": ({"data": {"names": ["g", "h"], "ndarray": rows}, "meta": {}}, schema()),
        "Seldon's tensor": ({"data": {"names": ["g", "h"], "tensor": {"shape": [n, 2], "values": flat}}}, schema()),
        "KServe's objects": ({"instances": records}, schema()),
        "KServe's lists": ({"instances": rows}, schema("instances.0", "instances.1")),
        "with predictions": ({"instances": [{"g": one} for one in g], "predictions": h}, schema("g", "predictions")),
        "V2": ({"id": "7", "inputs": [tensor("g", [n, 1], g)], "outputs": [tensor("h", [n], h)]}, schema()),
        "V2 in one tensor": ({"inputs": [tensor("x", [n, 2], rows)]}, schema("x.0", "x.1")),
        "request and response": (
            {"request": {"instances": records}, "response": {"predictions": [{"label": one} for one in h]}},
            schema("g", "predictions.label"),
        ),
    }


@pytest.mark.parametrize("name", payloads())
def test_a_payload_is_read_alone_and_on_each_line_of_a_log(name):
    payload, given = payloads()[name]
    assert rates(given, json.dumps(payload, indent=1)) == RATES
    assert rates(given, (json.dumps(payload) + "\n") * 2) == {"f": (8, 0.75), "m": (4, 0.5)}


@pytest.mark.parametrize("name", ["MLflow's split", "V2", "columns", "index"])
def test_a_document_that_is_too_long_to_decode_at_once_is_read_in_parts(name):
    frame = pd.DataFrame(RECORDS * 4000)
    text = frame.to_json(orient=name) if name in ("columns", "index") else json.dumps(payloads(4000)[name][0])
    assert rates(schema(), text.replace(",", "," + " " * 200)) == {"f": (16_000, 0.75), "m": (8000, 0.5)}


def test_each_row_of_a_logged_payload_gets_its_time_but_not_its_id():
    line = json.dumps({"id": "r1", "timestamp": "2026-03-04", "instances": [["f", 1], ["m", 0]]}) + "\n"
    assert cells(line * 2, names="g,h") == {"timestamp": ["2026-03-04"] * 4, "g": ["f", "m"] * 2, "h": ["1", "0"] * 2}


def test_a_person_with_a_list_of_items_is_one_row():
    lines = [row | {"items": [{"price": 1}, {"price": 2}], "inputs": {"tokens": [1, 2, 3]}} for row in RECORDS]
    assert rates(schema(), "\n".join(map(json.dumps, lines))) == RATES


@pytest.mark.parametrize(
    ("payload", "says"),
    [
        ({"instances": RECORDS, "predictions": [1]}, "'predictions'"),
        ({"inputs": [tensor("g", [5], G)]}, "`shape`"),
        ({"data": {"names": ["g"], "ndarray": ROWS}}, "2 cells, but 1"),
        ({"data": ROWS}, "`names`"),
    ],
)
def test_a_payload_whose_parts_do_not_fit_is_refused(payload, says):
    problem = refusal(read, json.dumps(payload))
    assert (problem.code, says in problem.detail) == ("ragged_rows", True), problem.detail


def in_every_format():
    frame = pd.DataFrame(NESTED)
    frame.map(json.dumps).to_csv(text := io.StringIO(), index=False)
    return {"jsonl": "\n".join(map(json.dumps, NESTED)), "parquet": parquet(frame), "csv": text.getvalue()}


@pytest.mark.parametrize("kind", in_every_format())
def test_a_path_reaches_into_objects_and_lists(kind):
    content = in_every_format()[kind]
    assert rates(schema("Features.Sex", "output.labels.0"), content) == RATES
    assert rates(schema("features.a.b", "output.labels.1"), content) == {"f": (4, 0.25), "m": (2, 0.5)}
    listed = {column.name: column.type for column in read(content).columns}
    assert (listed["features"], listed["features.sex"], listed["output.labels"]) == ("other", "text", "other")
    assert list(cells(content, columns="features.sex,output.labels.0")) == ["features.sex", "output.labels.0"]


@pytest.mark.parametrize("kind", in_every_format())
@pytest.mark.parametrize(
    ("group", "code"),
    [
        ("features", "unsupported_column"),
        ("output.labels", "unsupported_column"),
        ("features.sexx", "unknown_column"),
        ("output.labels.2", "unknown_column"),
    ],
)
def test_a_path_must_end_at_one_plain_value(kind, group, code):
    problem = refusal(rates, schema(group, "output.labels.0"), in_every_format()[kind])
    assert (problem.code, problem.members["column"]) == (code, group)


def test_a_member_that_first_comes_far_down_is_reached():
    lines = ['{"x": {"a": 1}, "h": 1}'] * 9000 + [json.dumps({"x": {"g": g}, "h": h}) for g, h in ROWS]
    assert rates(schema("x.g"), "\n".join(lines)) == RATES


@pytest.mark.parametrize("cell", ["['a', 'b']", '["a"]', "[]", "{a,b}"])
def test_a_list_in_a_text_file_is_no_group_but_a_band_is(cell):
    assert refusal(rates, schema(), f"g\th\n{cell}\t1\nc\t0\n").code == "unsupported_column"
    assert set(rates(schema(), "g\th\n[18, 25]\t1\n(25, 40]\t0\n")) == {"[18, 25]", "(25, 40]"}


def test_rows_in_memory_are_reached_by_paths_too():
    spec = {"context_schema": schema("features.sex", "output.labels.0"), "metrics": ["demographic_parity"]}
    assert audit(NESTED, spec).result.measurements[0].value == 0.25
