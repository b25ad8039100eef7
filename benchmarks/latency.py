"""Audits of 1,000 inline rows with `Prefer: wait`, on SQLite: alone, 25 a second, and beside a big audit."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.in_memory import audit
from benchmarks.measuring import Row, deployment, job_spec, job_table, ratio, report
from benchmarks.over_http import as_parquet
from evenhand.core.judging.digest import result_digest
from tests.support.deployment import WAIT

ROUNDS = 30
SUSTAINED_SECONDS = 30
PER_SECOND = 25


def main() -> bool:
    table = job_table(1000)
    body, expected = (
        json.dumps({"spec": job_spec(), "rows": table.to_pylist()}),
        result_digest(audit(job_spec(), table)),
    )
    with deployment() as service:
        service.serve()
        api = service.client(checked=False)

        def small_audit(due: float | None = None) -> float:
            """Timed from when it was due, so that falling behind shows."""
            time.sleep(max((due := due or time.perf_counter()) - time.perf_counter(), 0))
            answer = api.created("/v1/audits", content=body, headers=WAIT)
            assert answer["provenance"]["result_sha256"] == expected
            return time.perf_counter() - due

        def probe() -> float:
            start = time.perf_counter()
            api.get("/healthz").raise_for_status()
            return time.perf_counter() - start

        def both() -> list[float]:
            return np.median([(small_audit(), probe()) for _ in range(ROUNDS)], axis=0).tolist()

        small_audit()
        alone = both()
        start = time.perf_counter() + 0.2
        with ThreadPoolExecutor(50) as pool:
            waits = list(pool.map(small_audit, start + np.arange(SUSTAINED_SECONDS * PER_SECOND) / PER_SECOND))
        rate = len(waits) / (time.perf_counter() - start)
        # It keeps up if the last audits wait no longer than the first could have.
        last = float(np.median(waits[-5 * PER_SECOND :]))

        batch = api.upload(as_parquet(job_table(2_000_000, strata=40_000, scores=True)))
        big = api.post(
            "/v1/audits", json={"spec": job_spec(score={"column": "score"}), "batch_ids": [batch["id"]]}
        ).json()
        beside = both()
        assert api.get(f"/v1/audits/{big['id']}").json()["status"] == "running", "the big audit ended too soon"
    kept_up = f"{rate:.1f} a second; median {last * 1000:,.0f} ms in the last 5 s"
    return report(
        [
            Row("An audit of 1,000 rows", f"median {alone[0] * 1000:.0f} ms", "under 250 ms", alone[0] < 0.25),
            Row(f"{PER_SECOND} a second for {SUSTAINED_SECONDS} s", kept_up, "no backlog: under 1 s", last < 1),
            ratio("A small audit beside a big one, over alone", beside[0], alone[0], at_most=3),
            ratio("`/healthz` beside a big audit, over alone", beside[1], alone[1], at_most=3),
        ]
    )
