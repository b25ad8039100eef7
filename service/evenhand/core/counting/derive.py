"""What needs all the rows before any one can be encoded: medians, quantiles, and which features are numbers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.fields import Category, Derivations, Derived, Feature, Field, past_threshold
from evenhand.core.counting.lists import LIST, cut_column, find_cuts, number_lists, with_column
from evenhand.core.counting.numbers import parse_numbers, read_counts, read_numbers, read_weights
from evenhand.core.counting.persons import Persons, find_units
from evenhand.core.counting.pieces import Reader
from evenhand.schemas.context import ContextSchema, Quantiles, TopFew

_MAGNITUDE = np.int64(2**63 - 1)
# "0, 1, 2, 3+" is a category. A column with more numbers than this and hardly a word is numeric, and the word an error.
MOST_NUMBERS_IN_A_CATEGORY = 20
SLIP_SHARE = 0.1
# A typical value is the median of this many rows.
TYPICAL_OF = 1000


def derive(
    schema: ContextSchema, fields: Sequence[Field], read: Reader, persons: Persons | None
) -> tuple[Derivations, Reader]:
    """The reader that it returns also has each row's cut and list, where the schema needs them."""
    score, median, resolved = schema.score, [], {}
    edges: dict[Field, list[float]] = {}
    is_cut = any(isinstance(field, Derived) and field.read is past_threshold for field in fields)
    if score and not isinstance(score.threshold, float | TopFew) and (is_cut or score.threshold):
        median = find_quantiles(read, score.column, schema, 2)
        resolved = {score.column: median} if score.threshold else {}
    for field in fields:
        if not isinstance(field, Category) or not (bins := field.dimension.bins):
            continue
        if isinstance(bins, list):
            edges[field] = bins
            continue
        column, parts = field.dimension.column, bins.quantiles if isinstance(bins, Quantiles) else 0
        edges[field] = find_quantiles(read, column, schema, parts) if parts else find_mean(read, column, schema)
        resolved[column] = list(dict.fromkeys([*resolved.get(column, []), *edges[field]]))
    features = [field.column for field in fields if isinstance(field, Feature)]
    numeric, centre = numeric_features(read, features, schema), _typical_amount(read, schema)
    theirs = [one for one in schema.scores if one is not score and one.threshold == "median"]
    medians = [
        [*found, np.nan][0] for found in (median, find_quantiles(read, theirs[0].column, schema, 2) if theirs else [])
    ]
    lists, plain = None, read
    for one in (one for one in schema.scores if isinstance(one.threshold, TopFew)):
        read = with_column(read, cut_column(one), cuts := find_cuts(plain, one, schema))
        if one is score and isinstance(one.threshold, TopFew) and not one.threshold.within:
            resolved[one.column] = cuts[:1][np.isfinite(cuts[:1])].tolist()
    if rank := schema.rank:
        # With one list there is nothing to repeat, so each row stands alone.
        none = (
            pa.array([], pa.string()),
            np.zeros(0 if rank.within else sum(piece.size for piece in plain([rank.column])), int),
        )
        names, codes = number_lists(plain, rank.within, schema) if rank.within else none
        read = with_column(read, LIST, codes)
        lists = find_units(read, LIST, names, schema, swept=False)
    return Derivations(medians[0], edges, resolved, numeric, centre, persons, lists, medians[1]), read


def _typical_amount(read: Reader, schema: ContextSchema) -> float:
    for piece in read([schema.amount.column]) if schema.amount else ():
        ((column, cells),) = piece.cells.items()
        amounts = parse_numbers(cells[:TYPICAL_OF], schema.missing_in(column))[0].astype(float)
        amounts = np.log(amounts) if schema.amount and schema.amount.log else amounts
        if np.isfinite(amounts).any():
            return float(np.median(amounts[np.isfinite(amounts)]))
    return 0.0


def numeric_features(read: Reader, columns: Sequence[str], schema: ContextSchema) -> dict[str, float]:
    """The columns that hold numbers, each with a typical one."""
    if not columns:
        return {}
    typical: dict[str, float] = {}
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
            for some in (numbers[:TYPICAL_OF], numbers):
                if len(seen[column]) <= MOST_NUMBERS_IN_A_CATEGORY and len(given := some[~np.isnan(some)]):
                    typical.setdefault(column, float(np.median(given[:TYPICAL_OF])))
                    seen[column] = np.union1d(seen[column], given)[: MOST_NUMBERS_IN_A_CATEGORY + 1]
    varied = {column for column in columns if len(seen[column]) > MOST_NUMBERS_IN_A_CATEGORY}
    return {
        column: typical.get(column, 0.0)
        for column in columns
        if not words[column] or (column in varied and words[column] < SLIP_SHARE * rows)
    }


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
