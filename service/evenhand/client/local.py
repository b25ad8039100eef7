"""An audit in the caller's own process, with no server and nothing stored."""

import json
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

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
from evenhand.schemas.spec import Spec

LOCAL = "local"


def audit(
    data: Any,
    spec: SpecLike,
    *,
    labels: Any = None,
    attributes: Mapping[str, Any] | None = None,
    model: str | None = None,
    model_version: str | None = None,
    stream: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> AuditResult:
    """Gives the same result as `Client.audit`. Its ids are all "local"."""
    identity = {"model": model, "model_version": model_version, "stream": stream}
    return run(data, spec, labels, attributes, metadata, read, on_progress, **identity).audit


class Run(NamedTuple):
    audit: AuditResult
    spec: Spec
    batches: list[StoredBatch]


def run(
    data: Any,
    spec: SpecLike,
    labels: Any,
    attributes: Mapping[str, Any] | None,
    metadata: Mapping[str, Any] | None,
    read: Mapping[str, Any] | None,
    on_progress: Callable[[float], None] | None,
    model: str | None,
    model_version: str | None,
    stream: str | None,
) -> Run:
    started, limits = datetime.now(UTC), from_environment(LimitSettings)
    check_identity({"model": model, "model_version": model_version, "stream": stream}, metadata)
    resolved = resolve(read_spec(spec), limits)
    with tempfile.TemporaryDirectory() as folder:
        batches, paths, inputs = [], [], []
        for part in tables.parts_of(data, labels, attributes, resolved):
            scratch, is_main = Path(tempfile.mkdtemp(dir=folder)), part.kind == "predictions"
            file = tables.as_file(part.data, part.wanted, scratch, part.partly)
            converted = convert(file, scratch, options := read_options(read if is_main else None), limits)
            name = None if is_main else part.table or part.kind
            batches.append(
                replace(
                    StoredBatch.of(converted),
                    id=name,
                    kind=part.kind,
                    table=part.table,
                    options=options.model_dump(exclude_none=True),
                )
            )
            paths.append(converted.path)
            digests = {
                **dict.fromkeys(("sha256", "source_sha256"), file_digest(file)),
                "stored_sha256": converted.sha256,
            }
            inputs.append({"batch_id": LOCAL, **digests, "rows": converted.rows})
        computed = compute(AuditInputs(resolved, batches, None, None, limits), paths, on_progress or (lambda _: None))
    own = {"metadata": jsonable(dict(metadata or {}))}
    begun = provenance(spec_digest(resolved), resolved.seed, inputs, LOCAL, own["metadata"])
    found = AuditResult.model_validate(
        dict.fromkeys(("id", "project", "spec_id"), LOCAL)
        | dict.fromkeys(("error", "spec_version", "window", "monitor_id", "tick"))
        | {"status": "succeeded", "verdict": computed.verdict, "summary": computed.summary, "progress": 1.0}
        | {"model": model, "model_version": model_version, "stream": stream or "default", **own}
        | {
            "spec_name": resolved.name,
            "batch_ids": [LOCAL] * len(inputs),
            "input_count": len(inputs),
            "backfill": False,
        }
        | {"created_at": started, "started_at": started, "finished_at": datetime.now(UTC)}
        | {"provenance": begun | computed.provenance, "result": json.loads(computed.body)}
    )
    return Run(found, resolved, batches)
