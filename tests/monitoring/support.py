import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa

from evenhand.core import engine
from evenhand.core.counting.pieces import Source
from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.spec import Spec
from tests.support.deployment import WAIT
from tests.support.in_memory import source_of

GAP = {"metric": "demographic_parity", "max": 0.1}


def spec_with(*policy, **schema):
    """Columns: g is the group and h the decision."""
    columns = {"decision": {"column": "h"}, "protected": [{"column": "g"}]} | schema
    return {"context_schema": columns, "metrics": ["demographic_parity"], "policy": list(policy)}


def codes(result):
    return {finding["code"] for finding in result["findings"]}


def labels(**columns):
    plain = source_of(pa.table(columns))
    return Source("bat_labels", plain.rows, plain.columns, plain.read, kind="labels")


def count(spec, *batches, window=None):
    """A batch is a dict of columns, or `labels(...)`."""
    resolved = resolve(Spec.model_validate(spec), Limits())
    sources = [source_of(pa.table(batch)) if isinstance(batch, dict) else batch for batch in batches]
    return resolved, engine.prepare(resolved, sources, Limits(), window, lambda _: None)


def run(spec, *batches, window=None):
    return engine.evaluate(*count(spec, *batches, window=window)).model_dump(exclude_unset=True)


def new_monitor(api, spec, **settings):
    """Paused, so that it ticks only when it is told to."""
    spec_id = api.created("/v1/specs", json={"name": "watched", **spec})["id"]
    body = {"spec_id": spec_id, "model": "m", "schedule": "0 0 * * *", "window": "P1D", "paused": True} | settings
    return f"/v1/monitors/{api.created('/v1/monitors', json=body)['id']}"


def tick(api, monitor, at):
    return api.created(f"{monitor}/run", json={"at": at}, headers=WAIT)


class Receiver(ThreadingHTTPServer):
    """On loopback. It answers with `statuses` in turn and then with 204. None hangs up; redirects go to /elsewhere."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.statuses, self.requests = f"http://127.0.0.1:{self.server_port}/hook", [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def events(self):
        return [json.loads(body) for _, _, body in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, dict(self.headers), body))
        if status := self.server.statuses.pop(0) if self.server.statuses else 204:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            if status == 429:
                self.send_header("Retry-After", "3600")
            self.end_headers()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
