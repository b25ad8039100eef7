import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evenhand.report.page import render_report
from tests.reports.audits import HOSTILE, audited, counts, spec_of
from tests.support.deployment import ForkedDeployment
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC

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
