"""An audit's figures as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re

from evenhand.core.arrays import Json
from evenhand.errors import visible
from evenhand.schemas.tidy import COLUMNS, tidy_rows

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|\t")
# Where decimals take a comma, a spreadsheet splits a line at semicolons, whatever the quotes around the cell.
_AFTER_A_SPLIT = re.compile(r'(?<=[;\t\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
_NUMBER = re.compile(r"-[0-9]*\.?[0-9]+")


def render_csv(result: Json) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([_inert(row[column]) for column in COLUMNS] for row in tidy_rows(result))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that opens like a formula, so it gets an apostrophe before it."""
    if not isinstance(cell, str):
        return cell
    return "'" * bool(_FORMULA.match(cell) and not _NUMBER.fullmatch(cell)) + _AFTER_A_SPLIT.sub("'", visible(cell))
