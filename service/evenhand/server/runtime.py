"""What every route and task is given."""

import shutil
import threading
import time

from sqlalchemy import exc

from evenhand.errors import ProblemError, disk_full
from evenhand.server.db.database import Database
from evenhand.server.db.migrate import migration_lock, upgrade
from evenhand.server.jobs.executor import declare_gone
from evenhand.server.jobs.queue import Queue, migrate_queue
from evenhand.server.logs import log
from evenhand.server.scratch import Scratch
from evenhand.server.settings import Settings
from evenhand.server.storage import open_storage


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings = settings.model_copy(update={"data_dir": settings.data_dir.absolute()})
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.db = Database(settings)
        self.storage = open_storage(settings)
        self.queue = Queue(self.db)
        self.scratch = Scratch(settings.data_dir)
        self.draining = threading.Event()

    def migrate(self) -> None:
        with migration_lock(self.db):
            upgrade(self.db)
            migrate_queue(self.db)
        self.clear_abandoned()

    def clear_abandoned(self) -> None:
        declare_gone(self.db, self.scratch.clear_abandoned())

    def require_disk(self) -> None:
        """Uploads stop short of a full disk, which leaves the database room to finish what was acknowledged."""
        if shutil.disk_usage(self.settings.data_dir).free < self.settings.min_free_bytes:
            raise disk_full()

    def close(self) -> None:
        # First, so that a job that loses its scratch files cannot record that as its outcome.
        self.db.close()
        self.queue.close()
        self.scratch.close()


def open_runtime(settings: Settings, patience: float = 0) -> Runtime:
    """Opens and migrates the database, waiting up to `patience` seconds for one that is still starting."""
    runtime, deadline = Runtime(settings), time.monotonic() + patience
    while True:
        try:
            runtime.migrate()
            return runtime
        except exc.DatabaseError as error:
            why = str(error.orig).splitlines()[0]
            # Any other, such as a damaged file or a missing privilege, will not pass by itself.
            if not isinstance(error, exc.OperationalError) or time.monotonic() >= deadline:
                runtime.close()
                raise ProblemError("database_unavailable", f"Cannot open the database: {why}", 503) from None
            log.warning("Waiting for the database", extra={"facts": {"why": why}})
            time.sleep(1)
