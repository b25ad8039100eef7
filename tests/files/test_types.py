"""Typed files and workbooks: a column reads as its owner sees it, and one that no spec uses stops nothing."""

import io
import random
from datetime import datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter

from evenhand.errors import ProblemError
from tests.files.harness import cells, parquet, rates, read, refusal, workbook

SCHEMA = {"decision": {"column": "h"}, "protected": [{"column": "g"}]}
TABLE = {"g": ["f", "f", "m", "m"], "h": [1, 0, 1, 1]}
RATES = {"f": (2, 0.5), "m": (2, 1)}
LEAVES = [
    *((kind, None) for kind in (pa.null(), pa.struct([]))),
    (pa.bool_(), True),
    *((kind, 7) for kind in (pa.int8(), pa.uint64(), pa.date32(), pa.time32("s"), pa.time64("ns"), pa.duration("s"))),
    *((kind, 2**62) for kind in (pa.timestamp("s"), pa.timestamp("ns", "US/Eastern"), pa.timestamp("us", "Mars/Base"))),
    (pa.date32(), 2**31 - 1),
    (pa.date64(), 86_400_000),
    *((kind, float("inf")) for kind in (pa.float16(), pa.float32(), pa.float64())),
    *((make(5, 2), Decimal("1.50")) for make in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)),
    (pa.decimal128(5, -2), Decimal(1200)),
    *((kind, "é") for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, b"\xff\x00") for kind in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))),
    (pa.uuid(), bytes(16)),
    (pa.json_(), '{"a": 1}'),
    (pa.bool8(), 1),
    (pa.month_day_nano_interval(), (1, 2, 3)),
]
OFFSETS = [0, 1, 1, 3, 4]
WRAPPERS = [
    lambda inner: pa.ListArray.from_arrays(OFFSETS, inner),
    lambda inner: pa.LargeListArray.from_arrays(OFFSETS, inner),
    lambda inner: pa.ListViewArray.from_arrays([0, 1, 2, 0], [1, 0, 2, 1], inner),
    lambda inner: pa.FixedSizeListArray.from_arrays(inner, 1, mask=pa.array([False, True, False, False])),
    lambda inner: pa.StructArray.from_arrays([inner, pa.array("abcd")], ["x", "y"]),
    lambda inner: pa.StructArray.from_arrays([inner, inner], ["x", "x"]),
    lambda inner: pa.MapArray.from_arrays(OFFSETS, pa.array("abcd"), inner),
    lambda inner: pa.DictionaryArray.from_arrays(pa.array([0, 1, None, 0], pa.uint32()), inner),
    lambda inner: pa.RunEndEncodedArray.from_arrays([1, 2, 3, 4], inner),
    lambda inner: pa.UnionArray.from_sparse(pa.array([0, 1, 0, 1], pa.int8()), [inner, pa.array("abcd")]),
]


def arrow(table):
    with pa.ipc.new_file(file := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return file.getvalue()


def files_with(column):
    """In each format that can hold the column, and give it back."""
    table = pa.table(TABLE | {"odd": column})
    for write, load in ((arrow, lambda file: pa.ipc.open_file(file).read_all()), (parquet, pa.parquet.read_table)):
        try:
            load(io.BytesIO(content := write(table))).validate(full=True)
        except (pa.ArrowException, OSError):
            continue
        yield content


@pytest.mark.parametrize("leaf", range(len(LEAVES)), ids=[str(kind) for kind, _ in LEAVES])
def test_a_column_of_any_type_stops_only_an_audit_that_uses_it(leaf):
    (kind, value), chance, tried = LEAVES[leaf], random.Random(leaf), 0
    for depth in (0, 1, 1, 1, 2, 2, 3):
        column = pa.array([value, None, value, value], kind)
        for wrap in chance.sample(WRAPPERS, depth):
            column = wrap(column)
        for content in files_with(column):
            tried += 1
            assert rates(SCHEMA, content) == RATES, column.type
            try:
                rates(SCHEMA | {"contexts": [{"column": chance.choice(["odd", "odd.0", "odd.x"])}]}, content)
            except ProblemError as problem:
                refused = problem.code
                assert refused in ("unsupported_column", "unknown_column"), column.type
    assert tried


@pytest.mark.parametrize("write", [parquet, arrow])
def test_pandas_periods_and_intervals_read_as_pandas_shows_them(write):
    frame = pd.DataFrame({"month": pd.PeriodIndex(["2026-01", None], freq="M"), "band": pd.interval_range(0, 2)})
    assert cells(write(pa.table(frame))) == {"month": ["2026-01", None], "band": ["(0, 1]", "(1, 2]"]}


def test_an_int96_time_keeps_its_century():
    times = [datetime(9999, 12, 31), datetime(1, 1, 1)]  # noqa: DTZ001
    assert cells(parquet({"until": times}, use_deprecated_int96_timestamps=True)) == {"until": times}


def with_formulas(values, total=False):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["g", "h", "twice"])
        for row, (group, hired) in enumerate(zip(*TABLE.values(), strict=True), 2):
            sheet.write_row(row, 1, [group, hired])
            sheet.write_formula(row, 3, f"=C{row + 1}", None, hired if values else 0)
        if total:
            sheet.write_row(6, 1, ["Total", "=SUM(C3:C6)"])
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        with_formulas(values=False),
        with_formulas(values=False, total=True),
        workbook(S=[["g", "h", "twice"], *([g, h, "=B2"] for g, h in zip(*TABLE.values(), strict=True))]),
    ],
    ids=["XlsxWriter", "with a total", "openpyxl"],
)
def test_formulas_that_were_never_computed_stop_only_an_audit_that_uses_them(content):
    assert rates(SCHEMA, content) == RATES
    problem = refusal(rates, SCHEMA | {"decision": {"column": "twice"}}, content)
    assert (problem.code, "formulas" in problem.detail) == ("unsupported_column", True)


def test_formulas_that_were_saved_with_their_values_are_read():
    assert rates(SCHEMA | {"decision": {"column": "twice"}}, with_formulas(values=True)) == RATES


@pytest.mark.parametrize("style", ["[h]:mm", "[h]:mm:ss"])
def test_a_duration_too_long_for_python_stops_nothing(style):
    rows = [["g", "h", "waited"], *([g, h, 1e12] for g, h in zip(*TABLE.values(), strict=True))]
    book = openpyxl.load_workbook(io.BytesIO(workbook(S=rows)))
    book["S"]["C3"].number_format = style
    book.save(file := io.BytesIO())
    assert (rates(SCHEMA, file.getvalue()), read(file.getvalue()).rows) == (RATES, 4)
