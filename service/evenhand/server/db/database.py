"""Connections and transactions."""

import errno
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from evenhand.errors import ProblemError, disk_full
from evenhand.server.db.models import Base
from evenhand.server.logs import log
from evenhand.server.scratch import make_private
from evenhand.server.settings import Settings

POOL = {"pool_size": 10, "max_overflow": 10, "pool_timeout": 20}
# So that a server that has vanished is missed within half a minute.
POSTGRES_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10, "keepalives_interval": 5}
T = TypeVar("T")

PAUSE_SECONDS = 1
# SQLite's names for these faults, and the first characters of PostgreSQL's SQLSTATE.
FULL = ("SQLITE_FULL", "53100")
READ_ONLY = "25006"  # PostgreSQL gives this during a failover, when we reach a standby.
LASTING = ("SQLITE_ERROR", "54")  # The drivers call these operational too, but the statement is at fault.
# The storage is not among these: a job waits for it in the queue, where it holds no slot.
PASSING = ("database_unavailable", "disk_full")


def database_url(settings: Settings) -> URL:
    try:
        url = make_url(settings.database_url or URL.create("sqlite", database=str(settings.data_dir / "evenhand.db")))
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        # psycopg reads times only in the ISO style, and would give bytes for the text of an SQL_ASCII database.
        options = f"{url.query.get('options', '')} -c DateStyle=ISO".strip()
        return url.set(drivername="postgresql+psycopg").update_query_dict(
            {"client_encoding": "utf8", "options": options}
        )
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite", database=str(Path(str(url.database)).absolute()))
    detail = "EVENHAND_DATABASE_URL must be postgresql://user:password@host/name, or sqlite:///path."
    raise ProblemError("invalid_setting", detail, 500)


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.drivername == "sqlite"
        timeouts = {"timeout": 30} if self.is_sqlite else POSTGRES_TIMEOUTS
        self.engine = create_engine(
            self.url, hide_parameters=True, pool_pre_ping=not self.is_sqlite, connect_args=timeouts, **POOL
        )
        if self.is_sqlite:
            _keep_private(Path(str(self.url.database)))
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            event.listen(self.engine, "connect", _configure_postgres)
        self.writer = self.engine.execution_options(writes=True)
        self._closed = False
        # SQLite makes a second writer sleep and try again. A lock hands over at once.
        self._turn = threading.RLock() if self.is_sqlite else nullcontext()

    @property
    def whereabouts(self) -> str:
        """For a person. Without the URL's query, which may hold a password too."""
        if self.is_sqlite:
            return f"the SQLite file {self.url.database}"
        return f"the PostgreSQL database {self.url.database} on {self.url.host or 'its default host'}"

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits on leaving the block, so before any answer is sent."""
        if self._closed:
            raise database_away()
        with self._turn, Session(self.writer, expire_on_commit=False) as session, session.begin():
            yield session

    def drop_old_pages(self, patience: float = 0) -> None:
        """SQLite's write-ahead log keeps what was overwritten. Does nothing if a reader stays in the way."""
        if self.is_sqlite:
            with closing(sqlite3.connect(str(self.url.database), timeout=patience)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Threads that are still at work can write nothing more."""
        self._closed = True
        self.engine.dispose()


def insert(session: Session, model: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has ON CONFLICT."""
    return (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(model)  # type: ignore[no-any-return]


def take_turns(session: Session, name: str) -> None:
    """Until this transaction ends, others that give the same name wait. SQLite has one writer anyway."""
    if session.get_bind().dialect.name != "sqlite":
        session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


def _keep_private(file: Path) -> None:
    """SQLite would make the file readable by everyone. It gives a new log the rights of the database."""
    # An existing file is not opened: closing it would drop the locks that this process holds on it.
    with suppress(OSError):
        file.touch(0o600, exist_ok=False)
    for ending in ("", "-wal", "-shm"):
        make_private(Path(f"{file}{ending}"))


def _configure_postgres(connection: Any, _record: Any) -> None:
    # Or the rows that a vanished machine had locked would stay locked until TCP notices, which takes hours.
    connection.execute("SET idle_in_transaction_session_timeout = '30s'")
    connection.commit()


def _configure_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first and writes later fails at once if another has written in between.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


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
