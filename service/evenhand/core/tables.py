"""The table of counts. It holds only the combinations that occur, and tables add up."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.core.arrays import Flags, Floats, Ints

# Sums of counts stay whole numbers in a double up to here.
MOST_PEOPLE = 2**53 - 1
# Cells for each row, up to which a table is added up with a cell for every combination.
SPARSEST_CELLS = 3


def people(tally: Floats) -> Floats:
    """A tally's first axis holds people, Σw and Σw²; without weights these are one and the same."""
    return np.asarray(tally[0])


def weight(tally: Floats) -> Floats:
    return np.asarray(tally[len(tally) // 2])


def squares(tally: Floats) -> Floats:
    return np.asarray(tally[-1])


def effective_size(tally: Floats) -> Floats:
    """Kish's effective sample size, (Σw)² / Σw². It is NaN where there is nobody."""
    return np.where(people(tally) > 0, np.round(weight(tally) ** 2 / squares(tally), 9), np.nan)


@dataclass(frozen=True)
class Table:
    """Integer columns are keys. Float columns are sums, except in a table that keeps its rows."""

    columns: Mapping[Any, NDArray[Any]]
    tally: Floats

    def __len__(self) -> int:
        return int(self.tally.shape[1])

    def __getitem__(self, field: Hashable) -> NDArray[Any]:
        return self.columns[field]

    def where(self, rows: Flags) -> Self:
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        return type(self)(
            {field: column[kept] for field, column in self.columns.items()}, self.tally.take(kept, axis=1)
        )

    def add_up(self, fields: Iterable[Hashable] | None = None) -> Self:
        """One row for each combination of these fields' keys, in the order of the keys."""
        chosen = {field: self.columns[field] for field in (self.columns if fields is None else fields)}
        keys = {field: column for field, column in chosen.items() if is_key(column)}
        ids, size, occurring, found = _cells(list(keys.values()), len(self))
        sums = {f: total_by(ids, column, size)[occurring] for f, column in chosen.items() if f not in keys}
        columns = sums | dict(zip(keys, found, strict=True))
        tally = np.array([total_by(ids, layer, size)[occurring] for layer in self.tally])
        return type(self)({field: columns[field] for field in chosen}, tally)


def _cells(keys: Sequence[Ints], rows: int) -> tuple[Ints, int, Ints | slice, list[Ints]]:
    """Each row's cell, how many cells there are, which of them occur, and the keys of those."""
    radices = [radix_of(key) for key in keys]
    if (size := math.prod(radices)) > SPARSEST_CELLS * rows or not keys:
        ids, examples = number_combinations(keys, rows)
        return ids, len(examples), slice(None), [key[examples] for key in keys]
    # A cell for every combination, occurring or not, saves numbering them.
    code: Ints = keys[0].astype(np.int32 if size < 2**31 else np.intp)
    for key, radix in zip(keys[1:], radices[1:], strict=True):
        code *= radix
        code += key
    ids, occurs = code.astype(np.intp, copy=False), np.zeros(size, bool)
    occurs[ids] = True
    rest = occurring = np.flatnonzero(occurs)
    found = []
    for key, radix in zip(keys[::-1], radices[::-1], strict=True):
        higher = rest // radix
        found.append((rest - higher * radix).astype(key.dtype, copy=False))
        rest = higher
    return ids, size, occurring, found[::-1]


def radix_of(key: Ints) -> int:
    return int(key.max(initial=0)) + 1


def is_key(column: NDArray[Any]) -> bool:
    return column.dtype.kind != "f"


def total_by(ids: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(ids, values, minlength=size).astype(float, copy=False)


def tally_by(ids: Ints, tally: Floats, size: int) -> Floats:
    return np.array([total_by(ids, layer, size) for layer in tally])


def stack(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    columns = {field: np.concatenate([table[field] for table in tables]) for field in tables[0].columns}
    return Table(columns, np.concatenate([table.tally for table in tables], axis=1))


def number_combinations(keys: Sequence[Ints], rows: int) -> tuple[Ints, Ints]:
    """Each row's place among the combinations that occur, in sorted order, and an example row of each."""
    code: Ints = np.zeros(rows, np.intp)
    size = 1
    for key in keys:
        radix = radix_of(key)
        if size * radix > 2**62:
            code, examples = _number(code, size)
            size = len(examples)
        if size > 1:
            code *= radix
        code += key
        size *= radix
    return _number(code, size)


def _number(code: Ints, size: int) -> tuple[Ints, Ints]:
    if len(code) > 1000 and (np.diff(code[:1000]) >= 0).all() and ((steps := np.diff(code, prepend=-1)) >= 0).all():
        return (steps > 0).cumsum() - 1, np.flatnonzero(steps)  # The codes are sorted already.
    if size > 16 * len(code) + 4096:
        _, examples, ids = np.unique(code, return_index=True, return_inverse=True)
        return ids, examples
    occurs = np.zeros(size, bool)
    occurs[code] = True
    present = np.flatnonzero(occurs)
    places = np.empty(size, np.int32 if size < 2**31 else np.intp)
    places[present] = np.arange(len(present))
    ids, examples = places.take(code).astype(np.intp), np.empty(len(present), np.intp)
    examples[ids] = np.arange(len(code))
    return ids, examples
