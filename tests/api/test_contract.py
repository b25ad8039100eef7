import json
import re
import subprocess
import sys

import pytest

from evenhand.server.openapi import ROWS
from scripts.generate import ROOT, generated
from tests.support.contract import DOCUMENT
from tests.support.deployment import WAIT, ForkedDeployment

EXAMPLES = [
    (path, kind, example["value"])
    for path, operations in DOCUMENT["paths"].items()
    for kind, content in operations.get("post", {}).get("requestBody", {}).get("content", {}).items()
    for example in content.get("examples", {"": {"value": content.get("example")}}).values()
    if example["value"]
]


def test_generated_files_have_not_drifted():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `make generate`"


def test_the_service_serves_the_committed_document(sqlite_api):
    assert sqlite_api.get("/openapi.json").json() == DOCUMENT


@pytest.mark.parametrize(("path", "kind", "example"), EXAMPLES, ids=[path for path, _, _ in EXAMPLES])
def test_the_examples_run(sqlite_api, path, kind, example):
    if "batch_ids" in example:
        example = example | {"batch_ids": [sqlite_api.upload(json.dumps(ROWS))["id"]]}
    made = sqlite_api.created(path, headers=WAIT, **{"json" if kind.endswith("json") else "content": example})
    assert made.get("status", "succeeded") == "succeeded"


def test_the_docs_page_needs_no_other_host(sqlite_api):
    links = re.findall(r'(?:src|href)="([^"]+)"', sqlite_api.get("/docs").text)
    assert len(links) >= 2
    assert all(link.startswith("/") and sqlite_api.get(link).status_code == 200 for link in links)


def test_schemathesis_finds_no_crash_and_no_undocumented_answer(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    # With no worker, nothing is ever sent to the addresses that are made up for webhooks.
    with ForkedDeployment(tmp_path, rate_limit_per_minute=10**9, max_queued_audits=10**6) as deployment:
        deployment.serve("--no-worker")
        api = deployment.keyed_client()
        options = ["--url", api.url, "--header", f"Authorization: Bearer {api.key}", "--checks", checks, "--seed", "1"]
        options += ["--phases", "examples,fuzzing", "--max-examples", "10", "--suppress-health-check", "all"]
        # It would revoke its own key, or wait for audits that nothing runs.
        options += ["--exclude-operation-id", "revoke_key", "--generation-database", "none"]
        command = [sys.executable, "-m", "schemathesis.cli", "run", ROOT / "openapi/openapi.json", *options]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
    assert re.search(r"\d{3,} generated", run.stdout), run.stdout[-2000:]
