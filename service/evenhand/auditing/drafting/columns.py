"""What a draft knows of each column: the words of its name, its few values, and the range of its numbers."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.auditing.sources import StoredBatch, open_sources
from evenhand.cells.text import as_text
from evenhand.cells.words import Words
from evenhand.core.counting.numbers import parse_numbers
from evenhand.core.counting.pieces import read_pieces
from evenhand.core.counting.vocabulary import gather, known_spellings

FEW_VALUES = 20


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def shared(text: str, listed: str) -> int:
    """How many of the listed words the text holds. A single letter counts only as the whole of the text."""
    return len({word for word in words_of(text) if len(word) > 1 or len(text) == 1} & set(listed.split()))


@dataclass
class Seen:
    name: str
    type: str
    distinct: int
    missing: int
    values: list[str] = field(default_factory=list)
    low: float = np.inf
    high: float = -np.inf

    def called(self, listed: str) -> int:
        return shared(self.name, listed)

    def holds(self, *kinds: Words) -> list[str]:
        matches = np.any([kind.match(pa.array(self.values, pa.string())) for kind in kinds], axis=0)
        return [self.values[at] for at in np.flatnonzero(matches)]

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "number") and self.low <= self.high


def look_at(batch: StoredBatch, path: Path) -> list[Seen]:
    usable = [column for column in batch.columns if column["type"] not in ("other", "empty")]
    seen = [Seen(column["name"], column["type"], column["distinct"], column["missing"]) for column in usable]
    read = [column for column in seen if column.distinct <= FEW_VALUES or column.type in ("integer", "number")]
    names, tallies = [column.name for column in read], {column.name: Counter[str]() for column in read}
    for piece in read_pieces(open_sources([batch], [path], names), names) if names else ():
        for column in read:
            cells = piece.cells[column.name]
            if column.distinct <= FEW_VALUES:
                counted = pc.value_counts(as_text(cells)).to_pylist()
                tallies[column.name].update({value["values"]: value["counts"] for value in counted})
            if column.type in ("integer", "number"):
                numbers, _ = parse_numbers(cells, [])
                finite = numbers[np.isfinite(numbers)]
                column.low, column.high = finite.min(initial=column.low), finite.max(initial=column.high)
    for column in read:
        texts, people = pa.array(list(tallies[column.name]), pa.string()), np.array(list(tallies[column.name].values()))
        column.values = gather(known_spellings(texts, []), people, False).names.to_pylist() if len(texts) else []
    return seen


def take(free: list[Seen], fitting: list[Seen], listed: str = "") -> Seen | None:
    """Removes from `free` the column whose name has the largest share of the listed words; with none, the first."""
    named = [column for column in fitting if column in free and (not listed or column.called(listed))]
    if best := max(named, key=lambda column: column.called(listed) / max(len(words_of(column.name)), 1), default=None):
        free.remove(best)
    return best
