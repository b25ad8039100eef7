"""Tables that arrive as Python rows of cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import pyarrow as pa

from evenhand.errors import ProblemError
from evenhand.ingest.header import ROWS_LOOKED_AT, Row, find_header, without_repeats
from evenhand.ingest.problems import too_many_columns
from evenhand.limits import Limits
from evenhand.schemas.batch import Layout, ReadOptions

T = TypeVar("T")
CHUNK_CELLS = 2**17
CHUNK_ROWS = 2**13


def in_chunks(rows: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    chunk, cells = [], 0
    for row in rows:
        chunk.append(row)
        cells += size(row)
        if cells >= CHUNK_CELLS or len(chunk) >= CHUNK_ROWS:
            yield chunk
            chunk, cells = [], 0
    if chunk:
        yield chunk


def read_grid(rows: Iterator[Row], options: ReadOptions, limits: Limits, layout: Layout) -> Iterator[pa.Table]:
    head = list(islice(rows, (options.header_row or 0) + ROWS_LOOKED_AT))
    if any(len(row) > limits.max_columns for row in head):
        raise too_many_columns(limits)
    header = find_header(head, options)
    layout.header_row, layout.label_rows = header.row, header.label_rows
    body = _even(filter(any, chain(head[header.rows_above :], rows)), len(header.names))
    columns = ([pa.array(cells, pa.string()) for cells in zip(*chunk, strict=True)] for chunk in in_chunks(body, len))
    yield from without_repeats((pa.Table.from_arrays(arrays, header.names) for arrays in columns), header)


def _even(rows: Iterator[Row], width: int) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise ProblemError("ragged_rows", f"Row {number} has {len(row)} cells, but {width} are named.", row=number)
        yield row
