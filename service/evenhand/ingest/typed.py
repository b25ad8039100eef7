"""Parquet and Arrow IPC."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from evenhand.cells.text import is_text
from evenhand.ingest.problems import too_large_unpacked, too_many_columns, unreadable
from evenhand.limits import Limits

CHUNK_CELLS = 2**20
# Text that is written out takes at least four bytes a cell, so a column that takes at most this many is coded.
CODE_BYTES = 2
FEWEST_CODED_ROWS = 2**15
SHORT_TEXT_BYTES = 64
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_STORABLE = (pa.null(), pa.bool_(), pa.float32(), pa.float64(), pa.string(), pa.large_string(), pa.binary())
_STORABLE_FAMILIES = (
    *(pa.types.is_integer, pa.types.is_timestamp, pa.types.is_date, pa.types.is_time, pa.types.is_duration),
    *(pa.types.is_large_binary, pa.types.is_fixed_size_binary),
)


def read_parquet(path: Path, limits: Limits) -> Iterator[pa.Table]:
    try:
        with open_parquet(path) as file:
            width = len(file.schema_arrow)
            if width > limits.max_columns:
                raise too_many_columns(limits)
            if file.metadata.num_rows * width > limits.max_upload_bytes:
                raise too_large_unpacked(limits)
            coded = _coded_texts(file)
        with open_parquet(path, coded) as file:
            parts = file.iter_batches(max(CHUNK_CELLS // max(width, 8), 1), use_threads=False)
            if (schema := parquet_schema(file)) != file.schema_arrow:
                parts = (part.cast(schema) for part in parts)
            yield from _tables(parts, limits, coded)
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise unreadable("Parquet") from None


def _coded_texts(file: pq.ParquetFile) -> list[str]:
    """The columns of text that a large file holds as a few values and their codes. They are never unpacked."""
    about, names = file.metadata, file.schema_arrow.names
    if about.num_rows < FEWEST_CODED_ROWS * max(about.num_row_groups, 1) or len(set(names)) < len(names):
        return []
    groups = [about.row_group(place) for place in range(about.num_row_groups)]
    texts = {field.name for field in file.schema_arrow if is_text(_without_codes(field.type))}
    return [
        column.path
        for place, column in enumerate(file.schema)
        if column.path == column.name and column.name in texts
        if all(_is_coded(group.column(place)) for group in groups)
    ]


def _is_coded(chunk: pq.ColumnChunkMetaData) -> bool:
    """Arrow cannot give codes for text in one of the delta encodings, which can be as small."""
    is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)
    return not is_delta and chunk.total_uncompressed_size <= CODE_BYTES * chunk.num_values


def _without_codes(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def open_parquet(path: Path, coded: Sequence[str] = ()) -> pq.ParquetFile:
    _load_pandas()
    # In nanoseconds, an INT96 time after the year 2262 would wrap round to another.
    return pq.ParquetFile(
        path, read_dictionary=coded, pre_buffer=False, buffer_size=2**16, coerce_int96_timestamp_unit="us"
    )


def parquet_schema(file: pq.ParquetFile) -> pa.Schema:
    """Spark's INT96 times are in UTC, though the file does not say so."""
    schema = file.schema_arrow
    if b"org.apache.spark.version" not in (file.metadata.metadata or {}):
        return schema
    instants = {column.path for column in file.schema if column.physical_type == "INT96"}
    return pa.schema(
        field.with_type(pa.timestamp("us", "UTC")) if field.name in instants else field for field in schema
    )


def read_arrow(path: Path, seekable: bool, limits: Limits) -> Iterator[pa.Table]:
    _load_pandas()
    try:
        with pa.OSFile(str(path)) as source:
            if seekable:
                file = pa.ipc.open_file(source)
                yield from _tables(map(file.get_batch, range(file.num_record_batches)), limits)
            else:
                yield from _tables(pa.ipc.open_stream(source), limits)
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise unreadable("Arrow") from None


def _load_pandas() -> None:
    """Arrow needs it to know periods and intervals, and to give a time in nanoseconds to Python. Text files do not."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401

    pa.nulls(0).to_pandas()


def _tables(parts: Iterable[pa.RecordBatch], limits: Limits, coded: Sequence[str] = ()) -> Iterator[pa.Table]:
    unpacked = 0
    for part in parts:
        part.validate(full=True)
        size = part.nbytes + sum(_long_texts_bytes(part[name]) for name in coded)
        unpacked += max(size, part.num_rows * part.num_columns)
        if unpacked > limits.max_upload_bytes:
            raise too_large_unpacked(limits)
        step = max(CHUNK_CELLS // max(part.num_columns, 8), 1)
        for start in range(0, part.num_rows, step):
            named = zip(part.schema.names, part.slice(start, step).columns, strict=True)
            columns = [cells.cast(CODED_TEXT) if name in coded else _plain(cells) for name, cells in named]
            yield pa.Table.from_arrays(columns, part.schema.names)


def _long_texts_bytes(cells: pa.DictionaryArray) -> int:
    """A few codes could stand for any amount of text, so long texts count toward the limit as if unpacked."""
    lengths = pc.binary_length(cells.dictionary)
    if (pc.max(lengths).as_py() or 0) <= SHORT_TEXT_BYTES:
        return 0
    return int(pc.sum(lengths.take(cells.indices), min_count=0).as_py())


def _plain(cells: pa.Array) -> pa.Array:
    """The cells in a type that Parquet can store and the engine can read. Any other becomes text."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):  # Periods and intervals, whose storage is only a code.
            return pa.array(cells.to_pandas().astype("string"), pa.string())
        return _as_text(cells) if kind == pa.uuid() else _plain(cells.storage)
    if pa.types.is_dictionary(kind):
        return _plain(cells.dictionary).take(cells.indices)
    if pa.types.is_float16(kind):
        return cells.cast(pa.float32())
    if is_text(kind) or pa.types.is_binary_view(kind):
        return cells.cast(pa.string() if is_text(kind) else pa.binary())
    if pa.types.is_fixed_size_list(kind) and _is_storable(
        kind.value_type
    ):  # An embedding has too many values to become columns.
        return cells.cast(pa.list_(kind.value_type))
    if pa.types.is_timestamp(kind) and not _knows_zone(kind):
        return _plain(cells.cast(pa.timestamp(kind.unit, "UTC")))
    if _in_seconds(kind):
        with suppress(pa.ArrowInvalid):
            cells.cast(pa.timestamp("ms", kind.tz))
            return cells
    return cells if _is_storable(kind) else _as_text(cells)


def _in_seconds(kind: pa.DataType) -> bool:
    """Parquet stores such times as milliseconds, which may overflow."""
    return bool(pa.types.is_timestamp(kind) and kind.unit == "s")


def _knows_zone(kind: pa.TimestampType) -> bool:
    """Arrow reads the system's time zones, which may lack old names such as US/Eastern."""
    with suppress(pa.ArrowInvalid):
        return bool(pa.array([0], kind).cast(pa.string()))
    return False


def _is_storable(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return len(set(kind.names)) == len(kind) > 0 and all(_is_storable(field.type) for field in kind)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _is_storable(kind.value_type)
    if pa.types.is_decimal(kind):
        return bool(kind.bit_width >= 128 and 0 <= kind.scale <= kind.precision)
    return kind in _STORABLE or (any(is_one(kind) for is_one in _STORABLE_FAMILIES) and not _in_seconds(kind))


def _as_text(cells: pa.Array) -> pa.Array:
    return pa.array(map(_text, cells), pa.string(), size=len(cells))


def _text(cell: pa.Scalar) -> str | None:
    try:
        value = cell.as_py(maps_as_pydicts="strict")
        return None if value is None else _spelled(value) if isinstance(value, str | UUID | Decimal) else _json(value)
    except (pa.ArrowException, ArithmeticError, KeyError, TypeError, ValueError):
        return "{}"  # Python has no such value. As an object, it keeps a spec from using the column.


def _spelled(value: Any) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=_spelled)
    # A list of bare numbers would pass for a band, such as [18, 25].
    return json.dumps(json.loads(text, parse_int=str, parse_float=str), ensure_ascii=False).strip('"')
