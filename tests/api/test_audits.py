import hashlib

import pytest
import rfc8785

from tests.core.harness import measurement
from tests.support.examples import BERKELEY_CSV, BERKELEY_ROWS, BERKELEY_SPEC, SMALL_CSV, SMALL_ROWS, SMALL_SPEC


def test_berkeley_from_upload_to_result(api):
    batch = api.upload(BERKELEY_CSV, model="admissions", model_version="1973")
    spec = api.created("/v1/specs", json={"name": "berkeley", **BERKELEY_SPEC})
    queued = api.post("/v1/audits", json={"spec_name": "berkeley", "batch_ids": [batch["id"]], "metadata": {"run": 7}})
    assert (queued.status_code, queued.headers["Location"]) == (202, f"/v1/audits/{queued.json()['id']}")

    audit = api.ended(queued.json()["id"])
    assert (audit["status"], audit["verdict"], audit["progress"]) == ("succeeded", "pass", 1)
    assert audit["summary"] == {"pass": 1, "fail": 0, "inconclusive": 0}
    assert (audit["model"], audit["model_version"], audit["stream"]) == ("admissions", "1973", "default")
    assert (audit["spec_id"], audit["spec_name"], audit["spec_version"]) == (spec["id"], "berkeley", 1)
    # Women are 1,278 of the 2,771 rejected, and 557 of the 1,755 admitted.
    assert measurement(audit["result"], "demographic_disparity", ["sex"])["value"] == pytest.approx(
        1278 / 2771 - 557 / 1755
    )
    provenance = audit["provenance"]
    assert (provenance["spec_sha256"], provenance["metadata"]) == (spec["sha256"], {"run": 7})
    sent = hashlib.sha256(BERKELEY_CSV).hexdigest()
    assert provenance["inputs"] == [
        {
            "batch_id": batch["id"],
            "sha256": sent,
            "source_sha256": sent,
            "stored_sha256": batch["stored_sha256"],
            "rows": 24,
        }
    ]


def test_the_digests_can_be_taken_again_from_what_is_sent(sqlite_api):
    audit = sqlite_api.audit(spec=BERKELEY_SPEC, rows=BERKELEY_ROWS)
    result, spec = audit["result"], sqlite_api.get(f"/v1/specs/{audit['spec_id']}").json()["spec"]
    covered = {"measurements": result["measurements"], "checks": [check["outcome"] for check in result["checks"]]}
    del spec["name"]
    for value, name in ((covered, "result_sha256"), (spec, "spec_sha256")):
        assert hashlib.sha256(rfc8785.dumps(value)).hexdigest() == audit["provenance"][name]


def test_inline_rows_and_split_batches_give_one_digest(api):
    header, *lines = BERKELEY_CSV.splitlines(keepends=True)
    halves = [api.upload(header + b"".join(part))["id"] for part in (lines[:9:-1], lines[:10])]
    inline, split = api.audit(spec=BERKELEY_SPEC, rows=BERKELEY_ROWS), api.audit(spec=BERKELEY_SPEC, batch_ids=halves)
    assert inline["provenance"]["result_sha256"] == split["provenance"]["result_sha256"]
    assert inline["spec_id"] == split["spec_id"]
    assert api.get(f"/v1/batches/{inline['batch_ids'][0]}").json()["rows"] == 24


def test_a_wait_is_found_among_other_preferences(sqlite_api):
    for preferences in (["respond-async, wait=600"], ["respond-async", "wait=60"]):
        headers = [("Prefer", preference) for preference in preferences]
        made = sqlite_api.created("/v1/audits", json={"spec": SMALL_SPEC, "rows": SMALL_ROWS}, headers=headers)
        assert made["status"] == "succeeded"


def test_an_audit_inherits_only_what_its_batches_agree_on(api):
    batches = [api.upload(SMALL_CSV, model="m", model_version=version, stream="live")["id"] for version in "12"]
    audit = api.audit(spec=SMALL_SPEC, batch_ids=batches)
    assert (audit["model"], audit["model_version"], audit["stream"]) == ("m", None, "live")
    assert api.audit(spec=SMALL_SPEC, batch_ids=batches, model="other")["model"] == "other"


def test_a_fault_in_the_values_fails_the_audit_with_a_problem(api):
    batch = api.upload(b"g,h\na,1\nb,0.4\n")
    audit = api.audit(spec=SMALL_SPEC, batch_ids=[batch["id"]])
    assert (audit["status"], audit["verdict"], audit["result"]) == ("failed", None, None)
    named = {key: audit["error"][key] for key in ("code", "status", "column", "row", "value", "batch_id")}
    assert named == {
        "code": "score_as_decision",
        "status": 422,
        "column": "h",
        "row": 2,
        "value": "0.4",
        "batch_id": batch["id"],
    }


@pytest.mark.parametrize(
    ("change", "status", "code", "named"),
    [
        ({"rows": [{"g": "a", "hired": 1}]}, 422, "unknown_column", "'hired'"),
        ({"spec": SMALL_SPEC | {"metrics": ["equal_opportunity"]}}, 422, "missing_input", "label"),
        ({"spec": SMALL_SPEC | {"metrics": ["demografic_parity"]}}, 422, "unknown_metric", "demographic_parity"),
        ({"spec": SMALL_SPEC | {"confidense": 0.9}}, 422, "unknown_field", "confidense"),
        ({"spec_id": "spec_1"}, 422, "invalid_request", "exactly one"),
        ({"spec": None, "spec_name": "nothing"}, 404, "not_found", "nothing"),
        ({"rows": None, "batch_ids": ["bat_1"]}, 404, "not_found", "bat_1"),
        ({"rows": None, "batch_ids": ["bat_1", "bat_1"]}, 422, "invalid_request", "twice"),
        ({"rows": [{}]}, 422, "empty_file", "no rows"),
    ],
)
def test_a_refused_request_stores_nothing(service, api, change, status, code, named):
    refusal = api.post("/v1/audits", json={"spec": SMALL_SPEC, "rows": SMALL_ROWS} | change)
    assert (refusal.status_code, refusal.json()["code"]) == (status, code)
    assert named in refusal.json()["detail"]
    assert [api.listed(f"/v1/{noun}") for noun in ("audits", "batches", "specs")] == [[], [], []]
    assert not [path for path in service.stored_files() if api.project in path.parts]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b'{"spec": ', 400, "invalid_json"),
        (b"\xff\xfe\xfd", 400, "invalid_json"),
        (b"[" * 100_000, 422, "limit_exceeded"),
        (b'{"model": "a", "model": "b"}', 422, "duplicate_column"),
        (b'{"\\ud800": 1}', 422, "invalid_request"),
        (b"", 422, "invalid_request"),
    ],
    ids=["cut off", "not text", "deep", "repeated name", "half a character", "empty"],
)
def test_a_broken_body_gets_a_problem(sqlite_api, body, status, code):
    refusal = sqlite_api.post("/v1/audits", content=body)
    assert (refusal.status_code, refusal.json()["code"]) == (status, code)


def test_unknown_routes_and_parameters_get_problems(sqlite_api):
    answers = [sqlite_api.get("/v1/nothing"), sqlite_api.put("/v1/audits"), sqlite_api.get("/v1/audits?modle=m")]
    answers += [sqlite_api.get("/v1/catalog?all=1"), sqlite_api.get("/v1/audits/%00")]
    codes = ["not_found", "method_not_allowed", "unknown_field", "unknown_field", "not_found"]
    assert [answer.json()["code"] for answer in answers] == codes
    assert {answer.headers["Content-Type"] for answer in answers} == {"application/problem+json"}


def test_lists_page_newest_first_and_filter(api):
    failing = SMALL_SPEC | {"policy": [{"metric": "demographic_parity", "max": 0.1, "evidence": "point"}]}
    audits = [
        api.audit(spec=spec, rows=SMALL_ROWS, model=model)
        for spec, model in [(SMALL_SPEC, "a"), (failing, "a"), (failing, "b")]
    ]
    first, second, third = (audit["id"] for audit in audits)

    def ids(**query):
        return [audit["id"] for audit in api.listed("/v1/audits", **query)]

    page = api.get("/v1/audits", params={"limit": 2}).json()
    assert ([audit["id"] for audit in page["data"]], page["has_more"]) == ([third, second], True)
    assert "result" not in page["data"][0]
    assert api.get("/v1/audits", params={"limit": 1, "starting_after": second}).json()["has_more"] is False
    assert ids(starting_after=second) == [first]
    assert ids(model="a", verdict="fail") == [second]
    assert ids(status="failed") == []
    assert ids(created_after=audits[1]["created_at"]) == [third]
    assert ids(created_before=audits[1]["created_at"]) == [first]
    assert [batch["model"] for batch in api.listed("/v1/batches", model="b")] == ["b"]


def test_models_show_the_latest_finished_audit_for_each_stream_and_spec(api):
    api.created("/v1/specs", json={"name": "parity", **SMALL_SPEC})
    common = {"spec_name": "parity", "model": "m"}
    api.audit(**common, rows=SMALL_ROWS, stream="live")
    validated = api.audit(**common, rows=SMALL_ROWS, stream="validation")
    broken = api.audit(**common, rows=[{"g": "a", "h": 0.5}], stream="live")
    other = api.audit(spec=SMALL_SPEC, rows=SMALL_ROWS, model="z")
    listed = {model["model"]: [audit["id"] for audit in model["audits"]] for model in api.listed("/v1/models")}
    assert listed == {"m": [broken["id"], validated["id"]], "z": [other["id"]]}
    assert [model["model"] for model in api.listed("/v1/models", starting_after="m")] == ["z"]
