"""Excel workbooks. A sheet's column may mix types, so its cells are stored as text."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evenhand.cells.text import name_key
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.ingest.grids import read_grid
from evenhand.ingest.header import ROWS_LOOKED_AT, find_header
from evenhand.ingest.other_formats import other_archive
from evenhand.ingest.problems import no_rows, too_large_unpacked, unreadable
from evenhand.limits import Limits
from evenhand.schemas.batch import Layout, ReadOptions

# Stands in a cell whose formula has no saved value.
UNCOMPUTED = "#UNCOMPUTED!"
_FORMULA_CELL = re.compile(
    rb'<(?:\w+:)?c\b(?=[^>]*\br="(?P<column>[A-Z]+)(?P<row>\d+)")(?P<attributes>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>/]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>(?P<value>[^<]*))?"
)
_DURATION_STYLE = re.compile(rb'(?<=formatCode=")[^"]*\[(?:h+|m+|s+)\][^"]*|(?<=numFmtId=")46(?=")', re.IGNORECASE)


def read_workbook(path: Path, options: ReadOptions, limits: Limits, layout: Layout) -> Iterator[pa.Table]:
    try:
        is_xlsx = _check_archive(path, limits)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose(workbook, options.sheet)
        layout.sheet = sheet.name
        if not sheet.start:
            raise no_rows()
        rows = partial(_rows, sheet, path, uncomputed_cells(path, sheet.name) if is_xlsx else {})
        yield from read_grid(_unmerged(sheet, rows, options), options, limits, layout)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError, ParseError, OverflowError):
        raise unreadable("a workbook", "It is cut off, damaged or locked by a password; save it again.") from None


def _rows(sheet: CalamineSheet, path: Path, uncomputed: dict[int, list[int]]) -> Iterator[list[str]]:
    left = sheet.start[1] if sheet.start else 0
    for number, cells in enumerate(_cells(sheet, path)):
        row = [_text(cell) for cell in cells]
        if marked := uncomputed.get(number):
            row = [UNCOMPUTED if column in marked else text for column, text in enumerate(row, left)]
        yield row


def _cells(sheet: CalamineSheet, path: Path) -> Iterator[list[Any]]:
    given = 0
    try:
        for row in sheet.iter_rows():
            given += 1
            yield row
    except OverflowError:
        with CalamineWorkbook.from_filelike(with_durations_as_numbers(path)) as workbook:
            yield from islice(workbook.get_sheet_by_name(sheet.name).iter_rows(), given, None)


def _unmerged(
    sheet: CalamineSheet, rows: Callable[[], Iterator[list[str]]], options: ReadOptions
) -> Iterator[list[str]]:
    """A cell that is merged down over rows of data belongs to each of them, though only the first holds it."""
    tall = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or [] if bottom > top]
    if not tall or not sheet.start:
        yield from rows()
        return
    header = find_header(list(islice(rows(), (options.header_row or 0) + ROWS_LOOKED_AT)), options)
    starting: dict[int, dict[int, int]] = {}
    for top, bottom, left in tall:
        if top >= header.rows_above and 0 <= left - sheet.start[1] < sheet.width:
            starting.setdefault(top, {})[left - sheet.start[1]] = bottom
    merged: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows()):
        for column, (bottom, text) in merged.items():
            if number <= bottom and any(row):
                row[column] = text
        merged |= {column: (bottom, row[column]) for column, bottom in starting.get(number, {}).items()}
        yield row


def _check_archive(path: Path, limits: Limits) -> bool:
    """Returns whether the workbook is in Excel's XML format. calamine also reads xls, xlsb and ods."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
            raise other_archive(archive.namelist())
        if sum(member.file_size for member in archive.infolist()) > limits.max_upload_bytes:
            raise too_large_unpacked(limits)
        return "xl/workbook.xml" in archive.namelist()


def _choose(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted is not None:
        by_key = {str(number): name for number, name in enumerate(names, 1)} | {name_key(name): name for name in names}
        if name_key(wanted) not in by_key:
            detail = f"The workbook has no sheet {quote(wanted)}. Set `sheet` to one of {quote_some(names)}."
            raise ProblemError("unknown_sheet", detail)
        return workbook.get_sheet_by_name(by_key[name_key(wanted)])
    shown = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    # A sheet of one row or one column is a cover or a note.
    sheets = [sheet for sheet in map(workbook.get_sheet_by_name, shown) if sheet.height > 1]
    tables = [sheet for sheet in sheets if sheet.width > 1] or sheets
    if len(tables) > 1:
        detail = f"The workbook has several tables. Set `sheet` to one of {quote_some(sheet.name for sheet in tables)}."
        raise ProblemError("ambiguous_sheet", detail, sheets=[sheet.name for sheet in tables])
    return tables[0] if tables else workbook.get_sheet_by_index(0)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return _number(cell)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _number(cell: float) -> str:
    if cell.is_integer():
        return str(int(cell)) if abs(cell) < 2**53 else repr(cell)
    # Excel keeps and shows 15 digits; what a double holds beyond them is noise from its formulas.
    text = f"{cell:.15g}"
    # One more zero tells the number 1.234 from text that may mean a thousand.
    return f"{text}0" if 1 <= abs(cell) < 1000 and text[-4:-3] == "." else text


def uncomputed_cells(path: Path, sheet_name: str) -> dict[int, list[int]]:
    """The columns, from 0, that hold such a cell in each row.

    openpyxl saves no value for a formula. XlsxWriter saves 0. Both ask Excel to compute everything when it loads.
    """
    with zipfile.ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        sheet = archive.read(_member_of(archive, book, sheet_name))
    cells = list(_FORMULA_CELL.finditer(sheet)) if re.search(rb"<(\w+:)?f[ >]", sheet) else []
    computes_on_load = any(part.get("fullCalcOnLoad") in ("1", "true") for part in book.iterfind("{*}calcPr"))
    computed = {cell["column"] for cell in cells if cell["value"] not in (None, b"", b"0")}
    found: dict[int, list[int]] = {}
    for cell in cells:
        is_empty = not cell["value"] and b't="str"' not in cell["attributes"]
        if is_empty or (computes_on_load and cell["value"] == b"0" and cell["column"] not in computed):
            column = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(cell["column"]))) - 1
            found.setdefault(int(cell["row"]) - 1, []).append(column)
    return found


def _member_of(archive: zipfile.ZipFile, book: ElementTree.Element, sheet_name: str) -> str:
    sheet = next(sheet for sheet in book.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == sheet_name)
    links = {value for name, value in sheet.attrib.items() if name.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(relation.attrib["Target"] for relation in relations if relation.get("Id") in links)
    return "xl/" + target.lstrip("/").removeprefix("xl/")


def with_durations_as_numbers(path: Path) -> io.BytesIO:
    """A copy of the workbook. Python cannot hold every duration that a cell can, but it can hold the number of days."""
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in archive.namelist():
            content = archive.read(name)
            changed.writestr(name, _DURATION_STYLE.sub(b"0", content) if name == "xl/styles.xml" else content)
    copy.seek(0)
    return copy
