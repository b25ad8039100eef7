"""The commands that manage keys. They work on the database, so they need no key themselves."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.errors import ProblemError, quote
from evenhand.server.ids import now

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from evenhand.server.db.models import Key

ACTOR = "command_line"
app = typer.Typer(help="Make, list and revoke keys.", no_args_is_help=True, rich_markup_mode=None)


class Scope(StrEnum):
    ingest = "ingest"
    read = "read"
    write = "write"
    admin = "admin"


@contextmanager
def _transaction() -> Iterator["Session"]:
    """In another folder or shell the command would work on a new database, while the real service stayed open."""
    from evenhand.server.db.database import database_url
    from evenhand.server.runtime import open_runtime
    from evenhand.server.settings import read_settings

    settings = read_settings()
    is_named = settings.model_fields_set & {"data_dir", "database_url"}
    if not is_named and not Path(str(database_url(settings).database)).exists():
        detail = (
            "There is no database in this folder. Run the command where the service runs, or set EVENHAND_DATA_DIR or "
            "EVENHAND_DATABASE_URL as the service has them."
        )
        raise ProblemError("no_database", detail)
    with closing(open_runtime(settings)) as runtime, runtime.db.write() as session:
        print(f"Using {runtime.db.whereabouts}.", file=sys.stderr)
        yield session


@app.command()
def create(
    project: Annotated[list[str], typer.Option(help="Repeat it for a read key that covers several.")],
    scope: Annotated[Scope, typer.Option(help="`write` includes `ingest` and `read`; `admin` includes all.")],
    name: Annotated[str | None, typer.Option(help="What the key is for.")] = None,
    expires_at: Annotated[str | None, typer.Option(help="A date or an RFC 3339 time.")] = None,
) -> None:
    """Print a new key, alone on the last line. The first key closes an open service for good."""
    from pydantic import ValidationError

    from evenhand.schemas.access import NewKey
    from evenhand.schemas.refusals import invalid
    from evenhand.server.features.keys.service import create_key, new_secret

    try:
        wanted = NewKey.model_validate({"scope": scope.value, "name": name, "expires_at": expires_at})
    except ValidationError as error:
        raise invalid(error) from None
    with _transaction() as session:
        key = create_key(session, ACTOR, list(dict.fromkeys(project)), wanted, secret := new_secret())
    print(f"Made {key.id}, with the scope {key.scope} on {', '.join(key.projects)}. It is shown only once:\n{secret}")


@app.command("list")
def list_keys(project: Annotated[str | None, typer.Option(help="Only the keys that cover it.")] = None) -> None:
    """One line for each key: id, scope, projects, standing and name."""
    from sqlalchemy import select

    from evenhand.server.db.models import Key

    with _transaction() as session:
        for key in session.scalars(select(Key).order_by(Key.id)):
            if project is None or project in key.projects:
                name = quote(key.name) if key.name else ""
                print(key.id, key.scope, ",".join(key.projects), _standing(key), name, sep="\t")


def _standing(key: "Key") -> str:
    if key.revoked_at:
        return "revoked"
    if not key.expires_at:
        return "active"
    return "expired" if key.expires_at <= now() else f"until {key.expires_at:%Y-%m-%dT%H:%M:%SZ}"


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(help="As `keys list` shows it.")]) -> None:
    """Stop a key from working, at once."""
    from evenhand.server.db.models import Key
    from evenhand.server.features.keys.service import revoke_key

    with _transaction() as session:
        if not (key := session.get(Key, key_id)):
            raise ProblemError("not_found", f"There is no key {quote(key_id)}. See `evenhand keys list`.", 404)
        revoke_key(session, ACTOR, key)
    print(f"Revoked {key_id}.")
