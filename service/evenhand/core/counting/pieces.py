"""Batches as the engine reads them: a bounded piece at a time, each row knowing where it came from."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from evenhand.cells.notation import Notation, plain_numbers
from evenhand.cells.text import as_text, is_text, name_key
from evenhand.core.arrays import Flags, Ints
from evenhand.errors import ProblemError, quote, quote_some, shorten
from evenhand.schemas.batch import Unusable

PIECE_ROWS = 2**18
PIECE_CELLS = 2**23


@dataclass(frozen=True)
class Source:
    """A batch. `read` yields the named columns, in tables of any length."""

    id: str | None
    rows: int
    columns: Mapping[str, Notation]
    read: Callable[[list[str]], Iterable[pa.Table]]
    # Predictions, labels, or the attributes of `table`.
    kind: str = "predictions"
    # Batches with the same digest hold the same cells.
    digest: str = ""
    model_version: str | None = None
    table: str | None = None
    # Whether each row has its time of arrival, in the column ARRIVAL.
    sealed: bool = False


class Origin(NamedTuple):
    start: int
    batch_id: str | None
    first_row: int


@dataclass(frozen=True)
class Piece:
    cells: dict[str, pa.Array]
    notations: dict[str, Notation]
    size: int
    origins: list[Origin]
    kept: Ints | None = None

    def where(self, keep: Flags) -> Self:
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def take(self, places: Ints) -> Self:
        cells = {name: column.take(places) for name, column in self.cells.items()}
        return replace(self, cells=cells, size=len(places), kept=places if self.kept is None else self.kept[places])

    def fault(self, code: str, column: str, wrong: Flags, complaint: str) -> ProblemError:
        """The error for the first wrong cell. `complaint` goes on from "… holds 'x', "."""
        index = int(np.argmax(wrong))
        text = as_text(self.cells[column].slice(index, 1))[0].as_py() or ""
        place = index if self.kept is None else int(self.kept[index])
        origin = self.origins[bisect_right(self.origins, place, key=lambda origin: origin.start) - 1]
        row = origin.first_row + place - origin.start + 1
        detail = f"Row {row} of column {quote(column)} holds {quote(text) if text else 'nothing'}, {complaint}"
        return ProblemError(code, detail, column=column, row=row, value=shorten(text), batch_id=origin.batch_id)


Reader = Callable[[Sequence[str]], Iterator[Piece]]


def match_columns(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """The batch's name for each wanted column that it has."""
    by_key = {name_key(name): name for name in present}
    return {name: by_key[name_key(name)] for name in wanted if name_key(name) in by_key}


def require_columns(wanted: Sequence[str], present: Iterable[str], batch_id: str | None) -> None:
    present = list(present)
    found = match_columns(wanted, present)
    for name in wanted:
        if name not in found:
            holder = f"Batch {batch_id}" if batch_id else "The data"
            detail = f"{holder} has no column {quote(name)}. Name one of its columns: {quote_some(present, 30)}."
            raise ProblemError("unknown_column", detail, column=name, batch_id=batch_id)


def unusable_column(name: str, holds: Unusable, batch_id: str | None = None) -> ProblemError:
    why = {
        "nested": f"lists or objects. Name one plain value in them by its path, such as {quote(name + '.0')}.",
        "bytes": "bytes that are not text. Send one plain value in each cell.",
        "formulas": "formulas that were never computed. Open the workbook, recalculate it and save it.",
    }
    return ProblemError(
        "unsupported_column", f"Column {quote(name)} holds {why[holds]}", column=name, batch_id=batch_id
    )


def read_pieces(sources: Sequence[Source], columns: Sequence[str]) -> Iterator[Piece]:
    """The rows in order. Small batches are joined, since each piece has a fixed cost."""
    columns = list(dict.fromkeys(columns))
    most = max(1, min(PIECE_ROWS, PIECE_CELLS // len(columns)))
    waiting: list[Piece] = []
    size = 0
    for piece in (piece for source in sources for piece in _slices(source, columns, most)):
        if waiting and (size + piece.size > most or not _alike(waiting[0], piece)):
            yield _join(waiting)
            waiting, size = [], 0
        waiting.append(piece)
        size += piece.size
    if waiting:
        yield _join(waiting)


def _slices(source: Source, columns: list[str], most: int) -> Iterator[Piece]:
    names = match_columns(columns, source.columns)
    notations = {column: source.columns[names[column]] if column in names else Notation() for column in columns}
    row = 0
    for table in source.read(list(dict.fromkeys(names.values())) or list(source.columns)[:1]):
        for part in table.to_batches(most):
            size = part.num_rows
            cells = {column: part[names[column]] if column in names else pa.nulls(size) for column in columns}
            if size:
                yield Piece(cells, notations, size, [Origin(0, source.id, row)])
            row += size


def _alike(first: Piece, second: Piece) -> bool:
    same_types = all(cells.type == second.cells[name].type for name, cells in first.cells.items())
    return same_types and first.notations == second.notations


def _join(pieces: list[Piece]) -> Piece:
    first = pieces[0]
    starts = list(accumulate((piece.size for piece in pieces), initial=0))
    origins = [piece.origins[0]._replace(start=start) for piece, start in zip(pieces, starts, strict=False)]
    cells = {name: _column([piece.cells[name] for piece in pieces], first.notations[name]) for name in first.cells}
    return Piece(cells, first.notations, starts[-1], origins)


def _column(parts: list[pa.Array], notation: Notation) -> pa.Array:
    cells = parts[0] if len(parts) == 1 else pa.concat_arrays(parts)
    if notation.decimal in (".", ","):
        return plain_numbers(as_text(cells), notation.decimal)
    return as_text(cells) if is_text(cells.type) or pa.types.is_null(cells.type) else cells
