"""Telling a fault that will pass from one that will not, and waiting the first kind out."""

import errno
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import exc

from evenhand.errors import ProblemError, disk_full
from evenhand.server.logs import log

T = TypeVar("T")

PAUSE_SECONDS = 1
# SQLite's names for these faults, and the first characters of PostgreSQL's SQLSTATE.
FULL = ("SQLITE_FULL", "53100")
READ_ONLY = "25006"  # A standby, during a failover.
LASTING = ("SQLITE_ERROR", "54")  # The drivers call these operational too, but the statement is at fault.
# The storage is not among these: a job waits for it in the queue, where it holds no slot.
PASSING = ("database_unavailable", "disk_full")


def database_away() -> ProblemError:
    return ProblemError("database_unavailable", "The database is away. Try again shortly.", 503)


def outage(error: BaseException) -> ProblemError | None:
    """The answer for a fault that will pass, or None for any other."""
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    if code in FULL or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
        return disk_full()
    if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError):
        return None if code.startswith(LASTING) else database_away()
    if code == READ_ONLY or getattr(error, "connection_invalidated", False):
        return database_away()
    return error if isinstance(error, ProblemError) and error.code in PASSING else None


def patiently(step: Callable[[], T]) -> T:
    """Repeats the step for as long as it meets an outage, so it must be safe to repeat."""
    while True:
        try:
            return step()
        except Exception as error:
            if not (problem := outage(error)):
                raise
            log.warning("Waiting out a fault", extra={"facts": {"code": problem.code}})
        time.sleep(PAUSE_SECONDS)
