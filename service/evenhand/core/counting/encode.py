"""Gives cells their meaning under a spec."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Executor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.dimensions import Coding, DimensionCoder
from evenhand.core.counting.distinct_rows import DistinctRows
from evenhand.core.counting.fields import Category, Derivations, Derived, Feature, Field, OutcomeColumn, Twin, category
from evenhand.core.counting.misreadings import Extremes
from evenhand.core.counting.numbers import read_amounts, read_counts, read_numbers, read_scale, read_weights
from evenhand.core.counting.outcomes import MISSING, OutcomeCoder, settle_classes
from evenhand.core.counting.pieces import Piece
from evenhand.core.counting.probabilities import ProbabilityCoder
from evenhand.core.wording.notes import Note
from evenhand.errors import quote
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema, Decision, Dimension, Protected

# Below this many rows, handing a column to a thread costs more than it saves.
ROWS_FOR_THREADS = 2**15


@dataclass(frozen=True)
class Meanings:
    """What the codes mean, known once every row has been seen."""

    codings: Mapping[Any, Coding]
    final_codes: dict[Field, Ints]
    classes: list[str]
    missing: dict[str, int]
    derived: Derivations
    notes: list[Note]
    coders: dict[Field, DimensionCoder]
    # For each decision or label, its values as they are matched.
    outcome_values: dict[Field, frozenset[str]]


class Encoder:
    def __init__(self, schema: ContextSchema, fields: list[Field], derived: Derivations, limits: Limits) -> None:
        self.schema, self.fields, self.derived, self.limits = schema, fields, derived, limits
        self.missing: Counter[str] = Counter()
        # Unless the spec says that a column has no codes for a missing value, its numbers are watched for them.
        watched = [name for part in schema.adjustments if part.missing != [] for name in part.columns]
        watched += [schema.amount.column] if schema.amount and schema.amount.missing != [] else []
        self.extremes = {name: Extremes() for name in watched}
        self.dimensions: dict[Field, DimensionCoder] = {}
        self.outcomes: dict[Field, OutcomeCoder] = {}
        for field in self.fields:
            if isinstance(field, Category) and isinstance(field.dimension, Protected) and field.probabilities:
                self.dimensions[field] = ProbabilityCoder(field.dimension, schema)
            elif isinstance(field, Category):
                self.dimensions[field] = self._dimension_coder(field.dimension, derived.edges.get(field, []))
            elif isinstance(field, Feature) and field.column not in derived.numeric_features:
                self.dimensions[field] = self._dimension_coder(Dimension(column=field.column), [])
            elif isinstance(field, OutcomeColumn):
                theirs = schema.of_baseline if field.like == "baseline" else None
                like = (theirs.decision if theirs else getattr(schema, field.like)) or Decision(column=field.column)
                self.outcomes[field] = OutcomeCoder(field.column, like, schema, limits)

    def columns(self) -> list[str]:
        names = [*_scale_columns(self.schema), *filter(None, (self.schema.people_column, self.schema.weight))]
        names += [self.schema.amount.column] if self.schema.amount else []
        names += [self.schema.rank.column] if self.schema.rank else []
        for field in self.fields:
            if isinstance(field, Derived):
                names += field.columns
            elif isinstance(field, Category):
                names += field.dimension.columns
            elif not isinstance(field, Twin):
                names.append(field.column)
        return names

    @property
    def reads_only_categories(self) -> bool:
        """Whether rows with the same cells are read alike, and each is one person."""
        plain = [
            field
            for field, coder in self.dimensions.items()
            if type(coder) is DimensionCoder and coder.dimension.bins is None
        ]
        columns = {self.dimensions[field].dimension.column for field in plain}
        columns |= {coder.column for coder in self.outcomes.values()}
        numbers = self.schema.people_column or self.schema.weight or self.schema.amount or _scale_columns(self.schema)
        return not numbers and len(plain) + len(self.outcomes) == len(self.fields) and columns == set(self.columns())

    def _dimension_coder(self, dimension: Dimension, edges: list[float]) -> DimensionCoder:
        column = dimension.column
        limit = "max_groups" if isinstance(dimension, Protected) else "max_strata"
        advice = "If it holds ids, name it as `id`. Cut numbers with `bins`, and join rare values with `merge`."
        too_many = self.limits.exceeded(limit, f"Column {quote(column)} has too many values", advice, column=column)
        return DimensionCoder(dimension, self.schema, edges, getattr(self.limits, limit), too_many)

    def settle(self) -> Meanings:
        codings = {field: coder.settle() for field, coder in self.dimensions.items()}
        coders = list(self.outcomes.values())
        classes, meanings = settle_classes(coders) if self.schema.has_classes else ([], [c.settle() for c in coders])
        final_codes = {field: coding.of_provisional for field, coding in codings.items()}
        missing = dict(self.missing)
        for field, coding in codings.items():
            missing.setdefault(self.dimensions[field].dimension.column, int(coding.people[-1]))
        for (field, coder), meaning in zip(self.outcomes.items(), meanings, strict=True):
            final_codes[field] = meaning.of_provisional
            missing[coder.column] = int(coder.vocabulary.people[meaning.of_provisional == MISSING].sum())
        notes = [note for coding in codings.values() for note in (*coding.doubts, *coding.findings)]
        notes += [note for meaning in meanings for note in meaning.doubts]
        notes += [note for name, seen in self.extremes.items() for note in seen.doubts(name, "missing")]
        values = {field: coder.values() for field, coder in self.outcomes.items()}
        return Meanings(codings, final_codes, classes, missing, self.derived, notes, self.dimensions, values)


class EncodedPiece:
    """The fields of one piece. Rows that stand for nobody, or weigh nothing, are left out."""

    def __init__(self, piece: Piece, encoder: Encoder, threads: Executor) -> None:
        self.schema, self.derived, self._encoder = encoder.schema, encoder.derived, encoder
        counts = piece.repeats if isinstance(piece, DistinctRows) else read_counts(piece, self.schema)
        weights = read_weights(piece, self.schema)
        self.people = piece.size if counts is None else int(counts.sum())
        tally = np.ones((1, piece.size)) if counts is None else counts[None]
        if weights is not None:
            tally = tally * np.array([np.ones(piece.size), weights, weights**2])
        counted = tally[-1] > 0
        self.piece, self.tally = piece.where(counted), tally if counted.all() else tally[:, counted]
        self._counts = None if counts is None else self.tally[0]
        self._numbers: dict[str, Floats] = {}
        for column in _scale_columns(self.schema):
            self._keep(column, read_scale(self.piece, column, self.schema))
        if self.schema.amount:
            self._keep(self.schema.amount.column, read_amounts(self.piece, self.schema))
        coded = [*encoder.dimensions, *encoder.outcomes] if self.piece.size >= ROWS_FOR_THREADS else []
        # Each thread runs in a copy of our context, which holds numpy's settings for ignoring NaN warnings.
        begun = {field: threads.submit(copy_context().run, self._read, field) for field in coded}
        self.fields = {
            field: begun[field].result() if field in begun else self._read(field) for field in encoder.fields
        }

    def numbers(self, column: str) -> Floats:
        if column not in self._numbers:
            self._keep(column, read_numbers(self.piece, column, self.schema))
        return self._numbers[column]

    def _keep(self, column: str, numbers: Floats) -> None:
        if column not in self._numbers:
            self._encoder.missing[column] += int(self.tally[0, np.isnan(numbers)].sum())
            if column in self._encoder.extremes:
                self._encoder.extremes[column].see(numbers, self._counts)
        self._numbers[column] = numbers

    def _read(self, field: Field) -> NDArray[Any]:
        if isinstance(field, Derived):
            return field.read(self, *field.args)
        if coder := self._encoder.dimensions.get(field) or self._encoder.outcomes.get(field):
            return coder.encode(self.piece, self._counts)
        assert isinstance(field, Feature)
        return self.numbers(field.column)


def declared_fields(schema: ContextSchema) -> list[Field]:
    """These are checked, and their missing values counted, whether or not a metric reads them."""
    fields: list[Field] = [category(dimension) for dimension in (*schema.protected, *schema.contexts)]
    if schema.decision:
        fields.append(OutcomeColumn(schema.decision.column))
    if schema.label and not schema.label.continuous:
        fields.append(OutcomeColumn(schema.label.column, "label"))
    return fields


def _scale_columns(schema: ContextSchema) -> list[str]:
    return [part.column for part in (schema.score, schema.label if schema.has_continuous_label else None) if part]
