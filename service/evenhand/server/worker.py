"""A worker: the tasks that it runs from the queue, and the chores that it does on a timer."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from evenhand.server.db.database import outage
from evenhand.server.features.audits.tasks import AUDIT, VERIFICATION
from evenhand.server.features.batches.erasing import erase_expired
from evenhand.server.features.batches.service import drop_due_blobs
from evenhand.server.features.monitors.running import run_due
from evenhand.server.features.predictions.kserve import forget_old_halves
from evenhand.server.features.predictions.sealing import seal_due
from evenhand.server.features.webhooks import tasks as webhooks
from evenhand.server.features.webhooks.service import DELIVER
from evenhand.server.jobs.executor import Executor, declare_gone
from evenhand.server.logs import log
from evenhand.server.processes import retire_idle
from evenhand.server.runtime import Runtime
from evenhand.server.storage import StorageError
from evenhand.server.web.idempotency import forget_expired

TASKS = {AUDIT.name: AUDIT.run, VERIFICATION.name: VERIFICATION.run, DELIVER: webhooks.deliver}
SWEEP_SECONDS = 5
TICK_SECONDS = 1

Chore = Callable[[], None]


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._executor = Executor(runtime.scratch.process_id, runtime.db, runtime.queue, runtime.settings)
        self._stopped = threading.Event()

    def start(self) -> None:
        runtime, executor = self._runtime, self._executor
        executor.start({name: partial(task, runtime) for name, task in TASKS.items()})
        sweeps = (erase_expired, drop_due_blobs, AUDIT.fail_lost, VERIFICATION.fail_lost, webhooks.retry_lost)
        tidying: list[Chore] = [
            runtime.queue.forget_finished,
            partial(forget_expired, runtime.db),
            runtime.clear_abandoned,
            runtime.db.drop_old_pages,
        ]
        beat_seconds = min(1, runtime.settings.takeover_seconds / 10)
        # The heart beats on through a drain, or another worker would take over what is being finished here.
        self._heart = _every(beat_seconds, self._stopped, executor.beat)
        _every(beat_seconds, runtime.draining, executor.take_over)
        _every(TICK_SECONDS, runtime.draining, retire_idle, partial(run_due, runtime))
        _every(SWEEP_SECONDS, runtime.draining, partial(seal_due, runtime), partial(forget_old_halves, runtime))
        _every(SWEEP_SECONDS, runtime.draining, *(partial(sweep, runtime) for sweep in sweeps), *tidying)

    def stop(self) -> None:
        """What has not ended in time is handed to the next worker."""
        self._runtime.draining.set()
        log.info("Draining")
        if not self._executor.drain():
            log.warning("Stopping with jobs unfinished; another worker will run them")
        self._stopped.set()
        self._heart.join(5)
        with suppress(Exception):  # If the database is away, our heartbeat lapses anyway.
            declare_gone(self._runtime.db, [self._executor.id])


def _every(seconds: float, stop: threading.Event, *chores: Chore) -> threading.Thread:
    def repeat() -> None:
        while not stop.is_set():
            for chore in chores:
                try:
                    chore()
                except Exception as error:
                    if problem := error if isinstance(error, StorageError) else outage(error):
                        log.warning("Chores are waiting out a fault", extra={"facts": {"code": problem.code}})
                    elif not stop.is_set():
                        log.exception("A chore failed, and will be tried again")
            stop.wait(seconds)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    return thread
