"""The commands that work on a file."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.errors import ProblemError, quote

EXIT_CODES = {"pass": 0, None: 0, "fail": 1, "inconclusive": 3}

File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", exists=True, help="CSV, JSON, Parquet, Arrow or xlsx; or a folder that Spark wrote."
    ),
]
Reading = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="K=V",
        help="How to read FILE: encoding, delimiter, header_row, label_rows, footer_rows, names, decimal, date_order "
        "or sheet. "
        "Repeatable.",
    ),
]


def audit(
    file: File,
    spec: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A JSON or YAML file.")] = None,
    url: Annotated[str | None, typer.Option(envvar="EVENHAND_URL", help="A server; with none, it runs here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the audit as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the HTML report to this file.")] = None,
    spec_name: Annotated[
        str | None, typer.Option(help="Use the server's latest version of it; with --spec, store that under it first.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model's name.")] = None,
    model_version: Annotated[str | None, typer.Option(help="Its version.")] = None,
    stream: Annotated[str | None, typer.Option(help="Only with this do the rows enter a monitor's windows.")] = None,
    metadata: Annotated[list[str] | None, typer.Option(metavar="K=V", help="Kept with the audit. Repeatable.")] = None,
    gate: Annotated[bool, typer.Option("--gate", help="Make it an error for the spec to have no policy.")] = False,
    read: Reading = None,
    labels: Annotated[Path | None, typer.Option(exists=True, help="A file of true outcomes, joined by `id`.")] = None,
    attributes: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A table of attributes, joined on `person`. Repeatable.")
    ] = None,
) -> None:
    """Audit a file's predictions. Exit 0 for a pass or no policy, 1 for a fail, 3 if inconclusive, 2 for an error."""
    from evenhand.cli import terminal

    if spec is None and not (url and spec_name):
        raise ProblemError("missing_input", "Give --spec; or --spec-name, with the --url of the server that has it.")
    if report:
        _check_report_path(report, [path for path in (file, spec, labels, *(attributes or ())) if path])
    request: dict[str, Any] = {"model": model, "model_version": model_version, "stream": stream}
    request |= {"metadata": _pairs("--metadata", metadata), "read": _pairs("--read", read)}
    request |= {"labels": labels, "attributes": {path.stem: path for path in attributes or ()}}
    if len(request["attributes"]) < len(attributes or ()):
        raise ProblemError(
            "invalid_request", "A table is named after its file, so give each --attributes another name."
        )
    with terminal.progress_bar() as request["on_progress"]:
        if url:
            found, page = _through_server(url, file, spec, spec_name, request, report is not None)
        else:
            found, page = _here(file, spec or Path(), spec_name, request, report is not None)
    try:
        print(json.dumps(found, indent=2) if as_json else terminal.render(found), flush=True)
    except BrokenPipeError:  # As after `| head`. Typer would exit with 1, which reads as a failed policy.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if report and page:
        report.write_text(page, encoding="utf-8")
    if gate and found["verdict"] is None:
        raise ProblemError("no_policy", "With --gate the spec needs a `policy`, or a `preset` that has one.")
    raise typer.Exit(EXIT_CODES[found["verdict"]])


def _check_report_path(report: Path, inputs: list[Path]) -> None:
    if not report.absolute().parent.is_dir():
        raise ProblemError("invalid_request", f"There is no folder {quote(report.parent)} to write the report in.")
    if report.is_file() and any(map(report.samefile, inputs)):
        raise ProblemError("invalid_request", f"The report would overwrite {quote(report)}. Give it another name.")


def _through_server(
    url: str, file: Path, spec: Path | None, spec_name: str | None, request: dict[str, Any], with_report: bool
) -> tuple[dict[str, Any], str | None]:
    from evenhand.client.api import Client

    with Client(url) as client:
        found = client.audit(file, spec, spec_name=spec_name, **request)
        return found.to_dict(), client.report(found.id) if with_report else None


def _here(
    file: Path, spec: Path, spec_name: str | None, request: dict[str, Any], with_report: bool
) -> tuple[dict[str, Any], str | None]:
    from evenhand.client import local
    from evenhand.client.specs import as_json, read_spec
    from evenhand.core.specs.resolve import resolve
    from evenhand.server.settings import read_settings

    given = as_json(read_spec(spec)) | ({"name": spec_name} if spec_name else {})
    found = local.audit(file, given, **request).to_dict()
    if not with_report:
        return found, None
    from evenhand.report.page import render_report

    return found, render_report(found, resolve(read_spec(given), read_settings()).model_dump())


def suggest(file: File, read: Reading = None) -> None:
    """Print a draft spec for a file. It is commented YAML, for you to correct."""
    import tempfile

    from evenhand.auditing.drafting.suggest import suggest_for_stored
    from evenhand.auditing.sources import StoredBatch
    from evenhand.cli.drafts import as_yaml
    from evenhand.client.arguments import read_options
    from evenhand.client.paths import one_file
    from evenhand.ingest.convert import convert
    from evenhand.server.settings import read_settings

    with tempfile.TemporaryDirectory() as scratch:
        file = one_file(file, Path(scratch))
        converted = convert(file, Path(scratch), read_options(_pairs("--read", read)), read_settings())
        suggestion = suggest_for_stored(StoredBatch.of(converted), converted.path)
    sys.stdout.buffer.write(as_yaml(suggestion, converted.columns).encode())


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    for pair in given or []:
        if "=" not in pair[1:]:
            raise ProblemError("invalid_request", f"{option} takes KEY=VALUE, not {quote(pair)}.")
    return dict(pair.split("=", 1) for pair in given or [])
