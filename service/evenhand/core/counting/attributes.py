"""Tables of attributes, which are joined to the predictions by person."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import as_text, flags, fold, name_key, spell
from evenhand.core.arrays import Flags, Ints
from evenhand.core.counting.persons import Persons, number_persons, with_columns
from evenhand.core.counting.pieces import Source, match_columns, read_pieces
from evenhand.core.wording import about_people
from evenhand.core.wording.notes import Note
from evenhand.errors import ProblemError, quote
from evenhand.schemas.result import Join
from evenhand.schemas.spec import Spec


@dataclass(frozen=True)
class JoinedColumn:
    """By person: the cell, and its row among those of `sources`, or −1."""

    cells: pa.Array
    notation: Notation
    sources: list[Source]
    row: Ints
    changed: Flags


@dataclass(frozen=True)
class JoinedTable:
    name: str
    entries: int
    has_person: Flags
    columns: dict[str, JoinedColumn]


@dataclass(frozen=True)
class Identified:
    """The sources, in which predictions now have PERSON and the tables' columns."""

    sources: list[Source]
    ids: pa.Array
    codes: dict[str | None, Ints]
    tables: list[JoinedTable]

    def joins(self, persons: Persons) -> list[Join]:
        return [
            Join(
                table=table.name,
                entries=table.entries,
                entries_matched=np.count_nonzero(persons.rows[table.has_person]) / max(table.entries, 1),
                people_matched=persons.rows[table.has_person].sum() / max(persons.rows.sum(), 1),
            )
            for table in self.tables
        ]

    def notes(self, persons: Persons, column: str, windowed: bool) -> Iterator[Note]:
        for table in self.tables:
            if not table.columns:
                yield about_people.table_unused(table.name)
            elif persons.rows.any() and not persons.rows[table.has_person].any():
                yield (about_people.nobody_matched if windowed else about_people.table_unmatched)(table.name, column)
            for name, joined in table.columns.items():
                if changed := int(np.count_nonzero(persons.rows[joined.changed])):
                    yield about_people.attributes_conflict(table.name, name, changed)

    @contextmanager
    def blaming_the_tables(self) -> Iterator[None]:
        """A fault in a joined cell is met in a row of predictions, but must be corrected in the table."""
        try:
            yield
        except ProblemError as fault:
            where = fault.members
            joined = {name: column for table in self.tables for name, column in table.columns.items()}
            if "row" not in where or not (column := joined.get(where.get("column", ""))):
                raise
            row = int(column.row[self.codes[where.get("batch_id")][where["row"] - 1]])
            for source in column.sources if row >= 0 else ():
                if row < source.rows:
                    own = f"Row {row + 1} of the table {quote(source.table)}, in column"
                    detail = fault.detail.replace(f"Row {where['row']} of column", own, 1)
                    raise ProblemError(
                        fault.code, detail, 422, **where | {"row": row + 1, "batch_id": source.id}
                    ) from None
                row -= source.rows
            raise


def from_tables(spec: Spec, sources: Sequence[Source]) -> dict[str, str]:
    """The table that each joined column comes from. A table gives what is protected, and what predictions lack."""
    schema = spec.context_schema
    tables = {(source.table or "", *source.columns) for source in sources if source.kind == "attributes"}
    if not tables:
        return {}
    if not schema.person:
        raise ProblemError("missing_input", "A table of attributes is joined on `person`. Declare that column.")
    layouts = {tuple(source.columns) for source in sources if source.kind == "predictions"}
    protected = {column for attribute in schema.protected for column in attribute.columns}
    wanted = [name for name in spec.columns() if name_key(name) != name_key(schema.person)]
    wanted = [name for name in wanted if name in protected or not any(match_columns([name], own) for own in layouts)]
    found: dict[str, str] = {}
    for table, *columns in sorted(tables):
        for name in match_columns(wanted, columns):
            if found.setdefault(name, table) != table:
                detail = f"The tables {quote(found[name])} and {quote(table)} both have column {quote(name)}."
                raise ProblemError("ambiguous_column", f"{detail} Use one, or upload both as one table.", column=name)
    return found


def identify(spec: Spec, sources: Sequence[Source], column: str) -> Identified:
    predictions = [source for source in sources if source.kind == "predictions"]
    ids, codes = number_persons(column, spec.context_schema, predictions)
    given, by_table = from_tables(spec, sources), dict[str, list[Source]]()
    for source in (source for source in sources if source.kind == "attributes"):
        by_table.setdefault(source.table or "", []).append(source)
    tables = [
        _joined(spec, name, own, [wanted for wanted, table in given.items() if table == name], ids)
        for name, own in by_table.items()
    ]
    by_person = {name: (one.cells, one.notation) for table in tables for name, one in table.columns.items()}
    ends = list(accumulate((source.rows for source in predictions), initial=0))
    own = [codes[start:end] for start, end in pairwise(ends)]
    joined = [with_columns(source, its, by_person) for source, its in zip(predictions, own, strict=True)]
    others = [source for source in sources if source.kind == "labels"]
    return Identified([*joined, *others], ids, {one.id: its for one, its in zip(predictions, own, strict=True)}, tables)


def _joined(spec: Spec, name: str, sources: list[Source], columns: list[str], ids: pa.Array) -> JoinedTable:
    schema = spec.context_schema
    assert schema.person
    own_ids, codes = number_persons(schema.person, schema, sources)
    person = np.append(0, pc.index_in(own_ids, ids).fill_null(-1).to_numpy() + 1)[codes]
    has_person = np.zeros(len(ids) + 1, bool)
    has_person[person[person > 0]] = True
    joined = {}
    for column in columns:
        has = [bool(match_columns([column], source.columns)) for source in sources]
        holders = [source for source, holds in zip(sources, has, strict=True) if holds]
        joined[column] = _latest(column, holders, person[np.repeat(has, [one.rows for one in sources])], len(ids))
    return JoinedTable(name, len(own_ids), has_person, joined)


def _latest(column: str, sources: list[Source], person: Ints, persons: int) -> JoinedColumn:
    """The latest row wins even where it is blank, since a person may withdraw an answer."""
    pieces = list(read_pieces(sources, [column]))
    parts = [piece.cells[column] for piece in pieces]
    alike = len({part.type for part in parts}) == 1 and not pa.types.is_dictionary(parts[0].type)
    cells = pa.concat_arrays(parts if alike else [*map(as_text, parts), pa.array([], pa.string())])
    row, known = np.full(persons + 1, -1), np.flatnonzero(person > 0)
    np.maximum.at(row, person[known], known)
    older = known[row[person[known]] != known]
    before, after = (fold(spell(cells.take(rows))) for rows in (older, row[person[older]]))
    changed = np.zeros(persons + 1, bool)
    changed[person[older[flags(pc.not_equal(before, after))]]] = True
    unclear = any(piece.notations[column].decimal == "ambiguous" for piece in pieces)
    notation = Notation("ambiguous" if unclear else None, pieces[-1].notations[column].date_order if pieces else None)
    return JoinedColumn(cells.take(pa.array(row, mask=row < 0)), notation, sources, row, changed)
