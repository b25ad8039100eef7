"""The rows that `exclude` leaves out, and who was in them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import among, as_text, flags, fold, spell, spell_listed
from evenhand.core.arrays import Flags, Floats, Ints, zero_where_undefined
from evenhand.core.counting.dimensions import DimensionCoder
from evenhand.core.counting.encode import Meanings
from evenhand.core.counting.fields import category
from evenhand.core.counting.misreadings import mistyped
from evenhand.core.counting.numbers import parse_numbers
from evenhand.core.counting.pieces import Piece, Reader
from evenhand.core.counting.vocabulary import join_synonyms
from evenhand.core.wording.notes import Note
from evenhand.schemas.context import ContextSchema, Exclusion
from evenhand.schemas.result import Excluded, ExcludedGroup

# A column with more values than this holds ids, among which one is often a letter away from another.
MOST_VALUES_WITH_SLIPS = 1000


@dataclass(frozen=True)
class Exclusions:
    """`by` gives, for each row, 1 + the place of the first exclusion that takes it, or 0."""

    read: Reader
    by: Ints
    doubts: list[Note]


def find_excluded(schema: ContextSchema, read: Reader, rows: int) -> Exclusions:
    by, doubts = np.zeros(rows, np.int8), list[Note]()
    for place, exclusion in enumerate(schema.exclude, 1):
        seen: Counter[str] = Counter()
        taken = np.concatenate(
            [_taken(piece, exclusion, schema, seen) for piece in read(_with_count(schema, exclusion))]
        )
        by[taken & (by == 0)] = place
        if len(seen) <= MOST_VALUES_WITH_SLIPS:
            doubts += _slips(exclusion, seen)
    return Exclusions(read, by, doubts)


def _with_count(schema: ContextSchema, exclusion: Exclusion) -> list[str]:
    return [exclusion.column, *filter(None, [schema.people_column])]


def _keys(spellings: pa.Array) -> pa.Array:
    return join_synonyms(fold(spellings))


def _taken(piece: Piece, exclusion: Exclusion, schema: ContextSchema, seen: Counter[str]) -> Flags:
    coded = pc.dictionary_encode(as_text(piece.cells[exclusion.column]), null_encoding="encode")
    spellings, places = spell(coded.dictionary), coded.indices.to_numpy()
    if len(seen) <= MOST_VALUES_WITH_SLIPS:
        for text, count in zip(spellings.to_pylist(), np.bincount(places, _counts(piece, schema)), strict=True):
            seen[text or ""] += int(count)
    return np.asarray(flags(among(_keys(spellings), _keys(spell_listed(exclusion.values))))[places])


def _slips(exclusion: Exclusion, seen: Counter[str]) -> Iterator[Note]:
    listed, found = spell_listed(exclusion.values).drop_null(), pa.array(list(seen), pa.string())
    absent = listed.filter(~flags(among(_keys(listed), _keys(found)))).to_pylist()
    unlisted = found.filter(~flags(among(_keys(found), _keys(listed)))).to_pylist()
    return mistyped(exclusion.column, "exclude", absent, {text: seen[text] for text in unlisted}, seen.total())


def _counts(piece: Piece, schema: ContextSchema) -> Floats:
    """A row that is left out may hold anything, so nothing in it is refused."""
    if not schema.people_column:
        return np.ones(piece.size)
    numbers, wrong = parse_numbers(piece.cells[schema.people_column], schema.missing_in(schema.people_column))
    return np.where(wrong, 0, np.maximum(zero_where_undefined(numbers), 0))


def describe_excluded(schema: ContextSchema, excluded: Exclusions | None, meanings: Meanings) -> list[Excluded]:
    """For each exclusion, how many people of each group it leaves out, and what share of the group they were."""
    coders = [[meanings.coders[category(attribute)].afresh() for attribute in schema.protected] for _ in schema.exclude]
    sizes, start = np.zeros(len(schema.exclude)), 0
    columns = [
        *(name for attribute in schema.protected for name in attribute.columns),
        *filter(None, [schema.people_column]),
    ]
    for whole in excluded.read(columns) if excluded and excluded.by.any() else ():
        assert excluded
        by = excluded.by[start : (start := start + whole.size)]
        for place in np.unique(by[by > 0]) - 1:
            piece = whole.where(by == place + 1)
            counts = _counts(piece, schema)
            sizes[place] += counts.sum()
            for coder in coders[place]:
                coder.encode(piece, counts, lenient=True)
    groups = [[group for coder in own for group in _groups(coder, meanings)] for own in coders]
    lost: Counter[tuple[str, str]] = Counter()
    for group in (group for own in groups for group in own):
        lost[group.attribute, group.group] += group.people
    for group in (group for own in groups for group in own):
        group.of += lost[group.attribute, group.group]
    return [
        Excluded(**exclusion.model_dump(), people=int(size), groups=own)
        for exclusion, size, own in zip(schema.exclude, sizes, groups, strict=True)
    ]


def _groups(coder: DimensionCoder, meanings: Meanings) -> list[ExcludedGroup]:
    """Every group that remains, and then those that were left out whole. `of` counts only those who remain."""
    column, gone, kept = coder.dimension.column, coder.settle(), meanings.codings[category(coder.dimension)]
    remaining = zip(kept.names.to_pylist(), kept.people, strict=False)
    groups = [ExcludedGroup(attribute=column, group=name, people=0, of=int(size)) for name, size in remaining]
    for name, count in zip(gone.names.to_pylist(), gone.people, strict=False):
        if (code := kept.find(name)) is None:
            groups.append(ExcludedGroup(attribute=column, group=name, people=int(count), of=0))
        else:
            groups[code].people += int(count)
    return groups
