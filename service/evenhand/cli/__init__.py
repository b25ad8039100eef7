"""The `evenhand` command. Each subcommand imports what it needs when it runs, so that `--help` answers at once."""

import io
import sys
import traceback
from typing import Annotated

import typer

from evenhand import __version__
from evenhand.cli import auditing, evidence, keys, service
from evenhand.errors import EvenhandError

ERROR_EXIT = 2

app = typer.Typer(
    help="Audit a model's predictions for fairness. Settings are EVENHAND_ environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (auditing.audit, auditing.suggest, evidence.verify, service.serve, service.worker, service.migrate):
    app.command()(command)
app.add_typer(keys.app, name="keys")


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (EvenhandError, OSError) as error:
        print(f"evenhand: {error}", file=sys.stderr)
        sys.exit(ERROR_EXIT)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR_EXIT)  # Python would exit with 1, which means a failed policy.
