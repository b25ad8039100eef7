import pytest

from tests.support.contract import DOCUMENT
from tests.support.examples import SMALL_CSV, SMALL_SPEC

NOT_FILTERS = {"limit", "starting_after", "created_after", "created_before"}


def test_every_filter_of_every_list_takes_several_values():
    lists = [
        item["get"] for item in DOCUMENT["paths"].values() if item.get("get", {}).get("operationId", "")[:5] == "list_"
    ]
    filters = [
        parameter
        for route in lists
        for parameter in route.get("parameters", [])
        if parameter["in"] == "query" and parameter["name"] not in NOT_FILTERS
    ]
    assert len(filters) > 30
    assert [one["name"] for one in filters if one["schema"]["anyOf"][0].get("type") != "array"] == []


def test_values_are_repeated_or_one_csv_record(api):
    def found(model):
        return sorted(batch["model"] for batch in api.listed("/v1/batches", model=model))

    for model in ("a", "b", "c", "Loans, retail", '"q"'):
        api.upload(SMALL_CSV, model=model)
    assert found("a,b") == found("a, b") == found(["a", "b"]) == ["a", "b"]
    assert found('c,"Loans, retail"') == ["Loans, retail", "c"]
    assert (found("Loans, retail"), found('"q"')) == (["Loans, retail"], ['"q"'])
    assert len(api.listed("/v1/batches", kind="labels,predictions", project=f"{api.project},other")) == 5
    for seed in range(3):
        api.created("/v1/specs", json={"name": "s", "seed": seed, **SMALL_SPEC})
    assert [spec["version"] for spec in api.listed("/v1/specs", version="1,3")] == [3, 1]
    assert api.listed("/v1/monitors", paused="true,false") == []


@pytest.mark.parametrize(
    "query",
    [
        *("verdict=fail,fial", "verdict=", "model=", "model=a%0Ab", "model=a%00", "spec_version=1,x"),
        *("limit=1&limit=2", "status=" + "failed," * 201),
    ],
    ids=lambda query: query[:20],
)
def test_a_faulty_filter_is_refused(sqlite_api, query):
    refused = sqlite_api.get(f"/v1/audits?{query}")
    assert (refused.status_code, refused.json()["code"]) == (422, "invalid_request")
    assert query.partition("=")[0] in refused.json()["detail"]
