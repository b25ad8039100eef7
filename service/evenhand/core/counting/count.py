"""One pass over the rows makes every summary that the measurements need."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evenhand.cells.notation import Notation
from evenhand.core.counting.encode import EncodedPiece, Encoder, Meanings
from evenhand.core.counting.outcomes import by_decision
from evenhand.core.counting.pieces import Piece, Reader
from evenhand.core.counting.summaries import Rows, Summary, Tally, widest
from evenhand.core.tables import MOST_PEOPLE, Table, is_key, people, stack
from evenhand.errors import ProblemError

T = TypeVar("T")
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
    # False for the result of `repeated`. Its counts need not be whole numbers, so its people cannot be shuffled.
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

    def table(self, need: Sequence[Hashable]) -> Table:
        covering = [table for table in self.tables if all(field in table.columns for field in need)]
        smallest = min(covering, key=len)
        if list(smallest.columns) == list(need):
            return smallest
        table = smallest.add_up(need)
        if 10 * len(table) < len(smallest):
            self.tables.append(table)  # Later requests for fewer columns can start from this smaller table.
        return table


def summarise(wanted: Sequence[Summary], encoder: Encoder, read: Reader, on_rows: Callable[[int], None]) -> Summaries:
    """The one pass. All who keep rows share one table of them, so that their rows line up."""
    kept = Rows(tuple(dict.fromkeys(field for one in wanted if isinstance(one, Rows) for field in one.fields)))
    tallies = widest(one for one in wanted if isinstance(one, Tally))
    parts: dict[Summary, list[Table]] = {one: [] for one in tallies}
    if kept.fields:
        parts[kept] = []
    rows = everyone = 0
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as threads:
        for piece in _at_least_one(read(encoder.columns()), encoder.columns()):
            encoded = EncodedPiece(by_decision(piece, encoder.schema), encoder, threads)
            table = Table(encoded.fields, encoded.tally)
            for summary, so_far in parts.items():
                so_far[:] = summary.merge([*so_far, summary.take(table)], last=False)
            rows, everyone = rows + piece.size, everyone + encoded.people
            on_rows(rows)
    if everyone > MOST_PEOPLE:
        detail = f"The counts add up to more than {MOST_PEOPLE:,}."
        raise ProblemError("invalid_count", detail, column=encoder.schema.people_column)
    meanings = encoder.settle()
    made = {one: one.merge([_with_final_codes(stack(parts.pop(one)), meanings)], last=True)[0] for one in list(parts)}
    kept_rows = made.pop(kept, Table({}, np.zeros((1, 0))))
    weightless = everyone - int(people(made[tallies[0]].tally).sum())
    return Summaries(list(made.values()), kept_rows, meanings, rows, everyone, weightless)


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
