"""An audit for a person at a terminal. Users' text is shown as text: never as markup, never as escapes."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from evenhand.client.outcome import AuditResult
from evenhand.core.wording.phrases import quoted
from evenhand.report.audited import Audited
from evenhand.report.checks import told
from evenhand.report.thresholds import advice
from evenhand.schemas.spec import Spec

Json = dict[str, Any]
STYLES = {"pass": "green", "fail": "bold red", "inconclusive": "yellow", "warning": "yellow", "info": "dim"}
MOST_GROUPS = 30
LOG_WIDTH = 120


def inert(text: str) -> str:
    """Spells out control and direction characters, which could otherwise drive the terminal."""
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs") else char for char in text)


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None] | None]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("Auditing", total=1)
        yield lambda share: bar.update(task, completed=share)


def render(audit: AuditResult, spec: Spec) -> str:
    assert audit.result
    console = Console()
    if not console.is_terminal:
        console.width = LOG_WIDTH
    with console.capture() as captured:
        _show(audit.to_dict(), Audited(audit.result, spec), console)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _show(audit: Json, audited: Audited, console: Console) -> None:
    result = audit["result"]
    checks = [
        (one.outcome, f"{one.rule}{f'; {quoted(one.worse_off)} is worse off' if one.worse_off else ''}. {one.sentence}")
        for one in told(audited)
    ]
    if said := advice(audited.result, audited.spec):
        checks.append(("info", said))
    if checks:
        console.print(Text("Checks", "bold"), _listed(checks), "", sep="\n")
    console.print(_measurements(result["measurements"]))
    for table in _group_tables(result["measurements"]):
        console.print(table)
    notes = [(finding["severity"], finding["message"]) for finding in result["findings"]]
    if missing := [f"{column} ({people:,})" for column, people in result["data"]["missing"].items() if people]:
        notes.append(("info", f"Some people have no value in {', '.join(missing)}."))
    console.print(_listed(notes))
    verdict = Text(audit["verdict"] or "none, since the spec has no policy", STYLES.get(audit["verdict"], ""))
    console.print(Text.assemble("\nVerdict: ", verdict))
    receipt = f"audit {audit['id']}; result_sha256 {audit['provenance']['result_sha256']}"
    console.print(Text(f"{result['data']['people']:,} people; {receipt}", "dim"), soft_wrap=True)


def _listed(notes: list[tuple[str, str]]) -> Table:
    listed = Table.grid(padding=(0, 2))
    for kind, sentence in notes:
        listed.add_row(Text(kind, STYLES[kind]), Text(inert(sentence)))
    return listed


def _table(title: str, headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(title=Text(inert(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(Text(inert(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    return table


def _measurements(measurements: list[Json]) -> Table:
    rows = [
        [
            _metric(found),
            _joined(found["attributes"]),
            _joined(found["context"]),
            _headline(found),
            f"{found['coverage']:.0%}",
        ]
        for found in measurements
    ]
    return _table("Measurements", ["Metric", "By", "Within", "Value (interval)", "Coverage"], rows)


def _group_tables(measurements: list[Json]) -> Iterator[Table]:
    """For each attribute, the first metric that has a value for its groups, raw beside the first two contexts."""
    shown: set[str] = set()
    for raw in measurements:
        by = _joined(raw["attributes"])
        if by not in shown and any(group["value"] is not None for group in raw["groups"]):
            shown.add(by)
            alike = [found for found in measurements if found["attributes"] == raw["attributes"]]
            yield _group_table([found for found in alike if _metric(found) == _metric(raw)][:3])


def _group_table(side_by_side: list[Json]) -> Table:
    raw, groups = side_by_side[0], side_by_side[0]["groups"]
    bases = [f"Within {_joined(found['context'])}" if found["context"] else "Raw" for found in side_by_side]
    largest = sorted(range(len(groups)), key=lambda at: -groups[at]["n"])[:MOST_GROUPS]
    rows = []
    for at in sorted(largest):
        figures = [_figure(found["groups"][at]) for found in side_by_side]
        rows.append([" / ".join(groups[at]["group"]), f"{groups[at]['n']:,}", *figures])
    some = f"the {MOST_GROUPS} largest groups" if len(groups) > MOST_GROUPS else "each group"
    meaning = " (positive is disadvantaged)" if "share_of_rejected" in groups[0] else ""
    return _table(f"{_metric(raw)} for {some}{meaning}", [_joined(raw["attributes"]), "People", *bases], rows)


def _metric(measurement: Json) -> str:
    return str(measurement["metric"]) + ("" if measurement.get("class") is None else f" [{measurement['class']}]")


def _joined(names: list[str]) -> str:
    return " × ".join(names) or "–"


def _headline(measurement: Json) -> str:
    sweep = measurement["sweep"]
    if measurement["undefined"] != "no_decision" or sweep["fair_rate"] is None:
        return _figure(measurement)
    baseline = "" if sweep["fair_rate_baseline"] is None else f" (a fair model: {sweep['fair_rate_baseline']:.3f})"
    return f"FairRate {sweep['fair_rate']:.3f}{baseline}"


def _figure(figure: Json) -> str:
    if figure["value"] is None:
        return f"none: {figure['undefined']}"
    ends = ["no bound" if end is None else f"{end:.3f}" for end in figure["interval"] or []]
    return f"{figure['value']:.3f}" + (f" ({' to '.join(ends)})" if ends else "")
