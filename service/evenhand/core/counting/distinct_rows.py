"""A shortcut for rows that hold only categories: each different row is encoded once, with how often it occurs."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evenhand.cells.text import among, as_text, flags
from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.pieces import Piece
from evenhand.errors import ProblemError

# The shortcut pays if the piece has this many rows for each combination that its values could make.
ROWS_FOR_A_COMBINATION = 8
SAMPLED_ROWS = 2**11
FEWEST_ROWS = 2**15


@dataclass(frozen=True, kw_only=True)
class DistinctRows(Piece):
    """Each row stands for `repeats` rows of `whole`."""

    repeats: Floats
    whole: Piece

    def fault(self, code: str, column: str, wrong: Flags, complaint: str) -> ProblemError:
        in_whole = among(as_text(self.whole.cells[column]), as_text(self.cells[column].filter(wrong)))
        return self.whole.fault(code, column, flags(in_whole), complaint)


def as_distinct_rows(pieces: Iterable[Piece], threads: Executor, ahead: int) -> Iterator[tuple[int, Piece]]:
    """Each piece's number of rows and its distinct rows, in order. Threads work on the next pieces meanwhile."""
    begun: deque[tuple[int, Future[Piece]]] = deque()
    for piece in pieces:
        begun.append((piece.size, threads.submit(_distinct_rows, piece)))
        if len(begun) > ahead:
            size, work = begun.popleft()
            yield size, work.result()
    yield from ((size, work.result()) for size, work in begun)


def _distinct_rows(piece: Piece) -> Piece:
    """The piece itself, if too few of its rows would be alike."""
    columns = list(piece.cells.values())
    if piece.size < FEWEST_ROWS or ROWS_FOR_A_COMBINATION * math.prod(map(_kinds, columns)) > piece.size:
        return piece
    coded = all(pa.types.is_dictionary(cells.type) for cells in columns)
    distinct, repeats = _by_codes(columns) if coded else _by_values(columns)
    cells = dict(zip(piece.cells, distinct, strict=True))
    return DistinctRows(cells, piece.notations, len(repeats), piece.origins, repeats=repeats.astype(float), whole=piece)


def _kinds(cells: pa.Array) -> int:
    """About how many different values a column has."""
    if pa.types.is_dictionary(cells.type):
        return len(cells.dictionary) + bool(cells.null_count)
    return len(cells[:SAMPLED_ROWS].unique())


def _by_values(columns: list[pa.Array]) -> tuple[list[pa.Array], Ints]:
    names = [str(place) for place in range(len(columns))]
    grouped = pa.table(columns, names).group_by(names, use_threads=False).aggregate([([], "count_all")])
    return [grouped[name].combine_chunks() for name in names], grouped["count_all"].to_numpy()


def _by_codes(columns: list[pa.Array]) -> tuple[list[pa.Array], Ints]:
    """Three times as quick as grouping by value. An empty cell gets the code after its dictionary's last."""
    sizes = list(map(_kinds, columns))
    combination = np.zeros(len(columns[0]), np.int32)
    for cells, size in zip(columns, sizes, strict=True):
        codes = cells.indices.cast(pa.int32())
        combination *= size
        combination += (codes.fill_null(size - 1) if codes.null_count else codes).to_numpy()
    repeats = np.bincount(combination)
    places = np.unravel_index(np.flatnonzero(repeats), sizes)
    distinct = [
        cells.dictionary.take(pa.array(at, mask=at == len(cells.dictionary)))
        for cells, at in zip(columns, places, strict=True)
    ]
    return distinct, repeats[repeats > 0]
