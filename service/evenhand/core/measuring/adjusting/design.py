"""From pieces of rows to a regression's terms: numbers as they are, and categories and missing values as indicators."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.fields import UNIT, Field
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.statistics.regression import Block
from evenhand.core.tables import Table, squares, weight

# A block of this many numbers stays in the processor's cache.
BLOCK_NUMBERS = 2**17
FEWEST_ROWS_IN_A_BLOCK = 2048
# From a piece of rows to their outcomes, with NaN for those that do not enter.
Outcome = Callable[[Table], Floats]


@dataclass(frozen=True)
class Control:
    column: str
    field: Field
    # For a category: each code's place among its terms, or −1 for its commonest value, which needs none.
    places: Ints | None
    centre: float
    # Whether its last term marks the people who have no value.
    has_missing: bool
    terms: int


def control(column: str, field: Field, breakdown: Breakdown) -> Control:
    meanings = breakdown.counts.meanings
    if field in meanings.codings:
        people = meanings.codings[field].people
        own = people > 0
        own[np.argmax(people[:-1]) if people[:-1].any() else -1] = False
        return Control(column, field, np.where(own, own.cumsum() - 1, -1), 0.0, bool(own[-1]), int(own.sum()))
    missing = meanings.missing[column] > 0
    return Control(column, field, None, meanings.derived.numeric_features[column], missing, 1 + missing)


@dataclass(frozen=True)
class Design:
    breakdown: Breakdown
    controls: Sequence[Control]
    outcome: Outcome
    # Which of the breakdown's groups are in the model.
    included: Flags

    @property
    def groups(self) -> int:
        return int(self.included.sum())

    @property
    def spans(self) -> list[slice]:
        """Each control's terms."""
        ends = np.cumsum([self.groups, *(one.terms for one in self.controls)]).tolist()
        return list(map(slice, ends, ends[1:]))

    @property
    def terms(self) -> int:
        return self.groups + sum(one.terms for one in self.controls)

    def blocks(self) -> Iterator[Block]:
        places = np.append(np.where(self.included, self.included.cumsum() - 1, -1), -1)
        step, spans = max(BLOCK_NUMBERS // self.terms, FEWEST_ROWS_IN_A_BLOCK), self.spans
        for piece in self.breakdown.counts.pieces():
            y, group = self.outcome(piece), places[self.breakdown.group_of(piece)]
            chances = self.breakdown.memberships(piece) if self.breakdown.is_estimated else None
            group = group if chances is None else np.where(chances.any(axis=0), 0, -1)
            unit = piece.columns.get(UNIT, np.zeros(len(piece), np.int16))
            enters = ~np.isnan(y) & (group >= 0)
            rows = None if enters.all() else np.flatnonzero(enters)
            for start in range(0, int(enters.sum()), step):
                some = slice(start, start + step) if rows is None else rows[start : start + step]
                x = np.empty((self.terms, len(y[some])))
                x[: self.groups] = (
                    group[some] == np.arange(self.groups)[:, None] if chances is None else chances[:, some]
                )
                for one, span in zip(self.controls, spans, strict=True):
                    _fill(x[span], one, piece[one.field][some])
                yield Block(x, y[some], group[some], weight(piece.tally)[some], squares(piece.tally)[some], unit[some])


def _fill(terms: Floats, one: Control, values: NDArray[Any]) -> None:
    if one.places is not None:
        terms[:] = one.places[values] == np.arange(one.terms)[:, None]
        return
    np.subtract(values, one.centre, out=terms[0], dtype=float)
    if one.has_missing:
        terms[1] = missing = np.isnan(values)
        terms[0, missing] = 0
