"""How a column writes its numbers and dates: which mark is the decimal one, and whether the day comes first."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evenhand.cells.notation import CURRENCY, DateOrder, DecimalMark, number_pattern
from evenhand.cells.text import PLAIN_NUMBER, as_text, flags
from evenhand.cells.times import NO_TIME, SERIAL, Flags, Times, parse_times
from evenhand.schemas.batch import Layout

_PLAIN, _POINT, _COMMA = PLAIN_NUMBER, number_pattern("."), number_pattern(",")
_IN_NO_NUMBER = "[a-df-zA-DF-Z]"
TRIED_FIRST = 20
# Every spelling that is read has one of these; most columns are ruled out by it alone.
_COULD_BE_A_TIME = r"\d[-/. ]+\w+[-/., ]+\d|^\d{8}|\d年|\d.*[A-Za-z]{3}.*\d\d|^[A-Za-z]{3}.*\d[ ,a-z/.-]+\d\d"


@dataclass
class Marks:
    """What a column's numbers have shown so far."""

    point: bool = False
    comma: bool = False
    # A number such as 1,234 or 1.234 was seen, whose mark may set apart decimals or thousands.
    open_comma: bool = False
    open_point: bool = False
    # A number with its thousands set apart, or with a unit, was seen. Programs write neither.
    grouped: bool = False
    # An amount such as 1.234 € was seen. Money seldom has three decimals, so its mark is for thousands.
    open_money: bool = False

    def see(self, texts: pa.Array) -> NDArray[np.bool_]:
        """Returns which of the texts are numbers."""
        if pc.all(pc.match_substring_regex(texts, _IN_NO_NUMBER), min_count=0).as_py():
            return np.zeros(len(texts), bool)
        plain, point, comma = (flags(pc.match_substring_regex(texts, pattern)) for pattern in (_PLAIN, _POINT, _COMMA))
        either = texts.filter(point & comma)
        # Those who write $1,234 have a decimal point.
        dollars = pc.any(pc.match_substring_regex(either, r"^-?[$£¥₹]\d+,")).as_py()
        self.open_money |= bool(pc.any(pc.match_substring_regex(either, rf"{CURRENCY}.*\.|\..*{CURRENCY}")).as_py())
        self.point |= bool((point & ~comma).any() or dollars)
        self.comma |= bool((comma & ~point).any())
        self.open_comma |= bool(pc.any(pc.match_substring(either, ",")).as_py())
        self.open_point |= bool(pc.any(pc.match_substring(either, ".")).as_py())
        self.grouped |= bool(((point | comma) & ~plain).any())
        return point | comma


def mark_of_file(columns: list[Marks], layout: Layout) -> DecimalMark | None:
    point, comma = any(marks.point for marks in columns), any(marks.comma for marks in columns)
    # In other formats a program writes the numbers, which says nothing of how the text beside them was typed.
    if layout.format != "csv":
        return None if layout.format != "xlsx" else "," if comma else "ambiguous"
    if point != comma:
        return "." if point else ","
    # Spreadsheets separate by semicolons where the comma is decimal, so there 1.234 may be a thousand.
    return "ambiguous" if comma or layout.delimiter == ";" else None


def mark_of_column(marks: Marks, chosen: DecimalMark | None, of_file: DecimalMark | None) -> DecimalMark | None:
    if not marks.grouped and (marks.point or not marks.open_point):
        return None
    if marks.point and not marks.comma:
        return "."
    if chosen:
        return chosen
    if marks.comma:
        # Unless the file writes decimal commas, 1.234 beside "0,5" may be a number that a program wrote.
        return "ambiguous" if marks.point or (marks.open_point and of_file is None) else ","
    if marks.open_comma or marks.open_point:
        return of_file or ("ambiguous" if marks.open_comma or marks.open_money else "." if marks.grouped else None)
    return "."


class TimeRange(NamedTuple):
    """In microseconds since 1970: on a wall clock, or in UTC if the times have an offset."""

    has_offset: bool
    earliest: int
    latest: int


class Dates:
    def __init__(self, chosen: DateOrder | None) -> None:
        self.orders: list[DateOrder] = [chosen] if chosen else ["dmy", "mdy", "ymd"]
        self.chosen = chosen
        self.possible = True
        self.needs_order = self.orders_differ = False
        self.unread: Counter[DateOrder] = Counter()
        self.ranges: dict[DateOrder, list[TimeRange]] = {order: [] for order in self.orders}

    def see(self, cells: pa.Array) -> None:
        """`cells` holds no missing value."""
        if not self.possible or not len(cells):
            return
        if not any(self.ranges.values()) and not self._looks_like_times(cells):
            self.possible = False
            return
        plain = parse_times(cells, None)
        readings = {order: self._read(cells, order) if (plain[0] == NO_TIME).any() else plain for order in self.orders}
        for order, (times, fixed) in readings.items():
            self.unread[order] += int((times == NO_TIME).sum())
            self.needs_order |= bool((times != plain[0]).any())
            for has_offset in (False, True):
                if len(found := times[(times != NO_TIME) & (fixed == has_offset)]):
                    self.ranges[order].append(TimeRange(has_offset, int(found.min()), int(found.max())))
        best = [readings[order][0] for order in self._best()]
        self.orders_differ |= any((times != best[0]).any() for times in best)

    def _looks_like_times(self, cells: pa.Array) -> bool:
        some = cells.take(np.linspace(0, len(cells) - 1, min(len(cells), TRIED_FIRST)).astype(int))
        if not pc.any(pc.match_substring_regex(as_text(some), _COULD_BE_A_TIME)).as_py():
            return bool(pc.all(pc.match_substring_regex(as_text(some), SERIAL)).as_py())
        return any((self._read(some, order)[0] != NO_TIME).any() for order in self.orders)

    def _read(self, cells: pa.Array, order: DateOrder) -> tuple[Times, Flags]:
        # Unasked, a year of two digits is taken to come first only in the manner of ISO, as in 26-03-04.
        unlikely = order == "ymd" and not self.chosen and "-" not in as_text(cells[:1])[0].as_py()[:3]
        return parse_times(cells, None if unlikely else order)

    def _best(self) -> list[DateOrder]:
        fewest = min(self.unread[order] for order in self.orders)
        return [order for order in self.orders if self.unread[order] == fewest]

    @property
    def all_read(self) -> bool:
        return self.possible and any(self.ranges.values()) and not self.unread[self._best()[0]]

    @property
    def order(self) -> DateOrder | None:
        if not self.needs_order:
            return None
        best = self._best()
        # Where no order reads every cell but each reads some that another does not, the column mixes them.
        return "ambiguous" if len(best) > 1 and self.orders_differ else best[0]

    def time_ranges(self) -> list[TimeRange]:
        """While the order is ambiguous, the range covers every reading."""
        seen = [found for order in self._best() for found in self.ranges[order]]
        by_kind = [[found for found in seen if found.has_offset == has_offset] for has_offset in (False, True)]
        return [
            TimeRange(kind[0].has_offset, min(found.earliest for found in kind), max(found.latest for found in kind))
            for kind in by_kind
            if kind
        ]
