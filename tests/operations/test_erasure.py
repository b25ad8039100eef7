import subprocess
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
from alembic import command
from sqlalchemy import select, update

from evenhand.server.db import models
from evenhand.server.db.migrate import alembic_config
from evenhand.server.ids import first_id_at, microseconds, now
from tests.operations.helpers import AUDIT, refusal, stored_path
from tests.support.deployment import ForkedDeployment
from tests.support.examples import SMALL_CSV, SMALL_SPEC
from tests.support.postgres import find_binaries
from tests.support.released_tables import add_audit_inputs
from tests.support.waiting import eventually


def kept_anywhere(service, text):
    """In a file of the service, in its log, or in a table of PostgreSQL, the queue's included."""
    # By another process, since closing a file here would drop this one's locks on the SQLite database.
    if subprocess.run(["grep", "-rqsF", text, service.folder], check=False).returncode == 0:
        return True
    if url := service.settings.get("database_url"):
        return text.encode() in subprocess.check_output([find_binaries() / "pg_dump", url])
    return False


def test_erasure_removes_the_bytes_and_keeps_the_result(service, api):
    audit = api.audit(**AUDIT)
    (batch,) = audit["batch_ids"]
    assert stored_path(service, batch).exists()
    tombstone = api.delete(f"/v1/batches/{batch}").json()
    assert not [path for path in service.stored_files() if api.project in path.parts]
    assert (tombstone["rows"], tombstone["erased_at"] > tombstone["created_at"]) == (4, True)
    assert api.delete(f"/v1/batches/{batch}").json() == api.get(f"/v1/batches/{batch}").json() == tombstone
    assert api.ended(audit["id"]) == audit
    assert refusal(api.post("/v1/audits", json={"spec": SMALL_SPEC, "batch_ids": [batch]})) == (422, "batch_erased")
    assert refusal(api.get(f"/v1/batches/{batch}/suggested-spec")) == (410, "batch_erased")


def test_the_cells_that_an_error_quoted_are_kept_nowhere(service, api):
    # One error has the cell as its `value`, and the other lists cells in its `detail`.
    cells = [f"secret-{api.project}-{place}" for place in range(2)]
    scored = {"context_schema": {"score": {"column": "h"}, "protected": [{"column": "g"}]}}
    for spec, cell in zip((scored, SMALL_SPEC), cells, strict=True):
        audit = api.audit(spec=spec, rows=[{"g": "a", "h": cell}, {"g": "b", "h": "other"}])
        assert cell in audit["error"]["detail"]
        assert kept_anywhere(service, cell)
        assert cell not in service.server.log.read_text()
        api.delete(f"/v1/batches/{audit['batch_ids'][0]}")
        error = api.ended(audit["id"])["error"]
        assert (error["code"], error["column"], cell in str(error)) == (audit["error"]["code"], "h", False)
        eventually(lambda cell=cell: not kept_anywhere(service, cell))


def test_dropped_columns_and_refused_rows_are_kept_nowhere(service, api):
    cell = f"secret-{api.project}"
    batch = api.upload(f"g,h,name\na,1,{cell}\nb,0,{cell}\n", columns="g,h")
    assert pq.read_table(stored_path(service, batch["id"])).column_names == ["g", "h"]
    assert api.post("/v1/audits", json={"spec": SMALL_SPEC, "rows": [{"g": cell}]}).status_code == 422
    assert api.post("/v1/batches", content=f"g,g\n{cell},b\n").status_code == 422
    assert not kept_anywhere(service, cell)


def test_a_tombstone_keeps_times_only_to_the_hour(on_sqlite, sqlite_api):
    batch = sqlite_api.upload(b"g,at\na,2026-03-01T10:17:23Z\nb,2026-03-01T12:41:07Z\n")["id"]
    sqlite_api.delete(f"/v1/batches/{batch}")
    with on_sqlite.db.read() as session:
        times = session.scalars(select(models.BatchTimes).filter_by(batch_id=batch)).one()
    hours = [microseconds(datetime(2026, 3, 1, hour, tzinfo=UTC)) for hour in (10, 13)]
    assert [times.earliest, times.latest + 1] == hours


def test_retention_erases_what_is_older_and_only_that(tmp_path):
    with ForkedDeployment(tmp_path, retention_days=30) as deployment:
        deployment.serve()
        api = deployment.client()
        # A batch's id tells its age.
        young, old = (first_id_at("bat", now() - timedelta(days)) + "0" * 12 for days in (29.9, 30.1))
        for aged in (young, old):
            made = api.upload(SMALL_CSV)["id"]
            with deployment.db.write() as session:
                session.execute(update(models.Batch).filter_by(id=made).values(id=aged))
        eventually(lambda: deployment.stored_files() == {stored_path(deployment, young)})
        assert [(entry["actor"], entry["resource"]) for entry in api.listed("/v1/log", action="erase")] == [
            ("retention", old)
        ]


def test_erasure_removes_the_names_of_the_columns(service, api):
    name = f"secret-{api.project}"
    batch = api.upload(f"{name},h\na,1\nb,0\n", columns=f"{name},h")["id"]
    assert api.post("/v1/audits", json={"spec": SMALL_SPEC, "batch_ids": [batch]}).status_code == 422
    assert kept_anywhere(service, name)
    assert api.delete(f"/v1/batches/{batch}").json()["columns"] == []
    eventually(lambda: not kept_anywhere(service, name))


def test_batches_that_an_earlier_release_erased_lose_their_names_too(tmp_path, database_url):
    with ForkedDeployment(tmp_path, database_url=database_url) as deployment:
        deployment.serve("--no-worker")
        api, config = deployment.client(), alembic_config()
        erased, kept = (api.upload(SMALL_CSV, columns="g,h", delimiter=",") for _ in range(2))
        with deployment.db.writer.begin() as connection:
            connection.execute(update(models.Batch).filter_by(id=erased["id"]).values(erased_at=now()))
            config.attributes["connection"] = connection
            add_audit_inputs(connection)
            command.stamp(config, "0002")
            command.upgrade(config, "0003")
        tombstone = api.get(f"/v1/batches/{erased['id']}").json()
        assert (tombstone["columns"], tombstone["options"].get("columns")) == ([], None)
        assert (tombstone["options"]["delimiter"], api.get(f"/v1/batches/{kept['id']}").json()) == (",", kept)
