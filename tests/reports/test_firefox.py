"""The console's main paths, in Debian's Firefox. Playwright cannot drive it, so Mozilla's driver does."""

import gc
import shutil
from contextlib import suppress

import pytest
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.monitoring.test_monitors import march, upload_gaps
from tests.support.examples import EXAMPLES
from tests.support.waiting import eventually, free_port

# The driver leaves a socket open for each try at reaching the browser.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed, so no page is tested in it")
    browser = Marionette(bin=program, headless=True, port=free_port(), gecko_log=str(tmp_path / "firefox.log"))
    try:
        browser.start_session()
        browser.timeout.implicit = 60
        yield browser
    finally:
        browser.cleanup()
        gc.collect()


def test_from_a_file_to_a_report_and_on_to_a_monitor(firefox, sqlite_api):
    def control(label):
        return firefox.find_element("xpath", f"//*[@id = //label[. = '{label}']/@for]")

    def click(text):
        firefox.find_element("xpath", f'//*[self::a or self::button or self::option][. = "{text}"]').click()

    def holds(script):
        with suppress(MarionetteException):
            return firefox.execute_script(f"return {script}")
        return None

    firefox.navigate(sqlite_api.url)
    control("Key").send_keys(sqlite_api.key)
    click("Continue")
    click("Audit a file")
    control("File of predictions").send_keys(str(EXAMPLES / "berkeley.csv"))
    control("Model").send_keys("admissions")
    for text in ("Upload", "Four-fifths rule", "Run the audit"):
        click(text)
    eventually(lambda: holds("!!document.querySelector('iframe').contentDocument.querySelector('#verdict.fail')"))
    click("Models")
    assert "✕ Fail" in firefox.find_element("css selector", ".list tbody tr").text

    upload_gaps(sqlite_api, {2: 0.3})
    tick(sqlite_api, new_monitor(sqlite_api, spec_with(GAP, time="t", count="n"), name="Loans"), march(2))
    click("Monitors")
    click("Loans")
    assert "Alerting since" in firefox.find_element("css selector", "p.problem").text
    eventually(lambda: holds("document.querySelector('.chart img').naturalWidth > 300"))
