"""200,000 rows in 10 strata with the default metrics, through a real service: 1,000 groups against 100."""

import time

import numpy as np
import pyarrow as pa

from benchmarks.measuring import Row, deployment, peak_memory, ratio, report, timed
from benchmarks.over_http import as_parquet
from tests.support.deployment import Api

ROWS, STRATA = 200_000, 10
SCHEMA = {
    "decision": {"column": "h"},
    "label": {"column": "y"},
    "protected": [{"column": "g"}],
    "contexts": [{"column": "c"}],
}


def seconds(api: Api, groups: int) -> float:
    """Rates differ between the groups, so that p-values have to be searched for."""
    random = np.random.default_rng(0)
    group, stratum = random.integers(groups, size=ROWS), random.integers(STRATA, size=ROWS)
    decision, label = random.random((2, ROWS)) < 0.3 + 0.4 * group / groups
    batch = api.upload(as_parquet(pa.table({"g": group, "c": stratum, "h": decision, "y": label})))

    def audit() -> str:
        made = api.post("/v1/audits", json={"spec": {"context_schema": SCHEMA}, "batch_ids": [batch["id"]]}).json()
        while (status := api.listed("/v1/audits", limit=1)[0]["status"]) in ("queued", "running"):
            time.sleep(0.05)
        assert status == "succeeded"
        return made["id"]

    taken, made = timed(audit)
    rates = np.bincount(group, decision) / np.bincount(group)
    found = next(m for m in api.ended(made)["result"]["measurements"] if m["metric"] == "demographic_parity")
    np.testing.assert_allclose(found["value"], np.ptp(rates))
    return taken


def main() -> bool:
    with deployment() as service:
        server, api = service.serve(), service.client(checked=False)
        few = min(seconds(api, 100) for _ in range(2))
        with peak_memory(server.pid) as peak:
            many = seconds(api, 1000)
    memory = Row("The most memory in any process meanwhile", f"{peak[0] / 1e6:.0f} MB", "under 600 MB", peak[0] < 6e8)
    return report([ratio("1,000 groups, over 100", many, few, at_most=15), memory])
