"""Stored batches, as the engine reads them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.cells.nested import holds_nested, reach, split_path
from evenhand.cells.notation import DateOrder, Notation
from evenhand.cells.text import as_text, name_key
from evenhand.core.arrays import Json
from evenhand.core.counting.pieces import PIECE_CELLS, PIECE_ROWS, Source, match_columns, unusable_column
from evenhand.core.counting.selection import check_columns
from evenhand.errors import ProblemError, quote
from evenhand.ingest.convert import ConvertedFile
from evenhand.schemas.batch import ARRIVAL
from evenhand.schemas.spec import Spec

# Opening a file costs more than reading a small one, so these stay in memory between passes, up to a budget.
SMALL_BATCH_ROWS = 20_000
CACHED_CELLS = 10_000_000

Read = Callable[[list[str]], Iterable[pa.Table]]


@dataclass(frozen=True)
class StoredBatch:
    id: str | None
    key: str
    rows: int
    columns: list[Json]
    kind: str = "predictions"
    sha256: str = ""
    model_version: str | None = None
    table: str | None = None
    sealed: bool = False
    # How its file was read.
    options: Json = field(default_factory=dict)

    @classmethod
    def of(cls, converted: ConvertedFile) -> Self:
        columns = [column.model_dump() for column in converted.columns]
        return cls(None, converted.path.name, converted.rows, columns, sha256=converted.sha256)

    @property
    def notations(self) -> dict[str, Notation]:
        return {column["name"]: Notation(column["decimal"], column["date_order"]) for column in self.columns}


def check_batches(spec: Spec, batches: Sequence[StoredBatch], windowed: bool) -> None:
    """Refuses a spec whose columns the batches lack, without reading a row."""
    if batches:
        check_columns(spec, open_sources(batches, [Path()] * len(batches), spec.columns()), windowed)


def open_sources(
    batches: Sequence[StoredBatch], paths: Sequence[Path], wanted: Sequence[str], may_lack: Collection[str] = ()
) -> list[Source]:
    """`wanted` lists every column that will be read. `may_lack` has those that other batches can bring."""
    sources, budget = [], CACHED_CELLS
    match = cache(lambda *names: match_columns([*wanted, ARRIVAL], names))
    for batch, path in zip(batches, paths, strict=True):
        notations = batch.notations
        matched = match(*notations)
        _require_usable(batch, list(matched.values()))
        inner = _paths_into(batch, [name for name in wanted if name not in matched])
        names = list(dict.fromkeys([*matched.values(), *(holder for holder, _ in inner.values())]))
        read: Read = partial(read_columns, batch, path)
        if batch.rows <= SMALL_BATCH_ROWS and names and (budget := budget - batch.rows * len(names)) > 0:
            read = partial(_from_memory, cache(partial(_read_whole, path, tuple(names))))
        if inner:
            read = partial(_read_with_paths, batch, read, inner, may_lack)
            notations |= dict.fromkeys(inner, Notation())
        sources.append(
            Source(
                batch.id,
                batch.rows,
                notations,
                read,
                batch.kind,
                batch.sha256,
                batch.model_version,
                batch.table,
                batch.sealed,
            )
        )
    return sources


def with_one_date_order(sources: list[Source]) -> list[Source]:
    """Where the batches that show whether the day or the month comes first all agree, that holds for the others."""
    shown: dict[str, set[DateOrder]] = {}
    for name, notation in {item for source in sources for item in source.columns.items()}:
        if notation.date_order and notation.date_order != "ambiguous":
            shown.setdefault(name_key(name), set()).add(notation.date_order)

    def settled(name: str, notation: Notation) -> Notation:
        orders = shown.get(name_key(name), ()) if notation.date_order == "ambiguous" else ()
        return notation._replace(date_order=next(iter(orders))) if len(orders) == 1 else notation

    return (
        [replace(one, columns={name: settled(name, own) for name, own in one.columns.items()}) for one in sources]
        if shown
        else sources
    )


def _paths_into(batch: StoredBatch, names: list[str]) -> dict[str, tuple[str, str]]:
    """For each name that leads into a column's objects or lists: that column, and the path within it."""
    holders = [column["name"] for column in batch.columns if column["type"] in ("other", "text")] if names else []
    return {name: found for name in names if "." in name and (found := split_path(name, holders))}


def _read_with_paths(
    batch: StoredBatch, read: Read, inner: dict[str, tuple[str, str]], may_lack: Collection[str], names: list[str]
) -> Iterator[pa.Table]:
    asked = {name: inner[name] for name in names if name in inner}
    unseen = [name for name in asked if name not in may_lack]
    for table in read(list(dict.fromkeys(asked[name][0] if name in asked else name for name in names))):
        for name, (holder, path) in asked.items():
            cells = reach(table[holder].combine_chunks(), [path]).get(path, pa.nulls(len(table), pa.string()))
            if holds_nested(cells):
                raise unusable_column(name, "nested", batch.id)
            try:
                as_text(cells.unique())
            except pa.ArrowException:
                raise unusable_column(name, "bytes", batch.id) from None
            table = table.append_column(name, cells)
        unseen = [name for name in unseen if table[name].null_count == len(table)]
        yield table
    for name in unseen:
        holder, path = asked[name]
        detail = f"There is no column {quote(name)}, and no cell of {quote(holder)} has a value at {quote(path)}."
        raise ProblemError("unknown_column", detail, column=name, batch_id=batch.id)


def read_columns(batch: StoredBatch, path: Path, names: list[str]) -> Iterator[pa.Table]:
    # Parquet holds a column of few values as a dictionary, which is what the engine would make of it.
    repetitive = [
        column["name"]
        for column in batch.columns
        if column["type"] in ("text", "boolean", "integer") and column["distinct_exact"] and not column["decimal"]
    ]
    with pq.ParquetFile(path, read_dictionary=repetitive, pre_buffer=False) as file:
        size = max(1, min(PIECE_ROWS, PIECE_CELLS // len(names)))
        for group in range(file.num_row_groups):
            for part in file.iter_batches(size, [group], names, use_threads=False):
                yield pa.Table.from_batches([part]).select(names)


def _read_whole(path: Path, names: tuple[str, ...]) -> pa.Table:
    with pq.ParquetFile(pa.BufferReader(path.read_bytes()), pre_buffer=False) as file:
        return file.read(list(names), use_threads=False)


def _from_memory(table: Callable[[], pa.Table], _names: list[str]) -> list[pa.Table]:
    return [table()]


def _require_usable(batch: StoredBatch, names: list[str]) -> None:
    for column in batch.columns:
        if column["type"] == "other" and column["name"] in names:
            raise unusable_column(column["name"], column.get("holds") or "nested", batch.id)
