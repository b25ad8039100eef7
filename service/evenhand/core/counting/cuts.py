"""Cuts that come from the data. They are exact, weighted by `count`, and settled over all batches before counting."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.numbers import read_counts, read_numbers, read_weights
from evenhand.core.counting.pieces import Reader
from evenhand.schemas.context import ContextSchema

_MAGNITUDE = np.int64(2**63 - 1)


def find_mean(read: Reader, column: str, schema: ContextSchema) -> list[float]:
    total, people = np.longdouble(0), np.longdouble(0)
    for values, counts in _values(read, column, schema):
        total += (values.astype(np.longdouble) * counts).sum()
        people += counts.sum()
    return [float(total / people)] if people else []


def find_quantiles(read: Reader, column: str, schema: ContextSchema, parts: int) -> list[float]:
    """The parts − 1 inner quantiles, interpolated as numpy and R do by default."""
    runs = [_sorted_run(values, counts) for values, counts in _values(read, column, schema)]
    people = int(sum(cumulative[-1] for _, cumulative in runs))
    if not people:
        return []
    places = [Fraction((people - 1) * part, parts) for part in range(1, parts)]
    below = _at_ranks(runs, [int(place) for place in places])
    above = _at_ranks(runs, [min(int(place) + 1, people - 1) for place in places])
    ends = zip(map(Fraction, below.tolist()), map(Fraction, above.tolist()), places, strict=True)
    return [float(low + (high - low) * (place % 1)) for low, high, place in ends]


def _values(read: Reader, column: str, schema: ContextSchema) -> Iterator[tuple[Floats, Floats]]:
    for piece in read([name for name in (column, schema.people_column, schema.weight) if name]):
        values = read_numbers(piece, column, schema).astype(float)
        counts, weights = read_counts(piece, schema), read_weights(piece, schema)
        known = ~np.isnan(values) if weights is None else ~np.isnan(values) & (weights > 0)
        yield values[known], np.ones(known.sum()) if counts is None else counts[known]


def _sorted_run(values: Floats, counts: Floats) -> tuple[Ints, Floats]:
    """A piece's distinct values in order, and the people below each."""
    distinct, places = np.unique(values + 0.0, return_inverse=True)
    return _reorder(distinct.view(np.int64)), np.append(0, np.bincount(places, counts).cumsum())


def _reorder(bits: Ints) -> Ints:
    """Between a double's bits and integers that sort as the doubles do. It is its own inverse."""
    return np.where(bits < 0, bits ^ _MAGNITUDE, bits)


def _at_ranks(runs: list[tuple[Ints, Floats]], ranks: Sequence[int]) -> Floats:
    """Bisect on the value, so that the runs never have to be merged."""
    low, high = np.full(len(ranks), -_MAGNITUDE), np.full(len(ranks), _MAGNITUDE)
    while (low < high).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        reached = sum(people[np.searchsorted(values, middle, side="right")] for values, people in runs)
        enough = reached > np.array(ranks)
        low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
    return _reorder(low).view(np.float64)
