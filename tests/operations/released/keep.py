"""Keeps what this release stores, in a folder named for its version. Run it once, when releasing:

python -m tests.operations.released.keep
"""

import json
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import update

from evenhand import __version__
from evenhand.schemas.access import NewKey
from evenhand.server.db.models import Webhook
from evenhand.server.features.keys.service import create_key
from tests.support.deployment import WAIT, Deployment
from tests.support.examples import SMALL_CSV, SMALL_ROWS, SMALL_SPEC
from tests.support.postgres import Postgres, find_binaries

KEY = "for-this-test-alone"
# As a spreadsheet saves it, since a batch keeps its cells as text, with notes on how to read them.
PREDICTIONS = "id;day;sex;age;risk\n" + "".join(
    f"{n:03};{13 + n % 2}/03/2025;{'female' if n < 8 else 'male'};{20 + n % 4 * 10};0,{8 if n in range(6, 14) else 3}\n"
    for n in range(16)
)
LABELS = "id,repaid\n" + "".join(f"{n:03},{'yes' if n % 3 else 'no'}\n" for n in range(16))
SPEC = {
    "name": "lending",
    "context_schema": {
        "id": "id",
        "time": "day",
        "score": {"column": "risk", "threshold": 0.5},
        "label": {"column": "repaid"},
        "protected": [{"column": "sex", "reference": "male"}],
        "contexts": [{"column": "age", "bins": [35], "justification": "The terms differ by age."}],
    },
    "metrics": ["demographic_parity", "equal_opportunity"],
    "policy": [{"metric": "demographic_parity", "context": ["age"], "max": 0.1}],
}


def fill(deployment):
    """One of everything, and what the API says of each, by its path."""
    deployment.serve()
    assert deployment.server.url
    with deployment.db.write() as session:
        create_key(session, "test", ["lending"], NewKey(scope="admin"), KEY)
    api = deployment.client(KEY)
    batches = [api.upload(PREDICTIONS, model="m"), api.upload(LABELS, model="m", kind="labels"), api.upload(SMALL_CSV)]
    api.delete(f"/v1/batches/{batches[-1]['id']}")
    spec = api.created("/v1/specs", json=SPEC)
    weekly = {"schedule": "@weekly", "window": "P7D", "paused": True}
    monitor = api.created("/v1/monitors", json={"spec_id": spec["id"], "model": "m", **weekly})
    audit = api.created(f"/v1/monitors/{monitor['id']}/run", json={"at": "2025-03-16T00:00:00Z"}, headers=WAIT)
    verification = api.created(f"/v1/audits/{audit['id']}/verify", headers=WAIT)
    hook = api.created("/v1/webhooks", json={"url": "http://127.0.0.1", "events": ["monitor.error"], "paused": True})
    with deployment.db.write() as session:
        session.execute(update(Webhook).values(secret="unused"))
    made = {"specs": spec, "monitors": monitor, "audits": audit, "verifications": verification, "webhooks": hook}
    paths = [f"/v1/{kind}/{found['id']}" for kind, found in [*made.items(), *(("batches", one) for one in batches)]]
    answers = {path: api.get(path).json() for path in [*paths, f"/v1/monitors/{monitor['id']}/series"]}
    review = {"decision": "approved", "reviewer": "The board", "note": "Seen."}
    api.created(reviews := f"/v1/audits/{audit['id']}/reviews", json=review)
    answers[reviews] = api.get(reviews).json()
    stop(deployment.server)

    deployment.serve("--no-worker")
    deployment.client(KEY).post("/v1/predictions?model=left waiting", json=SMALL_ROWS).raise_for_status()
    deployment.client(KEY).post("/v1/audits", json={"spec": SMALL_SPEC, "rows": SMALL_ROWS, "model": "left queued"})
    stop(deployment.server)
    return answers


def stop(server):
    server.terminate()
    server.wait()


def keep_evidence(deployment, answers, kept):
    deployment.serve("--no-worker")
    api, audit = deployment.client(KEY), next(path for path in answers if path.startswith("/v1/audits/"))
    (kept / "evidence.zip").write_bytes(api.get(f"{audit}/evidence", params={"rows": True}).content)
    (kept / "evidence.pem").write_bytes(api.get("/v1/signing-key").content)
    stop(deployment.server)


def keep(kept, database_url=None):
    kept.mkdir()
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(Path(folder), webhook_allow_private=True, database_url=database_url) as deployment,
    ):
        (kept / "answers.json").write_text(json.dumps(answers := fill(deployment)) + "\n", encoding="utf-8")
        data = deployment.settings["data_dir"]
        shutil.copytree(data / "batches", kept / "batches")
        if database_url:
            dump = subprocess.check_output(
                [program("pg_dump"), "--no-owner", "--no-privileges", database_url], text=True
            )
        else:
            keep_evidence(deployment, answers, kept)
            with closing(sqlite3.connect(data / "evenhand.db")) as database:
                dump = "\n".join(database.iterdump()) + "\n"
        (kept / "evenhand.sql").write_text(dump, encoding="utf-8")


def program(name):
    return Path(find_binaries(), name)


def main():
    keep(kept := Path(__file__).with_name(__version__))
    with Postgres() as postgres:
        keep(kept / "postgresql", postgres.new_database())


if __name__ == "__main__":
    main()
