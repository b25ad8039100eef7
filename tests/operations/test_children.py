"""The process that computes an audit: stopping it, losing it, and holding it to its limits."""

import hashlib
import subprocess
import sys

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sqlalchemy import text, update

from evenhand.server.db import models
from evenhand.server.features.audits.jobs import MOST_CHILD_DEATHS, MOST_STARTS
from tests.operations.helpers import AUDIT, HeldBatch, has_the_right_figure, is_alive, refusal, stored_path
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.examples import SMALL_CSV, SMALL_SPEC
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    settings = {"memory_limit_bytes": 400 * 2**20, "takeover_seconds": 2}
    with ForkedDeployment(tmp_path_factory.mktemp("children"), **settings) as deployment:
        deployment.serve()
        yield deployment


@pytest.fixture
def api(deployment):
    return deployment.keyed_client()


def test_cancelling_ends_the_process(deployment, api):
    with HeldBatch(deployment, api) as held:
        audit, child = held.start_audit(), held.reader(deployment.server)
        assert api.post(f"/v1/audits/{audit}/cancel").json()["status"] == "cancelled"
        eventually(lambda: not is_alive(child))
    assert (api.ended(audit)["status"], api.ended(audit)["result"]) == ("cancelled", None)
    finished = api.audit(**AUDIT)["id"]
    assert refusal(api.post(f"/v1/audits/{finished}/cancel")) == (409, "already_finished")


def test_erasing_its_batch_ends_the_process_and_fails_the_audit(deployment, api):
    with HeldBatch(deployment, api) as held:
        audit, child = held.start_audit(), held.reader(deployment.server)
        api.delete(f"/v1/batches/{held.id}")
        assert api.get(f"/v1/audits/{audit}").json()["error"]["code"] == "batch_erased"
        eventually(lambda: not is_alive(child))


def test_a_batch_erased_during_a_verification_is_reported_as_erased(deployment, api):
    audit = api.audit(**AUDIT)
    with HeldBatch(deployment, api, *audit["batch_ids"]) as held:
        verification = api.post(f"/v1/audits/{audit['id']}/verify").headers["Location"]
        child = held.reader(deployment.server)
        api.delete(f"/v1/batches/{held.id}")
        assert api.get(verification, headers=WAIT).json()["reason"] == "batch_erased"
        eventually(lambda: not is_alive(child))


def test_a_process_that_is_killed_once_is_started_again(deployment, api):
    with HeldBatch(deployment, api) as held:
        audit = held.start_audit()
        held.reader(deployment.server).kill()
    assert has_the_right_figure(api.ended(audit))


def test_an_audit_whose_process_keeps_dying_fails_alone(deployment, api):
    with HeldBatch(deployment, api) as held:
        audit, killed = held.start_audit(), []
        for _ in range(MOST_CHILD_DEATHS):
            killed.append(held.reader(deployment.server, *killed))
            killed[-1].kill()
        assert api.ended(audit)["error"]["code"] == "process_died"
    assert has_the_right_figure(api.audit(**AUDIT))


def test_an_audit_past_its_memory_fails_alone(deployment, api):
    batch = api.upload(SMALL_CSV)["id"]
    # Cells that unpack to a gigabyte, put in the batch's place since the same limit would stop their upload.
    cells = pa.DictionaryArray.from_arrays([0] * 1000, ["a" * 2**20])
    path = stored_path(deployment, batch)
    pq.write_table(pa.table({"g": cells, "h": ["1"] * 1000}), path, store_schema=False, dictionary_pagesize_limit=2**22)
    with deployment.db.write() as session:
        session.get_one(models.Batch, batch).stored_sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    error = api.audit(spec=SMALL_SPEC, batch_ids=[batch])["error"]
    assert (error["code"], error["limit"]) == ("memory_limit", "EVENHAND_MEMORY_LIMIT_BYTES")
    assert has_the_right_figure(api.audit(**AUDIT))


def test_an_audit_that_keeps_taking_its_worker_down_ends_as_failed(deployment, api):
    with HeldBatch(deployment, api) as held:
        audit = held.start_audit()
        held.reader(deployment.server)
        # As if this were the last start allowed, and the worker had gone down again.
        with deployment.db.write() as session:
            session.execute(update(models.Audit).filter_by(id=audit).values(attempts=MOST_STARTS))
            session.execute(
                text("UPDATE workflow_status SET executor_id = 'gone' WHERE workflow_uuid = :id"), {"id": audit}
            )
        assert api.ended(audit)["error"]["code"] == "process_died"


def test_the_child_that_read_an_upload_retires_and_its_death_is_not_blamed_on_the_next(tmp_path):
    def children():
        forkers = psutil.Process(deployment.server.pid).children()
        return [child for forker in forkers for child in forker.children() if is_alive(child)]

    with ForkedDeployment(tmp_path) as deployment:
        deployment.serve("--no-worker")
        api = deployment.client()
        api.upload(SMALL_CSV)
        eventually(lambda: not children())
        api.upload(SMALL_CSV)
        for child in children():
            child.kill()
        assert api.upload(SMALL_CSV)["rows"] == 4


def test_an_audit_past_its_time_fails_alone(tmp_path):
    with ForkedDeployment(tmp_path, time_limit_seconds=3) as deployment:
        deployment.serve()
        api = deployment.client()
        with HeldBatch(deployment, api) as held:
            slow, child = held.start_audit(), held.reader(deployment.server)
            assert has_the_right_figure(api.audit(**AUDIT))
            error = api.ended(slow)["error"]
            eventually(lambda: not is_alive(child))
    assert (error["code"], error["limit"]) == ("time_limit", "EVENHAND_TIME_LIMIT_SECONDS")


def test_children_are_forked_with_the_engine_imported():
    code = "import sys, evenhand.server.preload; sys.exit('evenhand.core.engine' not in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
