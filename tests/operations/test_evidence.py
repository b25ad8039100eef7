"""Verifying an audit, and the log of who did what."""

import hashlib
import json

import pytest
from sqlalchemy import delete, exc, update

from evenhand import __version__
from evenhand.core.judging.digest import headlines, result_digest
from evenhand.schemas.result import Result
from evenhand.server.db import models
from tests.operations.helpers import AUDIT, refusal, stored_path
from tests.support.deployment import WAIT
from tests.support.examples import SMALL_SPEC


def verify(api, audit):
    return api.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)


def change_batch(service, audit, _session):
    path = stored_path(service, audit.provenance["inputs"][0]["batch_id"])
    path.write_bytes(path.read_bytes() + b"\0")


def lose_batch(service, audit, _session):
    stored_path(service, audit.provenance["inputs"][0]["batch_id"]).unlink()


def change_result(_service, audit, session):
    stored = session.get_one(models.Result, audit.id)
    result = json.loads(stored.body)
    result["measurements"][0]["value"] += 1e-6
    stored.body = json.dumps(result)
    return stored.body


def change_result_and_its_digests(service, audit, session):
    body = change_result(service, audit, session)
    session.get_one(models.Result, audit.id).headlines = headlines(Result.model_validate_json(body))
    audit.provenance = audit.provenance | {
        "result_sha256": result_digest(json.loads(body)),
        "stored_result_sha256": hashlib.sha256(body.encode()).hexdigest(),
    }


def change_headline(_service, audit, session):
    stored = session.get_one(models.Result, audit.id)
    first, *others = stored.headlines["figures"]
    stored.headlines = stored.headlines | {"figures": [first | {"value": 0}, *others]}


def lose_result(_service, audit, session):
    session.delete(session.get_one(models.Result, audit.id))


def change_verdict(_service, audit, _session):
    audit.verdict = "pass"


def change_spec(_service, audit, session):
    spec = session.get_one(models.Spec, audit.spec_id)
    spec.body = spec.body | {"confidence": 0.5}


def test_an_untouched_audit_verifies_until_its_batch_is_erased(api):
    audit = api.audit(**AUDIT)
    outcome = verify(api, audit)
    assert (outcome["matches"], outcome["mismatches"]) == (True, [])
    assert outcome["audited_version"] == outcome["verified_version"] == __version__
    api.delete(f"/v1/batches/{audit['batch_ids'][0]}")
    (mismatch,) = verify(api, audit)["mismatches"]
    assert [mismatch["code"], mismatch["batch_id"]] == ["batch_erased", *audit["batch_ids"]]


@pytest.mark.parametrize(
    ("tamper", "code"),
    [
        (change_batch, "batch_changed"),
        (lose_batch, "batch_missing"),
        (change_result, "result_changed"),
        (change_verdict, "result_changed"),
        (change_headline, "result_changed"),
        (lose_result, "result_changed"),
        (change_result_and_its_digests, "figures_differ"),
        (change_spec, "spec_changed"),
    ],
)
def test_verify_says_what_was_changed(service, api, tamper, code):
    audit = api.audit(**AUDIT)
    with service.db.write() as session:
        tamper(service, session.get_one(models.Audit, audit["id"]), session)
    outcome = verify(api, audit)
    assert (outcome["matches"], [mismatch["code"] for mismatch in outcome["mismatches"]]) == (False, [code])


def test_a_changed_batch_is_not_audited_and_a_failed_audit_not_verified(on_sqlite, sqlite_api):
    (batch,) = sqlite_api.audit(**AUDIT)["batch_ids"]
    stored_path(on_sqlite, batch).write_bytes(b"other")
    audit = sqlite_api.audit(spec=SMALL_SPEC, batch_ids=[batch])
    assert audit["error"]["code"] == "batch_changed"
    assert refusal(sqlite_api.post(f"/v1/audits/{audit['id']}/verify")) == (409, "no_result")


def test_the_log_says_who_created_read_and_erased_what(service, api):
    writer, reader = (service.keyed_client(scope, [api.project]) for scope in ("write", "read"))
    (batch,) = writer.audit(**AUDIT)["batch_ids"]
    reader.get(f"/v1/batches/{batch}")
    erasure = api.delete(f"/v1/batches/{batch}")
    entries = api.listed("/v1/log", resource=batch)[::-1]
    keys = [client.get("/v1/me").json()["key_id"] for client in (writer, reader, api)]
    assert [entry["actor"] for entry in entries] == keys
    assert [entry["action"] for entry in entries] == ["create", "read", "erase"]
    assert entries[-1]["request_id"] == erasure.headers["X-Request-ID"]


@pytest.mark.parametrize("statement", [update(models.LogEntry).values(actor="nobody"), delete(models.LogEntry)])
def test_the_database_refuses_to_change_the_log(service, api, statement):
    with pytest.raises(exc.DBAPIError, match="append-only"), service.db.write() as session:
        session.execute(statement.filter_by(project=api.project))
