"""The job through a real service on SQLite, from the upload's first byte to holding the result."""

import io
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from benchmarks.in_memory import ROWS, fairlearn
from benchmarks.measuring import deployment, job_spec, job_table, medians, ratio, report, stratum_rates
from tests.support.deployment import Api


def as_parquet(table: pa.Table) -> bytes:
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def as_csv(table: pa.Table) -> bytes:
    arrow_csv.write_csv(table, file := io.BytesIO(), arrow_csv.WriteOptions(quoting_style="none"))
    return file.getvalue()


def upload_and_audit(api: Api, content: bytes) -> dict[str, Any]:
    return api.audit(spec=job_spec(), batch_ids=[api.upload(content)["id"]])["result"]


def main() -> bool:
    seconds, theirs = fairlearn()
    with deployment() as service:
        service.serve()
        api, table = service.client(checked=False), job_table(ROWS)
        jobs = [partial(upload_and_audit, api, write(table)) for write in (as_parquet, as_csv)]
        for job in jobs:
            np.testing.assert_allclose(stratum_rates(job()), theirs)
        from_parquet, from_csv = medians(*jobs)
    return report(
        [
            ratio("Fairlearn in process, over the job over HTTP from Parquet", seconds, from_parquet, at_least=100),
            ratio("From CSV, over from Parquet", from_csv, from_parquet, at_most=3),
        ]
    )
