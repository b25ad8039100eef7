"""The client's methods: one for each route that a pipeline needs."""

import os
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack
from urllib.parse import quote

from evenhand.client import tables
from evenhand.client.arguments import (
    AuditFilters,
    BatchFilters,
    MonitorChanges,
    MonitorFilters,
    OneOrMore,
    SpecFilters,
    Time,
    as_query,
    check_identity,
    given,
    jsonable,
    read_options,
)
from evenhand.client.logger import PredictionLogger
from evenhand.client.outcome import AuditResult, require_result
from evenhand.client.specs import SpecLike, as_json, read_spec
from evenhand.client.transport import Transport
from evenhand.errors import not_found
from evenhand.schemas.audit import UNFINISHED, ListedAudit, Model, Verification
from evenhand.schemas.base import Page
from evenhand.schemas.batch import Batch, Kind, split_record
from evenhand.schemas.evidence import Review, ReviewDecision
from evenhand.schemas.headline import Comparison
from evenhand.schemas.monitor import Monitor, Point
from evenhand.schemas.result import Verdict
from evenhand.schemas.spec import Spec, SpecIdentity

Progress = Callable[[float], None]
DEFAULT_URL = "http://127.0.0.1:8000"
POLL_SECONDS = 30


class StoredSpec(SpecIdentity):
    """Its `spec` stays a dict, so that one with a later release's fields can still be listed."""

    spec: dict[str, Any]


class Client:
    """`url` and `key` default to EVENHAND_URL and EVENHAND_KEY. Every refusal is a ProblemError."""

    def __init__(self, url: str | None = None, key: str | None = None, *, retries: int = 5) -> None:
        url, key = url or os.environ.get("EVENHAND_URL") or DEFAULT_URL, key or os.environ.get("EVENHAND_KEY")
        self._transport = Transport(url, key, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.http.close()

    def audit(
        self,
        data: Any,
        spec: SpecLike | None = None,
        *,
        labels: Any = None,
        attributes: Mapping[str, Any] | None = None,
        spec_name: str | None = None,
        model: str | None = None,
        model_version: str | None = None,
        stream: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        read: Mapping[str, Any] | None = None,
        timeout: float | None = None,
        on_progress: Progress | None = None,
    ) -> AuditResult:
        """Audits a pandas or Arrow table, a list of rows or a file, and waits. Only the spec's columns are sent.

        With `spec_name` alone its latest version is used; with `spec` too, that is stored under the name first.
        `labels` are joined by id, and `attributes`, by their tables' names, on `person`.
        `read` holds the reading options of `data`. The rows enter a monitor's windows only if `stream` is given.
        """
        if spec is not None:
            parsed, spec_id = read_spec(spec), None
        elif spec_name is not None:
            parsed, spec_id = self._latest_spec(spec_name)
        else:
            raise TypeError("Give `spec`, `spec_name` or both.")
        options = read_options(read)
        identity = {"model": model, "model_version": model_version, "stream": stream}
        check_identity(identity, metadata)
        with tempfile.TemporaryDirectory() as folder:
            files = []
            for part in (parts := tables.parts_of(data, labels, attributes, parsed)):
                scratch, own = Path(tempfile.mkdtemp(dir=folder)), options if part is parts[0] else read_options(None)
                file = tables.as_file(part.data, part.wanted, scratch, part.partly)
                source = tables.digest_of(file) if tables.is_path(part.data) else None
                if tables.is_path(part.data) or own.model_fields_set:
                    file = tables.cut_down(file, parsed, own, scratch, part.wanted, part.partly)
                files.append((file, given({"date_order": own.date_order, "source_sha256": source})))
            # Stored or checked before the rows are sent, so that a faulty spec leaves no rows behind.
            spec_id = spec_id or self.create_spec(as_json(parsed) | {"name": spec_name}).id
            # A batch that names no model is in no window, nor is a table with a name of its own.
            filed_under, own_name = (given(identity), "") if stream else ({}, f" ({uuid.uuid4().hex[:8]})")
            batches = []
            for part, (file, query) in zip(parts, files, strict=True):
                query |= given({"kind": part.kind, "table": part.table and part.table + own_name}) | filed_under
                batches.append(self._transport.call(Batch, "POST", "/v1/batches", file=file, params=query).id)
        queued = self.submit(spec_id=spec_id, batch_ids=batches, metadata=metadata, **given(identity))
        return self.wait(queued.id, timeout=timeout, on_progress=on_progress)

    def submit(
        self,
        *,
        spec: SpecLike | None = None,
        spec_id: str | None = None,
        spec_name: str | None = None,
        batch_ids: Sequence[str] | None = None,
        window: Mapping[str, Any] | None = None,
        model: str | None = None,
        model_version: str | None = None,
        stream: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> AuditResult:
        """Queues an audit of uploaded rows, and returns at once. Name one spec, and `batch_ids` or a `window`."""
        body = {"spec": None if spec is None else as_json(read_spec(spec)), "spec_id": spec_id, "spec_name": spec_name}
        rows = {"batch_ids": batch_ids, "window": window}
        identity = {"model": model, "model_version": model_version, "stream": stream, "metadata": metadata}
        return self._transport.call(AuditResult, "POST", "/v1/audits", json=given(body | rows | identity))

    def wait(self, audit_id: str, *, timeout: float | None = None, on_progress: Progress | None = None) -> AuditResult:
        """Raises the audit's own error if it fails, and TimeoutError if it outlasts `timeout`; it then runs on."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            wait = max(min(1 if on_progress else POLL_SECONDS, deadline - time.monotonic()), 0)
            audit = self._transport.call(AuditResult, "GET", _path("audits", audit_id), wait=wait)
            if on_progress:
                on_progress(audit.progress)
            if audit.status not in UNFINISHED:
                return require_result(audit)
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Audit {audit_id} is still {audit.status}.")
            time.sleep(0.1)  # A draining service answers without waiting.

    def get_audit(self, audit_id: str) -> AuditResult:
        """As it is now. Unlike `wait`, this returns an audit that failed."""
        return self._transport.call(AuditResult, "GET", _path("audits", audit_id))

    def cancel(self, audit_id: str) -> AuditResult:
        return self._transport.call(AuditResult, "POST", _path("audits", audit_id, "cancel"))

    def verify(self, audit_id: str) -> Verification:
        """Checks the digests, computes the audit again, and waits. The answer is in `matches`."""
        found = self._transport.call(Verification, "POST", _path("audits", audit_id, "verify"), wait=POLL_SECONDS)
        while found.status in UNFINISHED:
            time.sleep(0.1)
            found = self._transport.call(Verification, "GET", _path("verifications", found.id), wait=POLL_SECONDS)
        return found

    def report(self, audit_id: str) -> str:
        """One self-contained HTML page."""
        return self._transport.send("GET", _path("audits", audit_id, "report")).text

    def evidence(self, audit_id: str, *, rows: bool = False) -> bytes:
        """The signed zip. With `rows` it needs an admin key."""
        return self._transport.send("GET", _path("audits", audit_id, "evidence"), params={"rows": rows}).content

    def review(
        self, audit_id: str, *, decision: ReviewDecision, reviewer: str, note: str, expires_at: Time | None = None
    ) -> Review:
        body = given({"decision": decision, "reviewer": reviewer, "note": note, "expires_at": expires_at})
        return self._transport.call(Review, "POST", _path("audits", audit_id, "reviews"), json=body)

    def compare(self, audit_ids: Sequence[str]) -> Comparison:
        return self._transport.call(Comparison, "GET", "/v1/comparisons", params={"audits": ",".join(audit_ids)})

    def upload(
        self,
        data: Any,
        *,
        model: str | None = None,
        model_version: str | None = None,
        stream: str | None = None,
        kind: Kind = "predictions",
        table: str | None = None,
        columns: Sequence[str] | None = None,
        read: Mapping[str, Any] | None = None,
    ) -> Batch:
        """Of a table only `columns` are sent. A file is sent as it is, and the service drops its other columns."""
        options = read_options({**(read or {}), **given({"columns": columns})})
        kept = split_record(options.columns) if options.columns else None
        query = {"model": model, "model_version": model_version, "stream": stream, "kind": kind, "table": table}
        with tempfile.TemporaryDirectory() as scratch:
            file = tables.as_file(data, kept, Path(scratch))
            return self._transport.call(
                Batch, "POST", "/v1/batches", file=file, params=given(query | options.model_dump())
            )

    def logger(
        self,
        model: str,
        *,
        model_version: str | None = None,
        stream: str | None = None,
        kind: Kind = "predictions",
        columns: Sequence[str] | None = None,
        buffer_rows: int = 100_000,
        flush_seconds: float = 1.0,
    ) -> PredictionLogger:
        """For the serving path: its `log(row)` returns at once, and a thread posts the rows."""
        query = {"model": model, "model_version": model_version, "stream": stream, "kind": kind}
        check_identity({name: query[name] for name in ("model", "model_version", "stream")}, None)
        query["columns"] = read_options({"columns": columns}).columns
        return PredictionLogger(self._transport, given(query), buffer_rows, flush_seconds)

    def get_spec(self, spec_id: str) -> StoredSpec:
        return self._transport.call(StoredSpec, "GET", _path("specs", spec_id))

    def get_batch(self, batch_id: str) -> Batch:
        return self._transport.call(Batch, "GET", _path("batches", batch_id))

    def erase_batch(self, batch_id: str) -> Batch:
        return self._transport.call(Batch, "DELETE", _path("batches", batch_id))

    def create_spec(self, spec: SpecLike) -> StoredSpec:
        return self._transport.call(StoredSpec, "POST", "/v1/specs", json=as_json(read_spec(spec)))

    def create_monitor(
        self,
        *,
        spec_id: str,
        model: str,
        schedule: str,
        window: str,
        stream: str | None = None,
        tables: Sequence[str] | None = None,
        delay: str | None = None,
        time_zone: str | None = None,
        name: str | None = None,
        paused: bool = False,
    ) -> Monitor:
        """`schedule` is cron, and `window` and `delay` are durations such as P7D."""
        what = {"spec_id": spec_id, "model": model, "stream": stream, "tables": tables, "name": name}
        when = {"schedule": schedule, "window": window, "delay": delay, "time_zone": time_zone, "paused": paused}
        return self._transport.call(Monitor, "POST", "/v1/monitors", json=given(what | when))

    def get_monitor(self, monitor_id: str) -> Monitor:
        return self._transport.call(Monitor, "GET", _path("monitors", monitor_id))

    def change_monitor(self, monitor_id: str, **changes: Unpack[MonitorChanges]) -> Monitor:
        return self._transport.call(Monitor, "PATCH", _path("monitors", monitor_id), json=jsonable(changes))

    def delete_monitor(self, monitor_id: str) -> None:
        self._transport.send("DELETE", _path("monitors", monitor_id), removes=True)

    def run_monitor(self, monitor_id: str, at: Time | None = None) -> AuditResult:
        """Runs one tick, and waits."""
        queued = self._transport.call(AuditResult, "POST", _path("monitors", monitor_id, "run"), json=given({"at": at}))
        return self.wait(queued.id)

    def backfill(self, monitor_id: str, start: Time, end: Time) -> list[ListedAudit]:
        """Queues the past ticks from `start` up to `end`, and returns at once."""
        span = given({"from": start, "to": end})
        return self._transport.call(
            Page[ListedAudit], "POST", _path("monitors", monitor_id, "backfill"), json=span
        ).data

    def series(self, monitor_id: str, start: Time | None = None, end: Time | None = None) -> list[Point]:
        """Oldest first."""
        points: list[Point] = []
        while True:
            query = given({"from": start, "to": points[0].at if points else end})
            page = self._transport.call(Page[Point], "GET", _path("monitors", monitor_id, "series"), params=query)
            points[:0] = page.data
            if not page.has_more:
                return points

    # Each list fetches its pages as it is read.
    def audits(self, **filters: Unpack[AuditFilters]) -> Iterator[ListedAudit]:
        return self._transport.listed(Page[ListedAudit], "/v1/audits", as_query(filters))

    def batches(self, **filters: Unpack[BatchFilters]) -> Iterator[Batch]:
        return self._transport.listed(Page[Batch], "/v1/batches", as_query(filters))

    def specs(self, **filters: Unpack[SpecFilters]) -> Iterator[StoredSpec]:
        return self._transport.listed(Page[StoredSpec], "/v1/specs", as_query(filters))

    def monitors(self, **filters: Unpack[MonitorFilters]) -> Iterator[Monitor]:
        return self._transport.listed(Page[Monitor], "/v1/monitors", as_query(filters))

    def models(
        self,
        *,
        project: OneOrMore[str] | None = None,
        model: OneOrMore[str] | None = None,
        verdict: OneOrMore[Verdict] | None = None,
    ) -> Iterator[Model]:
        filters = as_query({"project": project, "model": model, "verdict": verdict})
        return self._transport.listed(Page[Model], "/v1/models", filters, cursor="model")

    def _latest_spec(self, name: str) -> tuple[Spec, str]:
        for stored in self._transport.listed(Page[StoredSpec], "/v1/specs", as_query({"name": name, "limit": 1})):
            return read_spec(stored.spec), stored.id
        raise not_found("spec named", name)


def _path(*steps: str) -> str:
    return "/v1/" + "/".join(quote(step, safe="") for step in steps)
