"""Workers that vanish or are told to stop, and a database that goes away."""

import signal

import pytest
from sqlalchemy import delete, select

from evenhand.server.db import models
from tests.operations.helpers import (
    AUDIT,
    HeldBatch,
    gauge,
    has_the_right_figure,
    is_alive,
    log_lines,
    readiness,
    refusal,
    working,
)
from tests.support.deployment import ForkedDeployment
from tests.support.postgres import Postgres
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def cluster(postgres):
    """Not the one that other tests share, since it is stopped."""
    with Postgres() as own:
        yield own


@pytest.fixture(scope="module")
def shared(tmp_path_factory, cluster):
    folder = tmp_path_factory.mktemp("outages")
    settings = {"storage_url": folder / "batches", "takeover_seconds": 2, "cors_origins": "http://portal"}
    with ForkedDeployment(folder, database_url=cluster.new_database(), **settings) as deployment:
        deployment.serve("--no-worker")
        yield deployment


@pytest.fixture
def start_worker(shared, tmp_path):
    """Each has a folder of its own, as on another machine."""
    started = []

    def start(**settings):
        started.append(shared.start("worker", data_dir=tmp_path / str(len(started)), **settings))
        return working(started[-1])

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


def starts(deployment, audit_id):
    with deployment.db.read() as session:
        return session.scalar(select(models.Audit.attempts).filter_by(id=audit_id))


def test_an_audit_passes_from_worker_to_worker_until_one_drains_it(shared, start_worker):
    api, frozen = shared.client(), start_worker()
    with HeldBatch(shared, api) as held:
        audit, orphan = held.start_audit(), held.reader(frozen)
        hasty = start_worker(drain_seconds=0)
        assert starts(shared, audit) == 1

        frozen.send_signal(signal.SIGSTOP)
        held.reader(hasty)
        frozen.kill()
        eventually(lambda: not is_alive(orphan))

        hasty.terminate()
        assert hasty.wait(60) == 0
        # A recovery that fails halfway leaves a job whose worker has no row.
        with shared.db.write() as session:
            session.execute(delete(models.Heartbeat))
        patient = start_worker()
        held.reader(patient)

        patient.terminate()
        patient.wait_for('"message": "Draining"')
        assert patient.poll() is None
    assert patient.wait(60) == 0
    assert has_the_right_figure(api.get(f"/v1/audits/{audit}").json())
    assert starts(shared, audit) == 3


def test_the_service_outlasts_its_database(cluster, shared, start_worker):
    api, worker = shared.client(), start_worker()
    with HeldBatch(shared, api) as held:
        audit, child = held.start_audit(), held.reader(worker)
        cluster.stop()
    try:
        eventually(lambda: not is_alive(child))
        worker.wait_for("Waiting out a fault")
        refused = api.post("/v1/audits", json=AUDIT, headers={"Origin": "http://portal"})
        assert refusal(refused) == (503, "database_unavailable")
        assert {"retry-after", "access-control-allow-origin"} <= set(refused.headers)
        assert (readiness(api), api.get("/healthz").status_code) == ("database_unavailable", 200)
        assert gauge(api, "evenhand_database_up") == 0
    finally:
        cluster.start()
    eventually(lambda: readiness(api) == "ready")
    assert has_the_right_figure(api.ended(audit))
    assert starts(shared, audit) == 1, "the result was kept, not computed again"
    assert has_the_right_figure(api.audit(**AUDIT))
    assert "warning" in {line["level"] for line in log_lines(worker)}


def test_sigterm_lets_a_request_and_an_audit_end(tmp_path):
    with ForkedDeployment(tmp_path) as deployment:
        server, api = deployment.serve(), deployment.client()

        def slowly():
            yield b"g,h\n"
            eventually(lambda: any(path.name == "upload" for path in deployment.stored_files()))
            server.terminate()
            eventually(lambda: readiness(deployment.client()) != "ready")
            yield b"a,1\n"

        with HeldBatch(deployment, api) as held:
            audit = held.start_audit()
            assert api.upload(slowly())["rows"] == 1
            assert server.poll() is None
        assert server.wait(60) == 0
        with deployment.db.read() as session:
            assert session.get_one(models.Audit, audit).status == "succeeded"
        assert not list((tmp_path / "data/scratch").glob("proc_*"))
