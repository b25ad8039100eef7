"""Writing a bundle: an audit's files in a zip, with a signed statement of their digests."""

import hashlib
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evenhand import __version__
from evenhand.auditing.evidence import signing
from evenhand.auditing.sources import StoredBatch
from evenhand.core.arrays import Json
from evenhand.core.counting.selection import Window
from evenhand.ingest.convert import file_digest
from evenhand.report.page import render_report

ATTESTATION, AUDIT, SPEC, INPUTS = "attestation.json", "audit.json", "spec.json", "inputs.json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:evenhand:audit:v1"


@dataclass(frozen=True)
class Evidence:
    """`audit` is its JSON as the API gives it, and `spec` the stored form with its name."""

    audit: str
    spec: Json
    batches: Sequence[StoredBatch]
    window: Window | None = None
    reviews: list[Json] = field(default_factory=list)
    erased: Sequence[str] = ()


def rows_name(place: int) -> str:
    return f"rows/{place + 1:06}.parquet"


def write_bundle(evidence: Evidence, rows: Sequence[Path] | None, key: Ed25519PrivateKey, target: Path) -> None:
    audit, rows = json.loads(evidence.audit), None if evidence.erased else rows
    window = evidence.window and {
        name: value for name, value in asdict(evidence.window).items() if name not in ("start", "end")
    }
    inputs = {"batches": [asdict(batch) | {"key": ""} for batch in evidence.batches], "window": window}
    texts = {
        AUDIT: evidence.audit,
        SPEC: json.dumps(evidence.spec, indent=2),
        "report.html": render_report(audit, evidence.spec, evidence.reviews[-1] if evidence.reviews else None),
        "reviews.json": json.dumps(evidence.reviews, indent=2),
        INPUTS: json.dumps(inputs),
    }
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}
    digests |= {rows_name(place): file_digest(path) for place, path in enumerate(rows or ())}
    predicate = {
        "audit_id": audit["id"],
        "verdict": audit["verdict"],
        "rows": "erased" if evidence.erased else "left_out" if rows is None else "included",
        "erased_batches": list(evidence.erased),
        "signed_at": datetime.now(UTC).isoformat(),
        "signed_with": f"Evenhand {__version__}",
        "public_key": signing.as_pem(key.public_key()),
    }
    subjects = [{"name": name, "digest": {"sha256": digest}} for name, digest in digests.items()]
    statement = {"_type": STATEMENT_TYPE, "subject": subjects, "predicateType": PREDICATE_TYPE, "predicate": predicate}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for name, text in ({ATTESTATION: signing.sign(statement, key)} | texts).items():
            bundle.writestr(name, text)
        for place, path in enumerate(rows or ()):
            bundle.write(path, rows_name(place), zipfile.ZIP_STORED)
