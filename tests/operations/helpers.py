"""Ways to catch an audit in the middle of its work, and to look at what a service keeps."""

import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from evenhand.server.db import models
from tests.support.examples import SMALL_CSV, SMALL_ROWS, SMALL_SPEC
from tests.support.postgres import find_binaries
from tests.support.waiting import eventually

AUDIT = {"spec": SMALL_SPEC, "rows": SMALL_ROWS}
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "eu-west-1"}
MANUAL = Path(__file__).parents[2] / "docs/operations.md"


def refusal(answer):
    return answer.status_code, answer.json()["code"]


def has_the_right_figure(audit):
    """In the small example, group a is selected always and group b half of the time."""
    return audit["status"] == "succeeded" and audit["result"]["measurements"][0]["value"] == 0.5


def stored_path(deployment, batch_id):
    with deployment.db.read() as session:
        key = session.get_one(models.Batch, batch_id).storage_key
    return deployment.settings.get("storage_url", deployment.settings["data_dir"] / "batches") / key


def log_lines(process):
    """Every line is JSON, but for the one that tells a person where the service is."""
    whole_lines = process.log.read_text().split("\n")[:-1]
    return [json.loads(line) for line in whole_lines if not line.startswith("Evenhand is at")]


def working(worker):
    worker.wait_for('"message": "Working"')
    return worker


def readiness(api):
    with suppress(httpx.TransportError):
        return api.get("/readyz").json().get("code", "ready")
    return "gone"


def gauge(api, sample):
    return float(re.search(rf"^{re.escape(sample)} (\S+)$", api.get("/metrics").text, re.MULTILINE)[1])


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def run_step(deployment, title, backup, without=None):
    """A script of the manual, less the lines that start with `without`."""
    (script,) = re.findall(rf"```sh\n(# {title}\n.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    script = re.sub(rf"(?m)^{without} .*", "", script) if without else script
    path = os.pathsep.join(map(str, filter(None, [find_binaries(), os.environ["PATH"]])))
    subprocess.run(["sh", "-euc", script], env=deployment.environment() | {"BACKUP": backup, "PATH": path}, check=True)


class HeldBatch:
    """Its file is swapped for a named pipe, so whatever reads it waits, at no cost, until the block is left."""

    def __init__(self, deployment, api, batch_id=None):
        self._api, self.id = api, batch_id or api.upload(SMALL_CSV)["id"]
        self._path = stored_path(deployment, self.id)

    def __enter__(self):
        self._aside = self._path.rename(self._path.with_suffix(".aside"))
        os.mkfifo(self._path)
        self._pipe = os.open(self._path, os.O_RDWR)
        return self

    def __exit__(self, *_):
        self._aside.replace(self._path)
        os.write(self._pipe, self._path.read_bytes())
        os.close(self._pipe)

    def start_audit(self):
        made = self._api.post("/v1/audits", json={"spec": SMALL_SPEC, "batch_ids": [self.id]}).json()["id"]
        eventually(lambda: self._api.get(f"/v1/audits/{made}").json()["status"] != "queued")
        return made

    def reader(self, process, *earlier):
        """The child that is held, once there is one. Children are forked by a child of the service."""
        if not Path("/proc/self/fd").exists():
            pytest.skip("finding the process that reads a pipe needs Linux")
        service = psutil.Process(process.pid)
        return eventually(lambda: [c for c in service.children(True) if c not in earlier and self._is_read_by(c)])[0]

    def _is_read_by(self, child):
        with suppress(OSError):
            held = os.fstat(self._pipe)
            return any(os.path.samestat(file.stat(), held) for file in Path(f"/proc/{child.pid}/fd").iterdir())
        return False
