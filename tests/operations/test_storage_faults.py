"""An S3 store that lacks the bucket, lacks the object, or refuses us."""

import re
import uuid

import pytest

from evenhand.server.db import models
from tests.operations.helpers import AUDIT, has_the_right_figure, readiness, refusal
from tests.support.deployment import ForkedDeployment
from tests.support.examples import SMALL_CSV, SMALL_SPEC
from tests.support.waiting import eventually


@pytest.fixture
def bucket(s3):
    s3.put(name := f"/b{uuid.uuid4().hex}").raise_for_status()
    return name


@pytest.fixture
def serve(tmp_path, aws, bucket):
    with ForkedDeployment(tmp_path, aws, storage_url=f"s3:/{bucket}", worker_slots=1) as deployment:

        def start(**settings):
            deployment.serve(**settings)
            return deployment, deployment.client()

        yield start


def objects(s3, bucket):
    paths = [f"{bucket}/{key}" for key in re.findall(r"<Key>(.+?)</Key>", s3.get(bucket).text)]
    return {path: s3.get(path).content for path in paths}


def take_away(s3, bucket):
    """Returns a function that brings the bucket back as it was."""
    kept = objects(s3, bucket)
    for path in (*kept, bucket):
        s3.delete(path).raise_for_status()
    return lambda: [s3.put(path, content=content).raise_for_status() for path, content in {bucket: b"", **kept}.items()]


def deny_reading(s3, bucket, path):
    rule = {"Effect": "Deny", "Principal": "*", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{path[1:]}"}
    s3.put(f"{bucket}?policy", json={"Version": "2012-10-17", "Statement": [rule]}).raise_for_status()


def queue(api, batch):
    return api.post("/v1/audits", json={"spec": SMALL_SPEC, "batch_ids": [batch]}).json()["id"]


def test_erasure_does_not_take_a_missing_bucket_for_success(s3, bucket, serve):
    deployment, api = serve()
    batch = api.upload(SMALL_CSV)["id"]
    bring_back = take_away(s3, bucket)
    assert refusal(api.delete(f"/v1/batches/{batch}")) == (503, "storage_unavailable")
    assert readiness(api) == "storage_unavailable"
    with deployment.db.read() as session:
        assert session.get(models.PendingBlob, session.get_one(models.Batch, batch).storage_key)
    bring_back()
    eventually(lambda: not objects(s3, bucket))


def test_an_audit_waits_for_a_missing_bucket_but_not_for_a_missing_object(s3, bucket, serve):
    deployment, api = serve()
    batch = api.upload(SMALL_CSV)["id"]
    bring_back = take_away(s3, bucket)
    audit = queue(api, batch)
    deployment.server.wait_for("Waiting for the storage")
    bring_back()
    assert has_the_right_figure(api.ended(audit))
    s3.delete(*objects(s3, bucket))
    assert api.ended(queue(api, batch))["error"]["code"] == "batch_missing"


def test_refused_audits_hold_no_slot_and_go_on_once_they_may(s3, bucket, serve):
    _, api = serve()
    batch = api.upload(SMALL_CSV)["id"]
    deny_reading(s3, bucket, *objects(s3, bucket))
    refused = [queue(api, batch) for _ in range(8)]
    assert has_the_right_figure(api.audit(**AUDIT))
    assert {api.get(f"/v1/audits/{audit}").json()["status"] for audit in refused} <= {"queued", "running"}
    s3.delete(f"{bucket}?policy").raise_for_status()
    assert all(has_the_right_figure(api.ended(audit)) for audit in refused)


def test_a_lasting_refusal_ends_the_audit_and_names_the_permissions(s3, bucket, serve):
    _, api = serve(storage_wait_seconds=1)
    batch = api.upload(SMALL_CSV)["id"]
    deny_reading(s3, bucket, f"{bucket}/*")
    error = api.ended(queue(api, batch))["error"]
    assert (error["code"], "s3:ListBucket" in error["detail"]) == ("storage_refused", True)
    assert readiness(api) == "storage_refused"
