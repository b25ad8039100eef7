"""From what a caller holds to a file that can be sent."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.cells.nested import split_path
from evenhand.cells.notation import plain_numbers
from evenhand.cells.text import name_key
from evenhand.client.paths import one_file
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.limits import Limits
from evenhand.schemas.batch import Column, Kind, ReadOptions
from evenhand.schemas.spec import Spec

_PACKED = pa.ipc.IpcWriteOptions(compression="lz4")
# The service applies its own limits, to what is sent.
_NO_LIMITS = Limits(max_upload_bytes=2**60, max_columns=10**6, max_cell_bytes=2**24)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


class Part(NamedTuple):
    """One of an audit's inputs, with the columns to take from it."""

    data: Any
    kind: Kind
    table: str | None
    wanted: list[str]
    partly: bool


def parts_of(data: Any, labels: Any, attributes: Mapping[str, Any] | None, spec: Spec) -> list[Part]:
    schema, further = spec.context_schema, []
    if labels is not None:
        if not (schema.id and schema.label):
            raise ProblemError("missing_input", "Labels are joined by `id` to give the `label`. Declare both.")
        further.append(Part(labels, "labels", None, [schema.id, schema.label.column], False))
    if attributes is not None and not isinstance(attributes, Mapping):
        raise TypeError('Give each table of attributes under a name, as in attributes={"customers": table}.')
    for name, table in (attributes or {}).items():
        if not schema.person:
            raise ProblemError("missing_input", "A table of attributes is joined on `person`. Declare that column.")
        further.append(Part(table, "attributes", name, [schema.person, *spec.columns()], True))
    key = [name for name in (schema.person or schema.id,) if name and further]
    return [Part(data, "predictions", None, [*key, *spec.columns()], bool(further)), *further]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_file(data: Any, wanted: Sequence[str] | None, scratch: Path, partly: bool = False) -> Path:
    """Writes the named columns of a table in memory to a file. A file that is given is used whole."""
    return one_file(Path(data), scratch) if is_path(data) else _write_frame(data, wanted, scratch, partly)


def _write_frame(data: Any, wanted: Sequence[str] | None, scratch: Path, partly: bool) -> Path:
    """A pandas frame, anything that Arrow can read, a dict of columns or a list of rows."""
    columns = _columns(data)
    kept = [columns[at] for at in _places([name for name, _ in columns], wanted, partly)]
    arrays = [_cells(cells) for _, cells in kept]
    for (name, _), cells in zip(kept, arrays, strict=True):
        if len(cells) != len(arrays[0]):
            detail = f"Column {quote(name)} has {len(cells)} values, but {quote(kept[0][0])} has {len(arrays[0])}."
            raise ProblemError("ragged_rows", detail, column=name)
    table = pa.Table.from_arrays(arrays, [name for name, _ in kept])
    with pa.ipc.new_file(target := str(scratch / "frame.arrow"), table.schema, options=_PACKED) as writer:
        writer.write_table(table.unify_dictionaries(), max_chunksize=2**17)
    return Path(target)


def cut_down(path: Path, spec: Spec, options: ReadOptions, scratch: Path, wanted: list[str], partly: bool) -> Path:
    """The file with only the spec's columns. It is read here as the service would read it, so the rest never leave."""
    from evenhand.ingest.convert import convert

    converted = convert(path, scratch, options, _NO_LIMITS)
    kept = [converted.columns[at] for at in _places([column.name for column in converted.columns], wanted, partly)]
    _require_clear_numbers(kept, spec)
    target, names = scratch / "kept.parquet", [column.name for column in kept]
    with (
        pq.ParquetFile(converted.path) as file,
        pq.ParquetWriter(target, pa.schema(map(file.schema_arrow.field, names))) as writer,
    ):
        for part in file.iter_batches(columns=names):
            cells = [plain_numbers(part[c.name], c.decimal) if c.decimal in (".", ",") else part[c.name] for c in kept]
            writer.write_table(pa.Table.from_arrays(cells, schema=writer.schema))
    return target


def _require_clear_numbers(columns: list[Column], spec: Spec) -> None:
    """The service could not tell: what makes a number ambiguous may be in the columns that stay behind."""
    schema = spec.context_schema
    categories = [part.column for part in (*schema.protected, *schema.contexts) if not part.bins]
    categories += [name for adjustment in schema.adjustments for name in adjustment.categories]
    others = (schema.decision.column if schema.decision else None, schema.id, schema.person, schema.time)
    read_as_text = {name_key(name) for name in (*categories, *others) if name}
    for column in columns:
        if column.decimal == "ambiguous" and name_key(column.name) not in read_as_text:
            detail = f"Column {quote(column.name)} does not show which mark is decimal. Give `decimal` as , or ."
            raise ProblemError("ambiguous_number", detail, column=column.name)


def _columns(data: Any) -> list[tuple[str, Any]]:
    if hasattr(data, "reset_index") and hasattr(data, "columns"):
        levels = [(name, data.index.get_level_values(name)) for name in data.index.names if name and name not in data]
        return [(str(name), cells) for name, cells in (*levels, *data.items())]
    if isinstance(data, Mapping):
        return _in_step(data)
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        if not data:
            raise ProblemError("empty_file", "The list has no rows.")
        names = dict.fromkeys(name for row in data for name in row)
        return [(str(name), [row.get(name) for row in data]) for name in names]
    if hasattr(data, "__arrow_c_stream__") and getattr(data, "ndim", 2) == 2:
        table = data if isinstance(data, pa.Table) else pa.table(data)
        return list(zip(table.column_names, table.columns, strict=True))
    raise TypeError(f"Give a pandas or Arrow table, a list of rows or a path, not {type(data).__name__}.")


def _in_step(columns: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    """Columns are joined by position, so those that have an index, as dicts and series do, must have the same one."""
    found: list[tuple[str, Any]] = []
    index: list[Any] | None = None
    for name, cells in columns.items():
        if isinstance(cells, str | bytes | set) or not hasattr(cells, "__len__"):
            raise TypeError(f"Give a list of values for column {quote(name)}, not {type(cells).__name__}.")
        if hasattr(cells, "keys"):
            keys = list(cells.keys())
            if (index := index or keys) != keys:
                detail = (
                    f"Column {quote(name)} has another index than those before it. Give a DataFrame to join the "
                    "columns by index, or lists to join them by position."
                )
                raise ProblemError("ragged_rows", detail, column=str(name))
        elif getattr(cells, "shape", ())[1:] == (1,):  # Keras returns its predictions as one column.
            cells = cells[:, 0]
        found.append((str(name), list(cells.values()) if isinstance(cells, Mapping) else cells))
    return found


def _cells(cells: Any) -> pa.ChunkedArray | pa.Array:
    if isinstance(cells, pa.ChunkedArray | pa.Array):
        return cells
    with suppress(pa.ArrowException, OverflowError):
        typed = pa.array(cells, from_pandas=True)
        if not isinstance(getattr(typed.type, "value_type", typed.type), pa.BaseExtensionType):
            return typed
    import pandas as pd

    # A column of mixed types, or of pandas' intervals or periods, reads as it would in a CSV file.
    return pa.array([None if pd.isna(cell) is True else str(cell) for cell in cells], pa.string())


def _places(names: list[str], wanted: Sequence[str] | None, partly: bool) -> list[int]:
    keys, kept = [name_key(name) for name in names], set[str]()
    for name in names if wanted is None else wanted:
        holder, _ = (name, "") if name_key(name) in keys else split_path(name, names) or (None, "")
        # Where tables are joined, each has only some of the columns, but must have the first, which is their key.
        if holder is None and partly and kept:
            continue
        if holder is None:
            detail = f"The data has no column {quote(name)}. Name one of its columns: {quote_some(names, 30)}."
            raise ProblemError("unknown_column", detail, column=name)
        kept.add(name_key(holder))
    return [at for at, key in enumerate(keys) if key in kept]
