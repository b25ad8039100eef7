"""The API process's memory while audits with 22 MB of inline rows come at once."""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from benchmarks.measuring import Row, deployment, job_spec, job_table, report
from tests.support.deployment import WAIT

ROWS = 278_000


def main() -> bool:
    body, rows = json.dumps({"spec": job_spec(), "rows": job_table(ROWS).to_pylist()}).encode(), []
    for many in (5, 15):
        with deployment() as service, ThreadPoolExecutor(many) as clients:
            process, api, peak = psutil.Process(service.serve().pid), service.client(checked=False), 0
            sent = [clients.submit(api.created, "/v1/audits", content=body, headers=WAIT) for _ in range(many)]
            while wait(sent, 0.02).not_done:
                peak = max(peak, process.memory_info().rss)
            assert {audit.result()["result"]["data"]["rows"] for audit in sent} == {ROWS}
        work = f"{many} inline audits of {len(body) / 1e6:.0f} MB at once: the API process"
        rows.append(Row(work, f"{peak / 1e6:.0f} MB", "under 600 MB", peak < 6e8))
    return report(rows)
