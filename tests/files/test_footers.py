"""Totals and notes below a table are not people, and people who look a little like them are."""

import pandas as pd
import pytest

from tests.files.harness import cells, read, refusal, workbook

ROWS = "dept,sex,hired,n\nSales,f,1,5\nSales,m,0,6\nLegal,f,1,7\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,2,18\n",
        ',,,\nGrand Total,,67%,"1,234"\n,,,\n',
        ",TOTAL:,,18\n",
        "Gesamtergebnis,,,18\n",
        "Total applicants,,2,18\n",
        "Total,18 people,,\n",
        "No filters applied,,,\n",
        "All,,2,18\n",
        "Average,,0.67,6\nTotal,,2,18\nAsk HR,,,\n",
        "Source: HR,,,\n",
        "Source:,HR,,\n",
        "* Excludes interns,,,\n",
        "Figures are provisional until the board meets,,,\n",
        "Total,,2,18\n\nNote: provisional, unaudited\nGenerated on 3 March\n",
    ],
)
def test_a_footer_is_left_out(footer):
    assert cells(ROWS + footer) == cells(ROWS)
    assert cells(ROWS + footer, columns="sex") == {"sex": ["f", "m", "f"]}


@pytest.mark.parametrize(
    ("footer", "given", "rows", "left_out"),
    [
        ("", None, 3, 0),
        ("Total,,2,11\n\nSource: HR\n", None, 3, 2),
        ("Total,,2,11\n", 0, 4, 0),
        (",,2,11\n", 1, 3, 1),
        (",,2,11\n\nAsk the office\nbefore sharing\n", 3, 3, 3),
    ],
)
def test_the_batch_counts_its_footer_and_can_be_told_it(footer, given, rows, left_out):
    batch = read(ROWS + footer, footer_rows=given)
    assert (batch.rows, batch.layout.footer_rows) == (rows, left_out)


def test_a_short_row_among_the_data_is_no_footer_whatever_is_given():
    assert refusal(read, ROWS + "Legal,m\nLegal,f,1,2\n", footer_rows=1).code == "ragged_rows"


def test_a_workbooks_footer_is_left_out():
    rows = [["g", "h"], ["a", 1], ["b", 0], [], ["Total", 1], ["Source: HR"]]
    assert cells(workbook(S=rows)) == {"g": ["a", "b"], "h": ["1", "0"]}


def test_a_total_for_each_decision_is_left_out():
    rows = "g,h,n\na,1,5\na,0,6\nb,1,7\nb,0,8\n"
    assert cells(rows + "Total,1,12\nTotal,0,14\n") == cells(rows + "All,1,12\nAll,0,14\n") == cells(rows)


def test_pandas_margins_are_left_out():
    table = pd.crosstab(pd.Series(list("aab"), name="g"), pd.Series([1, 0, 1]), margins=True)
    assert cells(table.to_csv())["g"] == ["a", "b"]


@pytest.mark.parametrize("rows", [32_766, 32_769, 200_000])
def test_a_footer_is_found_below_any_number_of_rows(rows):
    assert read("g,h\n" + "a,1\n" * rows + f"Total,{rows}\nSource: HR,\n" + ",\n" * 70_000).rows == rows


@pytest.mark.parametrize(
    "content",
    [
        ROWS + "Finance,,,\n",
        ROWS + "Total,f,1,9\n",
        ROWS + ",,1,9\n",
        ROWS + "Total Rewards,,1,9\n",
        "employer,h\nTotal,1\nShell,0\nTotal,0\n",
        "dept,n\nSales,1\nLegal,2\nTotal Rewards,3\n",
        "employer,h\nShell,1\nTotal,0\nEni,1\n",
        "rating,h,n\nGood,1,5\nGood,0,6\nAverage,1,3\nAverage,0,4\n",
        "race,h\nWhite,1\nAsian,0\nAmerican Indian or Alaska Native,\n",
        "name,sex,h\nAnn,f,1\nBo,m,0\nMax,,1\n",
        "sex,h,y\nf,1,1\nm,0,1\nConfidential,1,\n",
        "h,rating,s\n1,Good,0.5\n0,Poor,0.2\n1,Average,\n",
        "disability,h\nNone,1\nNone,1\nPartial,0\nTotal,1\n",
        "disability,h\nNone,1\nNone,1\nPartial,0\nTotal,1\nTotal,0\nTotal,1\n",
        "id,rating,h\n1,Good,1\n2,Poor,0\n3,Average,1\n",
        "rating,h,n\nGood,1,5\nGood,0,6\nAverage,1,11\n",
        "rating,s,y\nGood,0.7,1\nPoor,0.1,1\nAverage,0.5,\nAverage,0.4,0\n",
        "custody,h,y\nMedium,1,1\nMedium,0,1\nMinimum,0,\n",
    ],
)
def test_a_person_is_kept(content):
    assert read(content).rows == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (ROWS + "Legal Total,,1,7\nGrand Total,,2,18\n", 4),
        (ROWS + "Legal,Subtotal,1,7\nTotal,,2,18\n", 4),
        (ROWS + "Total,,2,18\nChecked,Ann,,\n", 4),
        ("disability,h,s\nNone,1,0.8\nPartial,0,0.3\nTotal,1,0.7\nTotal,0,0.1\n", 3),
        ("g,n\nTotal,11\na,5\nb,6\n", 1),
        ("g,h,n\na,yes,1\nb,yes,2\nSum,yes,3\na,no,3\nb,no,4\nSum,no,7\na,Sum,4\nb,Sum,6\nSum,Sum,10\n", 3),
    ],
)
def test_totals_among_the_rows_are_refused(content, row):
    problem = refusal(read, content)
    assert (problem.code, f"Row {row} " in problem.detail) == ("total_among_rows", True)


MANY = "dept,hired,pay\n" + "".join(f"{'ab'[at % 2]},{at % 3 == 0:d},{at}.25\n" for at in range(12))


@pytest.mark.parametrize("footer", [",4,69\n", ",4,\n", ",,69.00\nSource: HR,,\n"])
def test_a_total_with_no_label_is_left_out(footer):
    assert cells(MANY + footer) == cells(MANY)


def test_a_total_with_no_label_is_found_below_a_long_file_and_below_codes():
    assert read("g,h\n" + "a,1\nb,0\n" * 400_000 + ",400000\n").rows == 800_000
    assert read("g,h\n" + "1,1\n2,0\n" * 10 + "30,10\n").rows == 20


@pytest.mark.parametrize("footer", [",1,3.25\n", ",1,\n", ",0,50\n"])
def test_a_last_person_with_no_group_is_kept(footer):
    assert read(MANY + footer).rows == 13


@pytest.mark.parametrize(
    "content", [ROWS + ",,2,18\n", ROWS + "Legal Total,,1,7\n", MANY + ",4,69\n" + MANY[15:] + ",4,69\n,8,138\n"]
)
def test_a_doubtful_total_is_refused_until_the_footer_is_given(content):
    problem = refusal(read, content)
    assert (problem.code, "`footer_rows`" in problem.detail) == ("total_among_rows", True)
    assert read(content, footer_rows=0).rows == content.count("\n") - 1
