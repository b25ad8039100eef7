"""Columns that sort people into groups or strata: by value or by bin, and then merged."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa

from evenhand.cells.nested import holds_nested
from evenhand.cells.text import among, flags, fold, spell, spell_listed
from evenhand.cells.words import MAYBE_UNKNOWN, NO_OUTCOME, NO_VALUE, UNKNOWN
from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.misreadings import Extremes, missing_among_codes, mistyped, totals
from evenhand.core.counting.numbers import parse_numbers, read_numbers
from evenhand.core.counting.pieces import Piece, unusable_column
from evenhand.core.counting.vocabulary import Values, Vocabulary, gather, known_spellings, without_not_available
from evenhand.core.tables import total_by
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import Note
from evenhand.errors import ProblemError
from evenhand.schemas.base import Value
from evenhand.schemas.context import Context, ContextSchema, Dimension, Protected, Quantiles

# A column with more values than this is not searched for totals and slips, which would take long.
MOST_VALUES_DOUBTED = 10_000


@dataclass(frozen=True)
class Coding:
    """A dimension's final codes: the places of its names, with one more, the last, for a missing value."""

    names: pa.Array
    of_provisional: Ints
    people: Floats
    find: Callable[[Value], int | None]
    findings: list[Note]
    doubts: list[Note]

    @property
    def missing(self) -> int:
        return len(self.names)

    def name(self, code: int) -> str | None:
        return None if code == self.missing else str(self.names[code].as_py())


class DimensionCoder:
    def __init__(
        self,
        dimension: Dimension,
        schema: ContextSchema,
        edges: Sequence[float],
        most: int,
        too_many: ProblemError,
    ) -> None:
        self.dimension, self.schema, self.edges = dimension, schema, edges
        self.most, self.too_many = most, too_many
        self.vocabulary, self.extremes = Vocabulary(), Extremes()
        if dimension.bins is not None:
            self.vocabulary.texts = pa.array(_bin_names(dimension, edges), pa.string())
            self.vocabulary.people = np.zeros(len(self.vocabulary.texts) + 1)

    def afresh(self) -> Self:
        """A coder with the same bins, for other rows."""
        return type(self)(self.dimension, self.schema, self.edges, sys.maxsize, self.too_many)

    def encode(self, piece: Piece, counts: Floats | None, lenient: bool = False) -> Ints:
        """If `lenient`, a word among numbers is missing, and no error."""
        column = self.dimension.column
        if self.dimension.bins is not None and lenient:
            return self._encode_bins(parse_numbers(piece.cells[column], self.schema.missing_in(column))[0], counts)
        if self.dimension.bins is not None:
            return self._encode_bins(read_numbers(piece, column, self.schema), counts)
        codes = self.vocabulary.encode(piece.cells[self.dimension.column], counts)
        if len(self.vocabulary.texts) > self.most:
            self.settle()  # Stops at a column of ids before it fills the memory.
        return codes

    def _encode_bins(self, numbers: Floats, counts: Floats | None) -> Ints:
        self.extremes.see(numbers, counts)
        typed_in = isinstance(self.dimension.bins, list)
        edges = np.array(self.edges).astype(numbers.dtype if typed_in else float)
        if self.dimension.bins == "mean":
            # 3.2 is not above the mean of 2.3, 3.2 and 4.1, whatever floats say.
            edges += 2 * np.spacing(np.abs(edges).astype(numbers.dtype))
        bins = np.searchsorted(edges, numbers, side="left" if self.dimension.bins == "mean" else "right")
        codes = np.where(np.isnan(numbers), 0, bins + 1)
        self.vocabulary.people += np.bincount(codes, counts, minlength=len(self.vocabulary.people))
        return codes

    def settle(self) -> Coding:
        texts, tally = self.vocabulary.texts, self.vocabulary.people
        binned, missing = self.dimension.bins is not None, self.schema.missing_in(self.dimension.column)
        if not binned and holds_nested(texts):  # Release 0.1.0 stored JSON's lists as plain text.
            raise unusable_column(self.dimension.column, "nested")
        spellings = texts if binned else without_not_available(known_spellings(texts, missing))
        values = gather(spellings, tally[1:], self.dimension.case_sensitive)
        names, merged = _merge(values, self.dimension)
        if isinstance(self.dimension, Protected):
            merged = np.where(_unknown(values, names, merged, self.dimension), -1, merged)
        of_text = np.append(merged, -1)[values.of_text]
        # Bins keep their own order, and an empty one is no group.
        in_order = of_text[tally[1:] > 0] if binned else np.sort(of_text)
        distinct, first = np.unique(in_order[in_order >= 0], return_index=True)
        kept = distinct[np.argsort(first)]
        if len(kept) > self.most:
            raise self.too_many
        final = np.full(len(names) + 1, len(kept))
        final[kept] = np.arange(len(kept))
        of_provisional = final[np.append(-1, of_text)]

        @lru_cache(typed=True)
        def find(value: Value) -> int | None:
            place = _find_merged(value, values, merged, self.dimension)
            return None if final[place] == len(kept) else int(final[place])

        tallies, names = total_by(of_provisional, tally, len(kept) + 1), names.take(kept)
        findings = _findings(values, self.dimension) + _collapsed(self.dimension, tally[1:])
        doubts = list(self._doubts(values, merged, names, tallies)) if len(texts) <= MOST_VALUES_DOUBTED else []
        return Coding(names, of_provisional, tallies, find, findings, doubts)

    def _doubts(self, values: Values, merged: Ints, names: pa.Array, tallies: Floats) -> Iterator[Note]:
        dimension, column = self.dimension, self.dimension.column
        yield from _slips_in_merge(values, merged, self.vocabulary.people, dimension)
        if not isinstance(dimension, Protected | Context):
            return
        unknown = dimension.unknown if isinstance(dimension, Protected) else None
        if dimension.bins is not None:
            if [] not in (unknown, dimension.missing):
                yield from self.extremes.doubts(column, "unknown" if isinstance(dimension, Protected) else "missing")
            return
        tally = dict(zip(names.to_pylist(), tallies.tolist(), strict=False))
        yield from totals(column, tally, tallies[-1], bool(self.schema.people_column))
        if isinstance(dimension, Protected):
            yield from missing_among_codes(column, self._dropped_by_the_schema(dimension), values.names.to_pylist())
            yield from _possibly_unknown(column, names, tallies) if unknown is None else ()

    def _dropped_by_the_schema(self, dimension: Protected) -> dict[str, float]:
        keys, own = fold(spell(self.vocabulary.texts)), [*(dimension.missing or []), *(dimension.unknown or [])]
        by_schema, by_column = (flags(among(keys, fold(spell_listed(side)))) for side in (self.schema.missing, own))
        return self.vocabulary.tally(keys, by_schema & ~by_column)


def _unknown(values: Values, names: pa.Array, merged: Ints, dimension: Protected) -> Flags:
    """Which values name no group. One that `merge` puts in a group is taken at its new name."""
    if dimension.unknown is None:
        return np.asarray(UNKNOWN.match(names)[merged])
    listed = fold(spell_listed(dimension.unknown), dimension.case_sensitive)
    by_new_name = flags(among(fold(names, dimension.case_sensitive), listed))[merged]
    return np.asarray(by_new_name | np.isin(np.arange(len(merged)), values.find(dimension.unknown)))


def _possibly_unknown(column: str, names: pa.Array, tallies: Floats) -> Iterator[Note]:
    """These values stay groups, since "NA" may mean Native American and "None" may be an answer about religion."""
    odd = np.flatnonzero(NO_VALUE.match(names) | NO_OUTCOME.match(names) | MAYBE_UNKNOWN.match(names))
    if len(odd):
        yield about_data.possibly_unknown_group([column], {names[at].as_py(): tallies[at] for at in odd})


def _slips_in_merge(values: Values, merged: Ints, tally: Floats, dimension: Dimension) -> Iterator[Note]:
    listed = [value for joined in dimension.merge.values() for value in joined]
    if absent := [str(value) for value, at in zip(listed, values.find(listed), strict=True) if at < 0]:
        sizes = total_by(values.of_text + 1, tally[1:], len(merged) + 1)[1:]
        unlisted = {values.names[at].as_py(): sizes[at] for at in np.flatnonzero(merged < len(merged))}
        yield from mistyped(dimension.column, "merge", absent, unlisted, tally.sum())


def _bin_names(dimension: Dimension, edges: Sequence[float]) -> list[str]:
    if dimension.labels:
        return dimension.labels
    if dimension.bins == "mean" or not edges:
        return ["low", "high"]
    shown = [f"{edge:.12g}" for edge in edges]
    if len(set(shown)) < len(set(edges)):
        shown = [repr(edge) for edge in edges]
    return [f"<{shown[0]}", *(f"[{low}, {high})" for low, high in pairwise(shown)), f">={shown[-1]}"]


def _merge(values: Values, dimension: Dimension) -> tuple[pa.Array, Ints]:
    """The names with the new ones after them, and where each value goes. A value spelled as a new name joins it."""
    merged = np.arange(len(values.names))
    for new, name in enumerate(dimension.merge, len(merged)):
        found = values.find([name])
        merged[found[found >= 0]] = new
    for new, listed in enumerate(dimension.merge.values(), len(merged)):
        found = values.find(listed)
        merged[found[found >= 0]] = new
    return pa.concat_arrays([values.names, pa.array(list(dimension.merge), pa.string())]), merged


def _find_merged(value: Value, values: Values, merged: Ints, dimension: Dimension) -> int:
    names = pa.array(list(dimension.merge), pa.string())
    new_names = gather(spell(names), np.ones(len(names)), dimension.case_sensitive)
    if (new := new_names.find([value])[0]) >= 0:
        return len(merged) + int(np.argmax(new_names.of_text == new))
    place = values.find([value])[0]
    return -1 if place < 0 else int(merged[place])


def _findings(values: Values, dimension: Dimension) -> list[Note]:
    return [about_data.spellings_merged(dimension.column, values.respelled)] if values.respelled else []


def _collapsed(dimension: Dimension, tally: Floats) -> list[Note]:
    filled, asked = (
        int(np.count_nonzero(tally)),
        dimension.bins.quantiles if isinstance(dimension.bins, Quantiles) else 0,
    )
    return [about_data.bins_collapsed(dimension.column, asked, filled)] if 0 < filled < asked else []
