"""Taking jobs off the queue, and taking over from workers that vanish."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy import delete, select, update

from evenhand.server.db.database import Database, insert, patiently
from evenhand.server.db.models import Heartbeat
from evenhand.server.jobs.queue import APPLICATION, APPLICATION_VERSION, WORKFLOW, Lane, Queue, url_of
from evenhand.server.logs import log
from evenhand.server.settings import Settings

# A poll costs processor time even when idle. A job queued in this process wakes its lane at once.
POLL_SECONDS: dict[Lane, float] = {"small": 0.2, "large": 0.25, "webhooks": 0.5}
SMALL_SLOTS = 4
WEBHOOK_SLOTS = 8
MOST_RECOVERIES = 20

Task = Callable[[str], None]


class Executor:
    """DBOS is global, so a process has one of these at most."""

    def __init__(self, worker_id: str, database: Database, queue: Queue, settings: Settings) -> None:
        self.id, self._database, self._queue, self._settings = worker_id, database, queue, settings
        self._beats = 0
        self._last_look = time.monotonic()
        # When each worker was first seen with its present count of beats.
        self._heard: dict[tuple[str, int | None], float] = {}
        self._running: set[int] = set()

    def start(self, tasks: Mapping[str, Task]) -> None:
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": url_of(self._database),
                "application_version": APPLICATION_VERSION,
                "executor_id": self.id,
                "serializer": DBOSPortableJSONSerializer(),
                "sys_db_pool_size": 8,
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MOST_RECOVERIES)
        def job(task: str, job_id: str) -> str:
            # Only a step may queue other jobs, as an audit does its webhooks.
            return DBOS.run_step({"name": task}, self._run, tasks[task], job_id)

        patiently(self.beat)
        # Before the launch, which would otherwise find new lanes only a second later.
        slots: dict[Lane, int] = {"small": SMALL_SLOTS, "large": self._settings.worker_slots, "webhooks": WEBHOOK_SLOTS}
        for lane, most in slots.items():
            for_a_project = math.ceil(most / 2) if lane == "webhooks" else most
            patiently(partial(self._queue.open_lane, lane, most, for_a_project, POLL_SECONDS[lane]))
        DBOS.launch()
        self._queue.wake = _wake

    def _run(self, task: Task, job_id: str) -> str:
        """Tasks may run more than once, so one that meets an outage is simply run again."""
        self._running.add(threading.get_ident())
        try:
            patiently(partial(task, job_id))
        except Exception:
            log.exception("A job failed", extra={"facts": {"job": job_id}})
            return "failed"
        finally:
            self._running.discard(threading.get_ident())
            self._queue.announce_end(job_id)
        return "done"

    def beat(self) -> None:
        self._beats += 1
        with self._database.write() as session:
            beat = insert(session, Heartbeat).values(worker_id=self.id, beats=self._beats)
            session.execute(beat.on_conflict_do_update(index_elements=["worker_id"], set_={"beats": self._beats}))

    def take_over(self) -> None:
        # A job may outlast its worker's row: DBOS only logs a recovery that fails, and a worker may wake and die again.
        beats: dict[str, int | None] = dict.fromkeys(self._queue.busy_workers(), 0)
        with self._database.read() as session:
            beats |= {worker.worker_id: worker.beats for worker in session.scalars(select(Heartbeat))}
        moment, patience = time.monotonic(), self._settings.takeover_seconds
        if moment - self._last_look > patience / 2:  # We were cut off ourselves, so the others' silence proves nothing.
            self._heard = {}
        self._last_look = moment
        self._heard = {heard: self._heard.get(heard, moment) for heard in beats.items()}
        for (worker_id, count), since in self._heard.items():
            if worker_id != self.id and (count is None or moment - since > patience):
                if taken := DBOS.recover_workflows([worker_id]):
                    log.warning("Took over from a worker", extra={"facts": {"worker": worker_id, "jobs": len(taken)}})
                with self._database.write() as session:
                    session.execute(delete(Heartbeat).filter_by(worker_id=worker_id, beats=count))

    def drain(self) -> bool:
        """Takes no more jobs, and waits for the running ones. Returns whether they all ended."""
        self._queue.wake = None
        DBOS.destroy(workflow_completion_timeout_sec=math.ceil(self._settings.drain_seconds))
        return not self._running


def declare_gone(database: Database, worker_ids: list[str]) -> None:
    """Marks workers as dead, so that others take over their jobs without waiting for the heartbeat to lapse."""
    if worker_ids:
        with database.write() as session:
            session.execute(update(Heartbeat).where(Heartbeat.worker_id.in_(worker_ids)).values(beats=None))


def _wake(lane: Lane) -> None:
    with suppress(Exception):  # The next poll finds the job anyway.
        DBOS.wake_queue(lane)
