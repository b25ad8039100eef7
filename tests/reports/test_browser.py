import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from evenhand.report.page import render_report
from tests.api.test_models import DATED, ON_SEX, audit
from tests.reports.audits import HOSTILE, audited, counts, spec_of
from tests.support.deployment import WAIT, ForkedDeployment
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC, EXAMPLES

AUDIT_FROM_A_PORTAL = """async ([url, key, body]) => {
  const headers = {Authorization: `Bearer ${key}`, "Content-Type": "application/json", Prefer: "wait=60"};
  const made = await fetch(`${url}/v1/audits`, {method: "POST", headers, body: JSON.stringify(body)});
  const report = await fetch(`${url}${made.headers.get("Location")}/report`, {headers});
  return [(await made.json()).verdict, await report.text()];
}"""


@pytest.fixture
def portal(tmp_path):
    """The port of a site with one empty page."""
    (tmp_path / "index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


def signed_in(page, api):
    page.goto(api.url)
    page.get_by_label("Key").fill(api.key)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("heading", name="Models").wait_for()
    # The browser logs the refusal by which the console learns that it needs a key.
    assert ["401" in fault for fault in page.faults] == [True]
    page.faults.clear()


def test_from_upload_to_report(page, sqlite_api):
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Audit a file").click()
    page.get_by_label("File of predictions").set_input_files(EXAMPLES / "berkeley.csv")
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("Reference group").select_option("male")
    page.get_by_label("Justification").fill("Each admits on its own.")
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("Within", exact=True).select_option(label="department")
    page.get_by_label("At least").fill("0.8")
    for button in ("Edit as JSON", "Back to the form", "Run the audit"):
        page.get_by_role("button", name=button).click()
    report = page.frame_locator("iframe")
    assert "Pass" in report.locator("#verdict h2").inner_text()
    assert "30.4% for “female” and 44.5% for “male”" in report.locator("#summary").inner_text()
    assert "Each admits on its own." in report.locator("#contexts").inner_text()
    report.get_by_role("link", name="Provenance").click()
    expect(report.locator("#provenance h2")).to_be_in_viewport()
    with page.expect_download() as saving:
        page.get_by_role("button", name="CSV").click()
    assert saving.value.path().read_bytes().startswith(b"\xef\xbb\xbfmetric,")
    # A stored spec, with every default written out, comes through the form unchanged.
    page.get_by_role("link", name="Change the spec").click()
    page.get_by_role("button", name="Run the audit").click()
    report.locator("#verdict").wait_for()
    again, first = sqlite_api.listed("/v1/audits")
    assert again["provenance"]["spec_sha256"] == first["provenance"]["spec_sha256"]
    assert page.faults == []
    assert [url for url in page.asked if not url.removeprefix("blob:").startswith(f"{sqlite_api.url}/")] == []
    assert page.context.storage_state() == {"cookies": [], "origins": []}


def test_the_models_page_keeps_a_failure_in_sight(page, sqlite_api):
    audit(sqlite_api, "fail", "2", DATED, day=12, model="Loans, retail")
    audit(sqlite_api, "pass", "2", ON_SEX, model="Loans, retail")
    audit(sqlite_api, "pass", model="Loans")
    signed_in(page, sqlite_api)
    listed = page.locator("tbody tr")
    expect(listed).to_have_text([re.compile("Loans.*Pass"), re.compile("Fail.*g12 Mar 2025"), re.compile("Pass.*sex")])
    page.get_by_label("Model", exact=True).select_option(label="Loans, retail")
    expect(listed).to_have_count(2)
    page.get_by_label("Verdict").select_option("pass")
    page.get_by_text("No model matches.").wait_for()
    assert page.faults == []


def table_rows(page):
    return [" ".join(text.split()) for text in page.locator("tbody tr").all_inner_texts()]


def chart_width(page):
    return page.locator(".chart[aria-busy=false] img").evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )


def test_browsing_and_comparing(page, sqlite_api):
    spec = spec_of(policy=[{"metric": "demographic_parity", "max": 0.2}], label={"column": "y"})
    for model, selected in ((HOSTILE[0], (100, 900)), ("even", (500, 500))):
        sqlite_api.audit(spec=spec, rows=counts({"a": selected, "b": (500, 500)}, y=1), model=model)
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Audits").click()
    for model in (HOSTILE[0], "even"):
        page.get_by_label(f"Compare {model}").check()
    page.get_by_role("button", name="Compare").click()
    assert chart_width(page) > 300
    # Everyone's true outcome is positive, so accuracy is the share selected: 600 and 1,000 of 2,000.
    uneven, even = table_rows(page)
    assert re.fullmatch(rf"1\. {re.escape(HOSTILE[0])} ✕ Fail 30\.0% .* 0\.400 .* Yes", uneven)
    assert re.fullmatch(r"2\. even ✓ Pass 50\.0% .* 0\.000 .* No", even)
    page.goto(f"{sqlite_api.url}/#/audits?verdict=fail")
    page.get_by_role("heading", name="Audits").wait_for()
    assert [text.strip() for text in page.locator("td:first-child").all_inner_texts()] == [HOSTILE[0]]
    assert page.faults == []


def test_a_monitor_and_its_series_on_a_phone(page, sqlite_api):
    spec = spec_of(["disparate_impact"], [{"metric": "demographic_parity", "max": 0.1}], time="t") | {"name": "s"}
    body = {"spec_id": sqlite_api.created("/v1/specs", json=spec)["id"], "model": HOSTILE[0], "paused": True}
    monitor = sqlite_api.created("/v1/monitors", json=body | {"schedule": "30 6 * * 1", "window": "P7D"})
    rows = "g,h,n,t\na,1,20,2025-03-01\na,0,80,2025-03-01\nb,1,80,2025-03-01\nb,0,20,2025-03-01"
    sqlite_api.upload(rows, model=HOSTILE[0])
    sqlite_api.created(f"/v1/monitors/{monitor['id']}/run", json={"at": "2025-03-03T06:30:00Z"}, headers=WAIT)
    page.set_viewport_size({"width": 360, "height": 700})
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Monitors").click()
    page.get_by_role("heading", name="Monitors").wait_for()
    page.get_by_role("link", name=HOSTILE[0]).click()
    assert 290 < chart_width(page) < 360
    assert "Every Monday at 06:30 UTC. Each run looks at 7 days of <script>" in page.locator("main").inner_text()
    assert re.fullmatch(r"3 Mar 2025, 06:30 UTC 0\.600 .* ✕ Fail 200", *table_rows(page))
    page.get_by_label("Figure").select_option(label="Disparate impact by g")
    assert re.fullmatch(r"3 Mar 2025, 06:30 UTC 0\.250 .* – 200", *table_rows(page))
    page.get_by_role("link", name="3 Mar 2025").click()
    header = page.frame_locator("iframe").locator("header").inner_text()
    assert "from 24 February 2025, 06:30 UTC until 3 March 2025, 06:30 UTC" in header
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.faults == []


def test_every_measure_that_the_form_offers_can_be_run(page, sqlite_api):
    batch = sqlite_api.upload("sex,decision,score,label\nf,1,0.9,1\nf,0,0.2,1\nm,1,0.7,0\nm,0,0.1,0")
    signed_in(page, sqlite_api)
    page.goto(f"{sqlite_api.url}/#/new?batch={batch['id']}")
    page.get_by_text("Measures: ").click()
    offered = page.locator(".ticks input").evaluate_all("boxes => boxes.map(box => (box.checked = true, box.value))")
    # One that needs an option is given in JSON, and a rule in the form can then name it.
    page.get_by_role("button", name="Edit as JSON").click()
    spec = json.loads(page.get_by_label("Spec", exact=True).input_value())
    spec["metrics"].append({"id": "strategic_minimax_fairness", "responded": "decision"})
    page.get_by_label("Spec", exact=True).fill(json.dumps(spec))
    for button in ("Back to the form", "Add a rule"):
        page.get_by_role("button", name=button).click()
    page.get_by_label("Measure", exact=True).select_option(label="Strategic minimax fairness")
    page.get_by_label("At most").fill("0.5")
    page.get_by_role("button", name="Run the audit").click()
    page.locator("iframe, .problem").wait_for()
    assert page.locator(".problem").all_inner_texts() == []
    (audit,) = sqlite_api.listed("/v1/audits")
    result = sqlite_api.get(f"/v1/audits/{audit['id']}").json()["result"]
    assert "calibration" in offered
    assert {taken["metric"] for taken in result["measurements"]} == {*offered, "strategic_minimax_fairness"}
    assert [check["metric"] for check in result["checks"]] == ["strategic_minimax_fairness"]


def test_a_portal_on_another_origin(page, portal, tmp_path):
    with ForkedDeployment(tmp_path / "service", cors_origins=f"http://127.0.0.1:{portal}") as deployment:
        deployment.serve()
        api = deployment.keyed_client()
        arguments = [api.url, api.key, {"spec": BERKELEY_SPEC, "rows": BERKELEY_ROWS}]
        page.goto(f"http://127.0.0.1:{portal}")
        verdict, report = page.evaluate(AUDIT_FROM_A_PORTAL, arguments)
        assert (verdict, page.faults) == ("pass", [])
        assert "What the data show" in report
        page.goto(f"http://localhost:{portal}")
        assert page.evaluate(f"given => ({AUDIT_FROM_A_PORTAL})(given).catch(e => e.name)", arguments) == "TypeError"


def test_a_saved_report_fits_a_phone_and_runs_nothing(page, tmp_path):
    selected = dict.fromkeys([*HOSTILE, "שלום"], (50, 50)) | {"long" * 100: (5, 95)}
    spec = spec_of(["demographic_disparity"], [{"metric": "disparate_impact", "min": 0.8}], contexts=[{"column": "c"}])
    saved = tmp_path / "report.html"
    html = render_report(*audited(spec, counts(selected, c="wide" * 100), model="m" * 200))
    saved.write_text(html + "<script>document.title = 'ran'</script>", encoding="utf-8")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(saved.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.title() != "ran"
    assert ["inline script" in fault for fault in page.faults] == [True]
    assert page.asked == [saved.as_uri()]
