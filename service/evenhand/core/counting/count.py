"""One pass over the rows fills every table that the measurements need."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa

from evenhand.cells.notation import Notation
from evenhand.core.arrays import zero_where_undefined
from evenhand.core.counting.encode import EncodedPiece, Encoder, Meanings
from evenhand.core.counting.fields import Field
from evenhand.core.counting.outcomes import by_decision
from evenhand.core.counting.pieces import Piece, Reader
from evenhand.core.tables import MOST_PEOPLE, Table, is_key, people, radix_of, stack, weight
from evenhand.errors import ProblemError
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema

T = TypeVar("T")
Need = tuple[Field, ...]
MOST_THREADS = 4


@dataclasses.dataclass(frozen=True)
class Summaries:
    tables: list[Table]
    kept_rows: Table
    meanings: Meanings
    rows: int
    people: int
    weightless: int
    # In a window, a group that a spec names may be absent.
    windowed: bool = False
    # Summaries that are only supposed need not be whole, so nobody in them can be shuffled.
    real: bool = True
    _remembered: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """For work that measurements of different protected columns share."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return self._remembered[key]  # type: ignore[no-any-return]

    def repeated(self, times: float) -> "Summaries":
        """As if each row stood for so many times its people."""

        def scaled(table: Table, has_sums: bool) -> Table:
            columns = {f: c * times if has_sums and not is_key(c) else c for f, c in table.columns.items()}
            return Table(columns, table.tally * times)

        return dataclasses.replace(
            self,
            tables=[scaled(table, True) for table in self.tables],
            kept_rows=scaled(self.kept_rows, False),
            real=False,
            _remembered={},
        )

    def table(self, need: Need) -> Table:
        covering = [table for table in self.tables if all(field in table.columns for field in need)]
        smallest = min(covering, key=len)
        if list(smallest.columns) == list(need):
            return smallest
        table = smallest.add_up(need)
        if 10 * len(table) < len(smallest):
            self.tables.append(table)  # Narrower needs are served from it in turn.
        return table


def count(
    schema: ContextSchema,
    needs: Iterable[Need],
    kept: Sequence[Field],
    read: Reader,
    limits: Limits,
    on_rows: Callable[[int], None],
) -> Summaries:
    """Count a table for each need, and keep the fields in `kept` row by row."""
    widest = _widest(needs)
    encoder = Encoder(schema, [*(field for need in widest for field in need), *kept], read, limits)
    parts: list[list[Table]] = [[] for _ in widest]
    kept_parts: list[Table] = []
    rows = everyone = 0
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as threads:
        for piece in _at_least_one(read(encoder.columns()), encoder.columns()):
            encoded = EncodedPiece(by_decision(piece, schema), encoder, threads)
            for need, tables in zip(widest, parts, strict=True):
                _add(tables, _summed(encoded, need))
            if kept or not kept_parts:
                kept_parts.append(Table({field: encoded.fields[field] for field in kept}, encoded.tally))
            rows, everyone = rows + piece.size, everyone + encoded.people
            on_rows(rows)
    if everyone > MOST_PEOPLE:
        raise ProblemError(
            "invalid_count", f"The counts add up to more than {MOST_PEOPLE:,}.", column=schema.people_column
        )
    meanings = encoder.settle()
    tables = [_with_final_codes(stack(tables), meanings).add_up() for tables in parts]
    weightless = everyone - int(people(tables[0].tally).sum())
    return Summaries(tables, _with_final_codes(stack(kept_parts), meanings), meanings, rows, everyone, weightless)


def _widest(needs: Iterable[Need]) -> list[Need]:
    """A table also serves every need whose fields it has."""
    widest: dict[frozenset[Field], Need] = {}
    for need in sorted(dict.fromkeys(needs), key=len, reverse=True):
        if not any(fields.issuperset(need) for fields in widest):
            widest[frozenset(need)] = need
    return list(widest.values())


def _at_least_one(pieces: Iterable[Piece], columns: list[str]) -> Iterable[Piece]:
    """With no rows at all, an empty piece gives the tables their columns."""
    piece = None
    for piece in pieces:
        yield piece
    if piece is None:
        yield Piece(dict.fromkeys(columns, pa.array([], pa.string())), dict.fromkeys(columns, Notation()), 0, [])


def _summed(encoded: EncodedPiece, need: Need) -> Table:
    columns = {field: encoded.fields[field] for field in need}
    sums = {
        f: zero_where_undefined(values) * weight(encoded.tally) for f, values in columns.items() if not is_key(values)
    }
    rows = Table(columns | sums, encoded.tally)
    # With more possible cells than rows, a piece hardly shrinks by itself, and waits to be added up with others.
    possible = math.prod(radix_of(values) for values in columns.values() if is_key(values))
    return rows.add_up() if possible <= len(rows) else rows


def _add(tables: list[Table], table: Table) -> None:
    tables.append(table)
    if sum(map(len, tables[1:])) > max(len(tables[0]), 2**20):
        tables[:] = [stack(tables).add_up()]


def _with_final_codes(table: Table, meanings: Meanings) -> Table:
    codes = meanings.final_codes
    columns = {f: codes[f].take(column) if f in codes else column for f, column in table.columns.items()}
    return Table(columns, table.tally)
