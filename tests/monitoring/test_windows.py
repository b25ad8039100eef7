"""Which batches a window takes."""

import json

from tests.core.harness import only
from tests.monitoring.support import GAP, codes, spec_with
from tests.support.deployment import WAIT

MARCH = {"model": "m", "from": "2025-03-01T00:00:00Z", "to": "2025-04-01T00:00:00Z"}


def at(api, *times, **query):
    lines = "".join(f"a,1,{time}\n" for time in times)
    return api.upload(f"g,h,t\n{lines}".encode(), **{"model": "m"} | query)["id"]


def refusal(api, spec, window):
    answer = api.post("/v1/audits", json={"spec": spec, "window": window}, headers=WAIT).json()
    return answer.get("error") or answer


def test_by_time_a_window_takes_only_the_batches_that_reach_into_it(api):
    at(api, "2025-02-01", "2025-03-01 00:59")
    inside = [
        at(api, "2024-01-01", "2025-03-01 01:00", "2025-12-01"),
        at(api, "2025-03-01T00:00:00Z", "2025-03-01T00:00:00"),
        at(api, "2025-04-01 01:59"),
        at(api, 1741000000),
    ]
    at(api, "2025-04-01 02:00")
    at(api, "2025-04-01T00:00:00Z")
    at(api, "2025-03-15", stream="validation")
    audit = api.audit(spec=spec_with(time="t", time_zone="Europe/Rome"), window=MARCH)
    assert (audit["batch_ids"], audit["result"]["data"]["people"]) == (inside, 4)


def test_by_arrival_with_versions_streams_and_inline_rows(api):
    def taken(**window):
        return api.audit(spec=spec_with(), window={"model": "m", **window})["batch_ids"]

    first, second, third = (api.upload(b"g,h\na,1\n", model="m", model_version=version) for version in "122")
    at(api, "", model="other")
    inline = {"spec": spec_with(), "rows": [{"g": "a", "h": 1}], "model": "m"}
    api.audit(**inline)
    streamed = api.audit(**inline, stream="live")
    assert taken() == [first["id"], second["id"], third["id"]]
    assert taken(**{"from": second["created_at"], "to": third["created_at"]}) == [second["id"]]
    assert taken(model_version="1") == [first["id"]]
    assert taken(stream="live") == streamed["batch_ids"]


def test_a_batch_whose_times_cannot_be_read_is_never_passed_over(api):
    spec, good = spec_with(time="t"), at(api, "2025-03-02")
    for content, code in [
        (b"g,h,t\na,1,soon\n", "not_a_time"),
        (b"g,h,t\na,1,2025-01-05\na,1,2025-03-32\n", "not_a_time"),
        (b"g,h,t\na,1,03/07/2025\n", "ambiguous_date"),
    ]:
        bad = api.upload(content, model="m")["id"]
        assert refusal(api, spec, MARCH).items() >= {"code": code, "batch_id": bad}.items()
        api.delete(f"/v1/batches/{bad}")
    assert api.audit(spec=spec, window=MARCH)["batch_ids"] == [good]
    api.upload(b"g,h,when\na,1,2025-03-02\n", model="m")
    assert "column_absent" in codes(api.audit(spec=spec, window=MARCH)["result"])


def test_what_is_erased_bars_a_pass_and_is_told(api):
    def audit():
        return api.audit(spec=spec_with(GAP, id="id", label={"column": "y"}, count="n", time="t"), window=MARCH)

    def predictions(first, day):
        rows = (f"{first + row},{'aabb'[row]},{row % 2},5000,2025-{day}\n" for row in range(4))
        return api.upload(f"id,g,h,n,t\n{''.join(rows)}".encode(), model="m")["id"]

    before, one, other = predictions(0, "02-27"), predictions(10, "03-02"), predictions(20, "03-03")
    late = api.upload(b"id,y\n10,1\n11,0\n12,1\n", model="m", kind="labels")["id"]
    api.delete(f"/v1/batches/{before}")
    assert audit()["verdict"] == "pass"
    for gone, told in [(late, "3 late labels"), (one, "4 of the 8 rows in the window's batches (50%) and 3 late")]:
        api.delete(f"/v1/batches/{gone}")
        partial = audit()
        assert (partial["verdict"], partial["result"]["checks"][0]["reason_code"]) == ("inconclusive", "partly_erased")
        assert only(partial["result"]["findings"], code="partly_erased")["message"].startswith(told)
    assert api.created(f"/v1/audits/{partial['id']}/verify", headers=WAIT)["matches"]
    api.delete(f"/v1/batches/{other}")
    empty = audit()
    assert (empty["verdict"], codes(empty["result"])) == ("inconclusive", {"no_data", "partly_erased"})


def test_late_labels_join_in_a_window_and_among_batch_ids(api):
    ids = [2**63 - 2, 2**63 - 1, "007", "7"]
    rows = [{"id": key, "g": group, "h": 1} for key, group in zip(ids, "abcd", strict=True)]
    early = api.upload(b"id,y\n7,1\n", model="m", kind="labels")
    made = api.upload(json.dumps(rows).encode(), model="m", model_version="1")
    late = [
        api.upload(f"id;y\n{ids[1]};{label}\n007;0\n".encode(), model="m", model_version="2", kind="labels")
        for label in (0, 1)
    ]
    spec = spec_with(id="id", label={"column": "y"}) | {"metrics": ["base_rate_parity"]}
    window = {"model": "m", "model_version": "1", "from": made["created_at"], "to": late[0]["created_at"]}
    for inputs in ({"window": window}, {"batch_ids": [batch["id"] for batch in (*late[::-1], made, early)]}):
        audit = api.audit(spec=spec, **inputs)
        assert [group["value"] for group in audit["result"]["measurements"][0]["groups"]] == [None, 1, 0, 1]
        assert audit["model_version"] == "1"
