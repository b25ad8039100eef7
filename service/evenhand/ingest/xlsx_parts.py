"""What calamine does not tell about an xlsx file, read from the XML inside it."""

import io
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

# Stands in a cell whose formula has no saved value.
UNCOMPUTED = "#UNCOMPUTED!"
_FORMULA_CELL = re.compile(
    rb'<(?:\w+:)?c\b(?=[^>]*\br="(?P<column>[A-Z]+)(?P<row>\d+)")(?P<attributes>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>/]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>(?P<value>[^<]*))?"
)
_DURATION_STYLE = re.compile(rb'(?<=formatCode=")[^"]*\[(?:h+|m+|s+)\][^"]*|(?<=numFmtId=")46(?=")', re.IGNORECASE)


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
