"""Putting jobs on the queue. A job is a task's name and an id, so no personal data reaches the queue's tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Literal

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy import event
from sqlalchemy.orm import Session

from evenhand.server.db.database import Database
from evenhand.server.ids import now

# Small audits have a lane of their own, so that a long one cannot block them.
Lane = Literal["small", "large", "webhooks"]
APPLICATION = "evenhand"
# DBOS's default is a hash of the code, which would strand interrupted jobs on an upgrade.
APPLICATION_VERSION = "1"
WORKFLOW = "job"
KEEP_FINISHED = timedelta(hours=1)
LIVE = ["ENQUEUED", "DELAYED", "PENDING"]
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def url_of(database: Database) -> str:
    return database.url.render_as_string(hide_password=False)


def migrate_queue(database: Database) -> None:
    DBOS.migrate(url_of(database))


class Queue:
    def __init__(self, database: Database) -> None:
        # Set while this process runs a worker.
        self.wake: Callable[[Lane], None] | None = None
        self._waiters: dict[Callable[[], object], str] = {}
        self._client = DBOSClient(
            system_database_url=url_of(database),
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            system_database_pool_size=2,
            lazy=True,
            retry_connection_errors=False,
        )

    def open_lane(self, lane: Lane, slots: int, for_a_project: int, poll_seconds: float) -> None:
        """Opens a lane in which each worker runs at most `slots` jobs at once."""
        self._client.register_queue(
            lane,
            worker_concurrency=slots,
            partition_worker_concurrency=for_a_project,
            polling_interval_sec=poll_seconds,
        )

    def enqueue(self, session: Session, task: str, job_id: str, lane: Lane, project: str, delay: float = 0) -> None:
        """In the caller's transaction, so that the job exists exactly if what it is about does."""
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": job_id,
            "app_version": APPLICATION_VERSION,
            "queue_name": lane,
            # Projects take turns, so that one's backlog does not starve another.
            "queue_partition_key": project,
        }
        if delay:
            options["delay_seconds"] = delay
        self._client.enqueue_in_transaction(session, options, task, job_id)
        event.listen(session, "after_commit", lambda _: (wake := self.wake) and wake(lane))

    @contextmanager
    def watching(self, job_id: str, on_end: Callable[[], object]) -> Iterator[None]:
        """`on_end` is called, from another thread, if the job ends in this process."""
        self._waiters[on_end] = job_id
        try:
            yield
        finally:
            del self._waiters[on_end]

    def announce_end(self, job_id: str) -> None:
        for on_end, watched in self._waiters.copy().items():
            if watched == job_id.partition(".")[0]:
                on_end()

    def lost(self, job_ids: Sequence[str]) -> set[str]:
        """Those that will not run again. No job's own code runs when DBOS gives up on it."""
        live = self._list(workflow_ids=list(job_ids), status=LIVE) if job_ids else []
        # A job that has been put back goes on under its id and a suffix.
        gone = set(job_ids) - set(live)
        return {job_id for job_id in gone if not self._list(workflow_id_prefix=f"{job_id}.", status=LIVE, limit=1)}

    def busy_workers(self) -> set[str]:
        started = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {job.executor_id for job in started if job.executor_id}

    def forget_finished(self) -> None:
        while old := self._list(status=FINISHED, end_time=(now() - KEEP_FINISHED).isoformat(), limit=500):
            self._client.delete_workflows(old)

    def _list(self, **filters: object) -> list[str]:
        found = self._client.list_workflows(load_input=False, load_output=False, **filters)  # type: ignore[arg-type]
        return [workflow.workflow_id for workflow in found]

    def close(self) -> None:
        self._client.destroy()
