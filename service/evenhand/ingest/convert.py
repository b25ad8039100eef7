"""Writes an uploaded file as the Parquet file that is stored, and says what was read."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.ingest.formats import read_tables
from evenhand.ingest.json_tables import read_rows
from evenhand.ingest.notations import TimeRange, mark_of_file
from evenhand.ingest.problems import no_rows
from evenhand.ingest.profile import Profile
from evenhand.ingest.tidy import tidy
from evenhand.ingest.typed import FEWEST_CODED_ROWS
from evenhand.limits import Limits
from evenhand.schemas.batch import ARRIVAL, Column, Layout, ReadOptions

# One Parquet file whose columns are named as the batch's are, with the cells as they were read.
STORAGE_VERSION = 1
GROUP_ROWS = 2**18
# Each column of a row group has a fixed cost, so a wide table gets larger groups.
COLUMN_BYTES = 2**14
LEAST_GROUP_BYTES, MOST_GROUP_BYTES = 2**22, 2**25
SAMPLED_ROWS = 2**12
# Memory that is given back to the system is slow to get again.
GROUPS_BETWEEN_RELEASES = 8


@dataclass(frozen=True)
class ConvertedFile:
    path: Path
    sha256: str
    rows: int
    layout: Layout
    columns: list[Column]
    time_ranges: dict[str, list[TimeRange]]


def convert(source: Path, scratch: Path, options: ReadOptions, limits: Limits) -> ConvertedFile:
    layout = Layout(format="csv")
    return _write(read_tables(source, options, limits, layout, scratch), layout, scratch, options, limits)


def convert_rows(rows: list[dict[str, Any]], scratch: Path, limits: Limits) -> ConvertedFile:
    layout = Layout(format="json", encoding="utf-8")
    return _write(read_rows(rows, limits, scratch), layout, scratch, ReadOptions(), limits)


def convert_posts(source: Path, scratch: Path, options: ReadOptions, limits: Limits) -> ConvertedFile:
    """Each line has when a post arrived, in microseconds, and its rows."""

    def timed(table: pa.Table) -> pa.Table:
        times = table[ARRIVAL].cast(pa.int64()).cast(pa.timestamp("us", "UTC"))
        return table.drop_columns(ARRIVAL).append_column(ARRIVAL, times)

    with source.open("rb") as file:
        rows = (row | {ARRIVAL: str(arrived)} for arrived, posted in map(json.loads, file) for row in posted)
        tables = map(timed, read_rows(rows, limits, scratch))
        return _write(tables, Layout(format="json", encoding="utf-8"), scratch, options, limits)


def _write(
    tables: Iterator[pa.Table], layout: Layout, scratch: Path, options: ReadOptions, limits: Limits
) -> ConvertedFile:
    target, groups = scratch / "batch.parquet", _row_groups(tidy(tables, options, limits, layout))
    if (group := next(groups, None)) is None:
        raise no_rows()
    coded, rows = _worth_coding(group), 0
    sample = _with_codes(group[:SAMPLED_ROWS], coded)
    profiles = [Profile(field, options, group.num_columns) for field in sample.schema]

    def store(group: pa.Table) -> None:
        written = threads.submit(file.write_table, group := _with_codes(group, coded))
        for profile, cells in zip(profiles, group.columns, strict=True):
            profile.see(cells.combine_chunks())
        written.result()

    with _writer(target, sample) as file, ThreadPoolExecutor(2) as threads:
        for number in count(1):
            stored, rows = threads.submit(store, group), rows + len(group)
            group = next(groups, None)
            stored.result()
            if group is None:
                break
            if number % GROUPS_BETWEEN_RELEASES == 0:
                pa.default_memory_pool().release_unused()
    shared_mark = mark_of_file([profile.marks for profile in profiles if profile.mostly_numbers], layout)
    columns = [profile.column(shared_mark) for profile in profiles]
    columns = [column for column in columns if column.type != "empty" or not column.name.startswith("(column ")]
    ranges = {profile.name: found for profile in profiles if (found := profile.dates.time_ranges())}
    return ConvertedFile(target, file_digest(target), rows, layout, columns, ranges)


def _writer(target: Path, sample: pa.Table) -> pq.ParquetWriter:
    repetitive = [name for name in sample.column_names if _repeats(sample[name])]
    plain = pa.schema(f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in sample.schema)
    has_codes = plain != sample.schema
    file = pq.ParquetWriter(
        target,
        sample.schema,
        compression="lz4",
        use_dictionary=repetitive,
        write_statistics=False,
        store_schema=not has_codes,
    )
    if has_codes:  # Coded text is to read back as any other text does.
        file.add_key_value_metadata({"ARROW:schema": base64.b64encode(plain.serialize())})
    return file


def _worth_coding(group: pa.Table) -> list[str]:
    """A large file's text of few values is coded once, or the writer and the profile would each look all of it up."""
    if len(group) < FEWEST_CODED_ROWS:
        return []
    texts = [field.name for field in group.schema if field.type == pa.string()]
    return [name for name in texts if len(group[name][:SAMPLED_ROWS].unique()) <= SAMPLED_ROWS / 10]


def _with_codes(group: pa.Table, coded: list[str]) -> pa.Table:
    named = zip(group.column_names, group.columns, strict=True)
    return pa.table({name: cells.dictionary_encode() if name in coded else cells for name, cells in named})


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _repeats(cells: pa.ChunkedArray) -> bool:
    """Whether a dictionary would pay. Trying one on scores or ids takes most of the time of writing."""
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        return False
    return pa.types.is_dictionary(cells.type) or len(cells.unique()) <= 0.9 * len(cells)


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    rows = size = 0
    for table in tables:
        waiting.append(table)
        rows, size = rows + len(table), size + table.nbytes
        full = min(max(COLUMN_BYTES * table.num_columns, LEAST_GROUP_BYTES), MOST_GROUP_BYTES)
        if rows >= GROUP_ROWS or size >= full:
            yield pa.concat_tables(waiting).unify_dictionaries()
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting).unify_dictionaries()
