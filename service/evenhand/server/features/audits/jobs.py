"""The life that an audit and a verification share: queued, started, perhaps put back to wait, and ended once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.auditing.computation import AuditInputs, is_small
from evenhand.core.counting.selection import Window
from evenhand.core.specs.plan import keeps_rows
from evenhand.errors import ProblemError
from evenhand.schemas.audit import UNFINISHED
from evenhand.schemas.spec import Spec
from evenhand.server import processes
from evenhand.server.db import models
from evenhand.server.db.database import patiently
from evenhand.server.features.audits.service import enqueue
from evenhand.server.features.batches.inputs import input_batches, records_hold
from evenhand.server.features.batches.service import as_stored
from evenhand.server.features.specs.service import spec_of
from evenhand.server.ids import now
from evenhand.server.logs import log
from evenhand.server.runtime import Runtime
from evenhand.server.storage import StorageError

T = TypeVar("T")
Row = TypeVar("Row", models.Audit, models.Verification)

# Starts that ended with no word, because the worker went down. An audit may be what takes it down.
MOST_STARTS = 10
MOST_CHILD_DEATHS = 3
LONGEST_PAUSE_SECONDS = 30
# A store that refuses us seldom relents, but credentials that are being changed cause a short refusal.
REFUSAL_WAIT_SECONDS = 60


class EndedElsewhereError(Exception):
    """It was cancelled, or its batch erased, or another worker finished it."""


@dataclass(frozen=True)
class Task(Generic[Row, T]):
    """`name` is in the queue's tables, so it never changes. `end` gets the row locked and still unfinished."""

    name: str
    table: type[Row]
    work: Callable[[Runtime, Row], T]
    end: Callable[[Runtime, Session, Row, T | ProblemError], None]

    def run(self, runtime: Runtime, job: str) -> None:
        """A job is the row's id, with the number of its waits after a dot. Each step outlasts a database outage."""
        row_id, _, waits = job.partition(".")
        if not (row := self._start(runtime, row_id)):
            return
        outcome: T | ProblemError
        try:
            outcome = patiently(partial(self.work, runtime, row))
        except EndedElsewhereError:
            return
        except StorageError as fault:
            if patiently(partial(self._put_back, runtime, row_id, int(waits or 0), fault)):
                return
            outcome = fault
        except ProblemError as problem:
            outcome = problem
        except Exception:
            log.exception("A job failed", extra={"facts": {"job": row_id}})
            outcome = processes.internal_error()
        patiently(partial(self._end, runtime, row_id, outcome))

    def fail_lost(self, runtime: Runtime) -> None:
        """Ends those whose job the queue has given up on."""
        with runtime.db.read() as session:
            unfinished = select(self.table.id).where(self.table.status.in_(UNFINISHED))
            oldest = session.scalars(unfinished.order_by(self.table.id).limit(1000)).all()
        for row_id in runtime.queue.lost(oldest):
            self._end(runtime, row_id, _process_died())

    def _locked(self, session: Session, row_id: str) -> Row | None:
        row = session.get(self.table, row_id, with_for_update=True)
        return row if row and row.status in UNFINISHED else None

    def _start(self, runtime: Runtime, row_id: str) -> Row | None:
        with runtime.db.write() as session:
            if not (row := self._locked(session, row_id)):
                return None
            row.status, row.attempts = "running", row.attempts + 1
            if isinstance(row, models.Audit):
                row.started_at = row.started_at or now()
            if row.attempts <= MOST_STARTS:
                return row
            self.end(runtime, session, row, _process_died())
        return None

    def _put_back(self, runtime: Runtime, row_id: str, waits: int, fault: StorageError) -> bool:
        """Queues it again for later, so that it holds no slot meanwhile. Returns False once it has waited enough."""
        pauses = [min(2 ** min(wait, 10), LONGEST_PAUSE_SECONDS) for wait in range(waits + 1)]
        longest = runtime.settings.storage_wait_seconds
        if sum(pauses[:-1]) >= (min(longest, REFUSAL_WAIT_SECONDS) if fault.code == "storage_refused" else longest):
            return False
        with runtime.db.write() as session:
            if row := self._locked(session, row_id):
                row.status, row.attempts = "queued", row.attempts - 1
                audit = row if isinstance(row, models.Audit) else session.get_one(models.Audit, row.audit_id)
                spec = spec_of(session.get_one(models.Spec, audit.spec_id))
                enqueue(runtime, session, self.name, f"{row_id}.{waits + 1}", audit, spec, pauses[-1])
        log.warning("Waiting for the storage", extra={"facts": {"job": row_id, "code": fault.code}})
        return True

    def _end(self, runtime: Runtime, row_id: str, outcome: T | ProblemError) -> None:
        with runtime.db.write() as session:
            if row := self._locked(session, row_id):
                self.end(runtime, session, row, outcome)


def in_child(
    runtime: Runtime,
    audit: models.Audit,
    work: Callable[[AuditInputs, list[Path], processes.Progress], T],
    watch: processes.Progress,
) -> T:
    with runtime.db.read() as session:
        spec = spec_of(session.get_one(models.Spec, audit.spec_id))
        stored = input_batches(session, audit.id)
    if not records_hold(audit, stored):
        raise ProblemError("batch_changed", "The records of the audit's batches were altered.", 500)
    batches = list(map(as_stored, stored))
    ticks_a_year = None if audit.backfill_id else audit.ticks_a_year
    order = AuditInputs(spec, batches, _window(audit), ticks_a_year, runtime.settings)
    background = not is_small(spec, audit.input_rows, audit.input_count)
    with runtime.scratch.folder() as scratch:
        # An erased batch is not asked for: a store may answer for a missing object with a refusal.
        kept = [batch.storage_key for batch in stored if not batch.erased_at]
        fetched = dict(zip(kept, runtime.storage.local_paths(kept, scratch), strict=True))
        paths = [fetched.get(batch.key, scratch / "erased") for batch in batches]
        for deaths in range(MOST_CHILD_DEATHS):
            with suppress(processes.ProcessDiedError), _naming_the_cause(spec):
                task = partial(work, order, paths, processes.report_progress)
                return processes.run(task, runtime.settings, background, watch, reuse=not deaths)
    raise _process_died()


@contextmanager
def _naming_the_cause(spec: Spec) -> Iterator[None]:
    """Rows are counted a piece at a time, so only some specs need memory for each."""
    try:
        yield
    except ProblemError as problem:
        if problem.code != "memory_limit":
            raise
        by_row = keeps_rows(spec) or spec.context_schema.id or spec.context_schema.person
        grows = "groups, strata, metrics and thresholds" + (", and under this spec with its rows" if by_row else "")
        detail = f"The audit needs more memory than it may have. That grows with its {grows}."
        raise ProblemError(problem.code, f"{detail} Use fewer, or raise the limit.", **problem.members) from None


def _process_died() -> ProblemError:
    detail = "The process that ran it was killed each time, most likely for want of memory. See the service's log."
    return ProblemError("process_died", detail, 500)


def _window(audit: models.Audit) -> Window | None:
    if audit.window is None:
        return None
    start, end = (audit.window[end] and datetime.fromisoformat(audit.window[end]) for end in ("from", "to"))
    return Window(start, end, audit.erased_rows, audit.erased_labels, audit.unmet_halves)
