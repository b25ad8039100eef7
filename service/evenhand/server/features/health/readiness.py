"""Whether this process can take work."""

import threading

from sqlalchemy import delete, insert

from evenhand.errors import ProblemError
from evenhand.server.db.models import Heartbeat
from evenhand.server.db.outages import outage
from evenhand.server.runtime import Runtime

PROBE_SECONDS = 5

# One at a time, so that probes of a store that hangs cannot take up every thread.
_probing = threading.Lock()


def require_ready(runtime: Runtime) -> None:
    if runtime.draining.is_set():
        raise ProblemError("draining", "The process is shutting down.", 503)
    if not _probing.acquire(timeout=PROBE_SECONDS):
        raise ProblemError("not_ready", "The database or the storage has not answered the last probe yet.", 503)
    try:
        _probe(runtime)
    except Exception as error:
        unwritable = ProblemError("storage_unavailable", "The storage cannot be written and read.", 503)
        problem = error if isinstance(error, ProblemError) else outage(error) or unwritable
        raise ProblemError(problem.code, problem.detail, 503) from None
    finally:
        _probing.release()


def _probe(runtime: Runtime) -> None:
    """It writes, since a full or read-only database still answers a query."""
    runtime.require_disk()
    name = f".probe-{runtime.scratch.process_id}"
    with runtime.db.write() as session:
        session.execute(insert(Heartbeat).values(worker_id=name))
        session.execute(delete(Heartbeat).filter_by(worker_id=name))
    with runtime.scratch.folder() as scratch:
        (probe := scratch / "probe").write_bytes(bytes(4096))
        try:
            runtime.storage.put(name, probe)
            runtime.storage.local_paths([name], scratch)[0].stat()
        finally:
            runtime.storage.delete(name)
