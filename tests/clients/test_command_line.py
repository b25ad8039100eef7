import json
import os
import pty
import runpy
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from evenhand import __version__
from evenhand.cli import app
from evenhand.client.specs import read_spec
from evenhand.errors import ProblemError
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC, EXAMPLES, SMALL_SPEC

BERKELEY = [EXAMPLES / "berkeley.csv", "--spec", EXAMPLES / "berkeley.yaml"]
# A gap of 0.5 among 20 people: enough to show that it is under 0.9, and too few to show that it is over 0.1.
TWENTY = b"g,h\n" + b"a,1\na,1\nb,1\nb,0\n" * 5


def command(*arguments, **variables):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"EVENHAND_URL": None} | variables)


def program(*arguments, variables=None, **streams):
    environment = {name: value for name, value in os.environ.items() if name != "EVENHAND_URL"} | (variables or {})
    return subprocess.run(
        [sys.executable, *arguments], env=environment, text=True, check=False, **(streams or {"capture_output": True})
    )


@pytest.fixture
def small(tmp_path):
    def arguments(rule=None, rows=TWENTY):
        (tmp_path / "rows.csv").write_bytes(rows)
        policy = [{"metric": "demographic_parity", **rule}] if rule else []
        (tmp_path / "spec.json").write_text(json.dumps(SMALL_SPEC | {"policy": policy}))
        return [tmp_path / "rows.csv", "--spec", tmp_path / "spec.json"]

    return arguments


def test_here_and_through_a_server_give_the_digest_of_the_api(sqlite_api, server_variables, tmp_path):
    expected = sqlite_api.audit(spec=BERKELEY_SPEC, rows=BERKELEY_ROWS)["provenance"]["result_sha256"]
    options = [
        "--json",
        "--model",
        "m",
        "--model-version",
        "3",
        "--stream",
        "ci",
        "--metadata",
        "commit=a=b",
        "--spec-name",
        "b",
    ]
    for variables in ({}, server_variables):
        ran = command("audit", *BERKELEY, *options, "--report", tmp_path / "report.html", **variables)
        audit = json.loads(ran.stdout)
        assert (ran.exit_code, audit["provenance"]["result_sha256"], audit["id"] == "local") == (
            0,
            expected,
            not variables,
        )
        assert [audit[name] for name in ("model", "model_version", "stream", "metadata", "spec_name")] == [
            "m",
            "3",
            "ci",
            {"commit": "a=b"},
            "b",
        ]
        assert expected in (tmp_path / "report.html").read_text()
        (tmp_path / "report.html").unlink()
    assert (
        json.loads(command("audit", BERKELEY[0], "--spec-name", "b", "--json", **server_variables).stdout)[
            "spec_version"
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("rule", "code"),
    [(None, 0), ({"max": 0.9}, 0), ({"max": 0.1, "evidence": "point"}, 1), ({"max": 0.1}, 3)],
    ids=["no policy", "pass", "fail", "inconclusive"],
)
def test_the_exit_code_follows_the_verdict(small, rule, code):
    ran = command("audit", *small(rule))
    assert (ran.exit_code, "Verdict" in ran.stdout) == (code, True)


def test_an_error_exits_with_2_and_a_sentence(small):
    ran = program("-m", "evenhand", "audit", *small(), "--gate")
    assert (ran.returncode, ran.stderr.startswith("evenhand: no_policy"), "Traceback" in ran.stderr) == (2, True, False)
    assert command("audit", "absent.csv", "--spec", "absent.yaml").exit_code == 2


def test_a_reader_that_stops_early_changes_neither_the_exit_code_nor_the_report(small, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    ran = program("-m", "evenhand", "audit", *small({"max": 0.1}), "--report", tmp_path / "r.html", stdout=writing)
    os.close(writing)
    assert (ran.returncode, (tmp_path / "r.html").exists()) == (3, True)


def test_the_report_overwrites_neither_the_rows_nor_the_spec(small):
    rows, _, spec = arguments = small()
    for path in (rows, spec):
        before = path.read_bytes()
        (link := path.with_suffix(".html")).symlink_to(path)
        assert "overwrite" in str(command("audit", *arguments, "--report", link).exception)
        assert path.read_bytes() == before


def test_the_table_says_how_many_people_lack_a_value(small):
    assert "no value in g (2)" in command("audit", *small(rows=b"g,h\na,1\nb,0\n,1\n,0\n")).stdout


def test_the_version_is_printed():
    assert command("--version").stdout == f"{__version__}\n"


def test_on_a_terminal_there_is_a_progress_bar_and_names_stay_text(small):
    rows = "g,h\n[bold red]x[/],1\n\x1b]0;title\x07y,0\n\u202ez,0\n".encode()
    ours, theirs = pty.openpty()
    ran = program(
        "-m",
        "evenhand",
        "audit",
        *small(rows=rows),
        variables={"TERM": "xterm", "COLUMNS": "160"},
        stdout=subprocess.PIPE,
        stderr=theirs,
    )
    assert "Auditing" in os.read(ours, 2**16).decode(errors="replace")
    for descriptor in (ours, theirs):
        os.close(descriptor)
    assert all(name in ran.stdout for name in ("[bold red]x[/]", r"\x1b]0;title\x07y", r"\u202ez"))
    assert not set(ran.stdout) & set("\x1b\x07\u202e")


def test_help_and_the_client_do_not_import_the_engine():
    for code, barred in (
        (
            "from evenhand.cli import app; app(['--help'], standalone_mode=False)",
            {"numpy", "pyarrow", "pydantic", "fastapi"},
        ),
        ("from evenhand import Client", {"evenhand.core", "scipy", "pandas", "fastapi", "sqlalchemy"}),
    ):
        ran = program("-c", f"{code}; import sys; print(*sys.modules)")
        assert ran.returncode == 0
        assert not barred & set(ran.stdout.split())


def test_a_suggested_spec_is_commented_yaml_that_runs(tmp_path):
    (rows := tmp_path / "rows.csv").write_text('Sex,"Hired: #1?",dept\nNO,hire,a\nNO,reject,b\nм,hire,a\nм,hire,b\n')
    draft = command("suggest", rows).stdout
    (spec := tmp_path / "spec.yaml").write_text(draft)
    schema = read_spec(spec).context_schema
    assert (schema.decision.column, schema.decision.positive, schema.protected[0].column) == (
        "Hired: #1?",
        ["hire"],
        "Sex",
    )
    assert (schema.contexts[0].justification, "# Keep only legitimate" in draft) == (None, True)
    assert command("audit", rows, "--spec", spec).exit_code == 0


def test_yaml_reads_values_as_they_were_typed(tmp_path):
    text = "context_schema:\n  decision: {column: h, positive: [on, NO, 010, 1e-3, true]}\n"
    text += "  protected: [{column: g, merge: {1: [a]}}]\n"
    (path := tmp_path / "spec.yml").write_text(text, encoding="utf-16")
    schema = read_spec(path).context_schema
    assert (schema.decision.positive, schema.protected[0].merge) == (["on", "NO", "010", 0.001, True], {"1": ["a"]})
    for wrong, said in ((text + "seed: 1\nseed: 2\n", "twice"), ("a: [", "line 1"), ("", "dictionary")):
        path.write_text(wrong)
        with pytest.raises(ProblemError, match=said):
            read_spec(path)


@pytest.mark.parametrize("example", ["ci_gate.py", "ci_gate_httpx.py"])
def test_the_gates_let_only_a_pass_through(small, server_variables, monkeypatch, example):
    def passes(rule):
        rows, _, spec = small(rule)
        monkeypatch.setattr(sys, "argv", [example, str(rows), str(spec)])
        try:
            runpy.run_path(str(EXAMPLES / example))
        except SystemExit as stop:
            return not stop.code
        return True

    for name, value in server_variables.items():
        monkeypatch.setenv(name, value)
    if "httpx" in example:
        monkeypatch.setitem(sys.modules, "evenhand", None)  # Importing it now fails.
    assert [passes(rule) for rule in ({"max": 0.9}, {"max": 0.1, "evidence": "point"}, {"max": 0.1}, None)] == [
        True,
        False,
        False,
        False,
    ]


def test_in_the_regression_example_study_time_explains_only_the_first_model():
    rates = runpy.run_path(str(EXAMPLES / "regression.py"))["fair_rates"]()
    blind, biased = rates["blind to sex"], rates["marks boys down"]
    assert blind["study_time"] > 0.8 > 0.4 > max(blind["none"], blind["mother_education"], biased["study_time"])


def test_a_plain_file_is_audited_without_the_slow_imports():
    ran = program("-X", "importtime", "-m", "evenhand", "audit", *BERKELEY)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "Verdict" in ran.stdout
    assert "pyarrow.lib" in imported
    assert not imported & {"pandas.core.frame", "clevercsv", "sqlalchemy", "matplotlib"}


def test_a_type_that_only_pandas_knows_is_read_although_its_import_was_put_off(small):
    quarters = pd.PeriodIndex(["2026Q1", "2026Q2"] * 10, freq="Q")
    arguments = small(rows=pd.DataFrame({"g": quarters, "h": [1, 0, 1, 1] * 5}).to_parquet())
    result = json.loads(program("-m", "evenhand", "audit", *arguments, "--json").stdout)["result"]
    assert [(group["group"], group["value"]) for group in result["measurements"][0]["groups"]] == [
        (["2026Q1"], 1),
        (["2026Q2"], 0.5),
    ]
