"""Finding what is wrong in the console."""

import re

from playwright.sync_api import expect

from tests.api.test_models import DATED, ON_SEX, audit
from tests.monitoring.support import GAP, new_monitor, spec_with, tick
from tests.monitoring.test_monitors import march, upload_gaps
from tests.reports.audits import HOSTILE, counts, spec_of, svg_texts
from tests.reports.console import chart_width, serious_faults, signed_in, table_rows
from tests.support.deployment import WAIT


def test_the_models_page_keeps_a_failure_in_sight(page, sqlite_api):
    audit(sqlite_api, "fail", "2", DATED, day=12, model="Loans, retail")
    audit(sqlite_api, "pass", "2", ON_SEX, model="Loans, retail")
    audit(sqlite_api, "pass", model="Loans")
    signed_in(page, sqlite_api)
    listed = page.locator("tbody tr")
    expect(listed).to_have_text([re.compile("Fail.*g 12 Mar 2025"), re.compile("Pass.*sex"), re.compile("Loans.*Pass")])
    expect(page.get_by_role("status")).to_have_text("Of 2 models: 1 failing, 0 inconclusive, 1 passing.")
    page.get_by_label("Model", exact=True).select_option(label="Loans, retail")
    expect(listed).to_have_count(2)
    page.get_by_label("Verdict").select_option("pass")
    page.get_by_text("No model matches.").wait_for()
    assert page.faults == []


def test_browsing_and_comparing(page, sqlite_api):
    spec = spec_of(policy=[{"metric": "demographic_parity", "max": 0.2}], label={"column": "y"})
    for model, selected in ((HOSTILE[0], (100, 900)), ("even", (500, 500))):
        sqlite_api.audit(spec=spec, rows=counts({"a": selected, "b": (500, 500)}, y=1), model=model)
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Audits").click()
    for model in (HOSTILE[0], "even"):
        page.get_by_label(f"Compare {model}").check()
    page.get_by_role("link", name="Compare").click()
    assert chart_width(page) > 300
    # Everyone's true outcome is positive, so accuracy is the share selected: 600 and 1,000 of 2,000.
    uneven, even = table_rows(page)
    assert re.fullmatch(rf"1\. {re.escape(HOSTILE[0])} .* ✕ Fail 30\.0% .* 0\.400 .* Yes", uneven)
    assert re.fullmatch(r"2\. even .* ✓ Pass 50\.0% .* 0\.000 .* No", even)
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
    assert re.fullmatch(r"3 Mar 2025, 06:30 UTC 0\.600 .* ✕ Fail ! Alerting 200", *table_rows(page))
    page.get_by_label("Figure").select_option(label="Disparate impact by g")
    assert re.fullmatch(r"3 Mar 2025, 06:30 UTC 0\.250 .* – ! Alerting 200", *table_rows(page))
    page.get_by_role("link", name="3 Mar 2025").last.click()
    header = page.frame_locator("iframe").locator("header").inner_text()
    assert "from 24 February 2025, 06:30 UTC until 3 March 2025, 06:30 UTC" in header
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.faults == []


def test_the_address_holds_filters_ticks_and_the_figure_and_a_filter_keeps_the_focus(page, sqlite_api):
    spec = spec_of(["demographic_parity", "disparate_impact"], label={"column": "y"})
    for _ in range(2):
        sqlite_api.audit(spec=spec, rows=counts({"a": (10, 90), "b": (50, 50)}, y=1), model="m")
    signed_in(page, sqlite_api)
    page.goto(f"{sqlite_api.url}/#/audits?utm_source=mail")
    page.get_by_role("heading", name="Audits").wait_for()
    page.get_by_label("Model", exact=True).focus()
    with page.expect_response(re.compile("/v1/audits.*model=")):
        page.keyboard.press("ArrowDown")
    expect(page.locator("main[aria-busy=false]").get_by_label("Model", exact=True)).to_be_focused()
    for box in page.get_by_role("checkbox").all():
        box.check()
    assert serious_faults(page) == []
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Figure").select_option(label="Disparate impact by g")
    page.reload()
    expect(page.get_by_label("Figure", exact=True).locator("option:checked")).to_have_text("Disparate impact by g")
    assert len({row.partition(" ")[2] for row in table_rows(page)}) == 2
    assert serious_faults(page) == []
    for _ in range(2):
        page.go_back()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    expect(page.get_by_label("Model", exact=True)).to_have_value("m")


def test_an_admin_adds_a_review_that_the_models_page_shows_with_its_project(page, on_sqlite, sqlite_api):
    audit(sqlite_api, "fail")
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Add a review").click()
    page.get_by_label("Your decision").select_option("risk_accepted")
    page.get_by_label("Reviewer").fill("The board")
    page.get_by_label("Reason").fill("Until it is trained again.")
    page.get_by_role("button", name="Add the review").click()
    expect(page.frame_locator("iframe").locator("#review")).to_contain_text("Until it is trained again.")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Forget key").click()
    page.get_by_label("Key").wait_for()
    page.faults.clear()
    signed_in(page, on_sqlite.keyed_client("read", [sqlite_api.project, "another"]))
    expect(page.locator("tbody tr")).to_have_text(re.compile(f"Fail.*{sqlite_api.project}.*Risk accepted.*The board"))
    assert serious_faults(page) == []


def test_an_alerting_monitor_opens_on_its_cause_in_its_own_zone(page, sqlite_api):
    upload_gaps(sqlite_api, {2: 0, 3: 0.3, 4: 0.3})
    spec = spec_with({"metric": "disparate_impact", "min": 0.1}, GAP, time="t", count="n")
    spec["metrics"].insert(0, "disparate_impact")
    monitor = new_monitor(sqlite_api, spec, time_zone="Asia/Tokyo", name="Loans")
    _, cause, _ = (tick(sqlite_api, monitor, march(day)) for day in (2, 3, 4))
    signed_in(page, sqlite_api)
    page.goto(f"{sqlite_api.url}/#{monitor.removeprefix('/v1')}")
    expect(page.get_by_label("Figure", exact=True).locator("option:checked")).to_have_text("Demographic parity by g")
    expect(page.locator("p.problem")).to_have_text("Alerting since the run of 3 Mar 2025, 09:00 GMT+9.")
    chart = sqlite_api.get(f"{monitor}/series", headers={"Accept": "image/svg+xml"}).text
    assert {"Alerting", "Time (Asia/Tokyo)"} <= set(svg_texts(chart))
    assert serious_faults(page) == []
    page.locator("p.problem a").click()
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("until 3 March 2025, 09:00 JST")
    assert page.url.endswith(cause["id"])
    page.get_by_role("link", name="Audits").click()
    page.get_by_role("link", name="3 Mar 2025, 09:00 GMT+9").wait_for()


def test_a_monitor_is_made_paused_and_backfilled_and_all_its_history_is_reached(page, sqlite_api):
    upload_gaps(sqlite_api, {2: 0})
    sqlite_api.created("/v1/specs", json=spec_with(GAP, time="t", count="n") | {"name": "gap"})
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Monitors").click()
    page.get_by_role("link", name="New monitor").click()
    page.get_by_label("Spec").select_option(label="gap v1")
    page.get_by_label("Model").fill("m")
    page.get_by_label("Time zone").select_option("Europe/Rome")
    page.get_by_label("When it runs").select_option(label="Another…")
    page.get_by_label("Schedule").fill("often")
    page.get_by_role("button", name="Make the monitor").click()
    expect(page.get_by_label("Schedule")).to_have_attribute("aria-invalid", "true")
    assert serious_faults(page) == []
    page.get_by_label("Schedule").fill("0 0 * * *")
    page.get_by_role("button", name="Make the monitor").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".heading .badge")).to_have_text(["Not run yet", "Paused"])
    page.get_by_text("Fill in past runs").click()
    page.get_by_label("First day").fill("2025-03-02")
    page.get_by_label("Last day").fill("2025-09-20")
    page.get_by_role("button", name="Backfill").click()
    page.get_by_role("link", name="20 Sept 2025, 00:00 CEST").wait_for()
    page.get_by_role("link", name="Earlier runs").click()
    expect(page.locator("tbody tr")).to_have_text([re.compile(f"^{day} Mar 2025, 00:00 CET") for day in (4, 3, 2)])
