"""What each column holds: its type, its missing and distinct values, and how it writes numbers and dates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.nested import holds_nested
from evenhand.cells.notation import DecimalMark, plain_numbers
from evenhand.cells.text import FALSE_WORDS, TRUE_WORDS, among, as_text, flags, fold, spell, trim
from evenhand.cells.words import NO_VALUE
from evenhand.ingest.notations import Dates, Marks, mark_of_column
from evenhand.ingest.workbook import UNCOMPUTED
from evenhand.schemas.batch import Column, ColumnType, ReadOptions, Unusable

MOST_DISTINCT = 100_000
DISTINCT_BUDGET = 2_000_000
# A column of numbers may have this many words, such as "?", and still be read with a decimal comma.
FEW_WORDS = 2
SAMPLE = 100


class Profile:
    def __init__(self, field: pa.Field, options: ReadOptions, columns: int) -> None:
        self.name, self.kind, self.options = field.name, field.type, options
        self.most_distinct = min(MOST_DISTINCT, DISTINCT_BUDGET // columns)
        self.holds: Unusable | None = "nested" if pa.types.is_nested(field.type) else None
        self.distinct: pa.Array | None = None
        self.empty = self.not_available = self.numbers = self.words = 0
        self.some_words: set[str] = set()
        self.fractions = False
        self.marks, self.dates = Marks(), Dates(options.date_order)

    def see(self, cells: pa.Array) -> None:
        if pa.types.is_integer(self.kind) or pa.types.is_floating(self.kind):
            self._see_numbers(cells)
        elif not self.holds and not pa.types.is_null(self.kind):
            try:
                self._see_texts(cells if pa.types.is_dictionary(self.kind) else as_text(cells))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                self.holds = "bytes"
        else:
            self.empty += cells.null_count

    def _see_numbers(self, cells: pa.Array) -> None:
        floating = pa.types.is_floating(self.kind)
        known = cells.filter(pc.invert(pc.is_null(cells, nan_is_null=True))) if floating or cells.null_count else cells
        self.empty += len(cells) - len(known)
        self.numbers += len(known)
        self.fractions = self.fractions or (floating and _has_fractions(known))
        self._keep_distinct(known)
        self.dates.see(known)

    def _see_texts(self, cells: pa.Array) -> None:
        self.empty += cells.null_count
        if pa.types.is_dictionary(cells.type):
            times = np.bincount(cells.indices.drop_null().to_numpy(), minlength=len(cells.dictionary))
            texts, times = trim(cells.dictionary.filter(times > 0)), times[times > 0]
        elif self._counting:
            tallied = pc.value_counts(cells.drop_null())
            texts, times = trim(tallied.field("values")), tallied.field("counts").to_numpy()
        else:
            texts, times = trim(cells.drop_null()), np.ones(len(cells) - cells.null_count, int)
        if texts.null_count:
            blank = flags(texts.is_null())
            self.empty += int(times[blank].sum())
            texts, times = texts.drop_null(), times[~blank]
        self._keep_distinct(texts)
        if self._are_plain_numbers(texts):
            self.numbers += int(times.sum())
            self.dates.see(texts)
            return
        if holds_nested(texts):
            self.holds = "nested"
        elif pc.any(pc.equal(texts, UNCOMPUTED)).as_py():
            self.holds = "formulas"
        if (absent := flags(among(pc.ascii_lower(texts), NO_VALUE.keys))).any():
            self.not_available += int(times[absent].sum())
            texts, times = texts.filter(~absent), times[~absent]
        is_number = self._numbers_among(texts)
        self.numbers += int(times[is_number].sum())
        self.words += int(times[~is_number].sum())
        if len(self.some_words) <= FEW_WORDS:
            self.some_words.update(pc.unique(texts.filter(~is_number)[:1000])[: FEW_WORDS + 1].to_pylist())
        self.dates.see(texts)

    def _are_plain_numbers(self, texts: pa.Array) -> bool:
        """The quick way, for a column that a program wrote."""
        if self.words:
            return False
        try:
            texts[:SAMPLE].cast(pa.float64())  # A failing cast is slow.
            numbers = texts.cast(pa.float64())
        except pa.ArrowInvalid:
            return False
        if not pc.all(pc.is_finite(numbers)).as_py():
            return False
        for some in (texts[:SAMPLE], texts):
            if not self.marks.point and len(pointed := some.filter(pc.match_substring(some, "."))):
                self.marks.see(pointed)
        self.fractions = self.fractions or _has_fractions(numbers)
        return True

    def _numbers_among(self, texts: pa.Array) -> np.ndarray:
        if self.words > 100 * (self.numbers + 1) and len(self.some_words) > FEW_WORDS:
            return np.zeros(len(texts), bool)
        is_number = self.marks.see(texts)
        fraction = r"[.,](\d{0,2}[1-9]|\d{3,}[1-9])0*\D*$|[eE]-|%"
        if is_number.any():
            self.fractions |= bool(pc.any(pc.match_substring_regex(texts.filter(is_number), fraction)).as_py())
        return is_number

    @property
    def _counting(self) -> bool:
        return self.distinct is None or len(self.distinct) <= self.most_distinct

    def _keep_distinct(self, values: pa.Array) -> None:
        if self._counting:
            # A column of scores or ids fills the count with its first values.
            for some in (values[: 2 * self.most_distinct], values[2 * self.most_distinct :]):
                if self._counting and len(some):
                    self.distinct = pc.unique(
                        some if self.distinct is None else pa.concat_arrays([self.distinct, some])
                    )

    @property
    def mostly_numbers(self) -> bool:
        return self.numbers > 0 and (self.numbers > self.words or len(self.some_words) <= FEW_WORDS)

    def column(self, mark_of_file: DecimalMark | None) -> Column:
        written = self.mostly_numbers and not pa.types.is_decimal(self.kind)
        decimal = mark_of_column(self.marks, self.options.decimal, mark_of_file) if written else None
        values = pa.array([], pa.string()) if self.distinct is None or self.holds else self.distinct
        if self._counting:
            values = as_text(values)
            values = pc.unique(fold(spell(plain_numbers(values, decimal) if decimal in (".", ",") else values)))
        kind = self._type(values)
        if kind != "text" and self._counting:
            values = values.filter(pc.invert(among(values, NO_VALUE.keys)))
        return Column(
            name=self.name,
            type=kind,
            holds=self.holds,
            missing=self.empty + (self.not_available if kind != "text" else 0),
            distinct=len(values),
            distinct_exact=self._counting and not self.holds,
            decimal=decimal,
            date_order=self.dates.order,
        )

    def _type(self, values: pa.Array) -> ColumnType:
        if self.holds:
            return "other"
        if not self.numbers + self.words:
            return "text" if self.not_available else "empty"
        if self._counting and flags(among(values, TRUE_WORDS + FALSE_WORDS + NO_VALUE.keys)).all():
            return "boolean"
        if self.words:
            return "time" if self.dates.all_read else "text"
        if self._counting:
            return "number" if pc.any(pc.match_substring_regex(values, r"\.|e-|%")).as_py() else "integer"
        return "number" if self.fractions else "integer"


def _has_fractions(numbers: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(numbers, pc.floor(numbers))).as_py())
