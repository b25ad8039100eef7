"""Which of a model's features are numbers. That is settled over all batches, before any is encoded."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.counting.numbers import parse_numbers
from evenhand.core.counting.pieces import Reader
from evenhand.schemas.context import ContextSchema

# "0, 1, 2, 3+" is a category. With more numbers than this and hardly a word, a word is a slip and is reported.
MOST_NUMBERS_IN_A_CATEGORY = 20
SLIP_SHARE = 0.1


def numeric_features(read: Reader, columns: Sequence[str], schema: ContextSchema) -> set[str]:
    if not columns:
        return set()
    words: Counter[str] = Counter()
    seen: dict[str, Floats] = {column: np.empty(0) for column in columns}
    rows = 0
    for piece in read(columns):
        rows += piece.size
        for column in columns:
            if piece.notations[column].decimal == "ambiguous":
                continue
            numbers, wrong = parse_numbers(piece.cells[column], schema.missing_in(column))
            words[column] += int(wrong.sum())
            if len(seen[column]) <= MOST_NUMBERS_IN_A_CATEGORY:
                seen[column] = np.union1d(seen[column], numbers[~np.isnan(numbers)])[: MOST_NUMBERS_IN_A_CATEGORY + 1]
    varied = {column for column in columns if len(seen[column]) > MOST_NUMBERS_IN_A_CATEGORY}
    return {
        column for column in columns if not words[column] or (column in varied and words[column] < SLIP_SHARE * rows)
    }
