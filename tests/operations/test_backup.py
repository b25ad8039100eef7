"""Runs the commands that docs/operations.md gives."""

import shutil

from tests.operations.helpers import AUDIT, HeldBatch, has_the_right_figure, run_step
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.examples import BERKELEY_CSV, BERKELEY_SPEC


def test_a_live_backup_restores_into_an_empty_place_and_its_audits_verify(tmp_path, request, database_url):
    database, backup = "PostgreSQL" if database_url else "SQLite", tmp_path / "backup"
    with ForkedDeployment(tmp_path / "old", database_url=database_url) as old:
        old.serve()
        key = old.client().created("/v1/keys", json={"scope": "admin"})["secret"]
        api = old.client(key)
        audits = [api.audit(**AUDIT), api.audit(spec=BERKELEY_SPEC, batch_ids=[api.upload(BERKELEY_CSV)["id"]])]
        signing_key = api.get("/v1/signing-key").text
        with HeldBatch(old, api) as held:
            running = held.start_audit()
            child = held.reader(old.server)
            child.suspend()
        try:
            run_step(old, f"Back up {database}", backup)
        finally:
            child.kill()
    shutil.rmtree(old.folder)

    empty = request.getfixturevalue("postgres").new_database() if database_url else None
    with ForkedDeployment(tmp_path / "new", database_url=empty, takeover_seconds=1) as new:
        run_step(new, f"Restore {database}", backup)
        new.serve()
        api = new.client(key)
        assert new.client().get("/v1/audits").status_code == 401
        assert api.get("/v1/signing-key").text == signing_key
        for audit in audits:
            assert api.ended(audit["id"]) == audit
            assert api.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)["matches"] is True
        assert has_the_right_figure(api.ended(running))
