"""Predictions that are posted as they are made, by hand or by KServe's logger."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from cloudevents.v1.conversion import to_binary
from cloudevents.v1.http import CloudEvent

from tests.core.harness import only
from tests.monitoring.support import GAP, codes, spec_with
from tests.operations.helpers import refusal
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.waiting import eventually

WINDOW = {"model": "m"}


def post(api, rows, headers=None, **query):
    return api.post("/v1/predictions", json=rows, params={"model": "m"} | query, headers=headers)


def rates(audit):
    assert audit["status"] == "succeeded", audit["error"]
    groups = audit["result"]["measurements"][0]["groups"]
    return {group["group"][0]: (group["n"], group["value"]) for group in groups}


def test_each_acknowledged_row_is_in_a_window_once_while_others_post_and_seal(api):
    def send(number):
        assert post(api, {"id": number, "g": "ab"[number % 2], "h": number % 4 == 0}).json() == {"rows": 1}
        return api.audit(spec=spec_with(id="id"), window=WINDOW)["result"]["data"]["rows"] if number % 20 == 0 else 1

    with ThreadPoolExecutor(6) as senders:
        assert all(senders.map(send, range(120)))
    audit = api.audit(spec=spec_with(id="id"), window=WINDOW)
    assert rates(audit) == {"a": (60, 0.5), "b": (60, 0)}
    assert sum(batch["rows"] for batch in api.listed("/v1/batches")) == 120
    assert api.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)["matches"]


def test_with_no_time_column_a_row_goes_by_its_own_arrival(sqlite_api):
    post(sqlite_api, {"g": "early", "h": 1})
    between = sqlite_api.upload(b"g,h\nother,1\n")["created_at"]
    post(sqlite_api, [{"g": "late", "h": 1}, {"g": "late", "h": 0}])
    assert rates(sqlite_api.audit(spec=spec_with(), window=WINDOW)) == {"early": (1, 1), "late": (2, 0.5)}
    assert rates(sqlite_api.audit(spec=spec_with(), window=WINDOW | {"from": between})) == {"late": (2, 0.5)}
    assert rates(sqlite_api.audit(spec=spec_with(), window=WINDOW | {"to": between})) == {"early": (1, 1)}


def test_a_post_that_is_sent_again_with_its_key_counts_once(api):
    for _ in range(2):
        assert post(api, [{"g": "a", "h": 1}], {"Idempotency-Key": "once"}).json() == {"rows": 1}
    assert rates(api.audit(spec=spec_with(), window=WINDOW)) == {"a": (1, 1)}


def test_only_the_named_columns_are_kept(sqlite_api):
    post(sqlite_api, {"person": {"g": "a", "name": "private"}, "H": 1}, columns="person.g,h")
    spec = spec_with(protected=[{"column": "person.g"}])
    assert rates(sqlite_api.audit(spec=spec, window=WINDOW)) == {"a": (1, 1)}
    assert [column["name"] for column in sqlite_api.listed("/v1/batches")[0]["columns"]] == [
        "person.g",
        "h",
        "evenhand_arrived",
    ]


@pytest.mark.parametrize("body", [[], {}, [1], "text", {"g": None}])
def test_what_holds_no_row_is_refused(sqlite_api, body):
    assert post(sqlite_api, body).status_code == 422
    assert codes(sqlite_api.audit(spec=spec_with(), window=WINDOW)["result"]) == {"no_data"}


def test_a_column_that_only_some_batches_lack_is_missing_in_their_rows(sqlite_api):
    sqlite_api.upload(b"g,h\na,1\nb,0\n", model="m")
    post(sqlite_api, {"h": 1})
    audit = sqlite_api.audit(spec=spec_with(), window=WINDOW)
    assert (rates(audit), audit["result"]["data"]["rows"]) == ({"a": (1, 1), "b": (1, 0)}, 3)
    assert "column_absent" in codes(audit["result"])


def test_an_order_of_dates_that_one_batch_settles_holds_for_the_others(sqlite_api):
    for day in ("03/04/2025", "13/04/2025"):
        sqlite_api.upload(f"g,h,t\na,1,{day}\n", model="m")
    april = WINDOW | {"from": "2025-04-01T00:00:00Z", "to": "2025-05-01T00:00:00Z"}
    assert rates(sqlite_api.audit(spec=spec_with(time="t"), window=april)) == {"a": (2, 1)}


def test_an_end_with_no_offset_is_in_the_schemas_zone(sqlite_api):
    post(sqlite_api, [{"g": hour, "h": 1, "t": f"2025-02-28T{hour}:00:00Z"} for hour in ("14", "15")])
    spec = spec_with(time="t", time_zone="Asia/Tokyo")
    assert rates(sqlite_api.audit(spec=spec, window=WINDOW | {"from": "2025-03-01T00:00:00"})) == {"15": (1, 1)}


def test_erasing_what_waits_leaves_a_tombstone_that_bars_a_pass(api):
    post(api, {"g": "a", "h": 1, "n": 1})
    (erased,) = api.delete("/v1/predictions", params=WINDOW).json()["batch_ids"]
    assert api.get(f"/v1/batches/{erased}").json()["erased_at"]
    post(api, [{"g": group, "h": 1, "n": 5000} for group in "ab"])
    audit = api.audit(spec=spec_with(GAP, count="n"), window=WINDOW)
    assert (audit["result"]["data"]["people"], audit["verdict"]) == (10_000, "inconclusive")


def test_a_worker_seals_by_age_and_a_backlog_is_refused(tmp_path):
    with ForkedDeployment(tmp_path, seal_seconds=1, max_waiting_posts=2) as deployment:
        deployment.serve("--no-worker")
        api = deployment.client()
        taken = []
        eventually(lambda: taken.append(post(api, {"g": "a", "h": 1}).status_code) or taken[-1] != 200)
        assert refusal(post(api, {"g": "a", "h": 1})) == (429, "queue_full")
        deployment.start("worker")
        eventually(lambda: sum(batch["rows"] for batch in api.listed("/v1/batches")) == taken.count(200))


def test_a_list_of_audits_is_small_however_many_inputs_they_have(sqlite_api):
    made = [sqlite_api.upload(b"g,h\na,1\n", model="m")["id"] for _ in range(25)]
    audit = sqlite_api.audit(spec=spec_with(), window=WINDOW)
    (listed,) = sqlite_api.listed("/v1/audits")
    assert (listed["input_count"], listed["batch_ids"], audit["batch_ids"]) == (25, made[:20], made)
    assert len(listed["provenance"]["inputs"]) == 20
    path = f"/v1/audits/{audit['id']}/inputs"
    first = sqlite_api.listed(path, limit=10)
    rest = sqlite_api.listed(path, starting_after=first[-1]["batch_id"])
    assert first + rest == audit["provenance"]["inputs"]
    for _ in range(99):
        last = sqlite_api.post("/v1/audits", json={"spec_id": audit["spec_id"], "window": WINDOW}).json()
    sqlite_api.ended(last["id"])
    assert len(sqlite_api.get("/v1/audits", params={"limit": 100}).content) < 200_000


@pytest.fixture
def kserve(sqlite_api, on_sqlite):
    """Sends as the logger does: binary CloudEvents, with the key as the password in its address."""
    key = on_sqlite.keyed_client("ingest", [sqlite_api.project]).key

    def send(kind, event_id, body, **query):
        about = {"type": f"org.kubeflow.serving.inference.{kind}", "source": "http://localhost:9081/", "id": event_id}
        about |= {"inferenceservicename": "m", "endpoint": "canary", "datacontenttype": "application/json"}
        headers, content = to_binary(CloudEvent(about, body), json.dumps)
        url = f"{sqlite_api.url}/v1/predictions/kserve"
        return httpx.post(url, headers=headers, content=content, params=query, auth=("", key), trust_env=False)

    return send


def tensor(name, *values):
    return {"name": name, "shape": [len(values)], "datatype": "BYTES", "data": values}


def test_halves_of_both_protocols_meet_in_any_order_and_only_once(sqlite_api, kserve):
    asked, answered = {"instances": [["a", 30], ["b", 40]]}, {"predictions": [1, 0]}
    events = [
        ("request", "one", asked),
        ("request", "one", asked),
        ("response", "two", {"outputs": [tensor("predictions", 1)]}),
        ("response", "one", answered),
        ("response", "one", answered),
        ("request", "two", {"inputs": [tensor("g", "b"), tensor("age", 50)]}),
        ("request", "alone", asked),
    ]
    answers = [kserve(*event, names="g,age") for event in events]
    assert {answer.status_code for answer in answers} == {200}
    statuses = ["waiting", "duplicate", "waiting", "joined", "duplicate", "joined", "waiting"]
    assert [answer.json()["status"] for answer in answers] == statuses

    sqlite_api.upload(b"id,y\none:0,1\none:1,0\ntwo,1\n", model="m", kind="labels")
    spec = spec_with(decision={"column": "predictions"}, id="id", label={"column": "y"})
    audit = sqlite_api.audit(spec=spec | {"metrics": ["base_rate_parity"]}, window=WINDOW)
    assert (rates(audit), audit["model_version"]) == ({"a": (1, 1), "b": (2, 0.5)}, "canary")
    assert "logged 1 request" in only(audit["result"]["findings"], code="unmet_halves")["message"]
    assert "evenhand_unmet_halves" in sqlite_api.get("/metrics").text


@pytest.mark.parametrize(
    ("kind", "body", "code"),
    [
        ("request", {"prompt": "hello"}, "unknown_protocol"),
        ("request", {"inputs": [tensor("g", "a", "b"), tensor("age", 1)]}, "ragged_rows"),
        ("response", {"predictions": [1, 0, 1]}, "ragged_rows"),
        ("feedback", {"predictions": [1]}, "unknown_event"),
    ],
)
def test_what_kserve_sends_wrongly_gets_a_clear_answer_and_no_row(sqlite_api, kserve, kind, body, code):
    kserve("request", "one", {"instances": [{"g": "a"}]})
    assert refusal(kserve(kind, "one", body)) == (422, code)
    assert sqlite_api.audit(spec=spec_with(), window=WINDOW)["result"]["data"]["rows"] == 0
