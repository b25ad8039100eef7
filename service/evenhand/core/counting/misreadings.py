"""Signs, in one column's values, that the spec reads the column wrongly."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from evenhand.cells.text import PLAIN_NUMBER
from evenhand.cells.words import TOTAL
from evenhand.core.arrays import Floats
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import A_HANDFUL, ENOUGH_PEOPLE, Note

# How many people have each value of a column.
Tally = Mapping[str, float]

# Shorter words that differ in one letter are mostly different words.
SHORTEST_WORD_WITH_A_SLIP = 4
# Published totals are rounded, or include cells that were suppressed.
TOTAL_WITHIN = 0.01
# What surveys and lenders write for "not given": 99, 998, 8888, 1111, -9, -1 and their like.
_CODE = re.compile(r"-[1-9]|-?(?:9+[6-9]|8{2,}|7{2,}|6{3,}|1{4,})(?:\.9+)?|-?9{3,}[0-5]")


def is_slip(one: str, other: str) -> bool:
    """Whether they differ only in punctuation, or by one letter that is added, changed or swapped with the next."""
    one, other = one.casefold(), other.casefold()
    if one == other or re.findall(r"[\d.]*\d", one) != re.findall(r"[\d.]*\d", other):
        return False
    if _bare(one) == _bare(other):
        return True
    words, other_words = one.split(), other.split()
    differing = [pair for pair in zip(words, other_words, strict=False) if pair[0] != pair[1]]
    if len(words) != len(other_words) or len(differing) != 1 or max(map(len, differing[0])) < SHORTEST_WORD_WITH_A_SLIP:
        return False
    same = next(at for at, (a, b) in enumerate(zip_longest(*differing[0])) if a != b)
    a, b = (word[same:] for word in differing[0])
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]


def _bare(text: str) -> str:
    """The text without punctuation and spaces. A leading minus and the signs < > = carry meaning, and stay."""
    kept = "".join(char for char in text if unicodedata.category(char)[0] not in "PZ")
    return f"-{kept}" if text.startswith("-") else kept or text


def mistyped(column: str, field: str, absent: Iterable[str], unlisted: Tally, everyone: float) -> Iterator[Note]:
    """`absent` holds the values that the spec's `field` lists and no cell has."""
    for listed in absent:
        for value in unlisted:
            if is_slip(listed, value):
                note = about_data.near_miss_value(column, field, listed, {value: unlisted[value]})
                yield note if everyone >= ENOUGH_PEOPLE else replace(note, stops="verdict")


def totals(column: str, tally: Tally, without_value: float, counted: bool) -> Iterator[Note]:
    """A value may be called Total or All and be a real one, as a department may. Its count tells them apart."""
    names = list(tally)
    named = [names[at] for at in np.flatnonzero(TOTAL.match(pa.array(names, pa.string())))]
    everyone = sum(tally.values())
    for total in named:
        size, plainly = tally[total], total.casefold() in ("total", "grand total")
        others = {everyone - size, everyone - sum(tally[name] for name in named)}
        sums = [part + extra for part in others for extra in (0, without_value) if part]
        # Where a row is one person, a real value can hold about half of them by chance.
        slack = TOTAL_WITHIN * size if counted or plainly else 0
        is_sum = any(abs(size - added) <= slack or (plainly and size > added) for added in sums)
        if is_sum and (plainly or (len(names) > 2 and size >= ENOUGH_PEOPLE)):
            note = about_data.total_among_rows(column, total, size)
            yield note if counted or size >= ENOUGH_PEOPLE else replace(note, stops="verdict")


def missing_among_codes(column: str, dropped: Tally, kept: Iterable[str]) -> Iterator[Note]:
    """`dropped` holds what the schema's `missing` takes out of a protected column, perhaps meant for another."""
    numbers = [text for text in dropped if re.fullmatch(r"\d+", text) and dropped[text] >= A_HANDFUL]
    codes = [float(text) for text in kept if re.match(PLAIN_NUMBER, text)] if numbers else []
    for text in numbers:
        if codes and min(codes) - 1 <= int(text) <= max(codes) + 1:
            yield about_data.ambiguous_missing(column, text, dropped[text])


class Extremes:
    """The range of a column's ordinary numbers, and the people at each number beyond it that looks like a code."""

    def __init__(self) -> None:
        self.low, self.high = np.inf, -np.inf
        self.codes: Counter[float] = Counter()

    def see(self, numbers: Floats, counts: Floats | None) -> None:
        while len(numbers):
            low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
            code = next((end for end in (low, high) if _CODE.fullmatch(f"{end:.12g}")), None)
            if code is None:
                self.low, self.high = np.fmin(self.low, low), np.fmax(self.high, high)
                return
            here = numbers == code
            self.codes[code] += int(here.sum() if counts is None else counts[here].sum())
            numbers, counts = numbers[~here], None if counts is None else counts[~here]

    def doubts(self, column: str, field: str) -> Iterator[Note]:
        for code, count in self.codes.items():
            gap = max(self.low - code, code - self.high)
            # Beside numbers that are never negative, such as ages, -9 is a code however near it is.
            far = gap > max((self.high - self.low) / 2, abs(code) / 4) or code < 0 <= self.low
            if far and 1 < gap < np.inf and count >= A_HANDFUL:
                yield about_data.code_among_numbers(column, field, code, count, self.low, self.high)
