"""What a summary can read from a row. Equal fields are read once, and share their tables."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.lists import LIST, cut_column
from evenhand.core.counting.numbers import read_scale, thresholds_reached
from evenhand.core.counting.outcomes import MISSING, NEGATIVE
from evenhand.core.counting.persons import PERSON, Persons
from evenhand.core.counting.pieces import Piece
from evenhand.core.counting.probabilities import normalised
from evenhand.schemas.context import Adjustment, ContextSchema, Dimension, Protected, Score, TopFew


@dataclass(frozen=True)
class Category:
    definition: str
    dimension: Dimension = field(compare=False)

    @property
    def probabilities(self) -> "Fields":
        """For an attribute that is estimated: each group's, and lastly that of having none."""
        if not isinstance(self.dimension, Protected) or not self.dimension.probabilities:
            return ()
        columns = tuple(self.dimension.columns)
        return tuple(Derived(_probability, (columns, place), columns) for place in range(len(columns) + 1))


@dataclass(frozen=True)
class Twin:
    """A key that shares a row out among the estimated groups a second time, which gives their cross-products."""

    of: Category


@dataclass(frozen=True)
class OutcomeColumn:
    """A column coded like the decision or the label."""

    column: str
    like: Literal["decision", "label", "baseline"] = "decision"


@dataclass(frozen=True)
class Feature:
    """Floats if all of its values are numbers, and otherwise the codes of a category."""

    column: str


@dataclass(frozen=True)
class Derived:
    """`read(frame, *args)` gives each row a key (an integer, with 0 for missing) or a number (NaN for missing)."""

    read: Callable[..., NDArray[Any]]
    args: tuple[Hashable, ...] = ()
    columns: tuple[str, ...] = ()


Field = Category | Twin | OutcomeColumn | Feature | Derived
Fields = tuple[Field, ...]


@dataclass(frozen=True)
class Derivations:
    """Cuts are exact, and weighted by `count`. `resolved` lists by column those that came from the data."""

    median_score: float
    edges: dict[Field, list[float]]
    resolved: dict[str, list[float]]
    # Sums of powers are taken about a typical value, so that they keep their precision.
    numeric_features: dict[str, float]
    amount_centre: float
    persons: Persons | None
    lists: Persons | None
    baseline_median: float


class Frame(Protocol):
    schema: ContextSchema
    derived: Derivations
    tally: Floats
    piece: Piece

    def numbers(self, column: str) -> Floats: ...


def category(dimension: Dimension) -> Category:
    return Category(dimension.model_dump_json(include={*Dimension.model_fields, "unknown", "probabilities"}), dimension)


def control_fields(adjustment: Adjustment) -> dict[str, Field]:
    codes = adjustment.categories
    return {name: category(Dimension(column=name)) if name in codes else Feature(name) for name in adjustment.columns}


def decision_field(schema: ContextSchema) -> Field:
    if schema.decision:
        return OutcomeColumn(schema.decision.column)
    assert schema.score
    return Derived(past_threshold, (schema.score.column,), _cut_columns(schema.score))


def baseline_field(schema: ContextSchema) -> Field | None:
    """The baseline's decisions, where both models have some."""
    theirs = schema.of_baseline
    if not (theirs and theirs.has_decision and schema.has_decision):
        return None
    if theirs.decision:
        return OutcomeColumn(theirs.decision.column, "baseline")
    assert theirs.score
    return Derived(_baseline_past_threshold, (), (theirs.score.column, *_cut_columns(theirs.score)))


def _cut_columns(score: Score) -> tuple[str, ...]:
    return (cut_column(score),) if isinstance(score.threshold, TopFew) else ()


def label_field(schema: ContextSchema) -> Field:
    assert schema.label
    if schema.label.continuous:
        return Derived(past_threshold, (schema.label.column,))
    return OutcomeColumn(schema.label.column, "label")


def outcome_fields(schema: ContextSchema, inputs: Sequence[str]) -> Fields:
    readers = {"decision": decision_field, "label": label_field}
    return tuple(read(schema) for name, read in readers.items() if name in inputs)


def swept_fields(schema: ContextSchema, size: int, with_label: bool) -> tuple[Field, ...]:
    assert schema.score
    score = Derived(sweep_level, (schema.score.column, size))
    if not (with_label and schema.label):
        return (score,)
    return score, Derived(sweep_level, (schema.label.column, size)) if schema.label.continuous else label_field(schema)


def past_threshold(frame: Frame, column: str) -> Ints:
    """Coded as an outcome. With no threshold, as in exploration, the median stands in."""
    assert frame.schema.score
    return _past(frame, frame.numbers(column), frame.schema.score, frame.derived.median_score)


def _baseline_past_threshold(frame: Frame) -> Ints:
    score = frame.schema.scores[-1]
    return _past(
        frame, read_scale(frame.piece, score.column, frame.schema, score), score, frame.derived.baseline_median
    )


def _past(frame: Frame, values: Floats, score: Score, median: float) -> Ints:
    if isinstance(score.threshold, TopFew):
        values = values - frame.piece.cells[cut_column(score)].to_numpy()
        past = values >= 0
    elif isinstance(score.threshold, float):
        past = values >= values.dtype.type(score.threshold)
    else:
        past = values > np.float64(median)
    return np.where(np.isnan(values), MISSING, past + np.int8(NEGATIVE))


def sweep_level(frame: Frame, column: str, size: int) -> Ints:
    """1 + the number of thresholds reached."""
    assert frame.schema.score
    low, high = frame.schema.score.range
    return thresholds_reached(frame.numbers(column), low, high, size) + 1


def known(column: str) -> Derived:
    """A key that tells whether a column of numbers has a value."""
    return Derived(_has_number, (column,))


def _has_number(frame: Frame, column: str) -> Ints:
    return (~np.isnan(frame.numbers(column))).view(np.int8)


def _probability(frame: Frame, columns: tuple[str, ...], place: int) -> Floats:
    return np.asarray(normalised(np.array([frame.numbers(column) for column in columns]))[place])


def _unit(frame: Frame) -> Ints:
    assert frame.derived.persons
    return np.asarray(frame.derived.persons.unit.take(frame.piece.cells[PERSON].to_numpy()))


def _list_unit(frame: Frame) -> Ints:
    assert frame.derived.lists
    return np.asarray(frame.derived.lists.unit.take(frame.piece.cells[LIST].to_numpy()))


UNIT, LIST_UNIT = Derived(_unit, (), (PERSON,)), Derived(_list_unit, (), (LIST,))


def estimated_among(keys: Iterable[Hashable]) -> Category | None:
    return next((key for key in keys if isinstance(key, Category) and key.probabilities), None)


def part_keys(schema: ContextSchema, attributes: Sequence[Dimension]) -> Fields:
    """The keys that split each cell further, where rows are not independent people of a known group."""
    estimated = estimated_among(map(category, attributes))
    return (*([UNIT] if schema.person else []), *([Twin(estimated)] if estimated else []))


def to_read(keys: Iterable[Field]) -> Fields:
    own = [key for key in keys if not isinstance(key, Twin)]
    return (*own, *(estimated.probabilities if (estimated := estimated_among(own)) else ()))
