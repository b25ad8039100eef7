"""Columns that are read as numbers. NaN stands for a missing value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import UNIT, without_units
from evenhand.cells.text import PLAIN_NUMBER, among, as_text, decoded, flags, fold, is_text, spell, spell_listed, trim
from evenhand.cells.words import NO_VALUE, UNKNOWN
from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.pieces import Piece
from evenhand.core.tables import MOST_PEOPLE
from evenhand.errors import quote
from evenhand.schemas.base import Value
from evenhand.schemas.context import ContextSchema, Score

WEIGHT_RANGE = (1e-50, 1e50)
LARGEST_NUMBER = 1e100
# A spec that cuts percentages at so large a number, or above both 1 and every value, takes 50% for 50.
HUNDREDS = 5


def parse_numbers(cells: pa.Array, listed_missing: list[Value]) -> tuple[Floats, Flags]:
    """The numbers, and which cells hold something else."""
    missing = fold(spell_listed(listed_missing))
    cells = decoded(cells)
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        kind = pa.float32() if cells.type == pa.float32() else pa.float64()
        numbers, wrong = cells.cast(kind, safe=False).to_numpy(zero_copy_only=False), np.False_
    else:
        numbers, wrong = _parse_text(as_text(cells), missing)  # type: ignore[assignment]
    if len(markers := missing.filter(pc.match_substring_regex(missing, PLAIN_NUMBER))):
        listed = np.isin(numbers, markers.cast(pa.float64()).to_numpy().astype(numbers.dtype))
        numbers = np.where(listed, np.nan, numbers)
    largest = min(LARGEST_NUMBER, float(np.finfo(numbers.dtype).max))
    return numbers, wrong | (np.abs(numbers) > largest)


def _parse_text(texts: pa.Array, missing: pa.Array) -> tuple[Floats, Flags]:
    try:
        return texts.cast(pa.float64()).to_numpy(zero_copy_only=False), np.zeros(len(texts), bool)
    except pa.ArrowInvalid:
        texts = trim(texts)
    is_number = flags(pc.match_substring_regex(texts, PLAIN_NUMBER))
    wrong = flags(texts.is_valid()) & ~is_number
    if pc.any(pc.match_substring_regex(texts.filter(wrong), UNIT)).as_py():
        bare = without_units(texts)
        is_number = flags(pc.match_substring_regex(bare, PLAIN_NUMBER)) & ~flags(among(fold(texts), missing))
        texts, wrong = pc.if_else(is_number, bare, texts), wrong & ~is_number
    words = spell(texts.filter(wrong))
    wrong[wrong] = ~(NO_VALUE.match(words) | UNKNOWN.match(words) | flags(among(fold(words), missing)))
    return pc.if_else(is_number, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False), wrong


def read_numbers(piece: Piece, column: str, schema: ContextSchema) -> Floats:
    cells = piece.cells[column]
    if piece.notations[column].decimal == "ambiguous":
        marked = flags(pc.match_substring_regex(as_text(cells), r"\d[,.]\d"))
        advice = "and the column does not show which mark is decimal. Upload it with `decimal=,` or `decimal=.`."
        if marked.any():
            raise piece.fault("ambiguous_number", column, marked, advice)
    missing = schema.missing_in(column)
    numbers, wrong = parse_numbers(cells, missing)
    if wrong.any():
        advice = "which is not a number. Correct it, or list it under `missing` if it stands for no value."
        raise piece.fault("not_a_number", column, wrong, advice)
    # Ingest records a decimal mark for a column with units, unless most of its cells are words.
    if piece.notations[column].decimal or (missing and is_text(cells.type)):
        _check_units(piece, column, schema, numbers)
    return numbers


def _check_units(piece: Piece, column: str, schema: ContextSchema, numbers: Floats) -> None:
    texts, given = as_text(piece.cells[column]), np.abs(numbers) > 0
    marked = texts.filter(given & flags(pc.match_substring_regex(texts, UNIT)))
    if not len(marked):
        return
    unit = pc.extract_regex(marked[:1], f"(?P<unit>{UNIT})").field("unit")[0].as_py()
    same = flags(pc.match_substring(texts, unit))
    # Beside 12%, a bare 12 may be either. Beside $12 it is plain.
    other = given & ~same & (unit == "%" or flags(pc.match_substring_regex(texts, UNIT)))
    if other.any():
        advice = f"but another holds {quote(marked[0].as_py())}. Write the whole column in one unit."
        raise piece.fault("ambiguous_number", column, other, advice)
    reached = np.abs(numbers[given]).max(initial=1)
    if unit == "%" and any(abs(cut) >= HUNDREDS or abs(cut) > reached for cut in _cuts(column, schema)):
        advice = "which is read as a fraction. Write its `range`, `threshold` or `bins` so too: 0.5 for 50%."
        raise piece.fault("ambiguous_number", column, same, advice)


def _cuts(column: str, schema: ContextSchema) -> list[float]:
    """The numbers that the spec compares this column with."""
    binned = [part.bins for part in (*schema.protected, *schema.contexts) if part.column == column]
    scaled = schema.score and column in (schema.score.column, schema.label and schema.label.column)
    edges = [edge for bins in binned if isinstance(bins, list) for edge in bins]
    return edges + (schema.score.range if schema.score and scaled else [])


def read_scale(piece: Piece, column: str, schema: ContextSchema, score: Score | None = None) -> Floats:
    score = score or schema.score
    assert score
    numbers = read_numbers(piece, column, schema)
    low, high = np.array(score.range).astype(numbers.dtype)
    if (outside := (numbers < low) | (numbers > high)).any():
        whose = "baseline" if schema.baseline and column == schema.baseline.column else "score"
        advice = f"which lies outside the range [{low:g}, {high:g}]. Set `{whose}.range` to the scale's two ends."
        raise piece.fault("score_out_of_range", column, outside, advice)
    return numbers


def read_amounts(piece: Piece, schema: ContextSchema) -> Floats:
    assert schema.amount
    amounts = read_numbers(piece, schema.amount.column, schema)
    if schema.amount.log and (wrong := amounts <= 0).any():
        advice = (
            "which has no logarithm. Turn `log` off, leave such rows out with `exclude`, or list it under `missing`."
        )
        raise piece.fault("not_positive", schema.amount.column, wrong, advice)
    return amounts


def read_counts(piece: Piece, schema: ContextSchema) -> Floats | None:
    if not schema.people_column:
        return None
    counts = read_numbers(piece, schema.people_column, schema).astype(float)
    if (wrong := ~((counts >= 0) & (counts <= MOST_PEOPLE) & (counts == np.floor(counts)))).any():
        advice = "but a count is a whole number of people, 0 or more. For a sampling weight, use `weight`."
        raise piece.fault("invalid_count", schema.people_column, wrong, advice)
    return counts


def read_weights(piece: Piece, schema: ContextSchema) -> Floats | None:
    if not schema.weight:
        return None
    weights = read_numbers(piece, schema.weight, schema).astype(float)
    low, high = WEIGHT_RANGE
    if (wrong := ~((weights == 0) | ((weights >= low) & (weights <= high)))).any():
        advice = f"but every row needs a weight: 0, or a number from {low:g} to {high:g}."
        raise piece.fault("invalid_weight", schema.weight, wrong, advice)
    return weights


def sweep_thresholds(low: float, high: float, size: int) -> Floats:
    return low + (high - low) * np.arange(1, size + 1) / size


def thresholds_reached(numbers: Floats, low: float, high: float, size: int) -> Ints:
    """How many of the sweep's thresholds each number is at or above; −1 where it is missing."""
    edges = np.append(-np.inf, sweep_thresholds(low, high, size)).astype(numbers.dtype)
    if np.spacing(edges.dtype.type(max(abs(low), abs(high)))) * 8 > (high - low) / size:
        return np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, side="right") - 1)
    # Rounding finds the nearest threshold and one comparison the side of it: floor(0.29 * 100) would be 28.
    place = (numbers.astype(float, copy=False) - low) * (size / (high - low))
    nearest: Ints = np.fmax(np.rint(place, out=place), 0, out=place).astype(np.intp)
    nearest -= ~(numbers >= edges[nearest])
    return nearest
