"""Finds the header among the first rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import FALSE_WORDS, TRUE_WORDS, among, flags, name_key, trim
from evenhand.cells.words import NO_OUTCOME, NO_VALUE, UNDECIDED, UNKNOWN
from evenhand.errors import ProblemError
from evenhand.ingest.problems import no_rows
from evenhand.schemas.batch import MOST_LABEL_ROWS, ReadOptions, split_record

ROWS_LOOKED_AT = 200
# With fewer rows than this, one cell is no sign that a row is like the rest or unlike them.
ENOUGH_ROWS = 5
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*\s*")
_RULE = re.compile(r"\s*:?-[-+]*:?\s*")
# A survey's question, or the row of ids that Qualtrics puts below the questions.
_QUESTION = re.compile(r'\w \w+\?|^\{"ImportId"')

RowNames = Literal["numbers", "any"] | None
COLUMNS_LOOKED_AT = 100
USUAL_NAMES = frozenset(
    ("id", "name", "sex", "gender", "race", "ethnicity", "age", "group", "department", "decision", "outcome", "result")
) | frozenset(("status", "label", "prediction", "score", "count", "date", "year"))
# These may stand in any column, so they tell nothing about a row.
_ANYWHERE = frozenset(("", "none", *NO_VALUE.keys, *NO_OUTCOME.keys, *UNKNOWN.keys, *UNDECIDED.keys, *UNDECIDED.within))
# A number, an amount or a time.
_FIGURE = re.compile(r"\W*\d([\W\d]|(?<=\d)[tze])*|" + "|".join(TRUE_WORDS[1:] + FALSE_WORDS[1:]))

Row = Sequence[str | None]


class Header(NamedTuple):
    names: list[str]
    # How many rows come before the data, and which of them, from 1, is the header.
    rows_above: int
    row: int | None
    label_rows: int = 0
    # The header's own cells, where no person could have the same.
    telling_cells: Sequence[str] = ()


def find_header(rows: Sequence[Row], options: ReadOptions, row_names: RowNames = None) -> Header:
    """With `row_names`, the rows may open with a name that the header has no cell for, as R writes them."""
    filled = [place for place, row in enumerate(rows) if _filled(row)]
    if not filled:
        raise no_rows()
    given = split_record(options.names) if options.names else None
    if options.header_row:
        place = options.header_row - 1
    elif given:
        place = _below_titles(rows, filled, len(given))
        if _keys(rows[place]) != _keys(given):
            return Header(_fitted(given, [row for row in rows[place:] if _filled(row)], None), place, None)
    else:
        place = _first_wide_row(rows, filled)
    if place not in filled:
        raise ProblemError("header_not_found", f"Row {place + 1} is empty, so it is no header. Correct `header_row`.")
    cells, below = [cell or "" for cell in rows[place]], [other for other in filled if other > place]
    # Database shells and Markdown underline the header.
    ruled = place + 1 in below and all(_RULE.fullmatch(cell) for cell in rows[place + 1] if cell)
    ruled = ruled and any("--" in (cell or "") for cell in rows[place + 1])
    below = below[ruled:]
    names = _fitted(given or cells, [rows[other] for other in below], row_names)
    is_data = _looks_like_data(_fitted(cells, [rows[other] for other in below], row_names), [rows[at] for at in below])
    if is_data and not (options.header_row or given):
        detail = f"Row {place + 1} looks like the rows below it, so the file seems to have no header. Give "
        raise ProblemError("header_not_found", detail + f"`names`; or `header_row={place + 1}` if that row holds them.")
    labels = _label_rows(rows, place, below, options) if options.label_rows is None else options.label_rows
    last = below[:labels][-1] if below[:labels] else place + ruled
    telling = not is_data and not "".join(cells).strip().isdigit()
    return Header(names, last + 1, place + 1, labels, cells if telling else ())


def without_repeats(tables: Iterable[pa.Table], header: Header) -> Iterator[pa.Table]:
    """Files that were joined end to end repeat their header. If it is another one, the columns below it differ."""
    places = [at for at, cell in enumerate(header.telling_cells[: len(header.names)]) if cell.strip()]
    names = [header.telling_cells[at].strip("\ufeff ") for at in places]
    cases = {case for name in names for case in (name, name.lower(), name.upper(), name.title())}
    spellings = pa.array([lead + case for case in cases for lead in ("", " ", "\ufeff")], pa.string())
    keys, above = pc.utf8_lower(pa.array(names, pa.string())), 0
    for table in tables:
        if len(names) > 1:
            ends = [flags(among(table[at], spellings)) for at in {places[0], places[-1]}]
            suspects = np.flatnonzero(np.logical_or.reduce(ends))
            cells = [table[at].take(suspects).combine_chunks() for at in places] if len(suspects) else []
            found = np.array([pc.index_in(_bare(column), keys).fill_null(-1).to_numpy() for column in cells])
            if found.size:
                same = (found == pc.index_in(keys, keys).to_numpy()[:, None]).all(axis=0)
                named = (np.diff(np.sort(found, axis=0), axis=0, prepend=-1) > 0).sum(axis=0)
                if (other := ~same & (2 * named > len(names))).any():
                    raise _second_header(above + int(suspects[other][0]) + 1)
                above += int(same.sum())
                table = table.take(np.delete(np.arange(len(table)), suspects[same]))
        above += len(table)
        yield table


def _bare(cells: pa.Array) -> pa.Array:
    return pc.utf8_lower(trim(pc.utf8_trim(cells, '\ufeff "')))


def _second_header(row: int) -> ProblemError:
    detail = f"Row {row} under the header is a second header, with other columns or another order. Upload each of the "
    return ProblemError("second_header", detail + "files that were joined as a batch of its own.", row=row)


def _keys(row: Row) -> list[str]:
    return [name_key(cell or "") for cell in row]


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    # A joined file brings the header again, perhaps with a name changed.
    keys = _keys(row)
    alike = [other for other in below if _keys(other[:1]) == keys[:1] and _mostly_equal(_keys(other), keys)]
    signs = likeness(row, [other for other in below if other not in alike])
    repeats = sum(_keys(other) == keys for other in alike)
    if signs.like_names or "".join(cell or "" for cell in row).isdigit():
        return False
    often_repeated = repeats > 1 and 10 * repeats > len(below)
    return often_repeated or signs.like_data > max(signs.strange, len(below) < ENOUGH_ROWS)


def _mostly_equal(keys: list[str], others: list[str]) -> bool:
    return 4 * sum(key == other for key, other in zip(keys, others, strict=False)) >= 3 * len(others)


def _label_rows(rows: Sequence[Row], place: int, below: list[int], options: ReadOptions) -> int:
    """How many rows under the header describe the columns, as a survey's questions or a second row of names do."""
    names = sorted(_keys(rows[place]))
    data = [at for at in below if len(rows[at]) != len(names) or sorted(_keys(rows[at])) != names]
    for count, at in enumerate(data[:MOST_LABEL_ROWS]):
        rest = [rows[other] for other in data[count + 1 :]]
        signs = likeness(rows[at], rest)
        unlike = signs.like_names + signs.strange * (len(rest) >= ENOUGH_ROWS)
        asks = any(_QUESTION.search(cell or "") for cell in rows[at])
        only_words = unlike == len(_filled(rows[at])) and signs.like_names and len(rest) >= ENOUGH_ROWS
        if at != below[count] or signs.like_data or not (unlike > 1 or (unlike and asks) or only_words):
            return count
        if not asks and not (signs.like_names > 1 and (options.header_row or count)):
            detail = (
                f"Row {at + 1} is unlike the rows below it, and may be a second header. Give `header_row={at + 1}` "
                f"if it holds the names, `label_rows={count + 1}` if it describes the columns, or "
                f"`label_rows={count}` if it is data."
            )
            raise ProblemError("header_not_found", detail)
    return len(data[:MOST_LABEL_ROWS])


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
    """A title may fill several cells. It is set apart, by its width or an empty row, from a row of names below it."""
    title, (words, *data) = rows[place], [rows[below] for below in later]
    if not data or _numbers(words):
        return False
    fewer = bool(title[0]) and len(_filled(title)) < len(_filled(words))
    set_off = later[0] > place + 1 and later[1] == later[0] + 1
    signs = likeness(words, data)
    named = not signs.like_data and 2 * signs.like_names + signs.strange > 1
    return named and (len(title) != len(words) or fewer or set_off)


def _names_some_columns(row: Row, width: int) -> bool:
    """Whether the row may be a header that leaves some columns, such as an index, unnamed."""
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


class Likeness(NamedTuple):
    """How many of a row's cells give each kind of sign."""

    # The value, or its pattern of digits, occurs below.
    like_data: int
    # A word above a column of figures, or a usual name of a column. The same word twice counts once.
    like_names: int
    # A word that its column never holds, though the column's values repeat.
    strange: int


def likeness(row: Row, below: Sequence[Row]) -> Likeness:
    keys = [name_key(cell or "") for cell in row[:COLUMNS_LOOKED_AT]]
    numbers = [key for key in keys if key.isdigit()]
    # pandas numbers the columns that have no names.
    ignored = _ANYWHERE | set(numbers if numbers == [str(place) for place in range(len(numbers))] else ())
    like_data, names, strange = 0, set(), 0
    for column, key in enumerate(keys):
        cells = [name_key(other[column] or "") for other in below if column < len(other)]
        cells = [cell for cell in cells if cell not in _ANYWHERE and not cell.startswith('{"importid"')]
        if key in ignored or not cells:
            continue
        is_word = any(map(str.isalpha, key)) and not _FIGURE.fullmatch(key)
        # The first two cells may be further rows of the header.
        above_figures = all(map(_FIGURE.fullmatch, cells[2:] if len(cells) > 5 else cells))
        if key in cells:
            like_data += 1
        elif is_word and (above_figures or key in USUAL_NAMES):
            names.add(key)
        elif is_word and 2 * len(set(cells)) <= len(cells):
            strange += 1
        elif re.search(r"[\d@]", key) and _pattern(key) in map(_pattern, cells):
            like_data += 1
    return Likeness(like_data, len(names), strange)


def _pattern(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]+", "a", text))
