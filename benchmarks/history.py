"""Listing and fetching with 100,000 stored audits against 1,000. The rest are copies of one real audit's rows."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from sqlalchemy import insert, select, text

from benchmarks.measuring import Row, deployment, medians, ratio, report
from evenhand.server.db.models import Audit, Result
from evenhand.server.ids import new_id, time_of
from tests.support.deployment import Api, Deployment
from tests.support.examples import SMALL_ROWS, SMALL_SPEC
from tests.support.postgres import Postgres, find_binaries


def filled(service: Deployment, audits: int) -> dict[str, Callable[[], object]]:
    service.serve()
    api = service.client(checked=False)
    first = api.audit(spec=SMALL_SPEC, rows=SMALL_ROWS, model="first")
    ids = sorted(new_id("aud") for _ in range(audits - 1))
    with service.db.writer.begin() as connection:
        audit, result = (dict(connection.execute(select(table.__table__)).one()._mapping) for table in (Audit, Result))
        # The failed audits are the oldest, so that finding them by a scan would show.
        copies = [
            audit
            | {
                "id": made,
                "created_at": time_of(made),
                "model": f"model {at % 10}",
                "verdict": "fail" if at < 50 else "pass",
            }
            for at, made in enumerate(ids)
        ]
        connection.execute(insert(Audit), copies)
        connection.execute(insert(Result), [result | {"audit_id": made} for made in ids])
        if not service.db.is_sqlite:
            connection.execute(text("ANALYZE"))  # As autovacuum would within a minute.
    assert api.get(f"/v1/audits/{ids[0]}").json()["result"] == first["result"]
    return {
        "the newest page": partial(_page, api),
        "a page halfway back": partial(_page, api, starting_after=ids[len(ids) // 2]),
        "by model": partial(_page, api, model="model 3"),
        "by a rare verdict": partial(_page, api, verdict="fail"),
        "by model, status and a rare verdict": partial(
            _page, api, model="model 3", status="succeeded", verdict="fail", limit=5
        ),
        "models": lambda: api.get("/v1/models").raise_for_status(),
        "one audit": lambda: api.get(f"/v1/audits/{ids[len(ids) // 2]}").raise_for_status(),
    }


def _page(api: Api, limit: int = 20, **query: str) -> None:
    assert len(api.listed("/v1/audits", limit=limit, **query)) == limit


def slowest(database: str, url: Callable[[], str | None]) -> Row:
    with ExitStack() as stack:
        many, few = (filled(stack.enter_context(deployment(database_url=url())), size) for size in (100_000, 1000))
        times = {name: medians(many[name], few[name], rounds=25) for name in many}
    worst = max(times, key=lambda name: times[name][0] / times[name][1])
    return ratio(
        f"100,000 audits over 1,000 on {database}: the worst of {len(times)} requests ({worst})",
        *times[worst],
        at_most=2,
    )


def main() -> bool:
    rows = [slowest("SQLite", lambda: None)]
    if find_binaries():
        with Postgres() as postgres:
            rows.append(slowest("PostgreSQL", postgres.new_database))
    return report(rows)
