"""Gives each row another of a column's values at random: the input that discriminative risk needs (Bian and Zhang)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from evenhand.auditing.sources import StoredBatch, open_sources
from evenhand.cells.text import PLAIN_NUMBER, decoded, spell_listed
from evenhand.core.counting.pieces import match_columns, read_pieces, require_columns
from evenhand.core.counting.vocabulary import Values, Vocabulary, gather, known_spellings, without_not_available
from evenhand.errors import ProblemError, quote
from evenhand.limits import Limits
from evenhand.schemas.batch import Perturbation, split_record


def write_perturbed(
    batch: StoredBatch, path: Path, asked: Perturbation, target: Path, as_csv: bool, limits: Limits
) -> None:
    tables = _perturbed(batch, path, asked, limits)
    first = next(tables)
    if as_csv:
        tables, first = map(_inert, tables), _inert(first)
    with (arrow_csv.CSVWriter if as_csv else pq.ParquetWriter)(target, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _perturbed(batch: StoredBatch, path: Path, asked: Perturbation, limits: Limits) -> Iterator[pa.Table]:
    names = [column["name"] for column in batch.columns if column["type"] != "other"]
    wanted = [name for name in split_record(asked.columns) if name.strip()]
    require_columns(wanted, names, batch.id)
    protected = list(dict.fromkeys(match_columns(wanted, names).values()))
    sources = open_sources([batch], [path], names)
    vocabularies = {name: Vocabulary() for name in protected}
    for piece in read_pieces(sources, protected):
        for name, vocabulary in vocabularies.items():
            vocabulary.encode(piece.cells[name], None)
            if len(vocabulary.texts) > 10 * limits.max_groups:
                what = f"Column {quote(name)} has too many values"
                raise limits.exceeded("max_groups", what, "Name a column of groups.", column=name)
    values = {name: _values(name, vocabulary, asked) for name, vocabulary in vocabularies.items()}
    # A stream of its own for each column, so that the draws do not depend on how the rows are cut into pieces.
    generators = dict(zip(sorted(protected), np.random.default_rng(asked.seed).spawn(len(protected)), strict=True))
    for piece in read_pieces(sources, names):
        cells = {name: decoded(column) for name, column in piece.cells.items()}
        for name in protected:
            codes = np.append(-1, values[name].of_text)[vocabularies[name].encode(cells[name], None)]
            chance, choice = generators[name].random((piece.size, 2)).T
            many = len(values[name].names)
            others = values[name].names.take((codes + 1 + (choice * (many - 1)).astype(int)) % many)
            cells[name] = pc.if_else((codes >= 0) & (chance < asked.share), others.cast(cells[name].type), cells[name])
        yield pa.table(cells)


def _values(name: str, vocabulary: Vocabulary, asked: Perturbation) -> Values:
    missing = spell_listed(split_record(asked.missing or "")).drop_null().to_pylist()
    values = gather(without_not_available(known_spellings(vocabulary.texts, missing)), vocabulary.people[1:], False)
    if len(values.names) < 2:
        raise ProblemError("too_few_groups", f"Column {quote(name)} has no second value to change to.", column=name)
    return values


def _inert(table: pa.Table) -> pa.Table:
    """A spreadsheet would run a cell that opens like a formula, so such text gets an apostrophe before it."""

    def guarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        escaped = pc.replace_substring_regex(cells, r"^([=+\-@\t\r])", r"'\1")
        return pc.if_else(pc.match_substring_regex(cells, PLAIN_NUMBER), cells, escaped)

    columns = [guarded(cells) if cells.type == pa.string() else cells for cells in table.columns]
    return pa.Table.from_arrays(columns, guarded(pa.chunked_array([table.column_names])).to_pylist())
