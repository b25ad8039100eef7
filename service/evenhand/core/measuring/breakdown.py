"""The counts as seen by one set of protected columns, within one context."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Flags, Floats, Ints
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.dimensions import Coding
from evenhand.core.counting.fields import (
    LIST_UNIT,
    UNIT,
    Field,
    Fields,
    Twin,
    category,
    decision_field,
    estimated_among,
    part_keys,
)
from evenhand.core.statistics.grid import Grid, Groups
from evenhand.core.tables import Table, is_key, number_combinations, people, total_by
from evenhand.errors import quote
from evenhand.limits import Limits
from evenhand.schemas.context import Adjustment, Dimension, Protected
from evenhand.schemas.spec import Spec

T = TypeVar("T")
ROW = "row"


def dimension_fields(attributes: Sequence[Dimension], context: Sequence[Dimension]) -> Fields:
    return tuple(category(dimension) for dimension in (*context, *attributes))


def group_need(spec: Spec, attributes: Sequence[Protected]) -> Fields:
    """The fields from which `small_groups` decides which groups are large enough to compare."""
    schema = spec.context_schema
    decision = [decision_field(schema)] if spec.small_groups.min_share and schema.has_decision else []
    return (*dimension_fields(attributes, ()), *decision)


class Breakdown:
    """With no attributes, everyone is in one group; with no context, in one stratum."""

    def __init__(
        self,
        spec: Spec,
        counts: Summaries,
        attributes: Sequence[Protected],
        context: Sequence[Dimension],
        limits: Limits,
        adjustment: Adjustment | None = None,
    ) -> None:
        self.spec, self.counts, self.limits = spec, counts, limits
        self.attributes, self.context, self.adjustment = attributes, context, adjustment
        self.attribute_names = [attribute.column for attribute in attributes]
        self.context_names = [adjustment.name] if adjustment else [dimension.column for dimension in context]
        self._attributes, self._context = dimension_fields(attributes, ()), dimension_fields((), context)
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work that several metrics need is done once."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]  # type: ignore[no-any-return]

    def coding(self, field: Hashable) -> Coding:
        return self.counts.meanings.codings[field]

    @cached_property
    def groups(self) -> Groups:
        table = self.counts.table(self._attributes)
        table = table.where(self.known(table))
        self._limit("max_groups", len(table), self.attribute_names)
        columns = [self.coding(field).names.take(table[field]).to_pylist() for field in self._attributes]
        names = [list(values) for values in zip(*columns, strict=True)] if columns else [[]] * len(table)
        sizes = people(table.tally)
        compared = sizes >= self.spec.small_groups.min_size
        if self.attributes and self.spec.small_groups.min_share:
            compared &= self._has_the_share(table)
        named = bool(self.attributes) and all(attribute.reference is not None for attribute in self.attributes)
        return Groups(names, sizes, compared | (not self.attributes), self._reference(table) if named else None, named)

    def _has_the_share(self, groups: Table) -> Flags:
        """Of the people who have a decision. An intersection is too small if one of its parts is."""
        need = group_need(self.spec, self.attributes)
        table = self.counts.table(need)
        table = table.where(self.known(table))
        group, _ = number_combinations([table[field] for field in self._attributes], len(table))
        sizes = total_by(group, people(table.tally) * self.has(table, need[-1]), len(groups))
        large: Flags = sizes >= (self.spec.small_groups.min_share - EQUAL_WITHIN) * sizes.sum()
        for attribute in self.attributes if len(self.attributes) > 1 else ():
            part = Breakdown(self.spec, self.counts, [attribute], [], self.limits)
            place = np.unique(self.counts.table(part._attributes)[category(attribute)])
            place = place[place != self.coding(category(attribute)).missing]
            large &= part.groups.compared[np.searchsorted(place, groups[category(attribute)])]
        return large

    def _reference(self, table: Table) -> int | None:
        matches = np.ones(len(table), bool)
        for attribute, field in zip(self.attributes, self._attributes, strict=True):
            assert attribute.reference is not None
            matches &= table[field] == self.coding(field).find(attribute.reference)
        return int(np.argmax(matches)) if matches.any() else None

    def grid(self, *fields: Hashable) -> Grid:
        """The cells, stratum by group, of the people who have a value in all of these fields."""
        need = (*self._context, *self._attributes, *fields)
        return self.shared(fields, lambda: self._grid(self.counts.table(need), fields))

    def split_grid(self, *fields: Hashable) -> Grid:
        """The same with its cells split, for a metric that honours `person` and `probabilities`."""
        if not (keys := part_keys(self.spec.context_schema, self.attributes)):
            return self.grid(*fields)
        return self.shared((fields, keys), lambda: self._split(fields, keys))

    def _split(self, fields: Sequence[Hashable], keys: Fields) -> Grid:
        grid = self._grid(self.counts.table((*self._context, *self._attributes, *keys, *fields)), fields)
        table, persons, twin = grid.table, self.counts.meanings.derived.persons, None
        if isinstance(last := keys[-1], Twin):
            twin = self.group_of(Table({**table.columns, last.of: table[last]}, table.tally))
        unit, sizes = (table[UNIT], persons.rows_a_person) if persons else (np.zeros(len(table), int), np.ones(1))
        grid.split(unit, twin, sizes, self.counts.times)
        if grid.is_estimated and grid.figures > self.limits.max_result_figures:
            what = f"{len(grid.groups):,} estimated groups in {grid.strata:,} strata are too many"
            raise self.limits.exceeded("max_result_figures", what, "Use fewer groups or broader strata.")
        return grid

    def grid_by_list(self, *fields: Hashable) -> Grid:
        """The same, with the lists of `rank` as the independent units."""
        grid, lists = (
            self._grid(self.counts.table((*self._context, *self._attributes, LIST_UNIT, *fields)), fields),
            self.counts.meanings.derived.lists,
        )
        assert lists
        return grid.split(grid.table[LIST_UNIT], None, lists.rows_a_person, self.counts.times)

    def memberships(self, piece: Table) -> Floats:
        """[group, row]: each row's probability of being in each estimated group."""
        estimated, found = estimated_among(self._attributes), np.zeros((len(self.groups) + 1, len(piece)))
        assert estimated
        for code, chance in enumerate(estimated.probabilities[:-1]):
            group = self.group_of(Table({**piece.columns, estimated: np.full(len(piece), code)}, piece.tally))
            found[group, np.arange(len(piece))] = piece[chance]
        return found[:-1]

    @property
    def is_estimated(self) -> bool:
        return estimated_among(self._attributes) is not None

    def rows(self, *fields: Field) -> Grid:
        """The same, but with the rows as they came. The column ROW has each one's place among all that were kept."""
        kept = self.counts.kept_rows
        return self._grid(Table({**kept.columns, ROW: np.arange(len(kept))}, kept.tally), fields)

    def _grid(self, table: Table, fields: Sequence[Hashable]) -> Grid:
        table = table.where(self.known(table))
        group, _ = number_combinations([table[field] for field in self._attributes], len(table))
        enters = np.ones(len(table), bool)
        for field in fields:
            enters &= self.has(table, field)
        table = table.where(enters)
        stratum, examples = number_combinations([table[field] for field in self._context], len(table))
        self._limit("max_strata", len(examples), self.context_names)

        def name_stratum(row: int) -> list[str | None]:
            return [self.coding(field).name(table[field][row]) for field in self._context]

        equal_weights = self.spec.conditioning.weights == "equal"
        return Grid(table, group[enters], stratum, self.groups, name_stratum, equal_weights)

    def group_of(self, piece: Table) -> Ints:
        """Each row's place among the groups, or −1."""
        table = self.counts.table(self._attributes)
        table, place = table.where(self.known(table)), np.zeros(len(piece), np.intp)
        places = np.zeros(len(table), np.intp)
        for field in self._attributes:
            # Numbering the combinations again after each column keeps the lookup table small.
            radix = self.coding(field).missing + 1
            codes, renumbered = np.unique(places * radix + table[field], return_inverse=True)
            lookup = np.full((places.max(initial=0) + 2) * radix, -1)
            lookup[codes] = np.arange(len(codes))
            place, places = lookup[place * radix + piece[field]], renumbered
        return place

    def has(self, table: Table, field: Hashable) -> Flags:
        column = table[field]
        if not is_key(column):
            return np.asarray(~np.isnan(column))
        return np.asarray(column != (self.coding(field).missing if field in self.counts.meanings.codings else 0))

    def known(self, table: Table) -> Flags:
        known = np.ones(len(table), bool)
        for field in self._attributes:
            known &= self.has(table, field)
        return known

    def _limit(self, limit: str, size: int, columns: list[str]) -> None:
        if size > getattr(self.limits, limit):
            what = f"Together, {', '.join(map(quote, columns))} have {size:,} combinations"
            raise self.limits.exceeded(limit, what, "Take fewer together, or coarsen them with `bins` or `merge`.")
