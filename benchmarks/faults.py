"""Whether acknowledged audits and predictions count once, while processes are killed and PostgreSQL restarts.

Run with `python -m benchmarks.faults`, or with `--short` as CI does. It needs PostgreSQL's programs.
"""

import argparse
import itertools
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
from sqlalchemy import func, select

from evenhand.schemas.audit import UNFINISHED
from evenhand.server.db import models
from tests.support.deployment import Deployment
from tests.support.postgres import Postgres
from tests.support.waiting import eventually, free_port


class Plan(NamedTuple):
    audits: int
    kills: int
    restarts: int


FULL, SHORT = Plan(500, 20, 2), Plan(60, 3, 1)
ROLES = ("worker 1", "api", "worker 2")
CLIENTS, PATIENCE_SECONDS = 4, 300
SPEC = {
    "context_schema": {
        "score": {"column": "score"},
        "label": {"column": "label"},
        "protected": [{"column": "group"}],
        "contexts": [{"column": "site"}],
    },
    "sweep": {"size": 50},
}
COLUMNS = {
    "kills": "`kill -9`",
    "restarts": "Database restarts",
    "acknowledged": "Acknowledged",
    "resent": "Sent again after a fault",
    "interrupted": "Started again after a fault",
    "right": "Ended with the undisturbed digest",
    "ended twice": "Ended twice",
    "duplicates": "Duplicates",
    "posted": "Predictions acknowledged",
    "once": "In their window just once",
}


def request(number):
    """Rows of its own, so that a result stored under the wrong audit would show."""
    draw = random.Random(number)
    rows = [
        {"group": draw.choice("abc"), "site": draw.choice("xyz"), "score": draw.random(), "label": draw.randrange(2)}
        for _ in range(300)
    ]
    return {"spec": SPEC, "rows": rows, "metadata": {"number": number}}


def acknowledged(api, path, body, key):
    """As a careful client would: with one key, until it is taken. Returns the answer, and the tries it took."""
    deadline, tries = time.monotonic() + PATIENCE_SECONDS, 0
    while time.monotonic() < deadline:
        tries += 1
        with suppress(httpx.TransportError):
            answer = api.post(path, json=body, headers={"Idempotency-Key": key})
            if answer.is_success:
                return answer.json(), tries
            assert answer.status_code in (409, 503), answer.text
        time.sleep(0.2)
    raise TimeoutError(f"{key} was never acknowledged.")


def submit(api, number):
    audit, tries = acknowledged(api, "/v1/audits", request(number), f"audit-{number}")
    return audit["id"], tries


def post_until(api, done):
    """Every other row has a key and is sent until it is taken. The rest are sent once, as KServe sends them."""
    taken, path = [], "/v1/predictions?model=served"
    for number in itertools.takewhile(lambda _: not done.wait(0.02), itertools.count()):
        row = {"id": number, "group": "a", "decision": 1}
        with suppress(httpx.TransportError):
            if acknowledged(api, path, row, f"row-{number}") if number % 2 else api.post(path, json=row).is_success:
                taken.append(number)
    return taken


def in_window_once(api, taken):
    """Only the acknowledged rows get a label. A row that is there twice would be refused, or counted, for its id."""
    api.upload("id,label\n" + "".join(f"{number},1\n" for number in taken), model="served", kind="labels")
    schema = {"decision": {"column": "decision"}, "protected": [{"column": "group"}]}
    every, by_id = (
        api.audit(spec={"context_schema": schema | own, "metrics": [metric]}, window={"model": "served"})["result"]
        for own, metric in (
            ({}, "demographic_parity"),
            ({"id": "id", "label": {"column": "label"}}, "base_rate_parity"),
        )
    )
    doubled = every["data"]["people"] - by_id["data"]["people"]
    return by_id["measurements"][0]["groups"][0]["counts"]["numerator"] - doubled


def count(deployment, table, *conditions):
    with deployment.db.read() as session:
        return session.scalar(select(func.count()).select_from(table).where(*conditions))


def digests(deployment, api, ids):
    with suppress(AssertionError):  # An audit that never ends has no digest, and is counted as wrong.
        eventually(lambda: not count(deployment, models.Audit, models.Audit.status.in_(UNFINISHED)), PATIENCE_SECONDS)
    return [api.get(f"/v1/audits/{made}").json().get("provenance", {}).get("result_sha256") for made in ids]


def undisturbed(folder, plan):
    with Deployment(folder) as deployment:
        deployment.serve()
        api = deployment.client(checked=False)
        found = digests(deployment, api, [submit(api, number)[0] for number in range(plan.audits)])
    assert len(set(found) - {None}) == plan.audits, "every undisturbed audit has a digest of its own"
    return found


class Fleet:
    """An API and two workers, each started again when it is killed."""

    def __init__(self, deployment, apart):
        self._deployment, self._apart, self._port = deployment, apart, free_port()
        self._running = {role: self._start(role) for role in ROLES}

    def _start(self, role):
        # With no folder in common, a worker's death shows only in its silence, as on another machine.
        own = {"data_dir": self._deployment.folder / role} if self._apart else {}
        if role == "api":
            return self._deployment.serve("--no-worker", port=self._port, **own)
        return self._deployment.start("worker", **own)

    def wait_until_up(self):
        for process in self._running.values():
            process.wait_for('"message": "(Listening|Working)"')

    def kill(self, role):
        self._running[role].kill()
        self._running[role].wait()
        self._running[role] = self._start(role)


def restart(postgres):
    postgres.stop()
    time.sleep(2)
    postgres.start()


def disturbed(folder, plan, expected, postgres=None):
    settings = {"database_url": postgres.new_database(), "storage_url": folder / "batches"} if postgres else {}
    draw, restarts = random.Random(0), plan.restarts if postgres else 0
    with (
        Deployment(folder, takeover_seconds=3, seal_seconds=1, **settings) as deployment,
        ThreadPoolExecutor(CLIENTS + 1) as clients,
        ExitStack() as ending,
    ):
        fleet = Fleet(deployment, apart=postgres is not None)
        faults = [partial(fleet.kill, ROLES[turn % len(ROLES)]) for turn in range(plan.kills)]
        faults += [partial(restart, postgres)] * restarts
        draw.shuffle(faults)
        api, answers = deployment.client(checked=False), []
        posting = clients.submit(post_until, api, done := threading.Event())
        ending.callback(done.set)
        # Each fault strikes in the middle of its share of the audits, with requests and work under way.
        for turn, fault in enumerate(faults):
            fleet.wait_until_up()
            share = range(plan.audits * turn // len(faults), plan.audits * (turn + 1) // len(faults))
            sent = [clients.submit(submit, api, number) for number in share]
            sent[len(sent) // 2].result()
            time.sleep(draw.uniform(0, 0.05))
            fault()
            answers += [answer.result() for answer in sent]
        done.set()
        ids = [made for made, _ in answers]
        replayed = [made for made, _ in clients.map(partial(submit, api), range(plan.audits))]
        found = digests(deployment, api, ids)
        surplus = (
            max(count(deployment, models.Audit), count(deployment, models.Batch, models.Batch.model.is_(None)))
            - plan.audits
        )
        return {
            "kills": sum(process.poll() == -9 for process in deployment.processes),
            "restarts": restarts,
            "acknowledged": len(set(ids)),
            "resent": sum(tries > 1 for _, tries in answers),
            "interrupted": count(deployment, models.Audit, models.Audit.attempts > 1),
            "right": sum(ours == theirs for ours, theirs in zip(found, expected, strict=True)),
            "ended twice": ended_twice(deployment),
            "duplicates": surplus + sum(first != again for first, again in zip(ids, replayed, strict=True)),
            "posted": len(posting.result()),
            "once": in_window_once(api, posting.result()),
        }


def ended_twice(deployment):
    """By two witnesses: the logs, and the count of durations, which grows in the transaction that ends an audit."""
    logs = "".join(process.log.read_text() for process in deployment.processes)
    logged = Counter(re.findall(r'"An audit ended".*?"audit": "(\w+)"', logs))
    with deployment.db.read() as session:
        endings = int(session.scalar(select(func.sum(models.AuditDurations.audits))) or 0)
    assert logged, "the logs name the audits that ended"
    return max(logged.total() - len(logged), endings - count(deployment, models.Audit))


def held(plan, seen):
    struck = seen["kills"] == plan.kills and seen["resent"] + seen["interrupted"] > 0
    whole = seen["acknowledged"] == seen["right"] == plan.audits and seen["posted"] == seen["once"] > 0
    return struck and whole and seen["ended twice"] == seen["duplicates"] == 0


def main(plan=FULL) -> bool:
    print(f"{plan.audits} audits from {CLIENTS} clients, through one API and two workers.\n")
    print(f"| Database | {' | '.join(COLUMNS.values())} |\n|{' --- |' * (len(COLUMNS) + 1)}", flush=True)
    met = True
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        expected = undisturbed(Path(name, "undisturbed"), plan)
        for database, server in (("SQLite", None), ("PostgreSQL", postgres)):
            seen = disturbed(Path(name, database), plan, expected, server)
            print(f"| {database} | {' | '.join(str(seen[column]) for column in COLUMNS)} |", flush=True)
            met &= held(plan, seen)
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help=f"{SHORT.audits} audits and {SHORT.kills} kills")
    sys.exit(0 if main(SHORT if parser.parse_args().short else FULL) else "A target was missed.")
