"""The tables. Everything but the workers' heartbeat and the signing keys belongs to a project."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    Computed,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    TypeDecorator,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from evenhand.server.ids import new_id, time_of

Json = dict[str, Any]


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no offset, so times go in and come out as UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Base(DeclarativeBase):
    metadata = MetaData(naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"})
    type_annotation_map = {
        str: Text,
        int: BigInteger,
        float: Double,
        datetime: UtcTime,
        Json: JSON(none_as_null=True),
        list[Json]: JSON,
        list[str]: JSON,
    }


class Resource(Base):
    """Its id tells when it was made, and orders its lists."""

    __abstract__ = True
    prefix: ClassVar[str]
    noun: ClassVar[str]

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)
    project: Mapped[str] = mapped_column(sort_order=-1)
    created_at: Mapped[datetime] = mapped_column(sort_order=-1)

    def __init__(self, id: str | None = None, **columns: Any) -> None:
        made = id or new_id(self.prefix)
        super().__init__(id=made, created_at=time_of(made), **columns)


def _lists(table: str, *filters: str) -> tuple[Index, ...]:
    by_filter = (Index(f"ix_{table}_{name}", "project", name, "id") for name in filters)
    return Index(f"ix_{table}", "project", "id"), *by_filter


class Batch(Resource):
    __tablename__, prefix, noun = "batches", "bat", "batch"
    __table_args__ = (
        *_lists("batches", "model", "sha256", "table"),
        Index("ix_batches_window", "project", "model", "stream", "kind", "id"),
        Index("ix_batches_dated", "project", "model", "stream", "kind", "dated_by", "id"),
        Index("ix_batches_retention", "erased_at", "id"),
    )

    kind: Mapped[str]
    table: Mapped[str | None]
    model: Mapped[str | None]
    model_version: Mapped[str | None]
    stream: Mapped[str]
    in_windows: Mapped[bool]
    # Made of posts, so that each row has its own time of arrival.
    sealed: Mapped[bool] = mapped_column(server_default=false())
    # The columns whose every time could be read, so that a window finds the other batches by index.
    dated_by: Mapped[str] = mapped_column(default="")
    rows: Mapped[int]
    bytes: Mapped[int]
    columns: Mapped[list[Json]]
    layout: Mapped[Json]
    options: Mapped[Json]
    sha256: Mapped[str]
    source_sha256: Mapped[str | None]
    stored_sha256: Mapped[str]
    storage_key: Mapped[str]
    storage_version: Mapped[int]
    erased_at: Mapped[datetime | None]


class BatchTimes(Base):
    """The range of a column that reads as times, so that a window can pass over a batch unread."""

    __tablename__ = "batch_times"
    __table_args__ = (
        Index("ix_batch_times_window", "project", "model", "column_key", "has_offset", "latest", "earliest"),
        Index("ix_batch_times_span", "project", "model", "column_key", "has_offset", "span"),
    )

    batch_id: Mapped[str] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    column_key: Mapped[str] = mapped_column(primary_key=True)
    has_offset: Mapped[bool] = mapped_column(primary_key=True)
    project: Mapped[str]
    model: Mapped[str | None]
    earliest: Mapped[int]
    latest: Mapped[int]
    span: Mapped[int] = mapped_column(Computed("latest - earliest", persisted=True))


class PendingBlob(Base):
    """Stored bytes that no batch owns, yet or any more. They are deleted when due."""

    __tablename__ = "pending_blobs"

    storage_key: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str]
    due_at: Mapped[datetime]


class Post(Base):
    """Rows that wait to be sealed, as a JSON list. Those with one `destination` can share a batch."""

    __tablename__ = "posts"
    # An id is never used again, or a slow sealer could delete a newer post.
    __table_args__ = (
        Index("ix_posts", "project", "destination", "id", "arrived", "rows", "bytes"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer(), "sqlite"), primary_key=True)
    project: Mapped[str]
    model: Mapped[str]
    stream: Mapped[str]
    table: Mapped[str | None]
    destination: Mapped[str]
    arrived: Mapped[int]
    rows: Mapped[int]
    bytes: Mapped[int]
    body: Mapped[str]


class Half(Base):
    """The first to arrive of a model server's request and response. It holds rows only while it waits."""

    __tablename__ = "halves"
    __table_args__ = (Index("ix_halves", "met", "arrived"),)

    key: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str]
    model: Mapped[str]
    stream: Mapped[str]
    kind: Mapped[str]
    met: Mapped[bool]
    body: Mapped[str | None]
    arrived: Mapped[datetime]


class Spec(Resource):
    __tablename__, prefix, noun = "specs", "spec", "spec"
    __table_args__ = (
        *_lists("specs", "sha256"),
        Index("ux_specs_version", "project", "name", "version", unique=True),
        Index("ux_specs_unnamed", "project", "unnamed_sha256", unique=True),
    )

    name: Mapped[str | None]
    version: Mapped[int | None]
    sha256: Mapped[str]
    unnamed_sha256: Mapped[str | None]
    body: Mapped[Json]


class Audit(Resource):
    __tablename__, prefix, noun = "audits", "aud", "audit"
    __table_args__ = (
        *_lists("audits", "model", "model_version", "stream", "verdict", "spec_id", "spec_name", "monitor_id"),
        Index("ix_audits_status", "status", "project", "id"),
        Index("ix_audits_backfill", "backfill_id"),
    )

    status: Mapped[str]
    verdict: Mapped[str | None]
    summary: Mapped[Json]
    error: Mapped[Json | None]
    progress: Mapped[float]
    attempts: Mapped[int]
    model: Mapped[str | None]
    model_version: Mapped[str | None]
    stream: Mapped[str | None]
    spec_id: Mapped[str] = mapped_column(ForeignKey("specs.id"))
    spec_name: Mapped[str | None]
    spec_version: Mapped[int | None]
    window: Mapped[Json | None]
    erased_rows: Mapped[int]
    erased_labels: Mapped[int] = mapped_column(default=0)
    monitor_id: Mapped[str | None]
    tick: Mapped[datetime | None]
    ticks_a_year: Mapped[float | None]
    backfill_id: Mapped[str | None]
    unmet_halves: Mapped[int] = mapped_column(server_default="0")
    provenance: Mapped[Json]
    # See features/audits/inputs.py. SQLite cannot add a column that is NOT NULL and has no default.
    input_ids: Mapped[bytes] = mapped_column(LargeBinary, deferred=True, nullable=True)
    input_count: Mapped[int] = mapped_column(nullable=True)
    input_rows: Mapped[int] = mapped_column(nullable=True)
    inputs_sha256: Mapped[str] = mapped_column(nullable=True)
    first_input: Mapped[str | None]
    last_input: Mapped[str | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Result(Base):
    """Apart from the audit's row, so that lists stay quick. `headlines` is the part that series and comparisons use."""

    __tablename__ = "results"

    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"), primary_key=True)
    project: Mapped[str]
    headlines: Mapped[Json]
    body: Mapped[str]


class Review(Resource):
    """Only ever added."""

    __tablename__, prefix, noun = "reviews", "rev", "review"
    __table_args__ = (Index("ix_reviews_audit", "audit_id", "id"),)

    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"))
    decision: Mapped[str]
    reviewer: Mapped[str]
    note: Mapped[str]
    submitted_by: Mapped[str]
    expires_at: Mapped[datetime | None]


class SigningKey(Base):
    """The public half of every key that the service has signed with or shown."""

    __tablename__ = "signing_keys"

    keyid: Mapped[str] = mapped_column(primary_key=True)
    pem: Mapped[str]
    first_used_at: Mapped[datetime]


class LatestAudit(Base):
    """An audit that no other has displaced from the list of models."""

    __tablename__ = "latest_audits"
    __table_args__ = (Index("ix_latest_audits_model", "project", "model"),)

    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"), primary_key=True)
    project: Mapped[str]
    model: Mapped[str]
    period_start: Mapped[datetime]
    period_end: Mapped[datetime]
    # The first audit of the model's version, which orders versions whose names do not.
    version_since: Mapped[str]


class AuditDurations(Base):
    """A histogram, kept here so that any API process can report on every worker."""

    __tablename__ = "audit_durations"

    project: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[str] = mapped_column(primary_key=True)
    bucket: Mapped[int] = mapped_column(primary_key=True)
    audits: Mapped[int]
    seconds: Mapped[float]


class Verification(Resource):
    __tablename__, prefix, noun = "verifications", "ver", "verification"
    __table_args__ = (Index("ix_verifications_status", "status", "project", "id"),)

    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"))
    status: Mapped[str]
    attempts: Mapped[int]
    outcome: Mapped[Json]
    finished_at: Mapped[datetime | None]


class Monitor(Resource):
    __tablename__, prefix, noun = "monitors", "mon", "monitor"
    __table_args__ = (*_lists("monitors"), Index("ix_monitors_due", "next_tick"))

    name: Mapped[str | None]
    spec_id: Mapped[str] = mapped_column(ForeignKey("specs.id"))
    model: Mapped[str]
    stream: Mapped[str]
    tables: Mapped[list[str]] = mapped_column(server_default="[]")
    schedule: Mapped[str]
    time_zone: Mapped[str]
    window: Mapped[str]
    delay: Mapped[str]
    paused: Mapped[bool]
    next_tick: Mapped[datetime | None]
    state: Mapped[str]
    # The latest tick that bore the state out, and the first.
    state_tick: Mapped[datetime | None]
    state_since: Mapped[datetime | None]
    state_audit_id: Mapped[str | None]
    last_audit_id: Mapped[str | None]

    spec: Mapped[Spec] = relationship()
    last_audit: Mapped[Audit | None] = relationship(
        primaryjoin="foreign(Monitor.last_audit_id) == Audit.id", viewonly=True
    )


class MonitorPoint(Base):
    __tablename__ = "monitor_points"
    __table_args__ = (Index("ix_monitor_points_counted", "monitor_id", "counted_at"),)

    monitor_id: Mapped[str] = mapped_column(ForeignKey("monitors.id", ondelete="CASCADE"), primary_key=True)
    tick: Mapped[datetime] = mapped_column(primary_key=True)
    project: Mapped[str]
    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"))
    # Of a run that could alert: when it counts, what it signalled, and the monitor's standing after it.
    counted_at: Mapped[datetime | None]
    reading: Mapped[Json | None]
    state: Mapped[str | None]
    raised: Mapped[list[str] | None]


class Webhook(Resource):
    __tablename__, prefix, noun = "webhooks", "hook", "webhook"
    __table_args__ = _lists("webhooks")

    url: Mapped[str]
    events: Mapped[list[str]]
    format: Mapped[str] = mapped_column(server_default="standard")
    headers: Mapped[Json] = mapped_column(server_default="{}")
    models: Mapped[list[str]] = mapped_column(server_default="[]")
    secret: Mapped[str]
    paused: Mapped[bool]


class Delivery(Resource):
    __tablename__, prefix, noun = "deliveries", "msg", "delivery"
    __table_args__ = (*_lists("deliveries", "webhook_id"), Index("ix_deliveries_status", "status", "project", "id"))

    webhook_id: Mapped[str] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"))
    event: Mapped[str]
    payload: Mapped[Json]
    status: Mapped[str]
    attempts: Mapped[list[Json]]
    next_attempt_at: Mapped[datetime | None]


class Key(Resource):
    __tablename__, prefix, noun = "keys", "key", "key"
    __table_args__ = (*_lists("keys"), Index("ux_keys_secret", "secret_sha256", unique=True))

    name: Mapped[str | None]
    scope: Mapped[str]
    projects: Mapped[list[str]]
    secret_sha256: Mapped[str]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]


class LogEntry(Resource):
    """Triggers refuse every update and delete."""

    __tablename__, prefix, noun = "log_entries", "log", "log entry"
    __table_args__ = _lists("log_entries", "resource", "actor")

    actor: Mapped[str]
    action: Mapped[str]
    resource: Mapped[str]
    request_id: Mapped[str | None]


class IdempotencyKey(Base):
    __tablename__ = "idempotency_keys"
    __table_args__ = (Index("ix_idempotency_keys_age", "created_at"),)

    project: Mapped[str] = mapped_column(primary_key=True)
    route_and_key_sha256: Mapped[str] = mapped_column(primary_key=True)
    request_sha256: Mapped[str]
    resource_id: Mapped[str]
    created_at: Mapped[datetime]


class Heartbeat(Base):
    __tablename__ = "heartbeats"

    worker_id: Mapped[str] = mapped_column(primary_key=True)
    # Counted, not timed, so that no two machines' clocks are compared. Null once the worker is known to be gone.
    beats: Mapped[int | None]
