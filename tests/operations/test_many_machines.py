"""Two APIs and two workers that share nothing but PostgreSQL and a bucket, all started at one moment."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from obstore.store import LocalStore, S3Store

from tests.operations.helpers import (
    AUDIT,
    CREDENTIALS,
    gauge,
    has_the_right_figure,
    log_lines,
    readiness,
    refusal,
    run_step,
    working,
)
from tests.support.deployment import WAIT, Api, ForkedDeployment
from tests.support.examples import SMALL_CSV, SMALL_SPEC


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, postgres, aws):
    folder = tmp_path_factory.mktemp("fleet")
    with ForkedDeployment(folder, aws, database_url=postgres.new_database(), storage_url="s3://audits/rows") as fleet:
        servers = [fleet.serve("--no-worker", data_dir=folder / f"api{place}") for place in range(2)]
        workers = [fleet.start("worker", data_dir=folder / f"worker{place}") for place in range(2)]
        assert all([*map(working, workers), *(server.url for server in servers)])
        yield fleet


@pytest.fixture
def apis(fleet):
    second = fleet.keyed_client()
    with Api(fleet.processes[0].url, second.key, second.project) as first:
        yield first, second


def store(s3, url):
    return S3Store.from_url(url, endpoint=s3.url, client_options={"allow_http": True}, **CREDENTIALS)


def sync(source, target):
    for found in source.list().collect():
        target.put(found["path"], source.get(found["path"]).bytes())


def objects(s3, project):
    return re.findall(r"<Key>(.+?)</Key>", s3.get("/audits", params={"prefix": f"rows/{project}/"}).text)


def test_they_all_start_and_share_the_work(fleet, apis, metadata_service):
    first, second = apis
    assert [readiness(api) for api in apis] == ["ready"] * 2
    assert gauge(first, "evenhand_workers") == 2
    batch = first.upload(SMALL_CSV)["id"]
    queued = [second.post("/v1/audits", json={"spec": SMALL_SPEC, "batch_ids": [batch]}) for _ in range(30)]
    assert all(has_the_right_figure(first.ended(answer.json()["id"])) for answer in queued)
    assert all(worker.wait_for("An audit ended") for worker in fleet.processes[2:])
    assert not [line for process in fleet.processes for line in log_lines(process) if line["level"] == "error"]
    with pytest.raises(BlockingIOError):
        metadata_service.accept()


def test_one_idempotency_key_sent_to_both_makes_one_audit(s3, apis):
    def send(api):
        return api.post("/v1/audits", json=AUDIT, headers={"Idempotency-Key": "once"}).json()["id"]

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(send, apis))) == 1
    assert len(apis[0].listed("/v1/audits")) == len(objects(s3, apis[0].project)) == 1


def test_erasure_empties_the_bucket_and_verify_tells_it_from_a_loss(s3, apis):
    first, second = apis
    erased, lost = first.audit(**AUDIT), first.audit(**AUDIT)
    assert second.created(f"/v1/audits/{erased['id']}/verify", headers=WAIT)["matches"] is True
    second.delete(f"/v1/batches/{erased['batch_ids'][0]}")
    (left,) = objects(s3, first.project)
    store(s3, "s3://audits").delete(left)
    reasons = [first.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)["reason"] for audit in (erased, lost)]
    assert reasons == ["batch_erased", "batch_missing"]


def test_a_backup_restores_into_another_bucket_or_a_folder_and_its_audits_verify(tmp_path, postgres, s3, fleet, apis):
    audit, erased = (apis[0].audit(**AUDIT) for _ in range(2))
    apis[0].delete(f"/v1/batches/{erased['batch_ids'][0]}")
    run_step(fleet, "Back up PostgreSQL", backup := tmp_path / "backup", without="cp -R")
    sync(store(s3, "s3://audits/rows"), copy := LocalStore(backup / "batches", mkdir=True))

    s3.put("/restored").raise_for_status()
    sync(copy, store(s3, "s3://restored/other/prefix"))
    for place, url in enumerate(["s3://restored/other/prefix", None]):
        settings = {"database_url": postgres.new_database(), "storage_url": url}
        with ForkedDeployment(tmp_path / str(place), fleet.variables, **settings) as new:
            run_step(new, "Restore PostgreSQL", backup, without="cp -R" if url else None)
            new.serve()
            api = new.client(apis[0].key)
            assert api.ended(audit["id"]) == audit
            verified = [api.created(f"/v1/audits/{each['id']}/verify", headers=WAIT) for each in (audit, erased)]
            assert [(found["matches"], found["reason"]) for found in verified] == [
                (True, None),
                (False, "batch_erased"),
            ]


def test_without_its_bucket_the_service_is_not_ready(s3, apis):
    api = apis[0]
    s3.post("/moto-api/reset").raise_for_status()
    try:
        assert refusal(api.post("/v1/batches", content=SMALL_CSV)) == (503, "storage_unavailable")
        assert readiness(api) == "storage_unavailable"
    finally:
        s3.put("/audits").raise_for_status()
    assert has_the_right_figure(api.audit(**AUDIT))
