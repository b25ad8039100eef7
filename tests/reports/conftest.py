import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 25_000


@pytest.fixture(scope="module")
def browser():
    """For a module, since Playwright keeps an event loop running in this thread while it is open."""
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed, so no page is tested in it")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"]) as chromium,
    ):
        yield chromium


@pytest.fixture
def page(browser):
    """A tab that notes its errors in `faults`, and every address that it asks for in `asked`."""
    with browser.new_context(viewport={"width": 1100, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page = context.new_page()
        page.faults, page.asked = [], []
        page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        context.on("request", lambda request: page.asked.append(request.url))
        yield page
