"""What a build shows of an audit: the terminal, Markdown and JUnit."""

import json

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from tests.clients.test_command_line import command
from tests.support.examples import SMALL_SPEC

# Rates of 0.5 and 0.2 among 1,000 people each: a gap of 0.3, with a standard error of 0.02.
ROWS = "g,h\n" + "a,1\na,0\n" * 500 + ("@b|<i>,1\n" + "@b|<i>,0\n" * 4) * 200
LIMITS = {
    "loose": {"max": 0.5},
    "tight": {"max": 0.1},
    "near": {"max": 0.3},
    "aim": {"max": 0.05, "severity": "warning"},
}


@pytest.fixture
def audit(tmp_path):
    def run(report, rules=LIMITS):
        policy = [{"name": name, "metric": "demographic_parity", **LIMITS[name]} for name in rules]
        (tmp_path / "rows.csv").write_text(ROWS)
        (tmp_path / "spec.json").write_text(json.dumps(SMALL_SPEC | {"policy": policy}))
        return command("audit", tmp_path / "rows.csv", "--spec", tmp_path / "spec.json", "--report", tmp_path / report)

    return run


def test_junit_has_a_case_for_each_check(audit, tmp_path):
    assert audit("r.xml").exit_code == 1
    (suite,) = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    results = {name: [type(found) for found in case.result] for case in suite for name in LIMITS if name in case.name}
    assert results == {"loose": [], "tight": [Failure], "near": [Error], "aim": [Skipped]}


def test_markdown_and_the_terminal_open_with_the_failed_rule_and_who_is_worse_off(audit, tmp_path):
    printed = audit("r.MD").output
    assert printed.startswith("Checks\nfail          Rule “tight”; “@b|<i>” is worse off.")
    assert printed.index("tight") < printed.index("loose") < printed.index("Verdict:")
    title, _, _, _, first, *_ = (tmp_path / "r.MD").read_text(encoding="utf-8").splitlines()
    assert title == "## Fairness audit: ✕ Fail"
    assert first.startswith("| ✕ Fail | Rule “tight” | “@\u200bb\\|\\<i\\>” |")


def test_a_warning_is_shown_and_does_not_enter_the_verdict(audit, tmp_path):
    assert audit("r.html", ["loose", "aim"]).exit_code == 0
    assert "aim" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_another_ending_is_refused(audit, tmp_path):
    assert ".md" in audit("r.pdf").exception.detail
    assert not (tmp_path / "r.pdf").exists()
