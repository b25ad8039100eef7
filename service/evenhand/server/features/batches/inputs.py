"""An audit's inputs. It keeps their ids, packed, and one digest over their records, which stay with the batches."""

import zlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.core.judging.digest import digest
from evenhand.server.db.models import Audit, Batch, Json

# So many records are kept in the audit's provenance too, for lists.
LISTED = 20
ID_BYTES = 13
Id = TypeVar("Id", str, int)
RECORDED = ("batch_id", "sha256", "stored_sha256", "rows", "source_sha256")


def in_chunks(ids: Sequence[Id]) -> Iterator[Sequence[Id]]:
    """A statement takes only so many parameters."""
    return (ids[start : start + 5000] for start in range(0, len(ids), 5000))


def by_ids(session: Session, ids: Sequence[str]) -> list[Batch]:
    """In order of arrival."""
    found = select(Batch).order_by(Batch.id)
    return [row for some in in_chunks(sorted(ids)) for row in session.scalars(found.where(Batch.id.in_(some)))]


def record_of(batch: Batch) -> Json:
    digests = {"sha256": batch.sha256, "stored_sha256": batch.stored_sha256}
    return {"batch_id": batch.id, **digests, "rows": batch.rows, "source_sha256": batch.source_sha256 or batch.sha256}


def as_columns(records: Sequence[Json]) -> Json:
    """The records are in the order of their ids."""
    ids = [record["batch_id"] for record in records]
    return {
        "input_ids": zlib.compress(b"".join(bytes.fromhex(one[-2 * ID_BYTES :]) for one in ids)),
        "input_count": len(ids),
        "input_rows": sum(record["rows"] for record in records),
        "inputs_sha256": digest([[record[name] for name in RECORDED] for record in records]),
        "first_input": min(ids, default=None),
        "last_input": max(ids, default=None),
    }


def input_ids(session: Session, audit_id: str) -> list[str]:
    packed = zlib.decompress(session.scalars(select(Audit.input_ids).filter_by(id=audit_id)).one())
    return [f"{Batch.prefix}_{packed[at : at + ID_BYTES].hex()}" for at in range(0, len(packed), ID_BYTES)]


def input_batches(session: Session, audit_id: str) -> list[Batch]:
    return by_ids(session, input_ids(session, audit_id))


def all_records(session: Session, audit: Audit) -> list[Json]:
    listed: list[Json] = audit.provenance["inputs"]
    return listed if len(listed) == audit.input_count else list(map(record_of, input_batches(session, audit.id)))


def records_hold(audit: Audit, batches: Sequence[Batch]) -> bool:
    records = list(map(record_of, batches))
    listed: list[Json] = audit.provenance["inputs"]
    return as_columns(records)["inputs_sha256"] == audit.inputs_sha256 and listed == records[:LISTED]


def erased_inputs(session: Session, audit: Audit) -> list[str]:
    around = select(Batch.id).where(
        Batch.project == audit.project, Batch.id.between(audit.first_input, audit.last_input)
    )
    erased = set(session.scalars(around.where(Batch.erased_at.is_not(None))))
    return [one for one in input_ids(session, audit.id) if one in erased] if erased else []
