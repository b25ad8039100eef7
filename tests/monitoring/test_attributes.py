"""Tables of attributes, joined on the person: named, in windows, under monitors, and with no server."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import evenhand
from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.support.deployment import WAIT

SPEC = spec_with(GAP, person="who")
LOG = pd.DataFrame({"who": [f"{at:04}" for at in range(400)], "h": [1] * 50 + [0] * 150 + [1] * 150 + [0] * 50})
TABLE = pd.DataFrame({"who": LOG.who, "g": ["a"] * 200 + ["b"] * 200, "address": "private"})


def gap(audit):
    return audit["result"]["measurements"][0]["value"]


def upload(api, frame, **query):
    return api.upload(frame.to_csv(index=False), **query)["id"]


def table_of(api, frame=TABLE):
    return upload(api, frame, kind="attributes", table="customers")


def local(table, spec=SPEC, log=LOG):
    return evenhand.audit(log, spec, attributes={"customers": table}).to_dict()


def test_a_monitor_joins_its_tables_and_stops_passing_once_one_is_erased(api):
    upload(api, LOG.assign(t="2025-03-01"), model="m")
    table = table_of(api)
    monitor = new_monitor(api, spec_with(GAP, person="who", time="t"), tables=["customers"])
    made = tick(api, monitor, "2025-03-02T00:00:00Z")
    assert (gap(made), table in made["batch_ids"], api.get(monitor).json()["state"]) == (0.5, True, "alerting")
    assert [batch["id"] for batch in api.listed("/v1/batches", table="customers")] == [table]
    api.delete(f"/v1/batches/{table}")
    assert api.created(f"/v1/audits/{made['id']}/verify", headers=WAIT)["reason"] == "batch_erased"
    assert tick(api, monitor, "2025-03-02T00:00:00Z")["verdict"] is None


def test_the_latest_row_wins_and_a_finding_says_so(sqlite_api):
    upload(sqlite_api, LOG, model="m"), table_of(sqlite_api), table_of(sqlite_api, TABLE[:50].assign(g="b"))
    made = sqlite_api.audit(spec=SPEC, window={"model": "m", "tables": ["customers"]})
    assert gap(made) == pytest.approx(200 / 250)
    assert any("50 persons have more than one value of “g”" in found["message"] for found in made["result"]["findings"])


def test_a_table_that_does_not_exist_is_refused(sqlite_api):
    refusal = sqlite_api.post("/v1/audits", json={"spec": SPEC, "window": {"model": "m", "tables": ["custmers"]}})
    assert (refusal.status_code, "'custmers'" in refusal.json()["detail"]) == (404, True)


def test_someone_who_is_not_in_it_is_of_no_known_group():
    data = local(pd.concat([TABLE[100:], TABLE[:200].assign(who=lambda f: "x" + f.who)]))["result"]["data"]
    assert data["unknown"] == {"g": 100}
    assert data["joins"] == [{"table": "customers", "entries": 500, "entries_matched": 0.6, "people_matched": 0.75}]


def test_a_join_that_matches_nobody_is_refused():
    with pytest.raises(evenhand.ProblemError, match=r"table_unmatched.*007 is not 7"):
        local(TABLE.assign(who=range(400)))


def test_a_fault_names_the_row_of_the_table():
    table = TABLE[::-1].assign(g=["30"] * 9 + ["thirty"] + ["50"] * 390)
    with pytest.raises(evenhand.ProblemError, match="Row 10 of the table 'customers', in column 'g' holds 'thirty'"):
        local(table, spec_with(person="who", protected=[{"column": "g", "bins": [40]}]))


def test_a_table_gives_what_is_protected_and_what_the_predictions_lack():
    spec = spec_with(person="who", exclude=[{"column": "staff", "values": ["yes"], "reason": "Tests."}])
    found = local(TABLE.assign(h=0, staff=["yes"] * 100 + ["no"] * 300), spec, LOG.assign(g="guess"))
    assert gap(found) == 0.75


def test_the_command_the_function_and_the_server_give_one_digest(sqlite_api, tmp_path):
    spec = spec_with(person="who", id="id", label={"column": "y"}) | {"metrics": ["equal_opportunity"]}
    log, labels = LOG.assign(id=range(400)), pd.DataFrame({"id": range(0, 500, 2), "y": [0, 1] * 125})
    for name, frame in {"log": log, "labels": labels, "customers": TABLE}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    command = "-m evenhand audit log.csv --spec spec.json --labels labels.csv --attributes customers.csv --json"
    printed = json.loads(
        subprocess.run([sys.executable, *command.split()], cwd=tmp_path, capture_output=True, check=True).stdout
    )
    tables = {"labels": labels, "attributes": {"customers": tmp_path / "customers.csv"}}
    with evenhand.Client(sqlite_api.url, sqlite_api.headers["Authorization"].split()[1]) as client:
        found = [evenhand.audit(log, spec, **tables), client.audit(log, spec, **tables)]
        assert "address" not in [column.name for batch in client.batches() for column in batch.columns]
        assert list(client.batches(table="customers")) == []
    assert {one.provenance.result_sha256 for one in found} == {printed["provenance"]["result_sha256"]}
    assert printed["result"]["data"]["joins"][0] == {
        "table": "labels",
        "entries": 250,
        "entries_matched": 0.8,
        "people_matched": 0.5,
    }


@pytest.mark.parametrize(("copies", "person"), [(1, None), (2, "customer_id")])
def test_a_draft_proposes_ids_that_repeat(sqlite_api, copies, person):
    frame = pd.concat([TABLE.assign(hired=LOG.h)] * copies).rename(columns={"who": "customer_id", "g": "sex"})
    draft = sqlite_api.get(f"/v1/batches/{upload(sqlite_api, frame)}/suggested-spec").json()
    assert draft["spec"]["context_schema"].get("person") == person
