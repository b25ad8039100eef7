"""Checking a stranger's bundle. Nothing in it is parsed before its digest holds, and no name in it becomes a path."""

import hashlib
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import Error as SigningError

from evenhand.auditing.computation import AuditInputs, holds_together, recomputed
from evenhand.auditing.evidence import signing
from evenhand.auditing.evidence.bundle import ATTESTATION, AUDIT, INPUTS, PREDICATE_TYPE, SPEC, rows_name
from evenhand.auditing.sources import StoredBatch
from evenhand.core.arrays import Json
from evenhand.core.counting.selection import Window
from evenhand.core.judging.digest import digest
from evenhand.errors import EvenhandError, ProblemError, quote
from evenhand.ingest.convert import convert, file_digest
from evenhand.limits import MEGABYTE, Limits
from evenhand.schemas.batch import ReadOptions
from evenhand.schemas.spec import Spec

MOST_FILES = 100_000
MOST_ATTESTATION_BYTES, MOST_TEXT_BYTES = 24 * MEGABYTE, 256 * MEGABYTE
# JSON and HTML pack to about a tenth, and a bomb to a thousandth.
MOST_PACKING = 200
_NAME = re.compile(r"[a-z]+\.(json|html)|rows/[0-9]{6}\.parquet")
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, IndexError, RecursionError, SigningError)
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


class AlteredError(EvenhandError):
    pass


@dataclass(frozen=True)
class Opened:
    """A bundle whose signature and digests hold."""

    keyid: str
    predicate: Json
    files: dict[str, Path]

    def json(self, name: str) -> Json:
        return dict(json.loads(self.files[name].read_bytes()))


def check(
    path: Path, key: Ed25519PublicKey | None, data: Sequence[Path], read: ReadOptions, limits: Limits, scratch: Path
) -> Iterator[str]:
    """Yields a sentence for each thing that holds, and raises AlteredError at the first that does not."""
    opened = _open(path, key, limits, scratch)
    yield f"The signature holds. It is by the key {opened.keyid}, and the {len(opened.files)} files have their digests."
    try:
        audit, spec, inputs = map(opened.json, (AUDIT, SPEC, INPUTS))
        claims = audit["provenance"] | {"verdict": audit["verdict"], "summary": audit["summary"]}
        if digest({name: part for name, part in spec.items() if name != "name"}) != claims["spec_sha256"]:
            raise AlteredError(f"{SPEC} is not the spec that {AUDIT} names.")
        if not holds_together(audit["result"], claims):
            raise AlteredError(f"In {AUDIT}, the result does not give the digest or the verdict beside it.")
        batches = [StoredBatch(**batch) for batch in inputs["batches"]]
        order = AuditInputs(
            Spec.model_validate(spec), batches, _window(audit["window"], inputs["window"]), None, limits
        )
        yield f"Audit {audit['id']} has the verdict {audit['verdict'] or 'none'}, which follows from its checks."
        if data:
            order, paths = _from_own_files(order, claims["inputs"], data, read, scratch)
            yield "The data are the files that were audited."
        elif opened.predicate["rows"] == "included":
            paths = [opened.files[rows_name(place)] for place in range(len(batches))]
        else:
            why = "had been erased" if opened.predicate["rows"] == "erased" else "are not in the bundle"
            yield f"The rows {why}, so the figures were not computed again. If you have them, give --data."
            return
        mismatches = recomputed(audit["result"], claims, order, paths, lambda _: None)
    except _MALFORMED:
        raise AlteredError("Its files are signed, but are not an audit that this release can read.") from None
    for found in mismatches:
        if found["code"] != "corrected_since":
            raise AlteredError(found["detail"])
    yield mismatches[0]["detail"] if mismatches else "Computed again from the rows, the figures are the same."


def _open(path: Path, key: Ed25519PublicKey | None, limits: Limits, scratch: Path) -> Opened:
    most = limits.max_upload_bytes + MOST_TEXT_BYTES
    with path.open("rb") as file:
        try:
            # The list of a zip's files is read whole, so its size is looked at first.
            end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
            if path.stat().st_size > most or (end and end[zipfile._ECD_SIZE] > 200 * MOST_FILES):  # type: ignore[attr-defined]
                raise AlteredError("The bundle is too large. EVENHAND_MAX_UPLOAD_BYTES is the limit.")
            with zipfile.ZipFile(file) as bundle:
                _require_plain(bundle.infolist(), most)
                keyid, predicate, listed = _statement(bundle.read(ATTESTATION), key)
                held = set(bundle.namelist()) - {ATTESTATION}
                for name in sorted(held ^ listed.keys()):
                    raise AlteredError(
                        f"{quote(name)} is {'not listed in the statement' if name in held else 'missing'}."
                    )
                files = {
                    name: _extracted(bundle, name, listed[name], scratch / str(at)) for at, name in enumerate(listed)
                }
        except _DAMAGED:
            raise AlteredError("The bundle is not a zip, or is cut off or damaged.") from None
    return Opened(keyid, predicate, files)


def _require_plain(entries: list[zipfile.ZipInfo], most: int) -> None:
    names = Counter(entry.orig_filename for entry in entries)
    for name, times in names.items():
        if times > 1 or not _NAME.fullmatch(name):
            raise AlteredError(f"{quote(name)} is {'in the bundle twice' if times > 1 else 'no file of a bundle'}.")
    if ATTESTATION not in names:
        raise AlteredError(f"{quote(ATTESTATION)} is missing.")
    for entry in entries:
        own = (
            MOST_ATTESTATION_BYTES
            if entry.filename == ATTESTATION
            else most
            if "/" in entry.filename
            else MOST_TEXT_BYTES
        )
        # Python unpacks the other methods without a bound.
        is_bounded = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not is_bounded or entry.file_size > min(own, MOST_PACKING * entry.compress_size + 8 * MEGABYTE):
            raise AlteredError(f"{quote(entry.filename)} is too large once unpacked.")
    if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > most:
        raise AlteredError("The bundle is too large once unpacked. EVENHAND_MAX_UPLOAD_BYTES is the limit.")


def _statement(text: bytes, key: Ed25519PublicKey | None) -> tuple[str, Json, dict[str, str]]:
    """With no key of the reader's, the one that the statement holds shows only that the bundle agrees with itself."""
    try:
        envelope = Envelope.from_dict(json.loads(text))
        statement = json.loads(envelope.payload)
        own = signing.public_key(statement["predicate"]["public_key"].encode(), ATTESTATION)
        listed = {str(subject["name"]): subject["digest"]["sha256"] for subject in statement["subject"]}
        holds = statement["predicateType"] == PREDICATE_TYPE and signing.is_signed_by(envelope, own)
    except (*_MALFORMED, ProblemError):
        holds = False
    if not holds:
        raise AlteredError(f"{quote(ATTESTATION)} was altered: its signature does not hold.")
    if key and key != own:
        raise AlteredError(
            f"It is signed by the key {signing.keyid_of(own)}, and not by yours, {signing.keyid_of(key)}."
        )
    return signing.keyid_of(own), statement["predicate"], listed


def _extracted(bundle: zipfile.ZipFile, name: str, expected: str, target: Path) -> Path:
    seen = hashlib.sha256()
    try:
        with bundle.open(name) as source, target.open("wb") as file:
            while block := source.read(MEGABYTE):
                seen.update(block)
                file.write(block)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise AlteredError(f"{quote(name)} was altered or damaged.") from None
    if seen.hexdigest() != expected:
        raise AlteredError(f"{quote(name)} was altered: it does not have the digest that was signed.")
    return target


def _window(span: Json | None, counts: Json | None) -> Window | None:
    if not span:
        return None
    start, end = (span[side] and datetime.fromisoformat(span[side]) for side in ("from", "to"))
    return Window(start, end, **counts or {})


def _from_own_files(
    order: AuditInputs, records: list[Json], data: Sequence[Path], read: ReadOptions, scratch: Path
) -> tuple[AuditInputs, list[Path]]:
    given = {file_digest(path): path for path in data}
    digests = [(record.get("source_sha256") or record["sha256"], record["sha256"]) for record in records]
    for own, path in given.items():
        if not any(own in both for both in digests):
            raise AlteredError(f"{quote(path.name)} is not a file that was audited: no input has its SHA-256.")
    batches, paths = [], []
    for batch, both in zip(order.batches, digests, strict=True):
        if not (file := given.get(both[0]) or given.get(both[1])):
            raise ProblemError("missing_input", f"Give --data for each input. None has the SHA-256 {both[0]}.")
        options = ReadOptions.model_validate(batch.options | read.model_dump(exclude_none=True))
        converted = convert(file, Path(mkdtemp(dir=scratch)), options, order.limits)
        fresh = StoredBatch.of(converted)
        batches.append(replace(batch, rows=fresh.rows, columns=fresh.columns, sha256=fresh.sha256))
        paths.append(converted.path)
    return replace(order, batches=batches), paths
