"""The cells, stratum × group, that hold the people of one measurement, and the ways to sum over them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from evenhand.core.arrays import Flags, Floats, Ints, once
from evenhand.core.statistics.rivals import FEW_GROUPS
from evenhand.core.tables import Table, effective_size, number_combinations, people, tally_by, total_by, weight

# Dense products are far quicker, and are used while they take at most this many times the memory.
SPARSEST_DENSE = 8
# So that a block's pairs of cells, at all its thresholds, stay in the processor's cache.
PAIRS_IN_A_BLOCK = 2**15
# From so many cells on, a sparse product adds them up sooner than `bincount` does.
CELLS_FOR_A_MATRIX = 2**15


@dataclass(frozen=True)
class Groups:
    """Everyone with a known group, whether or not a measurement can use them."""

    names: list[list[str]]
    people: Floats
    compared: Flags
    reference: int | None
    reference_named: bool

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each pair of compared groups once, with the reference second."""
        members = np.flatnonzero(self.compared)
        a, b = (members[side] for side in np.triu_indices(len(members), 1))
        swap = a == self.reference
        return np.where(swap, b, a), np.where(swap, a, b)

    def pairs_among(self, some: Flags) -> Ints:
        """The places in `pairs` of those between some of the compared groups."""
        own, many = np.flatnonzero(some[self.compared]), int(self.compared.sum())
        first, second = (own[side] for side in np.triu_indices(len(own), 1))
        return np.asarray(first * many - first * (first + 1) // 2 + second - first - 1)

    @property
    def compared_reference(self) -> int | None:
        return self.reference if self.reference is not None and self.compared[self.reference] else None


@dataclass(frozen=True)
class Parts:
    """The cells, split by independent unit and, for estimated groups, by the second group that a row is shared to."""

    of_row: Ints
    cell: Ints
    unit: Ints
    twin: Ints | None
    # By unit. Unit 0 holds the rows that are independent, and is the only one where nobody repeats.
    rows_a_person: Floats
    # How many persons each one stands for, when asking how many more would settle a check.
    times: float

    @property
    def size(self) -> int:
        return len(self.cell)


def sum_by(ids: Ints, size: int, values: Floats | Flags) -> Floats:
    return adder(ids, size)(values)


def adder(ids: Ints, size: int) -> Callable[[Floats | Flags], Floats]:
    """A function that adds up along the axis before the last."""
    matrix = once(lambda: scipy.sparse.csc_array((np.ones(len(ids)), ids, np.arange(len(ids) + 1)), (size, len(ids))))

    def add_up(values: Floats | Flags) -> Floats:
        if values.shape[1] == 1 and len(ids) < CELLS_FOR_A_MATRIX:
            return total_by(ids, values[:, 0].astype(float, copy=False), size)[:, None]
        return np.asarray(matrix() @ values)

    return lambda values: np.array(list(map(add_up, values))) if values.ndim == 3 else add_up(values)


class Grid:
    """Only cells with people exist, in order of stratum and then group. Arrays over them are [cell, threshold]."""

    def __init__(
        self,
        table: Table,
        group: Ints,
        stratum: Ints,
        groups: Groups,
        name_stratum: Callable[[int], list[str | None]],
        equal_weights: bool,
    ) -> None:
        self.table, self.groups = table, groups
        self.parts: Parts | None = None
        self.cell_of_row, examples = number_combinations([stratum, group], len(table))
        self.size = len(examples)
        self.group: Ints = group[examples]
        opens = np.diff(stratum[examples], prepend=-1) > 0
        self.starts, self.stratum = np.flatnonzero(opens), opens.cumsum() - 1
        self.strata = len(self.starts)
        self.by_group, self.by_stratum = adder(self.group, len(groups)), adder(self.stratum, self.strata)
        self._name_at_row, self._stratum_rows = name_stratum, examples[self.starts]
        self.tally = tally_by(self.cell_of_row, table.tally, self.size)
        self.people, self.mass = people(self.tally), weight(self.tally)
        mass = np.ones(self.strata) if equal_weights else total_by(self.stratum, self.mass, self.strata)
        self.stratum_weights: Floats = (mass / mass.sum())[:, None]
        # How many people the strata's weights are estimated from, if they are estimated.
        estimated = self.strata > 1 and not equal_weights
        self.mix_size = float(effective_size(self.tally.sum(axis=1, keepdims=True))[0]) if estimated else np.inf
        self.weights: Floats = self.stratum_weights[self.stratum]
        self.compared: Flags = groups.compared[self.group][:, None]

    def split(self, unit: Ints, twin: Ints | None, rows_a_person: Floats, times: float) -> "Grid":
        """Takes each row's unit and twin."""
        if twin is not None or len(rows_a_person) > 1:
            of_row, rows = number_combinations([self.cell_of_row, unit, *([] if twin is None else [twin])], len(unit))
            cell, twin = self.cell_of_row[rows], None if twin is None else twin[rows]
            self.parts = Parts(of_row, cell, unit[rows].astype(np.intp), twin, rows_a_person, times)
        return self

    def alone(self, rows: Flags) -> "Grid":
        """Some of the rows, as one stratum."""
        assert self.parts
        group, of_row, twin = self.group[self.cell_of_row[rows]], self.parts.of_row[rows], self.parts.twin
        grid = Grid(self.table.where(rows), group, np.zeros_like(group), self.groups, lambda _: [], False)
        own = self.parts.unit[of_row], None if twin is None else twin[of_row]
        return grid.split(*own, self.parts.rows_a_person, self.parts.times)

    def together(self) -> tuple["Grid", Ints]:
        """Everyone as one group, with a row for each part of this grid; and the new part that each of those is in."""
        parts, one = self.parts, Groups([[]], self.people.sum(keepdims=True), np.ones(1, bool), None, False)
        assert parts
        table = Table({}, tally_by(parts.of_row, self.table.tally, parts.size))
        grid = Grid(table, np.zeros_like(parts.cell), self.stratum[parts.cell], one, lambda _: [], False)
        grid.split(parts.unit, None, parts.rows_a_person, parts.times)
        return grid, grid.parts.of_row if grid.parts else grid.cell_of_row

    @property
    def is_estimated(self) -> bool:
        return self.parts is not None and self.parts.twin is not None

    @property
    def figures(self) -> int:
        """About how many numbers the largest array of a comparison holds, for one threshold."""
        pairs = len(self.groups) ** 2 * (self.strata if self.is_estimated else 1)
        split = max(self.parts.size, len(self.parts.rows_a_person) * len(self.groups)) if self.parts else 0
        return max(self.size, pairs, split, 1)

    def name_stratum(self, place: int) -> list[str | None]:
        return self._name_at_row(int(self._stratum_rows[place]))

    def others_in_stratum(self, tally: Floats) -> Floats:
        """For each cell, the rest of its stratum. Subtracting a cell that holds most of it could lose the rest."""
        whole = self.by_stratum(tally)[:, self.stratum]
        if len(tally) == 1:
            return whole - tally
        most = tally > whole / 2
        return np.where(most, self.by_stratum(tally * ~most)[:, self.stratum], whole - tally)

    def highest_in_stratum(self, values: Floats) -> Floats:
        return np.asarray(np.fmax.reduceat(values, self.starts, axis=0))

    def lowest_in_stratum(self, values: Floats) -> Floats:
        return np.asarray(np.fmin.reduceat(values, self.starts, axis=0))

    def strata_alike(self, thresholds: int) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of strata that have the same number of cells: the strata, and their cells as [place, stratum]."""
        for size, same in self._strata_by_size.items():
            step = max(PAIRS_IN_A_BLOCK // (size**2 * thresholds), 1)
            for start in range(0, len(same), step):
                some = same[start : start + step]
                yield some, self.starts[some] + np.arange(size)[:, None]

    @cached_property
    def _strata_by_size(self) -> dict[int, Ints]:
        sizes = np.diff(self.starts, append=self.size)
        return {size: np.flatnonzero(sizes == size) for size in np.unique(sizes).tolist()}

    def rivals(self, defined: Flags) -> Floats:
        """For each cell, how many compared groups have a defined figure in its stratum."""
        return np.asarray(self.by_stratum(defined & self.compared)[self.stratum])

    def comparable(self, defined: Flags) -> Flags:
        return defined & self.compared & (self.rivals(defined) >= 2)

    def alike(self, defined: Flags) -> tuple[Ints, Ints]:
        """Sorts the groups by the strata where they are defined. Returns one of each kind, and each group's kind."""
        groups, thresholds = len(self.groups), defined.shape[1]
        if self.strata * groups == self.size and defined.all():
            return np.arange(groups)[:1], np.zeros(groups, np.intp)
        if groups <= FEW_GROUPS or thresholds > 1 or self.strata * groups > SPARSEST_DENSE * self.size:
            return np.arange(groups), np.arange(groups)
        where = np.zeros((groups, self.strata), bool)
        where[self.group, self.stratum] = defined[:, 0]
        _, examples, kind = np.unique(np.packbits(where, axis=1), axis=0, return_index=True, return_inverse=True)
        return examples, kind

    def by_pair(self, defined: Flags, others: Ints | slice = slice(None)) -> Callable[[Floats], Floats]:
        """A function whose [a, b, threshold] sums a's values over the strata where `others[b]` is defined."""
        groups, thresholds = len(self.groups), defined.shape[1]
        if self.strata * groups == self.size and defined.all():
            shape = groups, len(np.arange(groups)[others]), thresholds
            return lambda values: np.broadcast_to(self.by_group(values)[:, None], shape)
        if self.strata * groups > SPARSEST_DENSE * self.size:
            add_up = self._by_pair_sparse(defined)
            return lambda values: add_up(values)[:, others]
        places = self.stratum * groups + self.group

        def dense(values: Floats | Flags) -> Floats:
            full = np.zeros((thresholds, self.strata * groups))
            full[:, places] = values.T
            return full.reshape(thresholds, self.strata, groups)

        other = dense(defined)[..., others]
        return lambda values: np.moveaxis(dense(values).transpose(0, 2, 1) @ other, 0, -1)

    def _by_pair_sparse(self, defined: Flags) -> Callable[[Floats], Floats]:
        groups, thresholds = len(self.groups), defined.shape[1]
        block = np.arange(thresholds)
        rows = (self.stratum[:, None] + self.strata * block).ravel()
        own = (self.group[:, None] + groups * block).ravel()
        height = self.strata * thresholds
        other = scipy.sparse.csr_array((defined.ravel() * 1.0, (rows, self.group.repeat(thresholds))), (height, groups))

        def add_up(values: Floats) -> Floats:
            sums = scipy.sparse.csr_array((values.ravel(), (own, rows)), (groups * thresholds, height)) @ other
            return np.moveaxis(np.asarray(sums.toarray()).reshape(thresholds, groups, groups), 0, -1)

        return add_up
