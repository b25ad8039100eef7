"""The console's main paths, in Debian's Firefox."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.monitoring.test_monitors import march, upload_gaps
from tests.reports.conftest import PATIENCE
from tests.reports.console import chart_width
from tests.support.examples import EXAMPLES


@pytest.fixture
def firefox(playwright, sqlite_api):
    """Signed in. Playwright drives a stock Firefox by WebDriver BiDi, which cannot yet emulate media features."""
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed, so no page is tested in it")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=program) as browser:
        page = browser.new_page(
            **dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
        )
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.goto(sqlite_api.url)
        page.get_by_label("Key").fill(sqlite_api.key)
        page.get_by_role("button", name="Continue").click()
        yield page


def test_from_a_file_to_a_report_and_on_to_a_monitor(firefox, sqlite_api):
    firefox.get_by_role("link", name="Audit a file").click()
    firefox.get_by_label("File of predictions").set_input_files(EXAMPLES / "berkeley.csv")
    firefox.get_by_label("Model", exact=True).fill("admissions")
    firefox.get_by_role("button", name="Upload").click()
    firefox.get_by_label("Preset").select_option("four_fifths")
    firefox.get_by_role("button", name="Run the audit").click()
    firefox.wait_for_function("() => document.querySelector('iframe')?.contentDocument.querySelector('#verdict.fail')")
    firefox.get_by_role("link", name="Models").click()
    expect(firefox.locator("tbody tr")).to_contain_text("✕ Fail")

    upload_gaps(sqlite_api, {2: 0.3})
    tick(sqlite_api, new_monitor(sqlite_api, spec_with(GAP, time="t", count="n"), name="Loans"), march(2))
    firefox.get_by_role("link", name="Monitors").click()
    firefox.get_by_role("link", name="Loans").click()
    expect(firefox.locator("p.problem")).to_contain_text("Alerting since")
    assert chart_width(firefox) > 300
