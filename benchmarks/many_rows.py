"""20 million rows against 2 million, each uploaded as one Parquet file and audited."""

import numpy as np
import pyarrow as pa

from benchmarks.in_memory import rates_of, sorted_counts
from benchmarks.measuring import Row, deployment, job_table, medians, peak_memory, ratio, report, stratum_rates
from benchmarks.over_http import as_parquet, upload_and_audit


def main() -> bool:
    parts = [job_table(2_000_000, seed=seed) for seed in range(10)]
    expected = rates_of(sum(map(sorted_counts, parts)))
    few, many = as_parquet(parts[0]), as_parquet(pa.concat_tables(parts))
    with deployment() as service:
        server = service.serve()
        api = service.client(checked=False)
        with peak_memory(server.pid) as peak:
            np.testing.assert_allclose(stratum_rates(upload_and_audit(api, many)), expected)
        times = medians(lambda: upload_and_audit(api, many), lambda: upload_and_audit(api, few), rounds=3)
    memory = Row(
        "20 million rows: the most memory in any process", f"{peak[0] / 1e6:,.0f} MB", "under 1 GB", peak[0] < 1e9
    )
    return report([ratio("20 million rows over HTTP, over 2 million", *times, at_most=12), memory])
