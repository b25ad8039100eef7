"""An audit in the caller's own process, with no server and nothing stored."""

import json
import tempfile
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evenhand.auditing.computation import AuditInputs, compute, provenance
from evenhand.auditing.sources import StoredBatch
from evenhand.client import tables
from evenhand.client.arguments import check_identity, jsonable, read_options
from evenhand.client.outcome import AuditResult
from evenhand.client.specs import SpecLike, read_spec
from evenhand.core.judging.digest import spec_digest
from evenhand.core.specs.resolve import resolve
from evenhand.ingest.convert import convert, file_digest
from evenhand.limits import LimitSettings, from_environment

LOCAL = "local"


def audit(
    data: Any,
    spec: SpecLike,
    *,
    model: str | None = None,
    model_version: str | None = None,
    stream: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> AuditResult:
    """Gives the same result as `Client.audit`. Its ids are all "local"."""
    started, limits = datetime.now(UTC), from_environment(LimitSettings)
    check_identity({"model": model, "model_version": model_version, "stream": stream}, metadata)
    resolved = resolve(read_spec(spec), limits)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        file = tables.as_file(data, resolved.columns(), scratch)
        converted, sha256 = convert(file, scratch, read_options(read), limits), file_digest(file)
        order = AuditInputs(resolved, [StoredBatch.of(converted)], None, None, limits)
        computed = compute(order, [converted.path], on_progress or (lambda _: None))
    given = {"batch_id": LOCAL, "sha256": sha256, "stored_sha256": converted.sha256, "rows": converted.rows}
    own = {"metadata": jsonable(dict(metadata or {}))}
    begun = provenance(spec_digest(resolved), resolved.seed, [given], LOCAL, own["metadata"])
    return AuditResult.model_validate(
        dict.fromkeys(("id", "project", "spec_id"), LOCAL)
        | dict.fromkeys(("error", "spec_version", "window", "monitor_id", "tick"))
        | {"status": "succeeded", "verdict": computed.verdict, "summary": computed.summary, "progress": 1.0}
        | {"model": model, "model_version": model_version, "stream": stream or "default", **own}
        | {"spec_name": resolved.name, "batch_ids": [LOCAL], "backfill": False}
        | {"created_at": started, "started_at": started, "finished_at": datetime.now(UTC)}
        | {"provenance": begun | computed.provenance, "result": json.loads(computed.body)}
    )
