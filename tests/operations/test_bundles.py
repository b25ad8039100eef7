"""Signed evidence, from the service to a stranger with no server."""

import base64
import hashlib
import io
import json
import re
import subprocess
import warnings
import zipfile

import pytest

from evenhand.server.db import models
from tests.clients.test_command_line import command
from tests.operations.helpers import AUDIT, MANUAL, refusal
from tests.operations.test_evidence import change_batch, change_result, change_spec, change_verdict
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.examples import BERKELEY_CSV, BERKELEY_SPEC, EXAMPLES

REVIEW = {"decision": "risk_accepted", "reviewer": "Model risk committee", "note": "Until the model is trained again."}
FILES = [
    "attestation.json",
    "audit.json",
    "spec.json",
    "report.html",
    "reviews.json",
    "inputs.json",
    "rows/000001.parquet",
]


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def zipped(files):
    with (
        warnings.catch_warnings(action="ignore"),
        zipfile.ZipFile(held := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle,
    ):
        for name, content in files:
            bundle.writestr(name, content)
    return held.getvalue()


def evidence(api, audit, **query):
    return api.get(f"/v1/audits/{audit['id']}/evidence", params=query)


@pytest.fixture(scope="module")
def signed(on_sqlite):
    """A bundle with its rows, and the public key."""
    api = on_sqlite.keyed_client()
    audit = api.audit(spec=BERKELEY_SPEC, batch_ids=[api.upload(BERKELEY_CSV)["id"]])
    api.created(f"/v1/audits/{audit['id']}/reviews", json=REVIEW)
    return evidence(api, audit, rows=True).content, api.get("/v1/signing-key").content


@pytest.fixture
def verify(signed, tmp_path):
    def run(content, *options, key=signed[1]):
        (tmp_path / "evidence.zip").write_bytes(content)
        (tmp_path / "key.pem").write_bytes(key or b"")
        done = command("verify", tmp_path / "evidence.zip", *["--key", tmp_path / "key.pem"] * bool(key), *options)
        assert isinstance(done.exception, SystemExit | None), done.exception
        return done.exit_code, done.output

    return run


def test_an_intact_bundle_is_computed_again_and_needs_a_key_to_name_its_signer(signed, verify):
    assert list(unzipped(signed[0])) == FILES
    code, said = verify(signed[0])
    assert (code, "the figures are the same" in said) == (0, True)
    assert verify(signed[0], key=None)[0] == 3
    other = subprocess.check_output("openssl genpkey -algorithm ed25519 | openssl pkey -pubout", shell=True)
    code, said = verify(signed[0], key=other)
    assert (code, "not by yours" in said) == (1, True)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_changed_or_removed_is_named(signed, verify, name):
    files = unzipped(signed[0])
    changed = files[name] + b" "
    if name == "attestation.json":
        envelope = json.loads(files[name])
        payload = base64.b64decode(envelope["payload"]).replace(b'"pass"', b'"fail"')
        changed = json.dumps(envelope | {"payload": base64.b64encode(payload).decode()})
    for altered in (files | {name: changed}, {other: files[other] for other in files if other != name}):
        code, said = verify(zipped(altered.items()))
        assert (code, name in said) == (1, True)


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("audit.json", 1, "twice"),
        ("../climbed.json", 1, "no file of a bundle"),
        ("extra.json", 1, "not listed"),
        ("bomb.json", 50_000_000, "too large"),
    ],
)
def test_a_strangers_zip_is_refused(signed, verify, name, size, cause):
    code, said = verify(zipped([*unzipped(signed[0]).items(), (name, bytes(size))]))
    assert (code, cause in said) == (1, True)


def test_a_zip_that_is_cut_off_is_refused(signed, verify):
    assert verify(signed[0][:-100]) == (1, "NOT VERIFIED. The bundle is not a zip, or is cut off or damaged.\n")


def test_the_manual_checks_a_bundle_with_openssl_and_sha256sum(signed, tmp_path):
    page = MANUAL.with_name("evidence.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"```sh\n(# Check a bundle by hand\n.*?)```", page, re.DOTALL)

    def holds(files, key=signed[1]):
        for name, content in (files | {"key.pem": key}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return not subprocess.run(["sh", "-euc", script], cwd=tmp_path, check=False).returncode

    files = unzipped(signed[0])
    other = subprocess.check_output("openssl genpkey -algorithm ed25519 | openssl pkey -pubout", shell=True)
    assert [holds(files), holds(files | {"audit.json": b"{}"}), holds(files, other)] == [True, False, False]


@pytest.mark.parametrize("through_server", [False, True])
def test_the_command_signs_and_the_users_own_file_gives_the_same_figures(sqlite_api, verify, tmp_path, through_server):
    variables = {"EVENHAND_DATA_DIR": str(tmp_path / "data")}
    variables |= {"EVENHAND_URL": sqlite_api.url, "EVENHAND_KEY": sqlite_api.key} if through_server else {}
    own, out = tmp_path / "own.csv", tmp_path / "out.zip"
    own.write_bytes(b"".join(line + b",private\n" for line in BERKELEY_CSV.splitlines()))
    assert command("audit", own, "--spec", EXAMPLES / "berkeley.yaml", "--evidence", out, **variables).exit_code == 0
    key = sqlite_api.get("/v1/signing-key").content if through_server else (tmp_path / "out.pub.pem").read_bytes()
    files = unzipped(out.read_bytes())
    assert hashlib.sha256(own.read_bytes()).hexdigest().encode() in files["report.html"]
    code, said = verify(out.read_bytes(), "--data", own, key=key)
    assert (code, "the figures are the same" in said) == (0, True)
    assert verify(out.read_bytes(), "--data", EXAMPLES / "berkeley.yaml", key=key)[0] == 1
    (tmp_path / "spec.json").write_bytes(files["spec.json"])
    again = json.loads(command("audit", own, "--spec", tmp_path / "spec.json", "--json").stdout)
    assert again["provenance"]["result_sha256"] == json.loads(files["audit.json"])["provenance"]["result_sha256"]


@pytest.mark.parametrize("tamper", [change_batch, change_result, change_verdict, change_spec])
def test_an_altered_audit_is_never_signed(on_sqlite, sqlite_api, tamper):
    audit = sqlite_api.audit(**AUDIT)
    with on_sqlite.db.write() as session:
        tamper(on_sqlite, session.get_one(models.Audit, audit["id"]), session)
    assert evidence(sqlite_api, audit).status_code == 409


def test_an_audit_whose_rows_were_erased_is_signed_without_them_and_says_so(api, verify):
    audit = api.audit(**AUDIT)
    api.delete(f"/v1/batches/{audit['batch_ids'][0]}")
    content = evidence(api, audit, rows=True).content
    code, said = verify(content, key=api.get("/v1/signing-key").content)
    assert (code, "had been erased" in said, FILES[-1] in unzipped(content)) == (0, True, False)


def test_a_read_key_may_export_without_rows_and_verify(on_sqlite, sqlite_api):
    audit, reader = sqlite_api.audit(**AUDIT), on_sqlite.keyed_client("read", [sqlite_api.project])
    assert list(unzipped(evidence(reader, audit).content)) == FILES[:-1]
    assert refusal(evidence(reader, audit, rows=True)) == (403, "forbidden")
    assert reader.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)["matches"]


def test_the_key_is_private_and_an_old_public_key_outlives_a_change(tmp_path):
    with ForkedDeployment(tmp_path) as deployment:
        deployment.serve("--no-worker")
        old = deployment.client().get("/v1/signing-key").content
        assert (deployment.settings["data_dir"] / "signing-key.pem").stat().st_mode & 0o777 == 0o600
        subprocess.check_call(["openssl", "genpkey", "-algorithm", "ed25519", "-out", tmp_path / "new.pem"])
        deployment.serve("--no-worker", signing_key_file=tmp_path / "new.pem")
        api = deployment.client()
        new = subprocess.check_output(["openssl", "pkey", "-pubout", "-in", tmp_path / "new.pem"])
        assert api.get("/v1/signing-key").content == new
        assert api.get("/v1/signing-key", params={"keyid": hashlib.sha256(old).hexdigest()}).content == old


def test_reviews_are_added_and_shown_and_change_no_verdict(api):
    rule = {"metric": "demographic_parity", "max": 0.1, "evidence": "point"}
    audit = api.audit(spec=AUDIT["spec"] | {"policy": [rule]}, rows=AUDIT["rows"], model="m")
    path = f"/v1/audits/{audit['id']}"
    first = api.created(f"{path}/reviews", json=REVIEW | {"decision": "rejected", "note": "Too wide."})
    latest = api.created(f"{path}/reviews", json=REVIEW | {"expires_at": "2999-01-01T00:00:00Z"})
    assert api.post(f"{path}/reviews", json=REVIEW | {"note": " "}).status_code == 422
    assert api.listed(f"{path}/reviews") == [latest, first]
    (model,) = api.listed("/v1/models")
    assert (model["verdict"], model["audits"][0]["review"]) == ("fail", latest)
    files = unzipped(evidence(api, audit).content)
    assert json.loads(files["reviews.json"]) == [first, latest]
    for report in (api.get(f"{path}/report").text, files["report.html"].decode()):
        assert (REVIEW["note"] in report, "Too wide." in report) == (True, False)
