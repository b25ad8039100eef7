"""The commands that work on a file."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand.cli.evidence import sign_here
from evenhand.cli.options import Reading, pairs
from evenhand.cli.startup import importing, put_off_pandas
from evenhand.errors import ProblemError, quote

if TYPE_CHECKING:
    from evenhand.client.outcome import AuditResult
    from evenhand.schemas.spec import Spec

REPORTS = (".html", ".htm", ".md", ".markdown", ".xml")
EXIT_CODES = {"pass": 0, None: 0, "fail": 1, "inconclusive": 3}

File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", exists=True, help="CSV, JSON, Parquet, Arrow or xlsx; or a folder that Spark wrote."
    ),
]


def audit(
    file: File,
    spec: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A JSON or YAML file.")] = None,
    url: Annotated[str | None, typer.Option(envvar="EVENHAND_URL", help="A server; with none, it runs here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the audit as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a report: .html, .md or JUnit .xml.")
    ] = None,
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
    evidence: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a signed zip, without the rows.")] = None,
) -> None:
    """Audit a file's predictions. Exit 0 for a pass or no policy, 1 for a fail, 3 if inconclusive, 2 for an error."""
    with importing():
        put_off_pandas()
        from evenhand.cli import terminal

    if spec is None and not (url and spec_name):
        raise ProblemError("missing_input", "Give --spec; or --spec-name, with the --url of the server that has it.")
    if report and report.suffix.lower() not in REPORTS:
        raise ProblemError("invalid_request", "--report goes by the file's ending: .html, .md, or .xml for JUnit.")
    for output in filter(None, (report, evidence)):
        _check_output(output, [path for path in (file, spec, labels, *(attributes or ())) if path])
    request: dict[str, Any] = {"model": model, "model_version": model_version, "stream": stream}
    request |= {"metadata": pairs("--metadata", metadata), "read": pairs("--read", read)}
    request |= {"labels": labels, "attributes": {path.stem: path for path in attributes or ()}}
    if len(request["attributes"]) < len(attributes or ()):
        raise ProblemError(
            "invalid_request", "A table is named after its file, so give each --attributes another name."
        )
    with terminal.progress_bar() as request["on_progress"]:
        found, resolved = (
            _through_server(url, file, spec, spec_name, request, evidence)
            if url
            else _here(file, spec or Path(), spec_name, request, evidence)
        )
    try:
        print(json.dumps(found.to_dict(), indent=2) if as_json else terminal.render(found, resolved), flush=True)
    except BrokenPipeError:  # As after `| head`. Typer would exit with 1, which reads as a failed policy.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if report:
        report.write_text(_report(report.suffix.lower(), found, resolved), encoding="utf-8")
    if gate and found.verdict is None:
        raise ProblemError("no_policy", "With --gate the spec needs a `policy`, or a `preset` that has one.")
    raise typer.Exit(EXIT_CODES[found.verdict])


def _check_output(output: Path, inputs: list[Path]) -> None:
    if not output.absolute().parent.is_dir():
        raise ProblemError("invalid_request", f"There is no folder {quote(output.parent)} to write in.")
    if output.is_file() and any(map(output.samefile, inputs)):
        raise ProblemError("invalid_request", f"That would overwrite {quote(output)}. Give the output another name.")


def _through_server(
    url: str, file: Path, spec: Path | None, spec_name: str | None, request: dict[str, Any], evidence: Path | None
) -> tuple["AuditResult", "Spec"]:
    from evenhand.client.api import Client
    from evenhand.client.specs import read_spec

    with Client(url) as client:
        found = client.audit(file, spec, spec_name=spec_name, **request)
        if evidence:
            evidence.write_bytes(client.evidence(found.id))
        return found, read_spec(client.get_spec(found.spec_id).spec)


def _here(
    file: Path, spec: Path, spec_name: str | None, request: dict[str, Any], evidence: Path | None
) -> tuple["AuditResult", "Spec"]:
    with importing():
        from evenhand.client.local import run
        from evenhand.client.specs import as_json, read_spec

    done = run(file, as_json(read_spec(spec)) | ({"name": spec_name} if spec_name else {}), **request)
    if evidence:
        sign_here(done, evidence)
    return done.audit, done.spec


def _report(ending: str, found: "AuditResult", spec: "Spec") -> str:
    from evenhand.report.audited import Audited
    from evenhand.report.checks import as_junit, as_markdown
    from evenhand.report.page import render_report

    assert found.result
    if ending.startswith(".htm"):
        return render_report(found.to_dict(), spec.model_dump())
    return (as_junit if ending == ".xml" else as_markdown)(found, Audited(found.result, spec))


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
        converted = convert(file, Path(scratch), read_options(pairs("--read", read)), read_settings())
        suggestion = suggest_for_stored(StoredBatch.of(converted), converted.path)
    sys.stdout.buffer.write(as_yaml(suggestion, converted.columns).encode())
