"""Who each row is about, and the independent units that rows fall into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import name_key
from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.ids import read_ids, with_exact_ids
from evenhand.core.counting.numbers import read_counts
from evenhand.core.counting.pieces import PIECE_ROWS, Reader, Source, read_pieces
from evenhand.core.tables import total_by
from evenhand.schemas.context import ContextSchema

# The column that holds 1 + the place of each row's person among the ids, or 0. No file can have this name.
PERSON = "\0person"
# Beyond this many, persons share units at random. That bounds memory, and moves an interval's width by about 1%.
MOST_UNITS = 4096
# A sweep keeps each unit's counts at every threshold.
MOST_SWEPT_UNITS = 256


@dataclass(frozen=True)
class Persons:
    """Arrays by person start with one entry for the rows that name nobody."""

    rows: Floats
    # Unit 0 holds every row that is its person's only one.
    unit: Ints
    # By unit: how many rows the person of one of its rows has, on average.
    rows_a_person: Floats

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.rows[1:]) + self.rows[0])

    @cached_property
    def mean_rows(self) -> float:
        """How many rows the person of a row has, on average."""
        return float(np.fmax(((self.rows[1:] ** 2).sum() + self.rows[0]) / self.rows.sum(), 1))

    @property
    def repeat(self) -> bool:
        return len(self.rows_a_person) > 1


def number_persons(column: str, schema: ContextSchema, sources: Sequence[Source]) -> tuple[pa.Array, Ints]:
    """The distinct ids, and each row's code."""
    pieces = read_pieces(with_exact_ids(sources, column), [column])
    coded = pc.dictionary_encode(
        pa.chunked_array([read_ids(piece, column, schema) for piece in pieces], pa.large_string())
    )
    if not coded.num_chunks:
        return pa.array([], pa.large_string()), np.zeros(0, np.int32)
    codes = np.concatenate([part.indices.fill_null(-1).to_numpy() + np.int32(1) for part in coded.chunks])
    return coded.chunks[-1].dictionary, codes


def with_columns(source: Source, codes: Ints, by_person: Mapping[str, tuple[pa.Array, Notation]]) -> Source:
    """The source with PERSON, and with columns that are looked up by person. They replace its own of those names."""
    replaced = set(map(name_key, by_person))
    own = {name: notation for name, notation in source.columns.items() if name_key(name) not in replaced}

    def read(names: list[str]) -> Iterator[pa.Table]:
        kept, start = [name for name in names if name in own], 0
        for table in source.read(kept) if kept else [None] * -(-len(codes) // PIECE_ROWS):
            some = pa.array(codes[start : (start := start + (PIECE_ROWS if table is None else len(table)))])
            looked_up = {name: by_person[name][0].take(some) for name in names if name in by_person}
            yield pa.table({name: table[name] for name in kept if table is not None} | looked_up | {PERSON: some})

    notations = {name: notation for name, (_, notation) in by_person.items()}
    return replace(source, columns=own | notations | {PERSON: Notation()}, read=read)


def find_units(read: Reader, codes: str, ids: pa.Array, schema: ContextSchema, swept: bool) -> Persons:
    """Persons are dealt out in the order of their ids, so that the order of the rows changes nothing."""
    pieces = read([codes, *filter(None, [schema.people_column])])
    rows = np.zeros(len(ids) + 1)
    for piece in pieces:
        np.add.at(
            rows, piece.cells[codes].to_numpy(), 1.0 if (counts := read_counts(piece, schema)) is None else counts
        )
    repeating = np.flatnonzero(rows[1:] > 1)
    repeating = repeating[pc.sort_indices(ids.take(repeating)).to_numpy()] + 1
    unit = np.zeros(len(rows), np.int16)
    unit[repeating] = 1 + np.random.default_rng(0).permutation(len(repeating)) % (
        MOST_SWEPT_UNITS if swept else MOST_UNITS
    )
    return Persons(rows, unit, np.append(1, (total_by(unit, rows**2, 0) / total_by(unit, rows, 0))[1:]))
