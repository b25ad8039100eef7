"""Brings the database up to date. Any number of processes may do so at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import func, select

from evenhand.errors import ProblemError
from evenhand.server.db.database import Database
from evenhand.server.scratch import locked

ADVISORY_LOCK = int.from_bytes(b"evenhand")


def alembic_config() -> Config:
    packaged = Path(__file__).with_name("migrations")
    # An editable install does not see the copy that the wheel includes.
    scripts = packaged if packaged.exists() else Path(__file__).parents[4] / "alembic"
    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


@contextmanager
def migration_lock(database: Database) -> Iterator[None]:
    if database.is_sqlite:
        with locked(Path(f"{database.url.database}.lock")):
            yield
        return
    # Polled, outside any transaction: a waiting statement would hold up the queue's CREATE INDEX CONCURRENTLY for ever.
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        while not connection.scalar(select(func.pg_try_advisory_lock(ADVISORY_LOCK))):
            connection.execute(select(func.pg_sleep(0.1)))
        try:
            yield
        finally:
            connection.execute(select(func.pg_advisory_unlock(ADVISORY_LOCK)))


def upgrade(database: Database) -> None:
    config = alembic_config()
    with database.writer.begin() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError:
            detail = "The database was written by a later release of Evenhand. Upgrade this one."
            raise ProblemError("database_too_new", detail, 500) from None
