"""What the tests of the console share."""

from axe_playwright_python.sync_playwright import Axe


def signed_in(page, api):
    page.goto(api.url)
    page.get_by_label("Key").fill(api.key)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("heading", name="Models").wait_for()
    # The browser logs the refusal by which the console learns that it needs a key.
    assert ["401" in fault for fault in page.faults] == [True]
    page.faults.clear()


def table_rows(page):
    return [" ".join(text.split()) for text in page.locator("tbody tr").all_inner_texts()]


def chart_width(page):
    return page.locator(".chart[aria-busy=false] img").evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )


def serious_faults(page):
    """By axe, of accessibility. The report in its frame is checked by itself."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
