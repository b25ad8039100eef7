"""A client that openapi-python-client makes from the committed document."""

import importlib
import subprocess
import sys

from tests.operations.helpers import AUDIT
from tests.support.examples import EXAMPLES, SMALL_SPEC


def test_it_sends_a_spec_lists_specs_and_runs_an_audit(sqlite_api, tmp_path, monkeypatch):
    (config := tmp_path / "config.yaml").write_text("post_hooks: []")
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--meta", "none", "--config", config]
    command += ["--path", EXAMPLES.parent / "openapi/openapi.json", "--output-path", tmp_path / "generated"]
    said = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Unable to" not in said.stdout + said.stderr
    monkeypatch.syspath_prepend(tmp_path)

    def module(name):
        return importlib.import_module(f"generated.{name}")

    models, spec = module("models"), SMALL_SPEC | {"name": "s", "metrics": [{"id": "demographic_parity"}]}
    with module("client").AuthenticatedClient(
        sqlite_api.url, sqlite_api.key, httpx_args={"trust_env": False}
    ) as client:
        stored = module("api.specs.create_spec").sync(client=client, body=models.Spec.from_dict(spec))
        assert [listed.id for listed in module("api.specs.list_specs").sync(client=client).data] == [stored.id]
        body = models.NewAudit.from_dict({"spec_id": stored.id, "rows": AUDIT["rows"]})
        answer = module("api.audits.create_audit").sync_detailed(client=client, body=body, prefer="wait=60")
    assert answer.headers["Location"] == f"/v1/audits/{answer.parsed.id}"
    assert answer.parsed.result.measurements[0].value == 0.5
