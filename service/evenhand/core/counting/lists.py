"""Lists, such as the applicants for each job: who is among the top few, and which list each row is in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import as_text, fold
from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.numbers import read_counts, read_scale, read_weights
from evenhand.core.counting.pieces import Piece, Reader
from evenhand.core.counting.vocabulary import known_spellings
from evenhand.schemas.context import ContextSchema, Score, TopFew

# The column that holds 1 + the place of each row's list among those of `rank.within`, or 0.
LIST = "\0list"


def cut_column(score: Score) -> str:
    """The column that holds each row's cut, which is the lowest score selected in its list."""
    return f"\0cut of {score.column} at {score.threshold}"


def with_column(read: Reader, name: str, values: Floats | Ints) -> Reader:
    return partial(_with_column, read, name, pa.array(values))


def _with_column(read: Reader, name: str, values: pa.Array, columns: Sequence[str]) -> Iterator[Piece]:
    start = 0
    for piece in read(columns):
        own = values[start : (start := start + piece.size)]
        yield replace(piece, cells=piece.cells | {name: own}, notations=piece.notations | {name: Notation()})


def number_lists(read: Reader, column: str, schema: ContextSchema) -> tuple[pa.Array, Ints]:
    """The lists' names, and each row's code. Names are matched like any other values, in whatever batch they stand."""
    parts = [piece.cells[column] for piece in read([column])]
    if len({part.type for part in parts}) != 1 or pa.types.is_dictionary(parts[0].type):
        parts = [*map(as_text, parts), pa.array([], pa.string())]
    coded = pc.dictionary_encode(pa.concat_arrays(parts), null_encoding="encode")
    names = pc.dictionary_encode(fold(known_spellings(as_text(coded.dictionary), schema.missing_in(column))))
    return names.dictionary, (names.indices.fill_null(-1).to_numpy() + 1).take(coded.indices.to_numpy())


def find_cuts(read: Reader, score: Score, schema: ContextSchema) -> Floats:
    """Each row's cut, or NaN if it is in no list. People with no score take no place."""
    few = score.threshold
    assert isinstance(few, TopFew)
    parts = [
        _scored(piece, score, schema)
        for piece in read([score.column, *filter(None, (schema.people_column, schema.weight))])
    ]
    if not parts:
        return np.zeros(0)
    scores, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    lists = number_lists(read, few.within, schema)[1] if few.within else np.ones(len(scores), np.intp)
    entering: Flags = (counts > 0) & (lists > 0) & ~np.isnan(scores)
    cuts = np.full(lists.max(initial=0) + 1, np.nan)
    if entering.any():
        rows = slice(None) if entering.all() else entering
        _fill_cuts(cuts, few, lists[rows], scores[rows], counts[rows])
    return cuts.take(lists)


def _scored(piece: Piece, score: Score, schema: ContextSchema) -> tuple[Floats, Floats]:
    counts, weights = read_counts(piece, schema), read_weights(piece, schema)
    counts = np.ones(piece.size) if counts is None else counts
    return read_scale(piece, score.column, schema, score).astype(float), counts if weights is None else counts * (
        weights > 0
    )


def _fill_cuts(cuts: Floats, few: TopFew, lists: Ints, scores: Floats, counts: Floats) -> None:
    # Sorting plain integers is many times as quick as sorting by two keys.
    by_score = np.argsort(-scores)
    keys = np.sort(lists.take(by_score).astype(np.int64) << 32 | np.arange(len(scores)))
    sizes = np.bincount(lists, counts)
    present = np.flatnonzero(sizes)
    wanted = (
        np.minimum(few.top, sizes[present]) if few.top else np.ceil(sizes[present] * (few.share or 0) * (1 - 1e-12))
    )
    place = sizes[present].cumsum() - sizes[present] + wanted
    if (counts != 1).any():
        place = 1 + np.searchsorted(counts[by_score[keys & 0xFFFFFFFF]].cumsum(), place)
    cuts[present] = scores[by_score[keys[place.astype(np.intp) - 1] & 0xFFFFFFFF]]
