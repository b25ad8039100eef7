import csv
import io
import re

import numpy as np
import pytest

from evenhand.core.catalog import CATALOG, entry
from evenhand.report.page import render_report
from evenhand.report.work import render_csv
from tests.reports.audits import HOSTILE, audited, charts_of, counts, spec_of, svg_texts, text_of
from tests.support.examples import BERKELEY_ROWS, BERKELEY_SPEC

OPTIONS = {"strategic_minimax_fairness": {"responded": "r"}}
SIMPLE = [metric.id for metric in CATALOG.values() if not entry(metric).required_options]


def people(size, groups):
    draw = np.random.default_rng(0)
    columns = {"g": np.resize(groups, size), "k": draw.choice(["p", "q"], size), "c": draw.choice(["x", "y"], size)}
    return columns | {"s": draw.random(size), "f": draw.random(size), "r": [1] * size, "y": draw.integers(0, 2, size)}


def scored(metrics, **schema):
    columns = {"score": {"column": "s", "threshold": 0.5}, "label": {"column": "y"}, "contexts": [{"column": "c"}]}
    return spec_of(metrics, **({"decision": None, "count": None} | columns | schema))


def test_the_plot_puts_a_figure_and_its_limit_where_the_axis_says():
    spec = spec_of(["disparate_impact"], [{"metric": "disparate_impact", "min": 0.8}])
    page = render_report(*audited(spec, counts({"a": (300, 700), "b": (600, 400)})))
    plot = page.partition('<table class="forest">')[2]
    ticks = np.array(re.findall(r'<text x="([\d.]+)%" y="12">([\d.]+)<', plot), float)
    places = [float(re.search(f'{drawn}="([\\d.]+)%"', plot)[1]) for drawn in ("<svg x", 'class="limit" x1')]
    assert np.interp(places, *ticks.T) == pytest.approx([0.5, 0.8], abs=0.002)


def test_with_no_reference_differences_are_from_the_largest_group():
    page = render_report(*audited(spec_of(), counts({"a": (600, 400), "b": (20, 80), "c": (1, 1)})))
    assert re.search(r"minus that of “a”.* b 100 people −0\.400 −0\.4\d\d to −0\.3\d\d", text_of(page, "groups-1"))


def test_groups_too_many_to_pair_are_shown_by_their_own_rates():
    said = text_of(render_report(*audited(spec_of(), counts({f"g{at}": (at, 40 - at) for at in range(40)}))))
    assert "g39 40 people 97.5%" in said
    assert "not compared" not in said


def test_the_heat_map_counts_only_the_people_whom_a_rate_is_of():
    rows = counts({"a": (1, 4), "b": (10, 90)}, y=0, k="p") + counts({"a": (250, 250), "b": (50, 50)}, y=1, k="p")
    columns = {"protected": [{"column": "g"}, {"column": "k"}], "intersections": [["g", "k"]], "label": {"column": "y"}}
    for metric in ("predictive_equality", "equalized_odds"):
        said = text_of(render_report(*audited(spec_of([metric], **columns), rows)), "groups-3")
        assert "a 20.0% † 5 b 10.0% 100" in said


def test_findings_are_gathered_by_kind_and_quoted_as_the_rest_of_the_page():
    names = ["O'Neil", 'the "others"', "both ' and \"", "a\\b"]
    protected = [{"column": column} for column in "gjkl"]
    rows = counts(dict.fromkeys(names, (1, 1)), j="x", k="y", l="z")
    said = text_of(render_report(*audited(spec_of(protected=protected), rows)), "findings")
    assert re.search(r"Small groups By g, [^.]*\. 3 more like this By j, “x” \(8 people\)", said)
    assert all(f"“{name}” (2 people)" in said for name in names)


def test_new_yorks_tables():
    rows = counts({"Male": (60, 40), "Female": (45, 55)}, r="White") + counts({"Male": (30, 70)}, r="Asian")
    rows += counts({"Female": (1, 1)}, r="Other") + counts({"Male": (2, 1)}, r=None)
    protected = [{"column": "g", "role": "sex"}, {"column": "r", "role": "race_ethnicity"}]
    said = text_of(render_report(*audited(spec_of(protected=protected) | {"preset": "nyc_ll144"}, rows)), "new-york")
    sexes, races, both = re.split("(?:Sex|Race/ethnicity|Intersectional) categories", said)[1:]
    assert "Female 102 46 45.1% 0.995" in sexes
    assert "Asian 100 30 30.0% 0.571" in races
    assert "Other 2 1 50.0% N/A" in races
    assert "3 people are in an unknown category" in races
    assert "Female White 100 45 45.0% 0.750" in both


@pytest.mark.parametrize(
    "rows",
    [
        people(120, ["a", "b", "c"]),
        people(6, ["alone"]),
        people(6, ["a", "b"]) | {"s": [0.9] * 6, "y": [1] * 6},
        people(6, ["a", "b"]) | {"y": [None] * 6},
    ],
    ids=["plain", "one group", "one outcome", "no labels"],
)
def test_every_metric_is_shown_and_no_null_leaks(rows):
    protected = [{"column": "g"}, {"column": "k"}]
    metrics = [{"id": metric} | OPTIONS.get(metric, {}) for metric in SIMPLE]
    spec = scored(
        metrics,
        protected=protected,
        intersections=[["g", "k"]],
        features=["f"],
        amount={"column": "f"},
        rank={"column": "place"},
    )
    audit, stored = audited(
        spec | {"explore": {"contexts": ["y"], "subgroups": {"columns": ["g", "k"]}}},
        rows | {"place": range(1, len(rows["g"]) + 1)},
    )
    said = text_of(render_report(audit, stored)).partition("Method The outcome")[0]
    assert [metric for metric in SIMPLE if CATALOG[metric].title not in said] == []
    assert not re.search(r"\b(None|nan|inf)\b", said)
    assert {row["metric"] for row in csv.DictReader(io.StringIO(render_csv(audit["result"])))} == set(SIMPLE)


def test_classes_are_named_and_none_is_taken_as_a_benefit():
    rows = [{"g": g, "h": h, "n": n} for g, h, n in [("a", "x", 90), ("a", "y", 10), ("b", "x", 10), ("b", "z", 90)]]
    page = render_report(*audited(spec_of(decision={"column": "h", "classes": True}), rows))
    assert "The share who got the class “z” is 0.0% for “a” and 90.0% for “b”" in text_of(page, "summary")
    assert "worse off" not in text_of(page, "summary")


def test_hundreds_of_groups_make_a_short_page_that_keeps_the_worst():
    selected = {f"group {at}": (50, 50) for at in range(299)} | {"the worst": (1, 79)}
    page = render_report(*audited(spec_of(["demographic_disparity", "disparate_impact"]), counts(selected)))
    assert "“the worst” is worse off" in text_of(page, "summary")
    assert "the worst 80 people" in text_of(page, "groups-1")
    assert "of 300 groups" in page
    assert len(page) < 100_000


def test_hostile_names_stay_text_in_the_page_and_its_charts():
    rows = people(210, HOSTILE)
    rows["<b>$s_1$\x1b"] = rows["s"]
    spec = scored(["demographic_disparity", "calibration"], score={"column": "<b>$s_1$\x1b", "threshold": 0.5})
    page = render_report(*audited(spec | {"sweep": {"size": 10}}, rows, model="<img src=x>"))
    assert not re.search("<script|<img src=x|\x1b", page)
    assert all(name.replace("\x1b", r"\x1b") in text_of(page) for name in HOSTILE)
    drawn = [svg_texts(chart) for chart in charts_of(page)]
    assert [r"Threshold on <b>$s_1$\x1b" in texts for texts in drawn] == [True, True, False]


def test_the_csv_guards_text_and_leaves_numbers_alone():
    selected = dict.fromkeys([*HOSTILE, "-1", "-1+1", "@a", "a;=1"], (1, 1)) | {"best": (3, 1)}
    text = render_csv(audited(spec_of(["demographic_disparity"]), counts(selected))[0]["result"])
    rows = {r["group"]: r for r in csv.DictReader(io.StringIO(text)) if (r["level"], r["field"]) == ("group", "value")}
    assert {"'=SUM(A1)", "'-1+1", "'@a", "a;'=1", "-1", "$x_1$", r"\x1b[31mred", "女性"} <= set(rows)
    assert float(rows["best"]["value"]) == pytest.approx(1 / 12 - 3 / 14)


def test_the_csv_has_one_row_for_each_figure():
    rows = list(csv.DictReader(io.StringIO(render_csv(audited(BERKELEY_SPEC, BERKELEY_ROWS)[0]["result"]))))
    named = {tuple(r[c] for c in ("metric", "context", "level", "stratum", "group", "field")): r for r in rows}
    assert len(named) == len(rows)
    women_in_a = named["disparate_impact", "department", "stratum_group", "A", "female", "value"]
    assert float(women_in_a["low"]) < float(women_in_a["value"]) == 89 / 108 < float(women_in_a["high"])
    ratio = named["disparate_impact", "", "pair", "", "female", "ratio"]
    assert float(ratio["value"]) == pytest.approx((557 / 1835) / (1198 / 2691))
