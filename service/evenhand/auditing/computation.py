"""An audit from stored files to the result as it is stored. This is what runs in the child process."""

import hashlib
import json
import platform
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from packaging.version import Version

from evenhand import __version__
from evenhand.auditing.sources import StoredBatch, open_sources, with_one_date_order
from evenhand.core import alarms, engine
from evenhand.core.arrays import Json
from evenhand.core.counting.selection import Window
from evenhand.core.judging import policy
from evenhand.core.judging.digest import differences, digest_of_figures, figures, headlines, result_digest
from evenhand.core.measurements import Progress
from evenhand.core.specs.plan import keeps_rows
from evenhand.errors import ProblemError
from evenhand.ingest.convert import file_digest
from evenhand.limits import Limits
from evenhand.report.audited import Audited
from evenhand.report.checks import unmet
from evenhand.schemas.result import Result, Verdict
from evenhand.schemas.spec import Spec

LIBRARIES = {name: version(name) for name in ("numpy", "scipy", "pyarrow")} | {"python": platform.python_version()}
TOOLS: Json = {"version": __version__, "libraries": LIBRARIES}

# An audit within all of these limits takes a second or two at most, and so goes in the quick lane.
SMALL_ROWS = 200_000
SMALL_ROWS_TO_COMPARE = 2_000
SMALL_BATCHES = 200
SMALL_THRESHOLDS = 20_000
SMALL_MEASUREMENTS = 300


@dataclass(frozen=True)
class AuditInputs:
    spec: Spec
    batches: list[StoredBatch]
    window: Window | None
    # Given for a monitor's run that may alert.
    ticks_a_year: float | None
    limits: Limits


@dataclass(frozen=True)
class AuditOutput:
    body: str
    verdict: Verdict | None
    summary: dict[str, int]
    provenance: Json
    headlines: Json
    reading: alarms.Reading | None
    unmet: list[Json]


def provenance(spec_sha256: str, seed: int, inputs: list[Json], submitted_by: str, metadata: Json) -> Json:
    """What is known before the audit runs. `compute` supplies the result's digests and the versions that ran it."""
    digests = {"spec_sha256": spec_sha256, "inputs": inputs, "result_sha256": None, "stored_result_sha256": None}
    return digests | TOOLS | {"seed": seed, "submitted_by": submitted_by, "metadata": metadata}


def is_small(spec: Spec, rows: int, batches: int) -> bool:
    schema, metrics = spec.context_schema, spec.metrics or []
    attributes = len(schema.protected) + len(schema.intersections)
    measurements = len(metrics) * attributes * (1 + len(schema.conditions) + len(schema.joint_contexts))
    thresholds = measurements * spec.sweep.size if spec.sweep else 0
    few_rows = rows <= (SMALL_ROWS_TO_COMPARE if keeps_rows(spec) or spec.explore else SMALL_ROWS)
    return (
        few_rows and batches <= SMALL_BATCHES and thresholds <= SMALL_THRESHOLDS and measurements <= SMALL_MEASUREMENTS
    )


def _prepared(inputs: AuditInputs, paths: list[Path], progress: Progress) -> engine.PreparedAudit:
    for damage in _damaged(inputs.batches, paths):
        raise ProblemError(damage["code"], damage["detail"], 500, batch_id=damage["batch_id"])
    spec, schema = inputs.spec, inputs.spec.context_schema
    may_lack = [schema.label.column] if schema.id and schema.label else []
    may_lack = spec.columns() if inputs.window and len(paths) > 1 else may_lack
    sources = with_one_date_order(open_sources(inputs.batches, paths, spec.columns(), may_lack))
    return engine.prepare(spec, sources, inputs.limits, inputs.window, progress)


def try_on(inputs: AuditInputs, paths: list[Path]) -> None:
    _prepared(inputs, paths, lambda _: None)


def compute(inputs: AuditInputs, paths: list[Path], progress: Progress) -> AuditOutput:
    spec, counted = inputs.spec, _prepared(inputs, paths, progress)
    result = engine.evaluate(spec, counted, progress)
    reading = alarms.read(spec, counted, result, inputs.ticks_a_year) if inputs.ticks_a_year else None
    checks, shown, not_passed = result.checks, headlines(result), unmet(Audited(result, spec))
    each = (measurement.model_dump(exclude_unset=True) for measurement in result.measurements)
    of_figures, body = digest_of_figures(each, [check.outcome for check in checks]), _into_json(result)
    digests = {"result_sha256": of_figures, "stored_result_sha256": _text_digest(body)}
    return AuditOutput(
        body, policy.verdict(checks), policy.summarise(checks), TOOLS | digests, shown, reading, not_passed
    )


def _into_json(result: Result) -> str:
    """Empties the result of its measurements as it goes, so that a large one is never held twice."""
    texts = [result.measurements.pop(0).model_dump_json(exclude_unset=True) for _ in range(len(result.measurements))]
    rest = result.model_dump_json(exclude_unset=True, exclude={"data", "measurements"})
    return f'{{"data":{result.data.model_dump_json(exclude_unset=True)},"measurements":[{",".join(texts)}],{rest[1:]}'


def mismatch(code: str, detail: str, batch_id: str | None = None) -> Json:
    return {"code": code, "detail": detail, "batch_id": batch_id}


def alterations(body: str, claims: Json, erased: Sequence[str], inputs: AuditInputs, paths: list[Path]) -> list[Json]:
    """Which stored digests do not hold. `claims` is the audit's provenance, with its verdict, summary and headlines."""
    if _text_digest(body) != claims["stored_result_sha256"] or not holds_together(json.loads(body), claims):
        found = [mismatch("result_changed", "The stored result or verdict was altered.")]
    else:
        found = _altered_headlines(json.loads(body), claims["headlines"])
    return found + [damage for damage in _damaged(inputs.batches, paths) if damage["batch_id"] not in erased]


def verify(
    body: str, claims: Json, erased: list[str], inputs: AuditInputs, paths: list[Path], progress: Progress
) -> list[Json]:
    found = alterations(body, claims, erased, inputs, paths)
    found += [mismatch("batch_erased", f"The rows of batch {gone} have been erased.", gone) for gone in erased]
    return found or recomputed(json.loads(body), claims, inputs, paths, progress)


def recomputed(stored: Json, claims: Json, inputs: AuditInputs, paths: list[Path], progress: Progress) -> list[Json]:
    try:
        fresh = compute(replace(inputs, ticks_a_year=None), paths, progress)
    except ProblemError as problem:
        return _differs(claims, f"the audit is refused with {problem.code}.", None)
    places = ", ".join(islice(differences(figures(stored), figures(json.loads(fresh.body))), 5))
    return _differs(claims, f"the result differs at {places}.", fresh.verdict) if places else []


def _differs(claims: Json, how: str, verdict: Verdict | None) -> list[Json]:
    """The digests hold. If an earlier release made the audit, it is the method that has changed since."""
    if Version(claims["version"]) >= Version(__version__):
        return [mismatch("figures_differ", f"Computed again, {how}")]
    detail = (
        f"The audit is intact. Evenhand {claims['version']} gave it the verdict {claims['verdict'] or 'none'}, and the "
        f"method has been corrected since: {__version__} gives {verdict or 'none'}, and {how}"
    )
    return [mismatch("corrected_since", detail) | {"audited_verdict": claims["verdict"], "current_verdict": verdict}]


def holds_together(result: Json, claims: Json) -> bool:
    checks = Result.model_validate(result).checks
    derived = result_digest(result), policy.verdict(checks), policy.summarise(checks)
    return derived == (claims["result_sha256"], claims["verdict"], claims["summary"])


def _altered_headlines(result: Json, stored: Json) -> list[Json]:
    """Series, gauges and comparisons read these in place of the result."""
    if not any(differences(stored, headlines(Result.model_validate(result)), "headlines")):
        return []
    return [mismatch("result_changed", "The stored figures that series and comparisons show were altered.")]


def _damaged(batches: list[StoredBatch], paths: list[Path]) -> list[Json]:
    found = []
    for batch, path in zip(batches, paths, strict=True):
        try:
            if file_digest(path) != batch.sha256:
                found.append(mismatch("batch_changed", f"The stored copy of batch {batch.id} was altered.", batch.id))
        except FileNotFoundError:
            found.append(mismatch("batch_missing", f"Batch {batch.id} is not in the storage.", batch.id))
    return found


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
