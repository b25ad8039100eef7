"""One pass over the rows makes every summary that the measurements need."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evenhand.cells.notation import Notation
from evenhand.core.counting.distinct_rows import as_distinct_rows
from evenhand.core.counting.encode import EncodedPiece, Encoder, Meanings
from evenhand.core.counting.outcomes import by_decision
from evenhand.core.counting.pieces import Piece, Reader
from evenhand.core.counting.summaries import Passes, Rows, Summary, Tally, can_give, widest
from evenhand.core.tables import MOST_PEOPLE, Table, is_key, people
from evenhand.errors import ProblemError

T = TypeVar("T")
MOST_THREADS = 4


@dataclasses.dataclass(frozen=True)
class Summaries:
    tables: list[Table]
    kept_rows: Table
    # Goes through the rows that `Passes` asked for, a piece at a time.
    pieces: Callable[[], Iterable[Table]]
    meanings: Meanings
    rows: int
    people: int
    weightless: int
    # The same rows under the baseline's spec, for the metrics whose change cannot be paired.
    of_baseline: "Summaries | None" = None
    # In a window, a group that a spec names may be absent.
    windowed: bool = False
    # Above 1 in the result of `repeated`, whose counts need not be whole numbers.
    times: float = 1.0
    _remembered: dict[Hashable, Any] = dataclasses.field(default_factory=dict)
    _of_rows: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    @property
    def real(self) -> bool:
        return self.times == 1

    def remember(self, key: Hashable, make: Callable[[], T], of_rows: bool = False) -> T:
        """For work that measurements share. What is made `of_rows`, from `pieces`, outlives `repeated`."""
        known = self._of_rows if of_rows else self._remembered
        if key not in known:
            known[key] = make()
        return known[key]  # type: ignore[no-any-return]

    def repeated(self, times: float) -> "Summaries":
        """As if each row stood for so many times its people."""

        def scaled(table: Table, has_sums: bool) -> Table:
            columns = {f: c * times if has_sums and not is_key(c) else c for f, c in table.columns.items()}
            return Table(columns, table.tally * times)

        return dataclasses.replace(
            self,
            tables=[scaled(table, True) for table in self.tables],
            kept_rows=scaled(self.kept_rows, False),
            of_baseline=self.of_baseline and self.of_baseline.repeated(times),
            times=times,
            _remembered={},
        )

    def table(self, need: Sequence[Hashable]) -> Table:
        covering = [table for table in self.tables if can_give(table.columns, need)]
        smallest = min(covering, key=len)
        if list(smallest.columns) == list(need):
            return smallest
        table = smallest.add_up(need)
        if 10 * len(table) < len(smallest):
            self.tables.append(table)  # Later requests for fewer columns can start from this smaller table.
        return table


def summarise(wanted: Sequence[Summary], encoder: Encoder, read: Reader, on_rows: Callable[[int], None]) -> Summaries:
    """The one pass. All who keep rows share one table of them, so that their rows line up."""
    kept, passes = (
        kind(tuple(dict.fromkeys(field for one in wanted if isinstance(one, kind) for field in one.fields)))
        for kind in (Rows, Passes)
    )
    tallies = widest(one for one in wanted if isinstance(one, Tally))
    parts: dict[Summary, list[Table]] = {one: [] for one in tallies}
    parts |= {one: [] for one in (kept, passes) if one.fields}
    rows = everyone = counted = 0
    for size, encoded in _encoded(encoder, read, encoder.reads_only_categories and len(parts) == len(tallies)):
        table = Table(encoded.fields, encoded.tally)
        for summary, so_far in parts.items():
            so_far[:] = summary.merge([*so_far, summary.take(table)], last=False)
        rows, everyone, counted = rows + size, everyone + encoded.people, counted + len(table)
        on_rows(rows)
    if everyone > MOST_PEOPLE:
        detail = f"The counts add up to more than {MOST_PEOPLE:,}."
        raise ProblemError("invalid_count", detail, column=encoder.schema.people_column)
    meanings = encoder.settle()
    made = {
        one: one.merge([_with_final_codes(part, meanings) for part in parts.pop(one)], last=True) for one in list(parts)
    }

    def pieces() -> Iterable[Table]:
        if sum(map(len, made[passes])) == counted:
            return made[passes]
        return (_with_final_codes(Table(one.fields, one.tally), meanings) for _, one in _encoded(encoder, read))

    tables, (kept_rows,) = [made[one][0] for one in tallies], made.get(kept, [Table({}, np.zeros((1, 0)))])
    return Summaries(
        tables, kept_rows, pieces, meanings, rows, everyone, everyone - round(people(tables[0].tally).sum())
    )


def _encoded(encoder: Encoder, read: Reader, by_distinct_rows: bool = False) -> Iterator[tuple[int, EncodedPiece]]:
    cores, pieces = min(pa.cpu_count(), MOST_THREADS), _at_least_one(read(encoder.columns()), encoder.columns())
    with ThreadPoolExecutor(cores) as threads:
        sized = as_distinct_rows(pieces, threads, cores) if by_distinct_rows else ((one.size, one) for one in pieces)
        for size, piece in sized:
            yield size, EncodedPiece(by_decision(piece, encoder.schema), encoder, threads)


def _at_least_one(pieces: Iterable[Piece], columns: list[str]) -> Iterable[Piece]:
    """With no rows at all, an empty piece gives the tables their columns."""
    piece = None
    for piece in pieces:
        yield piece
    if piece is None:
        yield Piece(dict.fromkeys(columns, pa.array([], pa.string())), dict.fromkeys(columns, Notation()), 0, [])


def _with_final_codes(table: Table, meanings: Meanings) -> Table:
    codes = meanings.final_codes
    columns = {f: codes[f].take(column) if f in codes else column for f, column in table.columns.items()}
    return Table(columns, table.tally)
