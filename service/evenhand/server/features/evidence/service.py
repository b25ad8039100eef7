"""Signing an audit's evidence, once its stored digests are seen to hold."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from evenhand.auditing.computation import AuditInputs, alterations
from evenhand.auditing.evidence import signing
from evenhand.auditing.evidence.bundle import Evidence, write_bundle
from evenhand.errors import ProblemError
from evenhand.server.db import models
from evenhand.server.db.database import insert
from evenhand.server.features.audits.jobs import in_child
from evenhand.server.features.audits.reading import audit_json
from evenhand.server.features.audits.tasks import stored_claims
from evenhand.server.features.batches.inputs import erased_inputs
from evenhand.server.features.reviews.service import reviews_of
from evenhand.server.ids import now
from evenhand.server.runtime import Runtime
from evenhand.server.web.auth import Caller
from evenhand.server.web.rendering import require_result


def current_key(runtime: Runtime) -> str:
    """Its id. The public half is recorded, so that it stays available once the key is changed."""
    key = signing.private_key(runtime.settings.signing_key, not runtime.settings.signing_key_file).public_key()
    known = {"keyid": signing.keyid_of(key), "pem": signing.as_pem(key), "first_used_at": now()}
    with runtime.db.write() as session:
        session.execute(insert(session, models.SigningKey).values(known).on_conflict_do_nothing())
    return signing.keyid_of(key)


def bundle_of(runtime: Runtime, caller: Caller, audit_id: str, with_rows: bool) -> BinaryIO:
    audit = require_result(runtime, caller, audit_id)
    runtime.require_disk()
    current_key(runtime)
    with runtime.db.read() as session:
        altered, body, claims = stored_claims(session, audit)
        spec, erased = session.get_one(models.Spec, audit.spec_id), erased_inputs(session, audit)
        reviews = [review.model_dump(mode="json") for review in reviews_of(session, [audit_id])]
    _refuse(altered)
    evidence = Evidence(
        audit_json(runtime, caller, audit_id), {"name": spec.name} | spec.body, [], None, reviews, erased
    )
    with runtime.scratch.folder() as scratch:
        target, key = scratch / "evidence.zip", runtime.settings.signing_key
        in_child(runtime, audit, partial(_write, evidence, body, claims, with_rows, key, target), lambda _: None)
        return target.open("rb")  # It stays readable after its folder is gone.


def _write(
    evidence: Evidence,
    body: str,
    claims: models.Json,
    with_rows: bool,
    key: Path,
    target: Path,
    inputs: AuditInputs,
    paths: list[Path],
    _progress: Callable[[float], None],
) -> None:
    _refuse(alterations(body, claims, evidence.erased, inputs, paths))
    evidence = replace(evidence, batches=inputs.batches, window=inputs.window)
    write_bundle(evidence, paths if with_rows else None, signing.private_key(key, False), target)


def _refuse(altered: list[models.Json]) -> None:
    for found in altered:
        raise ProblemError(found["code"], f"{found['detail']} The audit is therefore not signed.", 409)
