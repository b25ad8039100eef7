"""Making an audit in the console."""

import io
import re
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.reports.console import serious_faults, signed_in
from tests.support.examples import EXAMPLES

HIRES = {("F", "White"): 10, ("Female", "Asian"): 20, ("Male", "White"): 40, ("Male", "Asian"): 50}
ROWS = [
    (sex, race, "hired" if place < hired else "withdrew" if place >= 95 else "rejected", "yes" if place % 2 else "no")
    for (sex, race), hired in HIRES.items()
    for place in range(100)
]
CSV = "sex,origin2,decision,stayed\n" + "".join(",".join(row) + "\n" for row in ROWS)
SCHEMA = {
    "decision": {"column": "decision", "positive": ["hired"], "negative": ["rejected", "withdrew"]},
    "protected": [{"column": "sex"}],
}


@pytest.fixture
def form(page, sqlite_api):
    """Opens the form on a stored spec, or else on the file's draft."""

    def opened(**spec):
        stored = spec and sqlite_api.post("/v1/specs", json={"context_schema": SCHEMA} | spec).json()
        page.goto(f"{sqlite_api.url}/#/new?batch={batch}&spec={stored['id'] if spec else ''}")
        page.reload()
        page.get_by_role("button", name="Run the audit").wait_for()
        return stored

    batch = sqlite_api.upload(CSV)["id"]
    signed_in(page, sqlite_api)
    return opened


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def run(page, api):
    """The audit, and its stored spec."""
    press(page, "Run the audit")
    page.locator("iframe, [role=alert]").first.wait_for()
    assert page.get_by_role("alert").all_inner_texts() == []
    audit = api.get(f"/v1/audits/{page.url.rpartition('/')[2]}").json()
    return audit, api.get(f"/v1/specs/{audit['spec_id']}").json()["spec"]


def test_from_upload_to_report(page, sqlite_api):
    signed_in(page, sqlite_api)
    page.get_by_role("link", name="Audit a file").click()
    page.get_by_label("File of predictions").set_input_files(EXAMPLES / "berkeley.csv")
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("Reference group").select_option("male")
    page.get_by_label("Justification").fill("Each admits on its own.")
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("Within", exact=True).select_option(label="department")
    page.get_by_label("At least", exact=True).fill("0.8")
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


def test_a_presets_rule_is_changed_removed_or_left_behind_as_the_form_shows(page, sqlite_api, form):
    form(preset="four_fifths")
    press(page, "Change that rule")
    page.get_by_label("At least", exact=True).fill("0.9")
    assert [rule["min"] for rule in run(page, sqlite_api)[1]["policy"]] == [0.9]
    page.get_by_role("link", name="Change the spec").click()
    press(page, "Remove rule 1")
    assert run(page, sqlite_api)[1]["policy"] == []

    form(preset="four_fifths")
    press(page, "Start again", "Add a protected column")
    page.get_by_label("Protected column", exact=True).last.select_option("origin2")
    page.get_by_label("Preset").select_option("nyc_ll144")
    for place, role in enumerate(("sex", "race_ethnicity")):
        page.get_by_label("For New York, it is").nth(place).select_option(role)
    assert run(page, sqlite_api)[1]["policy"] == []


def test_a_label_and_a_column_that_are_added_later_bring_their_measures(page, sqlite_api, form):
    both = {"protected": [{"column": "sex"}, {"column": "origin2"}], "intersections": [["sex", "origin2"]]}
    form(context_schema=SCHEMA | both)
    page.get_by_label("True outcome").select_option("stayed")
    press(page, "Add a protected column")
    page.get_by_label("Protected column", exact=True).last.select_option("stayed")
    _, spec = run(page, sqlite_api)
    assert "equal_opportunity" in [metric["id"] for metric in spec["metrics"]]
    assert spec["context_schema"]["intersections"] == [["sex", "origin2"], ["sex", "stayed"], ["origin2", "stayed"]]


def test_the_form_outlives_reload_back_another_start_and_another_file(page, sqlite_api, form):
    sqlite_api.created("/v1/specs", json={"name": "saved", "context_schema": SCHEMA})
    for number in range(101):
        sqlite_api.created("/v1/specs", json={"context_schema": SCHEMA, "seed": number})
    form()
    reference = page.get_by_label("Reference group").first
    reference.select_option("Male")
    page.reload()
    expect(reference).to_have_value("Male")
    page.get_by_label("Start from").select_option(label="saved v1")
    expect(reference).to_have_value("")
    page.go_back()
    expect(reference).to_have_value("Male")
    page.get_by_text("Use another file").click()
    later = {"name": "later.csv", "mimeType": "text/csv", "buffer": (CSV + "Male,White,hired,no\n").encode()}
    page.get_by_label("File of predictions").set_input_files(later)
    press(page, "Upload")
    page.get_by_role("heading", name="later.csv").wait_for()
    expect(reference).to_have_value("Male")
    expect(page.get_by_role("region", name="The first rows").locator("tbody tr").first).to_have_text("FWhitehiredno")


def test_a_saved_spec_is_neither_stored_again_nor_replaced_unasked(page, sqlite_api, form):
    first = form(name="hiring")
    sqlite_api.created("/v1/specs", json={"name": "hiring", "context_schema": SCHEMA, "seed": 1})
    assert run(page, sqlite_api)[0]["spec_id"] == first["id"]
    page.go_back()
    page.get_by_label("Reference group").select_option("Male")
    press(page, "Run the audit")
    expect(page.get_by_label("Save the spec as")).to_have_attribute("aria-invalid", "true")
    assert len(sqlite_api.listed("/v1/specs")) == 2
    page.get_by_label("Save it as version 3").check()
    assert run(page, sqlite_api)[0]["spec_version"] == 3


def test_a_report_runs_its_unnamed_spec_on_a_new_file(page, sqlite_api, form):
    stored = form(seed=7)
    run(page, sqlite_api)
    page.get_by_role("link", name="Run on a new file").click()
    page.get_by_label("File of predictions").set_input_files({"name": "b.csv", "mimeType": "", "buffer": CSV.encode()})
    press(page, "Upload")
    audit, _ = run(page, sqlite_api)
    assert (audit["spec_id"], audit["metadata"]) == (stored["id"], {"file": "b.csv"})


def test_values_are_marked_beside_their_counts(page, sqlite_api, form):
    form(seed=0)
    page.get_by_label("withdrew (20 rows)").select_option(label="Left out")
    page.get_by_label("Reason for leaving them out").fill("They withdrew.")
    page.get_by_label("F (100 rows)").select_option(label="The same as Female")
    groups = run(page, sqlite_api)[0]["result"]["measurements"][0]["groups"]
    assert {group["group"][0]: group["n"] for group in groups} == {"Female": 190, "Male": 190}
    page.get_by_role("link", name="Change the spec").click()
    page.get_by_label("F (100 rows)").select_option(label="No known group")
    assert run(page, sqlite_api)[0]["result"]["data"]["unknown"] == {"sex": 95}


def test_a_refusal_is_at_its_control_in_the_forms_words_and_nothing_is_saved(page, sqlite_api, form):
    def refusal():
        with page.expect_response(re.compile("/trial")):
            press(page, "Run the audit")
        return page.get_by_role("alert")

    form(context_schema=SCHEMA | {"protected": [{"column": "sex", "reference": "nobody"}]})
    page.get_by_label("Save the spec as").fill("broken")
    expect(refusal()).to_contain_text("Name one of them as “Reference group”.")
    expect(page.get_by_label("Reference group")).to_be_focused()
    page.get_by_label("Reference group").select_option("Male")
    press(page, "Add a rule")
    expect(refusal()).to_have_text("A rule needs “At least” or “At most”.")
    page.get_by_label("At least", exact=True).fill("0,8")
    refusal()
    expect(page.get_by_label("At least", exact=True)).to_be_focused()
    assert (sqlite_api.listed("/v1/specs", name="broken"), sqlite_api.listed("/v1/audits")) == ([], [])
    for part in page.locator("details").all():
        part.evaluate("part => (part.open = true)")
    assert serious_faults(page) == []


def test_a_pay_study_and_a_measure_with_options_need_no_json(page, sqlite_api):
    lines = (f"{'fm'[n % 2]},{1000 + 100 * (n % 5) + 50 * (n % 2) + n % 3},{n % 5}\n" for n in range(120))
    signed_in(page, sqlite_api)
    page.goto(f"{sqlite_api.url}/#/new?batch={sqlite_api.upload('sex,pay,years' + chr(10) + ''.join(lines))['id']}")
    for title in ("Amounts, rankings and the model in use", "Measures"):
        page.get_by_text(title, exact=True).click()
    page.get_by_label("Amount", exact=True).select_option("pay")
    press(page, "Add an adjustment", "Add a rule", "Add a measure")
    page.get_by_label("Name of the adjustment").fill("service")
    page.get_by_label("Justification").fill("Pay rises with service.")
    page.get_by_role("group", name="Columns to hold equal").get_by_label("years").check()
    page.get_by_label("Within", exact=True).select_option(label="service")
    page.get_by_label("At most").fill("20")
    page.get_by_label("Measure to take").select_option("representation")
    page.get_by_label("Attribute", exact=True).select_option("sex")
    page.get_by_label("Shares").fill("f = 0.5\nm = 0.5")
    result = run(page, sqlite_api)[0]["result"]
    assert (result["measurements"][0]["value"], result["checks"][0]["value"]) == (1, pytest.approx(50, abs=0.1))


def test_from_a_workbook_to_a_signed_bundle_with_the_keyboard_alone(page, sqlite_api, tmp_path):
    def tab_to(control):
        control.wait_for()
        for _ in range(100):
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {control}")

    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, ROWS[:3]), (book.create_sheet("Applicants"), ROWS)):
        for row in (("sex", "race", "decision", "stayed"), *rows):
            sheet.append(row)
    book.save(tmp_path / "hiring.xlsx")
    signed_in(page, sqlite_api)
    tab_to(page.get_by_role("link", name="Audit a file")).press("Enter")
    with page.expect_file_chooser() as choosing:
        tab_to(page.get_by_label("File of predictions")).press("Space")
    choosing.value.set_files(tmp_path / "hiring.xlsx")
    tab_to(page.get_by_role("button", name="Upload")).press("Enter")
    expect(page.get_by_role("combobox", name="Sheet")).to_be_focused()
    page.keyboard.type("App")
    assert serious_faults(page) == []
    tab_to(page.get_by_role("button", name="Upload")).press("Enter")
    tab_to(page.get_by_label("withdrew (20 rows)")).type("Neg")
    tab_to(page.get_by_label("Preset")).type("Four")
    tab_to(page.get_by_role("button", name="Run the audit")).press("Enter")
    expect(page.frame_locator("iframe").locator("#verdict h2")).to_contain_text("Fail")
    with page.expect_download() as saving:
        tab_to(page.get_by_role("button", name="Signed bundle")).press("Enter")
    assert "attestation.json" in zipfile.ZipFile(io.BytesIO(saving.value.path().read_bytes())).namelist()
