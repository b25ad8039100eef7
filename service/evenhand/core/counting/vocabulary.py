"""The distinct texts of a column. Rows get provisional codes; what the texts mean is settled once all are seen."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import (
    FALSE_WORDS,
    PLAIN_NUMBER,
    TRUE_WORDS,
    among,
    as_text,
    flags,
    fold,
    remembered_if_few,
    spell,
    spell_listed,
)
from evenhand.cells.words import NO_VALUE
from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.tables import total_by
from evenhand.schemas.base import Value

NO_TEXT = pa.nulls(1, pa.string())
# These mostly hold all of a column's values, and looking up known values is quicker than finding new ones.
FIRST_CELLS = 2**12


class Vocabulary:
    """Code 0 is an empty cell, and code i + 1 is `texts[i]`."""

    def __init__(self) -> None:
        self.texts = pa.array([], pa.string())
        self.people: Floats = np.zeros(1)

    def encode(self, cells: pa.Array, counts: Floats | None) -> Ints:
        if cells.type == pa.string():
            if not len(self.texts):
                self._look_up(cells[:FIRST_CELLS])
            codes = self._look_up(cells)
            self._add(np.bincount(codes, counts, minlength=len(self.texts) + 1))
            return codes
        coded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
        distinct, indices = as_text(coded.dictionary), coded.indices
        if indices.null_count:
            indices = indices.cast(pa.int32()).fill_null(len(distinct))
        places = indices.to_numpy().astype(np.intp)
        people = np.bincount(places, counts, minlength=len(distinct) + 1)
        # A dictionary may list values that no row has.
        used = pc.if_else(people[:-1] > 0, distinct, NO_TEXT[0])
        codes = np.append(self._look_up(used), np.int32(0))
        self._add(total_by(codes, people.astype(float), len(self.texts) + 1))
        return np.asarray(codes.take(places))

    def _look_up(self, texts: pa.Array) -> Ints:
        found = pc.index_in(texts, pa.concat_arrays([NO_TEXT, self.texts]))
        if not found.null_count:
            return np.asarray(found.to_numpy())
        is_new = found.is_null()
        new = pc.dictionary_encode(texts.filter(is_new))
        codes: Ints = found.fill_null(0).to_numpy(zero_copy_only=False, writable=True)
        codes[flags(is_new)] = new.indices.to_numpy() + len(self.texts) + 1
        self.texts = pa.concat_arrays([self.texts, new.dictionary])
        return codes

    def tally(self, names: pa.Array, chosen: Flags) -> dict[str, float]:
        """The people of the chosen texts, added up under each text's entry in `names`, the commonest first."""
        found: dict[str, float] = {}
        for name, count in zip(names.filter(chosen).to_pylist(), self.people[1:][chosen].tolist(), strict=True):
            found[name] = found.get(name, 0) + count
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    def _add(self, people: Floats | Ints) -> None:
        self.people = np.append(self.people, np.zeros(len(people) - len(self.people))) + people


@dataclass(frozen=True)
class Values:
    """Texts gathered into values. `of_text` is −1 where a text stands for no value."""

    names: pa.Array
    keys: pa.Array
    of_text: Ints
    respelled: list[tuple[str, str]]
    case_sensitive: bool
    yes_or_no: bool

    def find(self, listed: Iterable[Value]) -> Ints:
        """The place of each value that a spec lists, or −1."""
        keys = fold(spell_listed(listed), self.case_sensitive)
        places = pc.index_in(join_synonyms(keys) if self.yes_or_no else keys, self.keys)
        return np.asarray(places.fill_null(-1).to_numpy())


@remembered_if_few
def join_synonyms(keys: pa.Array) -> pa.Array:
    return pc.if_else(among(keys, TRUE_WORDS), "1", pc.if_else(among(keys, FALSE_WORDS), "0", keys))


def known_spellings(texts: pa.Array, missing: Iterable[Value]) -> pa.Array:
    spellings = spell(texts)
    return pc.if_else(among(fold(spellings), fold(spell_listed(missing))), None, spellings)


@remembered_if_few
def without_not_available(spellings: pa.Array) -> pa.Array:
    """`NA` is missing in a column that otherwise holds only numbers, and is a name anywhere else."""
    keys = fold(spellings)
    absent = among(keys, NO_VALUE.keys)
    rest = keys.filter(pc.invert(absent)).drop_null() if pc.any(absent).as_py() else keys[:0]
    if len(rest) and pc.all(pc.match_substring_regex(rest, PLAIN_NUMBER)).as_py():
        return pc.if_else(absent, None, spellings)
    return spellings


def gather(spellings: pa.Array, people: Floats, case_sensitive: bool) -> Values:
    """Name each value by its commonest spelling, and order the values: numbers by size, the rest by text."""
    spelled = pc.dictionary_encode(spellings)
    distinct, spelling_of_text = spelled.dictionary, spelled.indices.fill_null(-1).to_numpy()
    tallies = np.bincount(spelling_of_text + 1, people, minlength=len(distinct) + 1)[1:]
    keys = fold(distinct, case_sensitive)
    yes_or_no = not case_sensitive and bool(flags(among(keys, TRUE_WORDS + FALSE_WORDS)).all())
    keys = join_synonyms(keys) if yes_or_no else keys
    sizes = pc.if_else(pc.match_substring_regex(keys, PLAIN_NUMBER), keys, None).cast(pa.float64())
    ranking = pa.table({"size": sizes, "key": keys, "rarity": -tallies, "spelling": distinct})
    order = pc.sort_indices(ranking, [(name, "ascending") for name in ranking.column_names]).to_numpy()
    keys, distinct = keys.take(order), distinct.take(order)
    leads = np.append(True, flags(pc.not_equal(keys[1:], keys[:-1])))[: len(keys)]
    names, value = distinct.filter(leads), leads.cumsum() - 1
    of_spelling = np.full(len(order) + 1, -1)
    of_spelling[order] = value
    respelled = [(distinct[at].as_py(), names[value[at]].as_py()) for at in np.flatnonzero(~leads)[:5]]
    return Values(names, keys.filter(leads), of_spelling[spelling_of_text], respelled, case_sensitive, yes_or_no)
