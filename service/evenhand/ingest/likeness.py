"""Whether a row looks like a person among the rows below it, or like the names of their columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evenhand.cells.text import FALSE_WORDS, TRUE_WORDS, name_key
from evenhand.cells.words import NO_OUTCOME, NO_VALUE, UNDECIDED, UNKNOWN

COLUMNS_LOOKED_AT = 100
USUAL_NAMES = frozenset(
    ("id", "name", "sex", "gender", "race", "ethnicity", "age", "group", "department", "decision", "outcome", "result")
) | frozenset(("status", "label", "prediction", "score", "count", "date", "year"))
# These may stand in any column, so they tell nothing about a row.
_ANYWHERE = frozenset(("", "none", *NO_VALUE.keys, *NO_OUTCOME.keys, *UNKNOWN.keys, *UNDECIDED.keys, *UNDECIDED.within))
# A number, an amount or a time.
_FIGURE = re.compile(r"\W*\d([\W\d]|(?<=\d)[tze])*|" + "|".join(TRUE_WORDS[1:] + FALSE_WORDS[1:]))

Row = Sequence[str | None]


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
