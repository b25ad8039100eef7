"""Uploads to a real server."""

import gzip
import hashlib
import socket
from urllib.parse import urlsplit

import pytest

from evenhand.limits import GIGABYTE
from tests.files.harness import parquet
from tests.support.deployment import Deployment
from tests.support.examples import BERKELEY_CSV, SMALL_CSV, SMALL_SPEC
from tests.support.waiting import eventually


def test_a_batch_shows_how_it_was_read(sqlite_api):
    content = gzip.compress("März\n\nStadt;Note;Tag\nKöln;1,234;03.04.2026\n".encode("cp1252"))
    options = {"decimal": ",", "date_order": "dmy"}
    batch = sqlite_api.upload(content, **options)
    assert batch == sqlite_api.get(f"/v1/batches/{batch['id']}").json()
    layout = [batch[name] for name in ("format", "compression", "encoding", "delimiter", "header_row", "options")]
    assert layout == ["csv", "gzip", "windows-1252", ";", 3, options]
    assert [(c["name"], c["type"], c["decimal"], c["date_order"]) for c in batch["columns"]] == [
        ("Stadt", "text", None, None),
        ("Note", "number", ",", None),
        ("Tag", "time", None, "dmy"),
    ]


def test_a_form_and_any_content_type_store_the_same_rows(sqlite_api):
    as_curl = {"Content-Type": "application/x-www-form-urlencoded"}
    raw = sqlite_api.created("/v1/batches", content=SMALL_CSV, headers=as_curl)
    form = sqlite_api.created("/v1/batches", files={"file": ("a.xlsx", SMALL_CSV)}, data={"model": "m", "sheet": ""})
    assert (form["model"], form["sha256"]) == ("m", hashlib.sha256(SMALL_CSV).hexdigest())
    assert form["stored_sha256"] == raw["stored_sha256"]


@pytest.mark.parametrize(
    ("sent", "says"),
    [
        ({"files": {"file": SMALL_CSV, "other": SMALL_CSV}}, "one file"),
        ({"files": {"file": SMALL_CSV}, "data": {"model": ["a", "b"]}}, "'model' twice"),
        ({"files": {"file": SMALL_CSV}, "data": {"modle": "a"}}, "modle"),
        ({"content": b"--x\r\n\r\ng,h", "headers": {"Content-Type": "multipart/form-data; boundary=x"}}, "cut off"),
        ({"content": SMALL_CSV, "params": {"encoding": "klingon"}}, "not an encoding"),
        ({"content": SMALL_CSV, "params": {"delimiter": "::"}}, "one punctuation mark"),
    ],
)
def test_a_wrong_form_or_option_is_refused(sqlite_api, sent, says):
    response = sqlite_api.post("/v1/batches", **sent)
    assert (response.is_client_error, says in response.json()["detail"]) == (True, True), response.text


def test_the_suggested_spec_runs_and_justifies_nothing(sqlite_api):
    batch = sqlite_api.upload(BERKELEY_CSV)
    draft = sqlite_api.get(f"/v1/batches/{batch['id']}/suggested-spec").json()
    assert draft["spec"]["context_schema"] == {
        "decision": {"column": "admitted"},
        "positive_is": "favourable",
        "count": "people",
        "protected": [{"column": "sex", "role": "sex"}],
        "contexts": [{"column": "department"}],
    }
    assert draft["values"]["sex"] == ["female", "male"]
    assert sqlite_api.audit(spec=draft["spec"], batch_ids=[batch["id"]])["result"]["data"]["people"] == 4526


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """The kernel refuses each of its processes more than 1 GB of data."""
    with Deployment(tmp_path_factory.mktemp("capped"), memory_limit_bytes=GIGABYTE, max_json_bytes=1000) as deployment:
        deployment.serve("--no-worker", launcher=["prlimit", f"--data={GIGABYTE}"])
        yield deployment


def assert_unharmed(deployment, api, files_before):
    assert api.listed("/v1/batches") == []
    assert eventually(lambda: deployment.stored_files() == files_before)
    assert api.upload(SMALL_CSV)["rows"] == 4


BAD_FILES = {
    "truncated Parquet": (lambda: parquet({"n": range(100_000)})[:-1000], 422, "unreadable_file"),
    "ragged rows": (lambda: b"g,h\n" + b"a,1\n" * 10**6 + b"b,0,5\n" + b"a,1\n" * 10**6, 422, "ragged_rows"),
    "10 GB of gzip": (lambda: gzip.compress(b"a,1\n" * 2**22) * 640, 413, "limit_exceeded"),
    "deep JSON": (lambda: b'[{"g":' + b"[" * 10**6 + b"]" * 10**6 + b"}]", 422, "limit_exceeded"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_leaves_nothing_behind(capped, name):
    make, status, code = BAD_FILES[name]
    api, before = capped.keyed_client(), capped.stored_files()
    response = api.post("/v1/batches", content=make())
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert_unharmed(capped, api, before)


def begin_upload(api, length):
    address = urlsplit(api.url)
    connection = socket.create_connection((address.hostname, address.port), timeout=60)
    head = f"POST /v1/batches HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {api.key}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode() + SMALL_CSV)
    return connection


def test_an_upload_that_is_cut_off_leaves_nothing_behind(capped):
    api, before = capped.keyed_client(), capped.stored_files()
    with begin_upload(api, 10**6):
        eventually(lambda: capped.stored_files() != before)
    assert capped.server.wait_for(r'"status": ?400')
    assert_unharmed(capped, api, before)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(capped):
    with begin_upload(capped.keyed_client(), 3 * GIGABYTE) as connection, connection.makefile("rb") as answer:
        assert b" 413 " in answer.readline()


def test_too_many_inline_rows_are_pointed_to_batches(capped):
    rows = [{"g": "a", "h": 1}] * 100
    problem = capped.keyed_client().post("/v1/audits", json={"spec": SMALL_SPEC, "rows": rows}).json()
    assert (problem["status"], problem["limit"]) == (413, "EVENHAND_MAX_JSON_BYTES")
    assert "/v1/batches" in problem["detail"]
