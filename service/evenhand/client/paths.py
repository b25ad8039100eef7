"""From a path to one file that can be read more than once: it may name a pipe, or a folder as Spark writes them."""

import shutil
from pathlib import Path

import pyarrow as pa

from evenhand.errors import ProblemError, quote

# Delta, Hudi and Iceberg keep files that are no longer part of the table.
_TABLE_LOGS = ("_delta_log", ".hoodie", "metadata", "_spark_metadata")
_TEXT_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".csv.gz", ".tsv.gz", ".json.gz", ".jsonl.gz")


def one_file(path: Path, scratch: Path) -> Path:
    if path.is_file():
        return path
    target = scratch / "gathered"
    if not path.is_dir():
        with path.open("rb") as pipe, target.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        return target
    if any((path / name).is_dir() for name in _TABLE_LOGS):
        raise _refusal(path, "holds a table with a log, and so perhaps rows that were replaced. Export the table")
    found = (part for part in sorted(path.rglob("*")) if part.is_file())
    parts = [part for part in found if not any(step[0] in "._" for step in part.relative_to(path).parts)]
    if parts and all(part.suffix == ".parquet" for part in parts):
        _join_parquet(path, parts, target)
    elif _are_text_parts(path, parts):
        _join_text(parts, target)
    else:
        raise _refusal(path, "holds neither Parquet files alone, nor CSV or JSON files named part-…. Name one file")
    return target


def _are_text_parts(folder: Path, parts: list[Path]) -> bool:
    """Only the parts of one write are sure to have the same columns in the same order."""
    alike = any(all(part.name.endswith(ending) for part in parts) for ending in _TEXT_ENDINGS)
    return bool(parts) and alike and all(part.parent == folder and part.name.startswith("part-") for part in parts)


def _join_text(parts: list[Path], target: Path) -> None:
    """A header that comes again is skipped when the file is read."""
    openings = set()
    with target.open("wb") as joined:
        for part in parts:
            with pa.input_stream(part) as stream:
                block = last = stream.read(2**20)
                openings.add(block.partition(b"\n")[0].strip())
                while block:
                    joined.write(last := block)
                    block = stream.read(2**20)
            joined.write(b"" if last.endswith(b"\n") else b"\n")
    if len(openings - {b""}) > 1 and ".json" not in "".join(parts[0].suffixes):
        raise _refusal(parts[0].parent, "holds parts that do not open with the same header. Write it with one")


def _join_parquet(folder: Path, parts: list[Path], target: Path) -> None:
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq

    from evenhand.ingest.typed import open_parquet, parquet_schema

    # Spark keeps a column that it partitions by in the folders' names alone. As text, 007 stays 007.
    steps = (step for part in parts for step in part.relative_to(folder).parent.parts)
    keys = pa.schema(dict.fromkeys((step.partition("=")[0] for step in steps if "=" in step), pa.string()))
    try:
        schema = pa.unify_schemas([parquet_schema(open_parquet(part)) for part in parts], promote_options="permissive")
        schema = pa.schema([*(field for field in schema if field.name not in keys.names), *keys])
        partitioning = ds.partitioning(keys, flavor="hive")
        parquet = ds.ParquetFileFormat(coerce_int96_timestamp_unit="us")
        rows = ds.dataset(
            list(map(str, parts)), schema, parquet, partitioning=partitioning, partition_base_dir=str(folder)
        )
        with pq.ParquetWriter(target, schema) as writer:
            for part in rows.to_batches(batch_readahead=1, fragment_readahead=1):
                writer.write_batch(part)
    except pa.ArrowException:
        raise _refusal(
            folder, "holds Parquet files that are damaged, or differ in a column's type. Write it again"
        ) from None


def _refusal(folder: Path, complaint: str) -> ProblemError:
    return ProblemError("unsupported_format", f"The folder {quote(folder.name or folder)} {complaint}.", 415)
