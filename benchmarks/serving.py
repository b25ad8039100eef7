"""Predictions that are posted one at a time: how many are taken, and what a window over a million of them costs."""

import asyncio
import itertools
import json
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from benchmarks.measuring import Row, deployment, job_spec, job_table, medians, ratio, report, timed
from benchmarks.over_http import as_parquet
from evenhand.schemas.prediction import Posting
from evenhand.server.features.predictions.sealing import seal_for_window
from evenhand.server.features.predictions.service import add_posts, as_post
from evenhand.server.runtime import Runtime
from evenhand.server.settings import Settings
from tests.support.postgres import Postgres

CLIENTS, SECONDS, ROWS = 16, 5, 1_000_000


async def seconds_a_post(url: str, path: str, status: int) -> float:
    """Over bare sockets, since an HTTP library would take more of the two cores than the service does."""
    body, counter = json.dumps(job_table(1).to_pylist()), itertools.count()
    head = f"POST {path}?model=m HTTP/1.1\r\nHost: {urlsplit(url).netloc}\r\nContent-Type: application/json"
    request = f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    async def client() -> None:
        reader, writer = await asyncio.open_connection(urlsplit(url).hostname, urlsplit(url).port)
        with closing(writer):
            while time.perf_counter() < start + SECONDS:
                writer.write(request)
                answer = await reader.readuntil(b"\r\n\r\n")
                assert int(answer.split()[1]) == status, answer
                await reader.readexactly(int(answer.partition(b"content-length:")[2].split()[0]))
                next(counter)

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return (time.perf_counter() - start) / next(counter)


def posts(database: str, url: str | None) -> Row:
    with deployment(database_url=url) as service:
        service.serve()
        service.client(checked=False).upload(b"g\na\n")
        slow, fast = (
            asyncio.run(seconds_a_post(service.server.url, *route))
            for route in (("/v1/batches", 201), ("/v1/predictions", 200))
        )
    return ratio(f"One row as a batch, over one as a prediction, on {database}", slow, fast, at_least=10)


def window() -> list[Row]:
    """The posts are stored by the service's own code, but from this process, which spares a million requests."""
    table, posting = job_table(ROWS), Posting(model="posted")
    with deployment() as service:
        service.serve()
        api = service.client(checked=False)
        api.upload(as_parquet(table), model="file")
        sealing = 0.0
        with closing(Runtime(Settings(**service.settings))) as runtime:
            for part in table.to_batches(50_000):
                with runtime.db.write() as session:
                    add_posts(
                        session, [as_post("default", posting, [row], runtime.settings) for row in part.to_pylist()]
                    )
                sealing += timed(lambda: seal_for_window(runtime, "default", "posted", "default"))[0]
        digests, since = set(), (datetime.now(UTC) - timedelta(days=1)).isoformat()

        def audit(model: str) -> None:
            found = api.audit(spec=job_spec(), window={"model": model, "from": since})
            digests.add((found["provenance"]["result_sha256"], found["result"]["data"]["rows"]))

        times = medians(lambda: audit("posted"), lambda: audit("file"), rounds=5)
    assert [rows for _, rows in digests] == [ROWS], "the same rows gave different results"
    return [
        ratio("A window over a million single predictions, over one file", *times, at_most=3),
        Row("Sealing them beforehand, in 20 batches", f"{sealing:.1f} s", "none", True),
    ]


def main() -> bool:
    with Postgres() as postgres:
        rows = [posts("SQLite", None), posts("PostgreSQL", postgres.new_database())]
    return report([*rows, *window()])
