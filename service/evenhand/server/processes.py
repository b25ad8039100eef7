"""Runs work in a child process. That is what makes cancelling and the limits on time and memory real."""

import errno
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import psutil

from evenhand.errors import EvenhandError, ProblemError, disk_full
from evenhand.server.logs import log, where_raised
from evenhand.server.settings import Settings

T = TypeVar("T")
Progress = Callable[[float], None]

WATCH_SECONDS = 0.05
PROGRESS_SECONDS = 0.25
BACKGROUND_NICENESS = 10
MOST_JOBS_FOR_A_CHILD = 100
IDLE_SECONDS = 2
# A child that has grown past this ends after its work, which gives its memory back.
MOST_IDLE_BYTES = 250 * 10**6

_context = multiprocessing.get_context("forkserver")
_starting = threading.Lock()
_parent: Connection | None = None
_reported = 0.0


class ProcessDiedError(EvenhandError):
    """The child ended without an answer."""


def internal_error() -> ProblemError:
    return ProblemError("internal_error", "This is a fault in Evenhand. The service's log says where.", 500)


def warm_up(*modules: str) -> None:
    """Children are forked from a process that has imported these already."""
    _context.set_forkserver_preload(list(modules))
    child = _context.Process(target=int)
    child.start()
    child.join()


def report_progress(share: float) -> None:
    """Tells the parent how far the work is. Reports are spaced out, since each one wakes the parent."""
    global _reported
    if _parent and time.monotonic() - _reported > WATCH_SECONDS:
        _reported = time.monotonic()
        _parent.send(("progress", share))


@dataclass(eq=False)
class _Child:
    process: BaseProcess
    pipe: Connection
    background: bool
    jobs: int = 0
    idle_since: float = 0


# By whether they run in the background, since a process cannot raise its priority again.
_idle: dict[bool, deque[_Child]] = {False: deque(), True: deque()}


def run(
    work: Callable[[], T],
    settings: Settings,
    background: bool = False,
    watch: Progress = lambda _: None,
    reuse: bool = False,
) -> T:
    """`work` must be picklable. `watch` is told the progress a few times a second, and stops the work by raising.

    With `reuse`, the child may have done such work before. A new one takes longer to warm up than most audits to run.
    """
    child = (_take_idle(background) if reuse else None) or _fork(background)
    try:
        child.pipe.send(work)
        outcome, value = _await(child.pipe, psutil.Process(child.process.pid), settings, watch)
    except (EOFError, ConnectionError, psutil.NoSuchProcess):
        child.pipe.close()
        log.warning("A child process died", extra={"facts": {"pid": child.process.pid}})
        raise ProcessDiedError from None
    except BaseException:
        child.process.kill()
        child.process.join()
        child.pipe.close()
        raise
    child.jobs, child.idle_since = child.jobs + 1, time.monotonic()
    if reuse and outcome == "done" and child.jobs < MOST_JOBS_FOR_A_CHILD and _stayed_small(child):
        _idle[background].append(child)
    else:
        child.pipe.close()
    if outcome == "problem":
        raise ProblemError.from_json(value)
    if outcome == "crash":
        log.error("The work failed unexpectedly", extra={"facts": {"exception": value}})
        raise internal_error()
    return value  # type: ignore[no-any-return]


def retire_idle() -> None:
    """Called every few seconds, so that no idle child holds memory, or what is left of rows in it, for long."""
    for child in [*_idle[False], *_idle[True]]:
        if time.monotonic() - child.idle_since > IDLE_SECONDS:
            with suppress(ValueError):  # Another thread has just taken it.
                _idle[child.background].remove(child)
                child.pipe.close()


def _stayed_small(child: _Child) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(child.process.pid).memory_info().rss <= MOST_IDLE_BYTES
    return False


def _take_idle(background: bool) -> _Child | None:
    with suppress(IndexError):
        while not (child := _idle[background].pop()).process.is_alive():
            child.pipe.close()
        return child
    return None


def _fork(background: bool) -> _Child:
    ours, theirs = _context.Pipe()
    process = _context.Process(target=_serve, args=(theirs, background))
    with _starting, theirs:
        try:
            process.start()
        except (EOFError, ConnectionError):
            raise ProcessDiedError from None
    return _Child(process, ours, background)


def _await(pipe: Connection, child: psutil.Process, settings: Settings, watch: Progress) -> tuple[str, Any]:
    started = watched = time.monotonic()
    progress = 0.0
    while True:
        if pipe.poll(WATCH_SECONDS):
            kind, value = pipe.recv()
            if kind != "progress":
                return kind, value
            progress = value
        if time.monotonic() - started > settings.time_limit_seconds:
            detail = f"The work took over {settings.time_limit_seconds:g} s. Send less, or raise the limit."
            raise ProblemError("time_limit", detail, limit="EVENHAND_TIME_LIMIT_SECONDS")
        with suppress(psutil.NoSuchProcess):  # Its answer may still be in the pipe.
            if child.memory_info().rss > settings.memory_limit_bytes:
                raise _out_of_memory()
        if time.monotonic() - watched > PROGRESS_SECONDS:
            watch(progress)
            watched = time.monotonic()


def _out_of_memory() -> ProblemError:
    detail = "The work needs more memory than it may have. Send fewer rows or columns, or raise the limit."
    return ProblemError("memory_limit", detail, limit="EVENHAND_MEMORY_LIMIT_BYTES")


def _serve(pipe: Connection, background: bool) -> None:
    global _parent
    _parent = pipe
    # A signal to the whole group asks the service to drain, which needs its children alive.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    if background:
        os.nice(BACKGROUND_NICENESS)
    with suppress(OSError):  # When the machine runs out of memory, Linux then kills this rather than the service.
        Path("/proc/self/oom_score_adj").write_text("1000")
    _silence()
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, orders), daemon=True).start()
    with suppress(ConnectionError):
        while True:
            pipe.send(_outcome(pickle.loads(orders.get())))
    os._exit(0)


def _silence() -> None:
    """A library's warning or panic may quote a cell, and would land in the service's log."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def _listen(pipe: Connection, orders: SimpleQueue[bytes]) -> None:
    """The child ends when the parent closes its end or dies, even in the middle of its work."""
    with suppress(EOFError, ConnectionError):
        while True:
            orders.put(pipe.recv_bytes())
    os._exit(0)


def _outcome(work: Callable[[], Any]) -> tuple[str, Any]:
    try:
        return "done", work()
    except ProblemError as problem:
        return "problem", problem.to_json()
    except MemoryError:
        return "problem", _out_of_memory().to_json()
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return "problem", disk_full().to_json()
        return "crash", where_raised(error)
