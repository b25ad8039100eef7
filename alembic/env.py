"""Run by `evenhand migrate`, which passes its connection, and by `alembic revision --autogenerate`."""

from alembic import context
from sqlalchemy import Connection

from evenhand.server.db.database import Database
from evenhand.server.db.models import Base, UtcTime
from evenhand.server.settings import Settings


def is_ours(name: str | None, kind: str, _parents: object) -> bool:
    """On SQLite, the queue's tables lie beside ours."""
    return kind != "table" or name in Base.metadata.tables


def render(_kind: str, item: object, _context: object) -> str | bool:
    """A migration must not import the models, which will have moved on."""
    return "sa.DateTime(timezone=True)" if isinstance(item, UtcTime) else False


def migrate(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=Base.metadata, include_name=is_ours, render_item=render, render_as_batch=True
    )
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with Database(Settings()).writer.begin() as opened:
        migrate(opened)
