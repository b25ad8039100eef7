"""JSON and JSON Lines as tables of text."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from evenhand.cells.text import name_key
from evenhand.errors import ProblemError
from evenhand.ingest.grids import in_chunks, read_grid
from evenhand.ingest.json_cursor import Cursor, LongList, LongObject, too_deep
from evenhand.ingest.json_shapes import LISTS, OBJECTS, SHAPES, as_list, as_row, is_payload, rows_of, rows_of_payload
from evenhand.ingest.problems import cell_too_long, duplicate_column, too_many_columns
from evenhand.ingest.tidy import LONGEST_NAME, tidy
from evenhand.limits import Limits
from evenhand.schemas.batch import ARRIVAL, Layout, ReadOptions, split_record


def read_json(text: TextIO, options: ReadOptions, limits: Limits, layout: Layout, scratch: Path) -> Iterator[pa.Table]:
    names = split_record(options.names) if options.names else None
    with tempfile.TemporaryFile(dir=scratch) as spool:
        cursor = Cursor(text, limits, spool)
        document, documents = _peeked(cursor.documents())
        is_row = isinstance(document, dict) and not any(isinstance(cell, LISTS + OBJECTS) for cell in document.values())
        in_lines = not isinstance(document, Iterator) and (is_row or cursor.peek())
        layout.format = "jsonl" if in_lines else "json"
        whole = rows_of(document, names) if isinstance(document, OBJECTS) and not in_lines else document
        first, rows = _peeked(documents if in_lines else iter(whole))
        if isinstance(first, list) and not (first and isinstance(first[0], dict)):
            cells = ([_cell(cell, limits) for cell in as_list(row)] for row in rows)
            yield from _in_whole_characters(read_grid(cells, options, limits, layout))
        else:
            if isinstance(first, list):  # The file is a list of pages, each a list of rows.
                rows = chain.from_iterable(map(as_list, rows))
            elif (in_lines or not isinstance(document, OBJECTS)) and is_payload(first):
                rows = chain.from_iterable(rows_of_payload(line, names) for line in rows)
            yield from read_rows(rows, limits, scratch)
        if cursor.peek():
            raise ProblemError("invalid_json", f"There is more after the table. {SHAPES}")


def read_rows(rows: Iterable[Any], limits: Limits, scratch: Path) -> Iterator[pa.Table]:
    return _in_whole_characters(_widened(_from_objects(rows, limits), scratch))


def check_rows(rows: list[dict[str, Any]], limits: Limits) -> str:
    """Refuses rows that could not be stored. Returns them as JSON."""
    try:
        text = json.dumps(rows, separators=(",", ":"))
    except RecursionError:
        raise too_deep(limits) from None
    names = {name for row in rows for name in row}
    keys = {name_key(name) for name in names if 0 < len(name.strip()) <= LONGEST_NAME}
    if ARRIVAL in keys:
        raise ProblemError("duplicate_column", f"Evenhand adds the column {ARRIVAL} itself. Rename yours.")
    if len(keys) >= limits.max_columns:
        raise too_many_columns(limits)
    is_flat = not any(isinstance(value, list | dict) for row in rows for value in row.values())
    # Reading them as a table costs more than the rest of a request, so plain rows are spared it.
    if not (is_flat and len(keys) == len(names) and len(text) <= limits.max_cell_bytes and "\\ud" not in text):
        for table in _in_whole_characters(_from_objects(rows, limits)):
            list(tidy([table], ReadOptions(), limits, Layout(format="json")))
    return text


def _in_whole_characters(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    try:
        yield from tables
    except UnicodeEncodeError:
        raise ProblemError("invalid_json", "The JSON has half of a surrogate pair, which is no character.") from None


def _from_objects(rows: Iterable[Any], limits: Limits) -> Iterator[pa.Table]:
    """Each table has the columns seen so far: Spark leaves a row's nulls out."""
    spellings: dict[str, dict[Any, None]] = {}
    before = 0
    for chunk in in_chunks(map(as_row, rows), len):
        for name in dict.fromkeys(chain.from_iterable(chunk)):
            spellings.setdefault(name_key(str(name)), {})[name] = None
        if len(spellings) > limits.max_columns:
            raise too_many_columns(limits)
        columns = {str(next(iter(names))): _gathered(chunk, list(names), before) for names in spellings.values()}
        yield pa.table({name: _column(cells, limits) for name, cells in columns.items()})
        before += len(chunk)


def _gathered(rows: list[dict[Any, Any]], spellings: list[Any], before: int) -> list[Any]:
    if len(spellings) == 1:
        name = spellings[0]
        return [row.get(name) for row in rows]
    cells = []
    for number, row in enumerate(rows, before + 1):
        given = [row[name] for name in spellings if name in row] or [None]
        if any(value != given[0] for value in given):
            raise duplicate_column(spellings[0], number)
        cells.append(given[0])
    return cells


def _widened(tables: Iterator[pa.Table], scratch: Path) -> Iterator[pa.Table]:
    """Gives every table the columns of the last, which has all that any row named. The others wait on disk for it."""
    first = list(islice(tables, 2))
    if len(first) < 2:
        yield from first
        return
    tables = chain(first, tables)
    with tempfile.TemporaryFile(dir=scratch) as spool:
        names, count = [], 0
        for count, table in enumerate(tables, 1):  # noqa: B007
            with pa.ipc.new_stream(spool, table.schema) as writer:
                writer.write(table)
            names = table.column_names
        spool.seek(0)
        for _ in range(count):
            table = pa.ipc.open_stream(spool).read_all()
            absent = [pa.nulls(len(table), pa.string())] * (len(names) - table.num_columns)
            yield pa.Table.from_arrays([*table.columns, *absent], names)


def _column(cells: list[Any], limits: Limits) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except pa.ArrowException:
        return pa.array([_cell(cell, limits) for cell in cells], pa.string())


def _cell(value: Any, limits: Limits) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if type(value) is int or (type(value) is float and not math.isinf(value)):
        return None if value != value else repr(value)
    return json.dumps(_with_numbers_as_text(value, limits, 0), ensure_ascii=False)


def _with_numbers_as_text(value: Any, limits: Limits, depth: int) -> Any:
    """A request's inline rows are so stored as the same rows in a file are."""
    if isinstance(value, LongList | LongObject):
        raise cell_too_long(limits)
    if not isinstance(value, list | dict):
        return _cell(value, limits) if depth and type(value) in (int, float) else value
    if depth >= limits.max_nesting:
        raise too_deep(limits)
    if isinstance(value, list):
        return [_with_numbers_as_text(item, limits, depth + 1) for item in value]
    return {name: _with_numbers_as_text(item, limits, depth + 1) for name, item in value.items()}


def _peeked(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    first = list(islice(items, 1))
    return (first[0] if first else None), chain(first, items)
