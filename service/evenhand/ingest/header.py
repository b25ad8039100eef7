"""Finds the header among the first rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evenhand.cells.text import name_key
from evenhand.cells.words import NO_VALUE
from evenhand.errors import ProblemError
from evenhand.ingest.problems import no_rows
from evenhand.schemas.batch import ReadOptions, split_record

ROWS_LOOKED_AT = 200
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*\s*")
_RULE = re.compile(r"\s*:?-[-+]*:?\s*")

Row = Sequence[str | None]
RowNames = Literal["numbers", "any"] | None


class Header(NamedTuple):
    names: list[str]
    # How many rows come before the data, and which of them, from 1, is the header.
    rows_above: int
    row: int | None


def find_header(rows: Sequence[Row], options: ReadOptions, row_names: RowNames = None) -> Header:
    """With `row_names`, the rows may open with a name that the header has no cell for, as R writes them."""
    filled = [place for place, row in enumerate(rows) if _filled(row)]
    if not filled:
        raise no_rows()
    if options.names and not options.header_row:
        return _named(rows, filled, split_record(options.names))
    place = options.header_row - 1 if options.header_row else _first_wide_row(rows, filled)
    if place not in filled:
        raise ProblemError("header_not_found", f"Row {place + 1} is empty, so it is no header. Correct `header_row`.")
    names = split_record(options.names) if options.names else [cell or "" for cell in rows[place]]
    # Database shells and Markdown underline the header.
    ruled = place + 1 in filled and all(_RULE.fullmatch(cell) for cell in rows[place + 1] if cell)
    ruled = ruled and any("--" in (cell or "") for cell in rows[place + 1])
    names = _fitted(names, [rows[below] for below in filled if below > place + ruled], row_names)
    return Header(names, place + 1 + ruled, place + 1)


def _named(rows: Sequence[Row], filled: list[int], names: list[str]) -> Header:
    first = _below_titles(rows, filled, len(names))
    if [name_key(cell or "") for cell in rows[first]] == [name_key(name) for name in names]:
        return Header(names, first + 1, first + 1)
    return Header(_fitted(names, [row for row in rows[first:] if _filled(row)], None), first, None)


def _below_titles(rows: Sequence[Row], filled: list[int], width: int) -> int:
    """With no header to go by, a title is one cell that is too short for a row, or has an empty row below it."""
    first = next((place for place in filled if _filled(rows[place]) != [0]), filled[0])
    if first - 1 not in filled:
        return first
    return next(place for place in filled if place == first or len(rows[place]) >= width)


def _first_wide_row(rows: Sequence[Row], filled: list[int]) -> int:
    """The first row that fills more than half of the table's width, which is that of its usual rows."""
    lengths = Counter(len(rows[place]) for place in filled)
    usual = max(lengths, key=lambda length: (lengths[length] if length > 1 else 0, length))
    width = len({column for place in filled if len(rows[place]) == usual for column in _filled(rows[place])})
    wide = [place for place in filled if 2 * len(_filled(rows[place])) > width]
    if not wide:
        raise ProblemError("header_not_found", "No row fills most of the table's width. Give `header_row` or `names`.")
    first, fitting = wide[0], [place for place in wide if len(rows[place]) == usual]
    if (later := [place for place in fitting if place > first]) and _is_title(rows, first, later):
        return later[0]
    above = [place for place in filled if place < first]
    if above and _numbers(rows[first]) and _names_some_columns(rows[above[-1]], usual):
        return above[-1]
    cells = [rows[first][column] for column in _filled(rows[first])]
    # pandas numbers the columns that have no names.
    if len(_numbers(rows[first])) == len(cells) and cells != [str(number) for number in range(len(cells))]:
        detail = f"Row {first + 1} holds only numbers, so it is no header. Give `names`, `header_row` or `delimiter`."
        raise ProblemError("header_not_found", detail)
    return first


def _is_title(rows: Sequence[Row], place: int, later: list[int]) -> bool:
    """A title may fill several cells. It stands apart from a row of words, which has numbers below it."""
    title, (words, *data) = rows[place], (rows[below] for below in later[:4])
    if not data or _numbers(words):
        return False
    fewer = bool(title[0]) and len(_filled(title)) < len(_filled(words))
    set_off = later[0] > place + 1 and later[1] == later[0] + 1
    numbers = set.intersection(*map(_numbers, data))
    named = any(any(map(str.isalpha, key := name_key(words[at] or ""))) and key not in NO_VALUE.keys for at in numbers)
    return named and (len(title) != len(words) or fewer or set_off)


def _names_some_columns(row: Row, width: int) -> bool:
    """As a header does that leaves an index or some notes unnamed."""
    return len(row) == width and _filled(row) != [0] and not _numbers(row)


def _fitted(names: list[str], below: list[Row], row_names: RowNames) -> list[str]:
    """Allows for a separator that ends only the header or only the rows, and for R's unnamed row names."""
    lengths = {len(row) for row in below}
    if len(lengths) != 1:
        return names
    length = lengths.pop()
    if length < len(names):
        return names if _filled(names[length:]) else names[:length]
    if not any(_filled(row[len(names) :]) for row in below):
        return names + [""] * (length - len(names))
    named = len({row[0] for row in below if row[0] and (row_names == "any" or row[0].isdigit())}) == len(below) > 1
    return ["", *names] if row_names and named and length == len(names) + 1 else names


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell and cell.strip()]


def _numbers(row: Row) -> set[int]:
    return {column for column, cell in enumerate(row) if cell and _NUMBER.fullmatch(cell)}
