"""The ways to reduce rows. A metric names the summaries that it needs, and equal ones are made once."""

import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from evenhand.core.arrays import Floats, zero_where_undefined
from evenhand.core.counting.fields import Category, Field, Twin, estimated_among, to_read
from evenhand.core.tables import (
    Table,
    number_combinations,
    people,
    radix_of,
    squares,
    stack,
    tally_by,
    total_by,
    weight,
)

# Parts are added up once they hold this many cells, which bounds memory without adding up after every piece.
CELLS_BEFORE_MERGING = 2**20
MOST_NUMBERS_HELD = 2**25


class PowerSum(NamedTuple):
    """Names the column that holds Σw·x^power, or Σw²·x^power if it is `reweighed`."""

    of: Field
    power: int
    reweighed: bool = False


@dataclass(frozen=True)
class Tally:
    """The people in each combination of the keys, with sums of numbers over those people."""

    keys: tuple[Field, ...]
    sums: tuple[PowerSum, ...] = ()

    @property
    def fields(self) -> tuple[Field, ...]:
        return *to_read(self.keys), *(total.of for total in self.sums)

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return *self.keys, *self.sums

    def by(self, keys: Iterable[Field]) -> Self:
        return replace(self, keys=(*keys, *self.keys))

    def take(self, piece: Table) -> Table:
        keys = {key: piece[key] for key in self.keys if not isinstance(key, Twin)}
        sums = {
            total: zero_where_undefined(piece[total.of]) ** total.power
            * (squares if total.reweighed else weight)(piece.tally)
            for total in self.sums
        }
        rows = Table(keys | sums, piece.tally)
        if estimated := estimated_among(keys):
            return self._shared_out(rows, estimated, [piece[field] for field in estimated.probabilities])
        # A piece with more possible cells than rows would hardly shrink, so it waits to be added up with others.
        return rows.add_up() if math.prod(map(radix_of, keys.values())) <= len(rows) else rows

    def _shared_out(self, rows: Table, estimated: Category, chances: list[Floats]) -> Table:
        """Each row counts in every group by its probability, as if it were that share of a person."""
        keys = [key for key in self.keys if key in rows.columns and key != estimated]
        cell, examples = number_combinations([rows[key] for key in keys], len(rows))
        shared = [key for key in self.keys if key not in keys]
        parts = []
        for groups in product(range(len(chances)), repeat=len(shared)):
            share = math.prod(chances[group] for group in groups)
            columns: dict[Hashable, Any] = {key: rows[key][examples] for key in keys}
            columns |= {key: np.full(len(examples), group, np.int8) for key, group in zip(shared, groups, strict=True)}
            columns |= {total: total_by(cell, rows[total] * share, len(examples)) for total in self.sums}
            part = Table(
                {name: columns[name] for name in self.columns}, tally_by(cell, rows.tally * share, len(examples))
            )
            parts.append(part.where(people(part.tally) > 0))
        return stack(parts)

    def merge(self, parts: list[Table], last: bool) -> list[Table]:
        due = last or sum(map(len, parts[1:])) > max(len(parts[0]), CELLS_BEFORE_MERGING)
        return [stack(parts).add_up()] if due else parts


@dataclass(frozen=True)
class _Unreduced:
    """Takes each row's fields as they are."""

    fields: tuple[Field, ...]

    def by(self, keys: Iterable[Field]) -> Self:
        return replace(self, fields=(*to_read(keys), *self.fields))

    def take(self, piece: Table) -> Table:
        return Table({field: piece[field] for field in self.fields}, piece.tally)


class Rows(_Unreduced):
    """Every row, for a measure that compares rows or needs each distinct number. Memory grows with the rows."""

    def merge(self, parts: list[Table], last: bool) -> list[Table]:
        return [stack(parts)] if last else parts


class Passes(_Unreduced):
    """The rows, for work that goes through them again, as a regression does. Memory does not grow with them."""

    def merge(self, parts: list[Table], last: bool) -> list[Table]:
        """Once the pieces outgrow their budget they are all let go, and each pass reads the batches again."""
        if len(parts[0]) and sum(map(len, parts)) * (len(self.fields) + 1) <= MOST_NUMBERS_HELD:
            return parts
        return [parts[0].where(np.zeros(len(parts[0]), bool))]


Summary = Tally | Rows | Passes


class Moments(NamedTuple):
    """The sums that give a number's mean, its variance, and what sampling weights do to the mean's precision."""

    of: Field
    weighted: bool

    @property
    def sums(self) -> tuple[PowerSum, ...]:
        return tuple(PowerSum(self.of, power, again) for again in sorted({False, self.weighted}) for power in (1, 2))

    def read(self, table: Table) -> Floats:
        return np.array([table[total] for total in self.sums])


def can_give(columns: Collection[Hashable], need: Sequence[Hashable]) -> bool:
    """Rows that were shared out among estimated groups would not add up to whole people again."""
    return all(field in columns for field in need) and estimated_among(columns) == estimated_among(need)


def widest(tallies: Iterable[Tally]) -> list[Tally]:
    """Drops each tally whose columns are all in another, from which it can be added up later."""
    kept: dict[frozenset[Hashable], Tally] = {}
    for tally in sorted(dict.fromkeys(tallies), key=lambda tally: -len(tally.columns)):
        if not any(can_give(columns, tally.columns) for columns in kept):
            kept[frozenset(tally.columns)] = tally
    return list(kept.values())
