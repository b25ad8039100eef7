"""The page that New York City has employers publish."""

import re

from tests.operations.helpers import AUDIT, refusal
from tests.reports.audits import text_of

RACES = ["Hispanic or Latino", "White", "Black", "Pacific Islander", "Asian", "Native American", "Two or more"]
# The city's own example, in 6 RCNY 5-301(b): applicants, those selected, and the impact ratio that it prints.
CITY = {
    "Male": [
        (205, 90, 0.841),
        (412, 215, 1),
        (226, 95, 0.806),
        (87, 37, 0.815),
        (321, 167, 0.997),
        (24, 11, 0.878),
        (115, 52, 0.866),
    ],
    "Female": [
        (190, 82, 0.827),
        (385, 197, 0.981),
        (164, 75, 0.876),
        (32, 15, 0.898),
        (295, 135, 0.877),
        (17, 7, 0.789),
        (98, 44, 0.860),
    ],
}
CELLS = {(sex, race): cell for sex, cells in CITY.items() for race, cell in zip(RACES, cells, strict=True)}
WORDS = {"auditor": "An outside firm", "tool": "A screener", "distribution_date": "1 May 2025", "data_period": "2024"}
WORDS |= {"data_source": "Our applicants", "data_explanation": "All of them", "left_out": {"*": "Too few to compare"}}


def summary(api, cells, **spec):
    protected = [{"column": "sex", "role": "sex"}, {"column": "race", "role": "race_ethnicity"}]
    schema = {"decision": {"column": "hired", "out_of": "applied"}, "protected": protected}
    rows = [{"sex": sex, "race": race, "applied": n, "hired": hired} for (sex, race), (n, hired, *_) in cells.items()]
    audit = api.audit(spec={"preset": "nyc_ll144", "context_schema": schema, **spec}, rows=rows)
    return api.get(f"/v1/audits/{audit['id']}/summary").text


def test_the_citys_example_has_the_citys_figures_and_prints_on_two_pages(sqlite_api, page):
    html = summary(sqlite_api, CELLS | {(None, None): (250, 100)}, publication=WORDS, small_groups={"min_share": 0})
    tables = text_of(html, "tables")
    assert "Male 1,390 667 48.0% 1.000" in tables
    assert "Female 1,181 555 47.0% 0.979" in tables
    for (sex, race), (applied, hired, ratio) in CELLS.items():
        assert f"{sex} {race} {applied} {hired} {hired / applied:.1%} {ratio:.3f}" in tables
    assert (tables.count("250 people"), "Not ready" in html) == (3, False)
    page.set_content(html)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))) == 2


def test_it_says_which_words_are_lacking_and_why_a_category_is_left_out(sqlite_api):
    assert "auditor , distribution_date" in text_of(summary(sqlite_api, CELLS), "lacking")
    assert "Native American Too few to compare" in text_of(summary(sqlite_api, CELLS, publication=WORDS), "left-out")


def test_one_persons_outcome_is_neither_shown_nor_left_to_subtraction(sqlite_api):
    cells = {("Male", "White"): (400, 200), ("Female", "White"): (300, 120), ("Male", "Asian"): (100, 30)}
    tables = text_of(summary(sqlite_api, cells | {("Female", "Asian"): (1, 1)}, publication=WORDS), "tables")
    assert "Female Asian 1 Withheld" in tables
    # Either pair would give her outcome away by one subtraction.
    assert not ("Asian 101 31" in tables and "Male Asian 100 30" in tables)
    assert not ("Female 301 121" in tables and "Female White 300 120" in tables)


def test_another_audit_has_no_summary(sqlite_api):
    assert refusal(sqlite_api.get(f"/v1/audits/{sqlite_api.audit(**AUDIT)['id']}/summary")) == (422, "not_applicable")
