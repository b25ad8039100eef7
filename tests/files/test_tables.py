"""Finding the table in a file, and refusing a file that holds none."""

import bz2
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from tests.files.harness import cells, parquet, read, refusal, workbook

TABLE = {"g": ["a", "b"], "h": ["1", "0"]}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("g,h\ra,1\rb,0", {}),
        ("g,h\r\r\na,1\r\r\nb,0\r\r\n", {}),
        ("g,h,\na,1\nb,0\n", {}),
        ("g,h\na,1,\nb,0,\n", {}),
        ("g,h,,\na,1,,\n,,,\nb,0,,\n", {}),
        ("Hiring, March, 2026\n\ng;h\na;1\nb;0\n", {}),
        ("Hiring, March\n\ng,h\na,1\nb,0\n", {}),
        ("\ufeffg,h\na,1\n\ufeffg,h\nb,0\n", {}),
        ("g,h,G\na,1,a\nb,0,b\n", {}),
        ("g,h\na,1\nb,0\n".encode("utf-16-le"), {}),
        ("| g | h |\n|---|:-:|\n|a|1|\n|b|0|\n", {}),
        ("g,h\n--,-\na,1\nb,0\n\n(2 rows affected)\n", {}),
        (workbook(S=[["g", "h"], ["a", 1], ["g", "h"], ["b", 0]]), {}),
        ('{"ann": {"g": "a", "h": 1}, "bo": {"g": "b", "h": 0}}', {}),
        ('{"g": {"ann": "a", "bo": "b"}, "h": {"ann": 1, "bo": 0}}', {}),
        ('{"model": {"name": "m", "version": 2}, "data": [{"g": "a", "h": 1}, {"g": "b", "h": 0}]}', {}),
        ("a,1\nb,0\n", {"names": "g,h"}),
        ("g,h\na,1\nb,0\n", {"names": "g,h"}),
        ("x,y\na,1\nb,0\n", {"names": "g,h", "header_row": 1}),
        ("Hiring,March\ng,h\na,1\nb,0\n", {"header_row": 2}),
        ('"g" "h"\n"a" 1\n"b" 0\n', {"delimiter": "space"}),
        ("g,name,h\na,Ann,1\nb,Bo,0\n", {"columns": "G,h"}),
        ('{"model": "m", "predictions": [{"g": "a", "h": 1}, {"G": "b", "h": 0}]}', {}),
        ('[{"g": "a", "h": 1}]\n[{"g": "b", "h": 0}]', {}),
        ('[["g", "h"], ["a", 1], ["b", 0]]', {}),
        (workbook(One=[["x", "y"], [1, 2]], Two=[["g", "h"], ["a", 1], ["b", 0]]), {"sheet": "two"}),
        (workbook(One=[[], [None, "g", "h"], [None, "a", 1], [None, "b", 0]]), {"header_row": 2, "sheet": "1"}),
    ],
    ids=lambda given: repr(given)[:24],
)
def test_the_table_is_found(content, options):
    assert cells(content, **options) == TABLE


@pytest.mark.parametrize(
    "content",
    [
        ",,g,h\n0,0,a,1\n1,1,b,0\n",
        '"g"\t"h"\n"3"\t"a"\t1\n"7"\t"b"\t0\n',
        "Hiring,March,\ng,h,n\na,1,5\nb,0,6\n",
        '"g","h"\n"ann","a",1\n"bo","b",0\n',
    ],
)
def test_unnamed_columns_and_wide_titles_do_not_displace_the_header(content):
    found = cells(content)
    assert {name: found.get(name) for name in TABLE} == TABLE


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("t\nAnn Lee\nBo Li\n", ["Ann Lee", "Bo Li"]),
        ('g,t,h\na,5" x,1\nb,6" y,0\n', ['5" x', '6" y']),
        ('g, t, h\na, "x, y", 1\nb, "z", 0\n', ["x, y", "z"]),
        ('g,t,h\na,"1 Main St, Flat 2\nLeeds, UK",1\n', ["1 Main St, Flat 2\nLeeds, UK"]),
        ('g,t,h\na,"say \\"x\\", then",1\nb,R\\D,0\n', ['say "x", then', "R\\D"]),
        ('g,t,h\na,"C:\\dir\\",1\nb,"D:\\x\\",0\n', ["C:\\dir\\", "D:\\x\\"]),
        ('[{"t": 12345678901234567891}, {"t": 0.10}]', ["12345678901234567891", "0.10"]),
        ('{"2026": {"0": 1, "1": 2}, "t": {"0": "a", "1": "b"}}', ["a", "b"]),
        (workbook(S=[["t"], [1234567890123456], [1234567890123457]]), ["1234567890123456", "1234567890123457"]),
        (workbook(S=[["g", "t"], ["a", "#DIV/0!"], ["b", 0.1 + 0.2]]), ["", "0.3"]),
    ],
    ids=lambda given: repr(given)[:24],
)
def test_a_cell_keeps_its_text(content, column):
    assert cells(content)["t"] == column


def test_an_escaped_quote_is_read_however_far_down_it_first_comes():
    content = "g,t,h\n" + "a,x,1\n" * 500 + 'b,"say \\"x\\", then",0\nb,"C:\\dir\\",0\n'
    assert cells(content)["t"][-2:] == ['say "x", then', "C:\\dir\\"]


@pytest.mark.parametrize("orient", ["index", "columns"])
@pytest.mark.parametrize("columns", [TABLE | {"h": [1, 0], "s": [None, 0.5]}, {"g": [1, 2, 3], "h": [1, 0, 1]}])
def test_pandas_json_with_an_index_of_text_is_read_the_right_way_round(orient, columns):
    frame = pd.DataFrame(columns).rename(index="row {}".format)
    found = cells(frame.to_json(orient=orient))
    assert (list(found), found["g"]) == (list(columns), list(map(str, columns["g"])))


def test_a_row_that_equals_numbered_column_names_is_kept():
    assert cells("0,1\n0,1\n1,1\n") == {"0": ["0", "1"], "1": ["1", "1"]}


def test_a_cell_merged_over_rows_belongs_to_each():
    book = openpyxl.load_workbook(io.BytesIO(workbook(S=[[], [None, "g", "h"], [None, "a", 1], [None, None, 0]])))
    book["S"].append([None, None, 1])
    book["S"].merge_cells("B3:B4")
    book.save(file := io.BytesIO())
    assert cells(file.getvalue()) == {"g": ["a", "a", ""], "h": ["1", "0", "1"]}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("rows_above", [32_766, 100_000])
def test_an_accent_is_read_however_far_down_it_first_comes(encoding, rows_above):
    assert cells(("g,h\n" + "a,1\n" * rows_above + "Málöga,0\n").encode(encoding))["g"][-1] == "Málöga"


def test_another_code_page_is_read_when_it_is_named():
    assert cells("pol,h\nžena,1\nŁódź,0\n".encode("cp1250"), encoding="cp1250")["pol"] == ["žena", "Łódź"]


def test_quoted_line_breaks_may_straddle_blocks():
    note = "é" * 500 + "\r\n" + "x" * 500
    found = cells("n,t\n" + "".join(f'{number},"{note}"\n' for number in range(4000)))
    assert found == {"n": [str(number) for number in range(4000)], "t": [note] * 4000}


def test_a_cell_of_many_lines_may_be_as_long_as_the_limit():
    note = "é\n" * 340_000
    assert cells("g,t\n" + "a,b\n" * 300_000 + f'a,"{note}"\nb,c\n')["t"][-2:] == [note, "c"]


def test_a_wide_file_keeps_every_column():
    names = [f"c{number}" for number in range(500)]
    assert cells(",".join(names) + "\n" + ",".join(map(str, range(500)))) == {name: [name[1:]] for name in names}


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("rows.csv", "g,h\na,1\n")
    return file.getvalue()


TWO_SHEETS = workbook(March=[["g", "h"], ["a", 1]], April=[["g", "h"], ["b", 0]])


@pytest.mark.parametrize(
    ("content", "options", "code", "says"),
    [
        ("", {}, "empty_file", "no rows"),
        ("g,h\n", {}, "empty_file", "no rows"),
        ("[]", {}, "empty_file", "no rows"),
        ("g,h\na,1\nb,0,5\nc,1\n", {}, "ragged_rows", "Row 2 under the header has 3 cells"),
        ("id,g,s\n1,a,0,5\n2,b,0,25\n", {"header_row": 1}, "ragged_rows", "`delimiter`"),
        ("g,h,s\na,1,2\nb,0,3\nAsk HR\n", {}, "ragged_rows", "note below the table"),
        ("g,h,s\na,1,2\nSource: HR\nb,0,3\n", {}, "ragged_rows", "Row 2"),
        ("g,h,s\na,1,2\nb,0,3\nc", {}, "ragged_rows", "Row 3"),
        ('{"g": ["a", "b"], "h": [1]}', {}, "ragged_rows", "'h'"),
        ('g,t,h\na,x,1\nb,"y,0\n', {}, "unclosed_quote", "double quote"),
        ('g,t,h\na,"x,1\nb,y,0\nc,"z,1\nd,w,0\n', {}, "unclosed_quote", "line 2"),
        ("5,1\n7,0\n", {}, "header_not_found", "`names`"),
        ("g,h\n\na,1\n", {"header_row": 2}, "header_not_found", "`header_row`"),
        ("g,h,H\na,1,1\nb,0,1\n", {}, "duplicate_column", "row 2"),
        ('[{"g": "a", "g": "b"}]', {}, "duplicate_column", "'g'"),
        ("g,h\na,1\n", {"columns": "g,y"}, "unknown_column", "'y'"),
        ("g,h\nKöln,1\n".encode("cp1252"), {"encoding": "utf-8"}, "invalid_encoding", "`encoding`"),
        ('{"g": "a"}\n{"g": "b', {}, "invalid_json", "line 2"),
        ('{"data": [{"g": "a"}], "rows": [{"g": "b"}]}', {}, "invalid_json", "second list"),
        (TWO_SHEETS, {}, "ambiguous_sheet", "'March', 'April'"),
        (TWO_SHEETS, {"sheet": "May"}, "unknown_sheet", "'March', 'April'"),
        (TWO_SHEETS[:-200], {}, "unreadable_file", "workbook"),
        (parquet(TABLE)[:-9], {}, "unreadable_file", "Parquet"),
        (b"ARROW1\0\0\xff\xff", {}, "unreadable_file", "Arrow"),
        (gzip.compress(b"g,h\na,1\n", mtime=0)[:-5], {}, "unreadable_file", "gzip"),
        (zipped(), {}, "unsupported_format", "zip archive"),
        (bz2.compress(b"g,h\na,1\n"), {}, "unsupported_format", "use gzip"),
        ('<table border="1">\n<tr><td>a</td></tr>', {}, "unsupported_format", "Send CSV"),
        ("%PDF-1.7\n", {}, "unsupported_format", "Send CSV"),
        (bytes(range(256)), {}, "unsupported_format", "Send CSV"),
    ],
    ids=lambda given: repr(given)[:14],
)
def test_a_file_is_refused_with_what_to_change(content, options, code, says):
    problem = refusal(read, content, **options)
    assert (problem.code, says in problem.detail) == (code, True), problem.detail


@pytest.mark.parametrize("above", ["Scores\n", "Scores\nMarch\n", "Scores,\n,\n", "Scores\n\nG,H\n"])
def test_a_title_is_skipped_where_the_names_are_given(above):
    assert cells(above + "a,1\nb,0\n", names="g,h") == {"g": ["a", "b"], "h": ["1", "0"]}


@pytest.mark.parametrize("above", ["", "Scores\n"])
def test_a_first_row_with_one_value_is_no_title(above):
    assert cells(above + "a,\nb,0\n", names="g,h")["g"] == ["a", "b"]


def written(method, **options):
    getattr(pd.DataFrame(TABLE), method)(file := io.BytesIO(), **options)
    return file.getvalue()


LETTER = "Dear Ann,\n\nThank you for the data, which came today.\nWe will audit them next week.\n\nYours,\nBo\n"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        *((written("to_stata", version=version), "Stata") for version in (114, 118)),
        (written("to_pickle"), "pickle"),
        (b"$FL2@(#) IBM SPSS STATISTICS\0", "SPSS"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "write.csv"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "write.csv"),
        ("% Hiring\n\n@RELATION hiring\n@attribute g {a,b}\n@data\na\n", "ARFF"),
        ('```json\n[{"g": "a", "h": 1}]\n```\n', "Markdown"),
        ('// Exported on Monday\n/* by hand */ [{"g": "a", "h": 1}]', "comment"),
        (b"\x89PNG\r\n\x1a\n\0", "a picture"),
        ('<?xml version="1.0"?>\n<svg width="4">\n<path d="M0,0"/>\n</svg>', "SVG"),
        ('<svg width="4">\n<path d="M0,0"/>\n</svg>'.encode("utf-16"), "SVG"),
        (LETTER, "a letter"),
        (LETTER.replace(",", ""), "a letter"),
    ],
    ids=lambda given: repr(given)[:14],
)
def test_another_format_is_refused_by_its_name(content, says):
    problem = refusal(read, content)
    assert (problem.code, says in problem.detail) == ("unsupported_format", True), problem.detail


def test_a_table_of_sentences_is_no_letter():
    rows = [f"She said that it went rather well on day {day},The panel agreed with her on that\n" for day in range(9)]
    assert read("What she said,What the panel said\n" + "".join(rows), label_rows=0).rows == 9
