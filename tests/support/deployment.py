"""Real Evenhand processes over one database and one store."""

import os
import re
import subprocess
import sys
import uuid
from functools import cached_property

import httpx

from evenhand.schemas.access import NewKey
from evenhand.server.db.database import Database
from evenhand.server.features.keys.service import create_key, new_secret
from evenhand.server.settings import Settings
from tests.support.contract import check_response
from tests.support.forking import Forked
from tests.support.waiting import eventually

WAIT = {"Prefer": "wait=60"}


class Api(httpx.Client):
    """Every answer is checked against the OpenAPI document."""

    def __init__(self, url, key=None, project="default", checked=True):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        hooks = {"response": [check_response] if checked else []}
        # It is all plain HTTP, and loading the certificates would take longer than most tests.
        super().__init__(base_url=url, headers=headers, timeout=90, trust_env=False, verify=False, event_hooks=hooks)
        self.url, self.key, self.project = url, key, project

    def created(self, path, **request):
        response = self.post(path, **request)
        assert response.status_code == 201, response.text
        return response.json()

    def upload(self, content, **query):
        return self.created("/v1/batches", content=content, params=query)

    def audit(self, **body):
        """The audit, once it has ended."""
        return self.created("/v1/audits", json=body, headers=WAIT)

    def ended(self, audit_id):
        return self.get(f"/v1/audits/{audit_id}", headers=WAIT).json()

    def listed(self, path, **query):
        return self.get(path, params={"limit": 100} | query).json()["data"]


class _Logging:
    """A process whose output is in the file `log`."""

    def wait_for(self, pattern):
        def found():
            assert self.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return eventually(found)

    @cached_property
    def url(self):
        return self.wait_for(r"Evenhand is at (http://[^,]+),")[1]


class Process(_Logging, subprocess.Popen):
    def __init__(self, arguments, environment, log, launcher=()):
        self.log = log
        with log.open("w") as output:
            command = [*launcher, sys.executable, "-m", "evenhand", *arguments]
            super().__init__(command, env=environment, stdout=output, stderr=output)


class ForkedProcess(_Logging, Forked):
    def __init__(self, arguments, environment, log):
        self.log = log
        log.touch()
        super().__init__(arguments, environment, log, log)


class Deployment:
    """`settings` are named as the fields of Settings are, and `environment` holds any other variables."""

    def __init__(self, folder, environment=None, **settings):
        self.folder, self.processes, self._clients = folder, [], []
        folder.mkdir(parents=True, exist_ok=True)
        self.settings = {"data_dir": folder / "data"} | {
            name: value for name, value in settings.items() if value is not None
        }
        self.variables = environment or {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        for process in self.processes:
            process.kill()
            process.wait()
        if "db" in vars(self):
            self.db.engine.dispose()

    def environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("EVENHAND_", "AWS_"))}
        own = {f"EVENHAND_{name.upper()}": str(value) for name, value in (self.settings | settings).items()}
        return inherited | self.variables | own

    def start(self, *arguments, launcher=(), **settings):
        """Does not wait for it to be ready."""
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        self.processes.append(self._launch(arguments, self.environment(**settings), log, launcher))
        return self.processes[-1]

    def _launch(self, arguments, environment, log, launcher):
        return Process(arguments, environment, log, launcher)

    def serve(self, *arguments, port=0, **settings):
        self.server = self.start("serve", "--port", str(port), *arguments, **settings)
        return self.server

    def command(self, *arguments, **settings):
        command = [sys.executable, "-m", "evenhand", *map(str, arguments)]
        return subprocess.run(command, env=self.environment(**settings), capture_output=True, text=True, check=False)

    @cached_property
    def db(self):
        return Database(Settings(data_dir=self.settings["data_dir"], database_url=self.settings.get("database_url")))

    def client(self, key=None, project="default", checked=True):
        self._clients.append(Api(self.server.url, key, project, checked))
        return self._clients[-1]

    def keyed_client(self, scope="admin", projects=None):
        """With a new key; by default for a project of its own, which keeps tests on one server apart."""
        projects, secret = projects or [f"p{uuid.uuid4().hex[:12]}"], new_secret()
        client = self.client(secret, projects[0])
        with self.db.write() as session:
            create_key(session, "test", projects, NewKey(scope=scope), secret)
        return client

    def stored_files(self):
        """Batches and scratch files, without the locks."""
        folders = (self.settings["data_dir"] / name for name in ("batches", "scratch"))
        return {path for folder in folders for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


class ForkedDeployment(Deployment):
    """Its processes start in a fraction of the time. Their memory says nothing of a real one's."""

    def _launch(self, arguments, environment, log, launcher):
        assert not launcher
        return ForkedProcess(arguments, environment, log)

    def command(self, *arguments, **settings):
        outputs = [self.folder / f"{uuid.uuid4().hex}.{stream}" for stream in ("out", "err")]
        code = Forked(list(map(str, arguments)), self.environment(**settings), *outputs).wait()
        return subprocess.CompletedProcess(arguments, code, *(path.read_text() for path in outputs))
