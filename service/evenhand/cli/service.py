"""The commands that run the service."""

from typing import Annotated

import typer

from evenhand.cli.startup import spare_memory


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs keys.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    with_worker: Annotated[bool, typer.Option("--worker/--no-worker", help="Compute audits here too.")] = True,
) -> None:
    """Migrate, then run the API and a worker."""
    spare_memory()
    from evenhand.server import roles
    from evenhand.server.settings import read_settings

    roles.serve(read_settings(), host, port, with_worker)


def worker() -> None:
    """Migrate, then compute audits, tick monitors and send webhooks."""
    spare_memory()
    from evenhand.server import roles
    from evenhand.server.settings import read_settings

    roles.work(read_settings())


def migrate() -> None:
    """Bring the database up to date."""
    from evenhand.server.runtime import open_runtime
    from evenhand.server.settings import read_settings

    open_runtime(read_settings()).close()
    print("The database is up to date.")
