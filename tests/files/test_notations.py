"""Numbers and dates as people write them, and what the batch reports of them."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from evenhand.core.counting.selection import Window
from tests.files.harness import parquet, rates, read, refusal, result, workbook

DECIDED = {"decision": {"column": "h"}, "protected": [{"column": "g"}]}
SCORED = {"score": {"column": "s", "range": [0, 10**7], "threshold": "median"}, "protected": [{"column": "g"}]}
TIMED = DECIDED | {"time": "t"}


def number(content, **options):
    """The one score in the file, or the median of its three."""
    return result(SCORED, content, **options)["data"]["resolved"]["s"][0]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("g;s\na;0,75\n", {}, 0.75),
        ("g;s\na;1.234,5\n", {}, 1234.5),
        ("g;s\na;1\u202f234,5\n", {}, 1234.5),
        ("g;s\na;1'234.5\n", {}, 1234.5),
        ('g,s\na,"1,234,567"\n', {}, 1234567),
        ("g,s\na,1.234\n", {}, 1.234),
        ('g,s\na,"₹12,34,567"\n', {}, 1234567),
        ('g,s\na,"$1,200"\n', {}, 1200),
        ('g,s\na," £ 1,200.50 "\na,7\na,£9999\n', {}, 1200.5),
        ("g;s\na;1.200,50\u00a0€\n", {}, 1200.5),
        ("g;s;other\na;1.200 €;0,5\n", {}, 1200),
        ("g;s\na;0,5\na;1,234\na;7\n", {}, 1.234),
        ("g;s;other\na;1.234;0,5\n", {}, 1234),
        ('g,s,other\na,"1,234",0.5\n', {}, 1234),
        ('g,s\na,"1,234"\n', {"decimal": ","}, 1.234),
        ('g,s\na,"1,234"\n', {"decimal": "."}, 1234),
        (workbook(S=[["g", "s"], ["a", "0,5"], ["a", 1.234], ["a", 7]]), {"decimal": ","}, 1.234),
        (parquet({"g": ["a"], "s": [Decimal("1.234")]}), {"decimal": ","}, 1.234),
    ],
    ids=lambda given: repr(given)[:24],
)
def test_a_number_is_read_as_its_column_writes_it(content, options, expected):
    assert number(content, **options) == expected


@pytest.mark.parametrize(
    ("content", "options", "code", "says"),
    [
        ('g,s\na,"1,234"\n', {}, "ambiguous_number", "`decimal=,`"),
        ("g;s\na;1.234\n", {}, "ambiguous_number", "'1.234'"),
        ("g;s\na;0.5\nb;0,25\n", {}, "ambiguous_number", "`decimal=.`"),
        (workbook(S=[["g", "s"], ["a", 1.234], ["a", "0,5"]]), {}, "ambiguous_number", "`decimal=,`"),
        ('[{"g": "a", "s": 1.234}, {"g": "a", "s": "0,5"}]', {}, "ambiguous_number", "`decimal=,`"),
        ("g;s\na;0,25\n", {"decimal": "."}, "not_a_number", "'0,25'"),
        ("g,s\na,75%\n", {}, "ambiguous_number", "0.5 for 50%"),
        ("g,s\na,75%\na,12\n", {}, "ambiguous_number", "one unit"),
        ("g,s\na,$5\na,5 €\n", {}, "ambiguous_number", "one unit"),
        ("g,s\na,1.200 €\n", {}, "ambiguous_number", "`decimal=,`"),
        ("g,s\na,$5%\n", {}, "not_a_number", "'$5%'"),
        ("g,s\na,$5k\n", {}, "not_a_number", "'$5k'"),
        ("g,s\na,1\nb,#DIV/0!\n", {}, "not_a_number", "`missing`"),
        (parquet({"g": ["a"], "s": [[0.2, 0.8]]}), {}, "unsupported_column", "one plain value"),
    ],
    ids=lambda given: repr(given)[:18],
)
def test_a_doubtful_number_is_refused(content, options, code, says):
    problem = refusal(number, content, **options)
    assert (problem.code, says in problem.detail) == (code, True), problem.detail


@pytest.mark.parametrize("content", ["g,s\na,12.3%\na,0\na,NA\na,100%\n", "g;s\na;12,3 %\n", "g,s\na,12.300%\n"])
def test_a_percentage_is_a_fraction(content):
    schema = SCORED | {"score": {"column": "s", "threshold": "median"}}
    assert result(schema, content)["data"]["resolved"]["s"] == [0.123]


def test_amounts_fall_in_bins_that_are_on_their_scale():
    def binned(edge):
        return DECIDED | {"protected": [{"column": "g", "bins": [edge]}]}

    assert rates(binned(0), 'g,h\n-$5,1\n$-7,1\n"$1,200",0\n') == {"<0": (2, 1), ">=0": (1, 0)}
    assert rates(binned(0.5), "g,h\n40%,1\n50%,0\n") == {"<0.5": (1, 1), ">=0.5": (1, 0)}
    assert refusal(rates, binned(50), "g,h\n40%,1\n50%,0\n").code == "ambiguous_number"
    assert refusal(rates, binned(2), "g,h\n1.5%,1\n4%,0\n").code == "ambiguous_number"
    assert rates(binned(2), "g,h\n150%,1\n400%,0\n") == {"<2": (1, 1), ">=2": (1, 0)}
    assert rates(DECIDED, "g,h\n40 %,1\n50 %,0\n") == {"40 %": (1, 1), "50 %": (1, 0)}


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        ("g;h\n-99,9;1\n1,5;0\n", "-99,9"),
        ('g,h\n"99,999",1\n1.5,0\n', "99,999"),
        ('g,h\n"$9,999",1\n1.5,0\n', "$9,999"),
    ],
)
def test_a_spec_may_list_a_number_as_the_file_writes_it(content, listed):
    def grouped(**how):
        return DECIDED | {"protected": [{"column": "g", **how}]}

    assert rates(grouped(bins=[2]) | {"missing": [listed]}, content) == {"<2": (1, 0)}
    assert rates(grouped() | {"missing": [listed]}, content) == {"1.5": (1, 0)}
    assert rates(grouped(merge={"other": [listed]}), content) == {"1.5": (1, 0), "other": (1, 1)}
    assert result(grouped(reference=listed), content)["measurements"][0]["pairs"][0]["a"] == ["1.5"]


def test_what_a_word_processor_or_a_wrapped_heading_changes_tells_nothing_apart():
    content = "\"job\ngrade\",h\nd'Ivoire,1\nd'Ivoire,1\nd\u2019Ivoire,1\n25-34,0\n25\u201334,0\n"
    assert rates(DECIDED | {"protected": [{"column": "job grade"}]}, content) == {"25-34": (2, 0), "d'Ivoire": (3, 1)}


def test_a_spreadsheet_error_among_decisions_is_missing():
    found = result(DECIDED | {"decision": {"column": "h", "positive": ["hired"]}}, "g,h\na,hired\nb,#REF!\n")
    assert found["data"]["missing"]["h"] == 1


def test_a_group_is_one_whatever_type_each_batch_gives_it():
    typed = [[100_000], [1e5], pa.array([100_000], pa.decimal128(38, 18)), pa.array(["100000"]).dictionary_encode()]
    files = [parquet({"g": group, "h": [True]}) for group in typed]
    assert rates(DECIDED, *files, "H,G\n0,1e+05\n", parquet({"g": pa.nulls(1), "h": [1]})) == {"100000": (5, 0.8)}
    days = [parquet({"g": pa.array([date(2026, 3, 4)]).cast(kind), "h": [1]}) for kind in ("date32", "timestamp[ns]")]
    assert rates(DECIDED, *days, "g,h\n2026-03-04,1\n") == {"2026-03-04": (3, 1)}


def minute(*when):
    start = datetime(*when, tzinfo=UTC)
    return Window(start, start + timedelta(minutes=1))


def test_the_usual_spellings_of_a_time_fall_in_its_minute():
    spellings = [
        *("2026-03-14 14:30", "2026-03-14T14:30:00.123456789Z", "2026-03-14 15:30:00+01", "2026/3/14 14:30"),
        *("2026-03-14 09:00:00 -0530", "2026-03-14T15:30:00+01:00[Europe/Paris]", "20260314T143000Z", "202603141430"),
        *("14 March 2026 14:30", "Mar 14th, 2026 2:30 PM", "14-Mar-26 14:30", "14MAR2026:14:30:00", "14.03.2026 14:30"),
        *("Sat, 14 Mar 2026 14:30:00 GMT", "Sat Mar 14 14:30:00 2026", "2026年3月14日 14:30"),
        *("1773498600", "1773498600000.0", "46095.60417"),
    ]
    rows = "".join(f'at {time.replace(",", "")},1,"{time}"\n' for time in [*spellings, "2026-03-14 14:31"])
    inside = rates(TIMED, "g,h,t\n" + rows, window=minute(2026, 3, 14, 14, 30))
    assert set(inside) == {f"at {time.replace(',', '')}" for time in spellings}


@pytest.mark.parametrize(
    "content", ["g;h;t\na;1;46023,5\nb;1;46023\n", parquet({"g": ["a", "b"], "h": [1, 1], "t": [46023.5, 46023]})]
)
def test_a_spreadsheets_count_of_days_is_a_time_on_the_wall_clock(content):
    # Excel's day 36526 is 1 January 2000, and 26 years with 7 leap days follow.
    assert rates(TIMED | {"time_zone": "Europe/Paris"}, content, window=minute(2026, 1, 1, 11)) == {"a": (1, 1)}
    assert list(read(content).time_ranges) == ["t"]


@pytest.mark.parametrize(("writer", "hour"), [("org.apache.spark.version", 12), ("other", 11)])
def test_sparks_times_are_in_utc_whatever_the_specs_zone(writer, hour):
    table = pa.table({"g": ["a"], "h": [1], "t": [datetime.fromisoformat("2026-01-01 12:00")]}, metadata={writer: "4"})
    content = parquet(table, use_deprecated_int96_timestamps=True)
    assert rates(TIMED | {"time_zone": "Europe/Paris"}, content, window=minute(2026, 1, 1, hour)) == {"a": (1, 1)}


@pytest.mark.parametrize("a_second", [1, 10**3, 10**6, 10**9])
def test_a_count_since_1970_is_read_in_its_unit(a_second):
    content = parquet({"g": ["a", "b"], "h": [1, 1], "t": [1773498600 * a_second, 1773498660 * a_second]})
    assert rates(TIMED, content, window=minute(2026, 3, 14, 14, 30)) == {"a": (1, 1)}


@pytest.mark.parametrize(
    ("other", "options", "month", "day"),
    [("25/12/2026", {}, 4, 3), ("12/25/2026", {}, 3, 4), ("05/06/2026", {"date_order": "dmy"}, 4, 3)],
)
def test_the_column_or_the_option_says_whether_the_day_comes_first(other, options, month, day):
    content = f"g,h,t\na,1,03/04/2026\nb,1,{other}\n"
    assert rates(TIMED, content, window=minute(2026, month, day), **options) == {"a": (1, 1)}


@pytest.mark.parametrize(
    ("times", "code", "says"),
    [
        (["03/04/2026", "05/06/2026"], "ambiguous_date", "`date_order`"),
        (["13/04/2026", "04/13/2026"], "ambiguous_date", "'13/04/2026'"),
        (["2026-02-28", "2026-02-30"], "not_a_time", "'2026-02-30'"),
        (["20516"], "not_a_time", "'20516'"),
        (["2026030414"], "not_a_time", "'2026030414'"),
        (["2026-03-04 14:30 CST"], "not_a_time", "CST"),
    ],
)
def test_a_doubtful_date_is_refused(times, code, says):
    problem = refusal(rates, TIMED, "g,h,t\n" + "".join(f"a,1,{time}\n" for time in times), window=minute(2026, 3, 4))
    assert (problem.code, says in problem.detail) == (code, True), problem.detail


def profile(content):
    return {column.name: (column.type, column.missing, column.distinct) for column in read(content).columns}


def test_each_column_reports_its_type_and_its_missing_and_distinct_values():
    content = "g,h,n,s,t,e\nNA,Yes,1,0.5,2026-03-04,\nx,no,1.0,NA,2026-03-04,\nX ,NO,7,0.50,,\n,,NA,2,2026-03-05,\n"
    assert profile(content) == {
        "g": ("text", 1, 2),
        "h": ("boolean", 1, 2),
        "n": ("integer", 1, 2),
        "s": ("number", 1, 2),
        "t": ("time", 1, 2),
        "e": ("empty", 4, 0),
    }
    typed = {"s": [0.5, float("nan")], "l": [[1], None], "e": pa.nulls(2), "t": pa.array([1, 2], "timestamp[ms]")}
    assert profile(parquet(typed)) == {
        "s": ("number", 1, 1),
        "l": ("other", 1, 0),
        "e": ("empty", 2, 0),
        "t": ("time", 0, 2),
    }


def test_a_count_of_distinct_values_that_stopped_says_so():
    (column,) = read(parquet({"id": range(300_000)})).columns
    assert (column.distinct_exact, 100_000 < column.distinct <= 300_000) == (False, True)
