"""What is done to every table, whatever its format: name the columns, and drop what is not data."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evenhand.cells.nested import holds_nested, paths_in, reach, split_path
from evenhand.cells.text import flags, name_key, spell, trim
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.ingest.footer import without_footer
from evenhand.ingest.problems import cell_too_long, duplicate_column, too_many_columns
from evenhand.limits import Limits
from evenhand.schemas.batch import Layout, ReadOptions, split_record

LONGEST_NAME = 1000
# So many nested values become columns of their own. A spec can still name any other by its path.
MOST_INNER_COLUMNS = 200
SAMPLED_ROWS = 1000


def tidy(tables: Iterable[pa.Table], options: ReadOptions, limits: Limits, layout: Layout) -> Iterator[pa.Table]:
    tables = (table for table in tables if table.num_columns)
    tables = filter(len, map(_without_empty_rows, tables))
    if (opening := next(tables, None)) is None:
        return
    inner = _inner_columns(opening, options, limits)
    places = _places([*opening.column_names, *(path for paths in inner.values() for path in paths)], options, limits)
    tables, rows = chain(iter([opening]), tables), 0
    del opening
    # The other formats come from programs, which put nothing below a table.
    if layout.format in ("csv", "xlsx") or options.footer_rows:
        tables = without_footer(tables, options, layout)
    for table in (_with_inner_columns(table, inner) for table in tables):
        for name, (first, *repeats) in places.items():
            _check_cells(name, table[first], [table[place] for place in repeats], rows, limits)
        rows += len(table)
        if len(table):
            yield pa.Table.from_arrays([table[first] for first, *_ in places.values()], list(places))


def _inner_columns(opening: pa.Table, options: ReadOptions, limits: Limits) -> dict[int, dict[str, str]]:
    """The members of objects become columns too. For the place of each column of objects: their names and paths."""
    names, inner = [name.strip() for name in opening.column_names], dict[int, dict[str, str]]()
    taken, room = set(map(name_key, names)), min(MOST_INNER_COLUMNS, limits.max_columns - len(names))
    if options.columns:
        wanted = [split_path(path, names) for path in split_record(options.columns)]
        found = [(names.index(name), path) for name, path in filter(None, wanted)]
    else:
        samples = enumerate(_decoded(cells[:SAMPLED_ROWS]).combine_chunks() for cells in opening.columns)
        found = [(at, path) for at, cells in samples if names[at] and holds_nested(cells) for path in paths_in(cells)]
    for place, path in found:
        if name_key(name := f"{names[place]}.{path}") not in taken and len(name) <= LONGEST_NAME and room > 0:
            inner.setdefault(place, {})[name], room = path, room - 1
            taken.add(name_key(name))
    return inner


def _with_inner_columns(table: pa.Table, inner: dict[int, dict[str, str]]) -> pa.Table:
    for place, paths in inner.items():
        found = reach(table[place].combine_chunks(), paths.values())
        for name, path in paths.items():
            table = table.append_column(name, found.get(path, pa.nulls(len(table), pa.string())))
    return table


def _places(names: list[str], options: ReadOptions, limits: Limits) -> dict[str, list[int]]:
    """Where each column that is kept occurs."""
    if len(names) > limits.max_columns:
        raise too_many_columns(limits)
    spelled: dict[str, str] = {}
    places: dict[str, list[int]] = {}
    for place, given in enumerate(names):
        name = given.strip().strip("\ufeff") or f"(column {place + 1})"
        if len(name) > LONGEST_NAME:
            detail = f"The name of column {place + 1} is over {LONGEST_NAME:,} characters. Check `header_row`."
            raise ProblemError("header_not_found", detail)
        places.setdefault(spelled.setdefault(name_key(name), name), []).append(place)
    if not options.columns:
        return places
    wanted = {name_key(name): name for name in split_record(options.columns) if name.strip()}
    for key, name in wanted.items():
        if key not in spelled:
            detail = f"`columns` names {quote(name)}, but the file has {quote_some(places, 30)}."
            raise ProblemError("unknown_column", detail, column=name)
    return {name: found for name, found in places.items() if name_key(name) in wanted}


def _without_empty_rows(table: pa.Table) -> pa.Table:
    if any(pa.types.is_integer(cells.type) and not cells.null_count for cells in table.columns):
        return table
    empty = np.flatnonzero(_is_empty(table[0]))
    for cells in table.columns[1:]:
        if len(empty):
            empty = empty[_is_empty(cells.take(empty))]
    return table.take(np.delete(np.arange(len(table)), empty)) if len(empty) else table


def _is_empty(cells: pa.ChunkedArray) -> NDArray[np.bool_]:
    if (values := _values(cells)).type == pa.string() and _may_hold_a_blank(values):
        cells = trim(_decoded(cells))
    return flags(pc.is_null(cells, nan_is_null=True))


def _may_hold_a_blank(texts: pa.ChunkedArray) -> bool:
    """No text is blank if all start with a printable ASCII character, which is far quicker to tell than trimming."""
    ends = pc.min_max(texts).as_py()
    return ends["min"] is not None and not "!" <= ends["min"] <= ends["max"] < "\x7f"


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(pa.string()) if pa.types.is_dictionary(cells.type) else cells


def _values(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells; or, where they are coded, the texts that the codes stand for."""
    if not pa.types.is_dictionary(cells.type):
        return cells
    return pa.chunked_array([chunk.dictionary for chunk in cells.chunks], pa.string())


def _check_cells(name: str, cells: pa.ChunkedArray, repeats: list[pa.ChunkedArray], above: int, limits: Limits) -> None:
    values = _values(cells)
    may_be_long = values.type == pa.string() and values.nbytes > limits.max_cell_bytes
    if may_be_long and (pc.max(pc.binary_length(values)).as_py() or 0) > limits.max_cell_bytes:
        raise cell_too_long(limits, name)
    for repeat in repeats:
        if repeat.equals(cells):
            continue
        try:
            first, second = (spell(column.combine_chunks()).fill_null("") for column in (cells, repeat))
        except pa.ArrowException:
            raise duplicate_column(name) from None
        if (differs := flags(pc.not_equal(first, second))).any():
            raise duplicate_column(name, above + int(np.argmax(differs)) + 1)
