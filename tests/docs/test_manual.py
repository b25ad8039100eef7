"""The manual's commands and code are run, and its tables are held to the code."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evenhand
from evenhand.core.catalog import CATALOG
from evenhand.core.specs.resolve import resolve
from evenhand.core.wording.notes import TITLES
from evenhand.limits import Limits
from evenhand.report.page import render_report
from evenhand.schemas.spec import Spec
from evenhand.server.settings import Settings
from scripts.generate import ROOT
from scripts.metrics_page import SURVEY
from tests.clients.test_public_surface import COMMANDS
from tests.core.harness import run
from tests.reports.audits import audited, counts, spec_of, text_of
from tests.support.contract import DOCUMENT
from tests.support.deployment import ForkedDeployment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    assert found
    return found


@pytest.fixture
def reader(tmp_path_factory):
    """Runs a program as a reader would: in a checkout, beside a new and open service."""
    folder = tmp_path_factory.mktemp("checkout")
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / ".venv").symlink_to(sys.prefix)
    with ForkedDeployment(folder) as deployment:
        url = deployment.serve().url
        environment = deployment.environment(url=url)
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"

        def run_there(*command):
            command = [part.replace("http://127.0.0.1:8000", url) for part in command]
            ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
            assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr[-2000:]
            return ran.stdout

        yield run_there


def shell(*scripts):
    return "bash", "-eo", "pipefail", "-c", "\n".join(scripts)


def test_the_guide_to_a_pipeline(reader):
    guide = "docs/guides/pipeline.md"
    assert "Verdict: pass" in reader(*shell("unset EVENHAND_URL", *blocks(guide, "sh")))
    printed = reader(sys.executable, "-c", "\n".join(blocks(guide, "python"))).splitlines()
    assert printed == re.findall("This prints `(.*?)`", (ROOT / guide).read_text(encoding="utf-8"))


def test_the_guide_to_publishing(reader):
    output = reader(*shell("unset EVENHAND_URL", *blocks("docs/guides/publish.md", "sh")))
    text = (ROOT / "docs/guides/publish.md").read_text(encoding="utf-8")
    shown = [f"{value} ({ends})" in output for value, ends in re.findall(r"\| ([\d.]+) \| ([\d.]+ to [\d.]+) \|", text)]
    assert shown == [True, True]
    assert output.endswith("the figures are the same.\nVerified.\n")


def test_the_guide_to_a_portal(reader):
    assert reader(*shell(*blocks("docs/guides/portal.md", "sh"))) == "fail\nrisk_accepted\n"


def test_the_clients_page(reader):
    assert reader(sys.executable, "-c", "\n".join(blocks("docs/clients.md", "python"))).startswith("pass ")
    page = (ROOT / "docs/clients.md").read_text(encoding="utf-8")
    assert [name for name in evenhand.__all__ if f"`{name}" not in page] == []


def test_every_flag_is_documented():
    assert [flag for flag in re.findall(r"--[\w-]+", " ".join(COMMANDS.values())) if flag not in MANUAL] == []


def test_the_readme_shows_what_its_commands_print(reader):
    (answer,) = blocks("README.md", "text")
    commands = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("curl")]
    printed = subprocess.run(["make", "--dry-run", "run"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert [command in printed for command in commands] == [True]
    assert json.loads(reader(*shell(*commands)))["verdict"] == "pass"
    assert answer in reader(sys.executable, "examples/demo.py")


def test_the_studies_show_what_their_examples_print(reader):
    examples = re.findall(r"`python (examples/\w+\.py)`", (ROOT / "docs/studies.md").read_text(encoding="utf-8"))
    assert [reader(sys.executable, example) for example in examples] == blocks("docs/studies.md", "text")


@pytest.mark.parametrize("text", blocks("docs/spec.md", "json") + blocks("docs/studies.md", "json"))
def test_the_specs_shown_are_valid(text):
    assert resolve(Spec.model_validate_json(text), Limits()).metrics


def test_the_metric_that_the_architecture_page_adds_works(monkeypatch):
    exec(blocks("docs/architecture.md", "python")[0], module := {})
    monkeypatch.setitem(CATALOG, "miss_rate_parity", module["METRICS"][0])
    schema = {"decision": {"column": "h"}, "label": {"column": "y"}, "protected": [{"column": "g"}]}
    rows = {"g": list("aabb"), "y": [1, 1, 1, 1], "h": [1, 0, 0, 0]}
    (found,) = run({"context_schema": schema, "metrics": ["miss_rate_parity"]}, rows)["measurements"]
    assert [group["value"] for group in found["groups"]] == [1 / 2, 2 / 2]


@pytest.mark.parametrize(("positive_is", "behind", "ahead"), [("favourable", "b", "a"), ("adverse", "a", "b")])
def test_the_report_of_that_metric_names_who_is_worse_off_as_equal_opportunitys_does(
    monkeypatch, positive_is, behind, ahead
):
    exec(blocks("docs/architecture.md", "python")[0], module := {})
    monkeypatch.setitem(CATALOG, "miss_rate_parity", module["METRICS"][0])
    rows = counts({"a": (90, 10), "b": (50, 50)}, y=1)
    for metric, rate in (("miss_rate_parity", "miss rate"), ("equal_opportunity", "true positive rate")):
        page = render_report(*audited(spec_of([metric], label={"column": "y"}, positive_is=positive_is), rows))
        assert f"“{behind}” is worse off than “{ahead}” on the {rate}." in text_of(page, "summary")


def test_nothing_outside_the_metrics_and_the_presets_tests_a_metrics_id():
    package, ids = ROOT / "service/evenhand", "|".join(CATALOG)
    others = [
        path
        for part in ("report", "core/judging", "core/measuring", "core/explore")
        for path in (package / part).rglob("*.*")
    ]
    read = [path for path in others if path.suffix in (".py", ".html")]
    assert len(read) > 30
    assert [path.name for path in read if re.search(f'"({ids})"', path.read_text(encoding="utf-8"))] == []


def test_the_architecture_page_names_every_part():
    page, package = (ROOT / "docs/architecture.md").read_text(encoding="utf-8"), ROOT / "service/evenhand"
    parts = [path.stem for path in package.iterdir() if path.name[0] != "_" and path.name != "py.typed"]
    assert [part for part in parts if not re.search(f"`{part}/?`", page)] == []


def test_the_survey_table_has_24_rows_of_known_metrics():
    assert len(SURVEY) == 24
    assert {name for ids in SURVEY.values() for name in ids} <= set(CATALOG)


def test_every_setting_and_route_that_is_named_exists():
    settings = {f"EVENHAND_{name.upper()}" for name in (*Settings.model_fields, "url", "key", "test_no_skips")}
    assert set(re.findall(r"EVENHAND_[A-Z_]*[A-Z]\b", MANUAL)) <= settings
    for method, path in re.findall(r"`(GET|POST|PATCH|DELETE) (/[\w/{}-]+)", MANUAL):
        assert method.lower() in DOCUMENT["paths"].get(path, {}), (method, path)


def test_every_finding_is_documented():
    codes = set(TITLES)
    assert len(codes) > 15
    assert [code for code in codes if f"`{code}`" not in (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
