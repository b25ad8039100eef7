"""What the report calls things, what it marks, and what it prints."""

import pytest

from evenhand.report.page import render_report
from tests.reports.audits import audited, counts, spec_of, text_of
from tests.reports.console import serious_faults
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC, SMALL_SPEC


@pytest.fixture
def opened(page, tmp_path):
    def show(spec, rows):
        (saved := tmp_path / "report.html").write_text(render_report(*audited(spec, rows)), encoding="utf-8")
        page.goto(saved.as_uri())
        return page

    return show


def test_long_names_that_begin_alike_stay_distinct_and_are_given_in_full(opened):
    one, other = ("x" * 90 + middle + "y" * 40 for middle in "ab")
    page = opened(spec_of(), counts({one: (100, 900), other: (500, 500)}))
    behind, ahead = page.locator("#summary strong").inner_text().split(" is worse off than ")
    assert behind.removeprefix("Overall, ") != ahead.removesuffix(".")
    assert sorted(page.locator("#names dd").all_inner_texts()) == [one, other]


def test_a_justification_in_hebrew_keeps_its_direction(opened):
    page = opened(spec_of(contexts=[{"column": "c", "justification": "שלום 12."}]), counts({"a": (5, 5)}, c="x"))
    assert page.locator("#contexts q").evaluate("words => getComputedStyle(words).direction") == "rtl"


@pytest.mark.parametrize("metric", ["calibration", "auc_parity"])
def test_an_average_over_strata_is_called_so_and_its_failed_check_has_its_evidence(opened, metric):
    """Each group's score is right in one stratum, and the wrong way round in the other."""
    rows = [
        {
            "g": group,
            "c": stratum,
            "y": label,
            "s": 0.9 if label == ((group == "a") == (stratum == "x")) else 0.1,
            "n": 200,
        }
        for group in "ab"
        for stratum in "xy"
        for label in (0, 1)
    ]
    schema = {"decision": None, "score": {"column": "s"}, "label": {"column": "y"}}
    rule = {"metric": metric, "context": ["c"], "max": 0.1, "evidence": "point"}
    page = opened(spec_of([metric], [rule], contexts=[{"column": "c", "justification": "Why."}], **schema), rows)
    assert "in each c, averaged over them" in page.locator("#verdict.fail").inner_text()
    assert "that of each stratum, averaged" in page.locator(".overview").first.inner_text()
    assert page.locator("details[open] > summary", has_text="Each c on its own").is_visible()


def test_a_group_that_is_left_out_is_marked_with_the_cut_off(opened):
    rows = [
        {"g": group, "r": "x", "s": score, "y": label, "n": people}
        for group, people in (("a", 100), ("b", 100), ("few", 10))
        for score in (0.2, 0.8)
        for label in (0, 1)
    ]
    schema = {"decision": None, "score": {"column": "s", "threshold": 0.5}, "label": {"column": "y"}}
    schema |= {"protected": [{"column": "g"}, {"column": "r"}], "intersections": [["g", "r"]]}
    spec = spec_of(["demographic_parity", "calibration"], **schema) | {
        "small_groups": {"min_size": 50},
        "sweep": {"size": 5},
    }
    charts = opened(spec, rows).locator("figure", has_text="few").all_text_contents()
    assert len(charts) > 6
    assert [chart for chart in charts if "left out: under 50 people" not in chart] == []


def test_print_has_every_measure_that_the_opening_cites(opened):
    rows = counts({"a": (400, 100), "b": (100, 400)}, y=1) + counts({"a": (100, 400), "b": (400, 100)}, y=0)
    page = opened(spec_of(["demographic_parity", "equal_opportunity"], label={"column": "y"}), rows)
    page.emulate_media(media="print")
    assert "true positive rate" in page.locator("#summary").inner_text()
    assert page.locator("details.measure", has_text="Equal opportunity").locator(".forest").is_visible()


def test_the_report_has_no_serious_fault_of_accessibility(opened):
    assert serious_faults(opened(BERKELEY_SPEC, BERKELEY_ROWS)) == []


def test_a_failed_audits_report_is_a_page(sqlite_api):
    audit = sqlite_api.audit(spec=SMALL_SPEC, rows=[{"g": "a", "h": "perhaps"}])
    answer = sqlite_api.get(f"/v1/audits/{audit['id']}/report", headers={"Accept": "text/html"})
    assert (answer.status_code, "perhaps" in text_of(answer.text)) == (409, True)


def test_a_draft_sweeps_a_whole_score_once_at_each_step_and_curves_and_strata_can_be_left_out(sqlite_api):
    batch = sqlite_api.upload(
        "sex,score,department\n" + "".join(f"{'fm'[n % 2]},{n // 2 % 10 + 1},{'ns'[n // 20 % 2]}\n" for n in range(80))
    )
    spec = sqlite_api.get(f"/v1/batches/{batch['id']}/suggested-spec").json()["spec"]
    spec["context_schema"]["score"]["threshold"] = 5
    audit = sqlite_api.audit(spec=spec, batch_ids=[batch["id"]])
    whole = audit["result"]["measurements"][-1]
    assert (whole["sweep"]["thresholds"], len(whole["strata"])) == (list(range(2, 11)), 2)
    brief = sqlite_api.get(f"/v1/audits/{audit['id']}", params={"curves": False, "strata": False})
    short = brief.json()["result"]["measurements"][-1]
    assert (short["sweep"]["groups"], short["strata"], short["sweep"]["fair_rate"]) == (
        [],
        [],
        whole["sweep"]["fair_rate"],
    )


def test_the_apis_page_opens_with_first_steps_and_a_file_picker(page, sqlite_api):
    page.goto(f"{sqlite_api.url}/docs")
    page.get_by_text("First steps").wait_for()
    page.locator("#operations-batches-create_batch .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("input[type=file]").wait_for()
    assert page.evaluate("ui.getConfigs().syntaxHighlight.activated") is False
