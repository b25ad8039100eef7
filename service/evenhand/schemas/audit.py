"""An audit: one spec run over some batches."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from evenhand.errors import ProblemError
from evenhand.schemas.base import (
    AnyName,
    AnyOf,
    Input,
    Listing,
    LocalTime,
    Name,
    Output,
    Paging,
    Parameters,
    Problem,
    SpecVersion,
    Tables,
)
from evenhand.schemas.evidence import Review
from evenhand.schemas.result import Result, Verdict
from evenhand.schemas.spec import Spec

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
MOST_BATCH_IDS = 10_000
LONGEST_METADATA = 16_384


def _small_json(metadata: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(metadata, allow_nan=False, ensure_ascii=False).encode()
    if len(text) > LONGEST_METADATA or text.count(b"[") + text.count(b"{") > 100:
        raise ValueError(f"keep it under {LONGEST_METADATA:,} bytes and 100 lists or objects")
    return metadata


Metadata = Annotated[dict[str, Any], AfterValidator(_small_json)]


class Window(Input):
    model: Name
    stream: Name = "default"
    model_version: Name | None = None
    start: LocalTime | None = Field(
        default=None, alias="from", description="Inclusive. With no offset, in the schema's zone."
    )
    end: LocalTime | None = Field(default=None, alias="to", description="Exclusive.")
    tables: Tables = []

    def in_utc(self, zone: str) -> Self:
        start, end = (
            at and at.replace(tzinfo=at.tzinfo or ZoneInfo(zone)).astimezone(UTC) for at in (self.start, self.end)
        )
        if start and end and start >= end:
            raise ProblemError("invalid_request", "window: `from` must come before `to`.")
        return self.model_copy(update={"start": start, "end": end})


class NewAudit(Input):
    """Give one of `spec`, `spec_id` and `spec_name`, and one of `rows`, `batch_ids` and `window`."""

    spec: Spec | None = None
    spec_id: Name | None = None
    spec_name: Name | None = Field(default=None, description="Its latest version is used.")
    rows: list[dict[str, Any]] | None = Field(default=None, min_length=1, description="They are stored as a batch.")
    batch_ids: list[Name] | None = Field(default=None, min_length=1, max_length=MOST_BATCH_IDS)
    window: Window | None = None
    model: Name | None = None
    model_version: Name | None = None
    stream: Name | None = Field(default=None, description="Inline rows enter windows only if this is given.")
    metadata: Metadata = Field(default={}, description="Yours to use: a commit, a run id.")

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for choices in (("spec", "spec_id", "spec_name"), ("rows", "batch_ids", "window")):
            if sum(getattr(self, name) is not None for name in choices) != 1:
                raise ValueError("give exactly one of `{}`, `{}` and `{}`".format(*choices))
        if self.batch_ids and len(set(self.batch_ids)) < len(self.batch_ids):
            raise ValueError("`batch_ids` names a batch twice, which would count its people twice")
        return self


class Summary(Output):
    passed: int = Field(alias="pass")
    fail: int
    inconclusive: int


class ProvenanceInput(Output):
    batch_id: str
    sha256: str = Field(description="Of the file as it was sent.")
    source_sha256: str | None = Field(
        default=None, description="Of the sender's own file, which a client may cut down."
    )
    stored_sha256: str
    rows: int


class Provenance(Output):
    spec_sha256: str
    inputs: list[ProvenanceInput]
    result_sha256: str | None = Field(description="Of the measurements and the checks' outcomes, by RFC 8785.")
    stored_result_sha256: str | None = Field(description="Of the whole result's text, as it is stored and sent.")
    version: str
    libraries: dict[str, str]
    seed: int
    submitted_by: str
    metadata: dict[str, Any]


class AuditedWindow(Output):
    model: str
    stream: str
    model_version: str | None
    start: datetime | None = Field(alias="from")
    end: datetime | None = Field(alias="to")
    tables: list[str] = []


class ListedAudit(Output):
    id: str
    project: str
    status: Status = Field(description="Whether it ran.")
    verdict: Verdict | None = Field(description="What it found; null with no policy.")
    summary: Summary
    error: Problem | None
    progress: float
    model: str | None
    model_version: str | None
    stream: str | None = Field(description="Null where its batches disagree.")
    metadata: dict[str, Any]
    spec_id: str
    spec_name: str | None
    spec_version: int | None
    batch_ids: list[str] = Field(description="In a list, only the first few, as in `provenance.inputs`.")
    input_count: int | None = None
    window: AuditedWindow | None
    monitor_id: str | None
    tick: datetime | None = Field(description="The monitor's tick that it is for.")
    backfill: bool = Field(description="A past tick that was filled in or run again. It never alerts.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    provenance: Provenance


class Audit(ListedAudit):
    result: Result | None


class Shown(Parameters):
    model_config = ConfigDict(extra="ignore")

    curves: bool | None = Field(
        default=None, description="Whether to give a sweep's curves. JSON does, and CSV does not."
    )
    strata: bool = Field(default=True, description="Whether to list each measurement's strata.")


class InputListing(Parameters):
    limit: int = Field(default=100, ge=1, le=1000)
    starting_after: Name | None = Field(default=None, description="The last `batch_id` of the page before.")


class AuditListing(Listing):
    model: AnyName | None = None
    model_version: AnyName | None = None
    stream: AnyName | None = None
    spec_id: AnyName | None = None
    spec_name: AnyName | None = None
    spec_version: AnyOf[SpecVersion] | None = None
    monitor_id: AnyName | None = None
    status: AnyOf[Status] | None = None
    verdict: AnyOf[Verdict] | None = None


class Period(Output):
    start: datetime = Field(alias="from")
    end: datetime = Field(alias="to")


class ModelAudit(ListedAudit):
    period: Period = Field(description="Its window; or its rows' times, to the hour; or when its batches arrived.")
    protected: list[str] = Field(description="Its spec's protected columns.")
    review: Review | None = Field(default=None, description="The latest.")


class Model(Output):
    model: str
    project: str
    verdict: Verdict | None = Field(description="The worst of its audits. One that did not run is inconclusive.")
    review: Review | None = Field(default=None, description="The latest of any of its `audits`.")
    audits: list[ModelAudit] = Field(
        description="For each stream and spec, the newest, and any failure that still stands. Last submitted first."
    )


class ModelListing(Paging):
    model: AnyName | None = None
    verdict: AnyOf[Verdict] | None = None


class Mismatch(Output):
    code: Literal[
        "result_changed",
        "spec_changed",
        "batch_erased",
        "batch_missing",
        "batch_changed",
        "figures_differ",
        "corrected_since",
    ]
    detail: str
    batch_id: str | None = None
    audited_verdict: Verdict | None = Field(default=None, description="With `corrected_since`, the stored verdict.")
    current_verdict: Verdict | None = Field(
        default=None, description="With `corrected_since`, today's. It is null if the audit would be refused."
    )


class Verification(Output):
    id: str
    project: str
    audit_id: str
    status: Status
    matches: bool | None = Field(default=None, description="Null until it has ended, or if it could not be run.")
    reason: str | None = Field(default=None, description="The code of the first mismatch.")
    mismatches: list[Mismatch] = []
    error: Problem | None = None
    audited_version: str
    verified_version: str | None = None
    created_at: datetime
    finished_at: datetime | None
