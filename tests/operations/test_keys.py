import os
import subprocess
import sys
from datetime import timedelta

from sqlalchemy import update

from evenhand.server.db.database import Database
from evenhand.server.db.models import Key
from evenhand.server.ids import now
from evenhand.server.settings import Settings
from tests.operations.helpers import AUDIT, refusal
from tests.support.contract import DOCUMENT
from tests.support.deployment import ForkedDeployment
from tests.support.examples import SMALL_SPEC


def test_a_key_is_shown_once_and_stored_only_as_a_hash(service, api):
    made = api.created("/v1/keys", json={"scope": "write", "name": "ci"})
    me = service.client(made["secret"]).get("/v1/me").json()
    assert me == {"key_id": made["id"], "scope": "write", "projects": [api.project]}
    with service.db.read() as session:
        stored = str(vars(session.get_one(Key, made["id"])))
    shown = api.get("/v1/keys").text + api.get(f"/v1/keys/{made['id']}").text
    assert made["id"] in shown
    assert made["secret"][4:] not in stored + shown + service.server.log.read_text()


def test_a_key_works_until_it_expires(service, api):
    made = api.created("/v1/keys", json={"scope": "read", "expires_at": (now() + timedelta(hours=1)).isoformat()})
    client = service.client(made["secret"])
    assert client.get("/v1/me").status_code == 200
    with service.db.write() as session:
        session.execute(update(Key).filter_by(id=made["id"]).values(expires_at=now()))
    assert refusal(client.get("/v1/me")) == (401, "unauthorized")
    assert refusal(api.post("/v1/keys", json={"scope": "read", "expires_at": "2001-01-01"})) == (422, "invalid_request")


def test_a_portals_key_reads_its_projects_and_no_other(service):
    teams = [service.keyed_client() for _ in range(3)]
    audits = [team.audit(**AUDIT, model="m")["id"] for team in teams]
    portal = service.keyed_client("read", [team.project for team in teams[:2]])
    assert [portal.get(f"/v1/audits/{audit}").status_code for audit in audits] == [200, 200, 404]
    assert [audit["id"] for audit in portal.listed("/v1/audits")] == [audits[1], audits[0]]
    assert [audit["id"] for audit in portal.listed("/v1/audits", project=teams[1].project)] == [audits[1]]
    assert {model["project"] for model in portal.listed("/v1/models")} == {team.project for team in teams[:2]}
    key_id = portal.get("/v1/me").json()["key_id"]
    assert [len(team.listed("/v1/log", resource=key_id, action="create")) for team in teams] == [1, 1, 0]


def test_a_read_key_is_not_shown_the_cell_that_an_error_quotes(on_sqlite, sqlite_api):
    failed = sqlite_api.audit(spec=SMALL_SPEC, rows=[{"g": "a", "h": 0.987654321}], model="m")
    reader = on_sqlite.keyed_client("read", [sqlite_api.project])
    for path in (f"/v1/audits/{failed['id']}", "/v1/audits", "/v1/models"):
        assert "987654321" in sqlite_api.get(path).text
        assert "score_as_decision" in reader.get(path).text
        assert "987654321" not in reader.get(path).text
    below = [path for path in DOCUMENT["paths"] if path.startswith("/v1/audits/{id}/")]
    assert not [path for path in below if "987654321" in reader.get(path.format(id=failed["id"])).text]


def test_the_commands_say_which_database_they_work_on(tmp_path):
    listed = ForkedDeployment(tmp_path).command("keys", "list")
    assert (listed.stdout, str(tmp_path / "data/evenhand.db") in listed.stderr) == ("", True)
    remote = Database(Settings(database_url="postgresql://me:hidden@127.0.0.1/audits?password=hidden"))
    assert remote.whereabouts == "the PostgreSQL database audits on 127.0.0.1"


def test_only_a_read_key_may_cover_several_projects(tmp_path):
    refused = ForkedDeployment(tmp_path).command("keys", "create", "--project=a", "--project=b", "--scope=write")
    assert (refused.returncode, refused.stdout, "scope read" in refused.stderr) == (2, "", True)


def test_no_key_is_made_in_a_folder_that_has_no_database(tmp_path):
    def run(*arguments):
        unset = {name: value for name, value in os.environ.items() if not name.startswith("EVENHAND_")}
        command = [sys.executable, "-m", "evenhand", *arguments]
        return subprocess.run(command, env=unset, cwd=tmp_path, capture_output=True, text=True, check=False)

    refused = run(*(create := ("keys", "create", "--project=a", "--scope=admin")))
    assert (refused.returncode, refused.stdout, "EVENHAND_DATA_DIR" in refused.stderr) == (2, "", True)
    assert not list(tmp_path.iterdir())
    assert (run("migrate").returncode, run(*create).returncode) == (0, 0)
