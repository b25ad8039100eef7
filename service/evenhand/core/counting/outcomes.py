"""Columns that hold a decision or a label. Final codes: 0 missing, 1 negative, 2 positive; or 1 + the class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import FALSE_WORDS, PLAIN_NUMBER, TRUE_WORDS, among, flags, fold, spell, spell_listed
from evenhand.cells.words import NO_OUTCOME, NO_VALUE, UNDECIDED
from evenhand.core.arrays import Flags, Floats, Ints, once
from evenhand.core.counting.misreadings import is_slip, mistyped, totals
from evenhand.core.counting.numbers import read_counts, read_numbers
from evenhand.core.counting.pieces import Piece
from evenhand.core.counting.vocabulary import Vocabulary, gather, join_synonyms, known_spellings
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import A_HANDFUL, ENOUGH_PEOPLE, Note
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema, Label, Outcome

MISSING, NEGATIVE, POSITIVE = 0, 1, 2
YES_OR_NO = TRUE_WORDS + FALSE_WORDS


class Meaning(NamedTuple):
    of_provisional: Ints
    doubts: list[Note]


def outcome_keys(spellings: pa.Array, outcome: Outcome) -> pa.Array:
    """`TRUE`, `Yes` and `1` are one value, unless the spec lists values and asks for their exact case."""
    return spellings if outcome.case_sensitive and outcome.positive else join_synonyms(fold(spellings))


def by_decision(piece: Piece, schema: ContextSchema) -> Piece:
    """With `decision.out_of`, each row becomes two: its people with a positive decision, and the rest."""
    if not (decision := schema.decision) or not decision.out_of:
        return piece
    everyone, positive = read_counts(piece, schema), read_numbers(piece, decision.column, schema).astype(float)
    assert everyone is not None
    if decision.blank == "negative":
        positive[flags(spell(piece.cells[decision.column]).is_null())] = 0
    unknown = np.isnan(positive)
    if (wrong := ~unknown & ((positive < 0) | (positive > everyone) | (positive != np.floor(positive)))).any():
        advice = f"but with `out_of` it is a whole number of people, from 0 to the row's {quote(decision.out_of)}."
        raise piece.fault("invalid_count", decision.column, wrong, advice)
    positive[unknown] = 0
    twice = piece.take(np.repeat(np.arange(piece.size), 2))
    decisions = pa.array(np.tile([1, 0], piece.size), mask=np.repeat(unknown, 2))
    counts = pa.array(np.column_stack([positive, everyone - positive]).ravel())
    cells = twice.cells | {decision.column: decisions, decision.out_of: counts}
    return replace(twice, cells=cells, notations=twice.notations | {decision.out_of: Notation()})


class OutcomeCoder:
    def __init__(self, column: str, outcome: Outcome, schema: ContextSchema, limits: Limits) -> None:
        self.column, self.outcome, self.schema, self.limits = column, outcome, schema, limits
        self.vocabulary, self.spellings = Vocabulary(), once(self._spellings)
        self.positive = outcome_keys(spell_listed(outcome.positive or ["1"]), outcome)
        self.negative = outcome_keys(spell_listed(outcome.negative or ([] if outcome.positive else ["0"])), outcome)

    @property
    def role(self) -> Literal["decision", "label"]:
        return "label" if isinstance(self.outcome, Label) else "decision"

    def encode(self, piece: Piece, counts: Floats | None) -> Ints:
        seen = len(self.vocabulary.texts)
        codes = self.vocabulary.encode(piece.cells[self.column], counts)
        if len(self.vocabulary.texts) > seen:
            self.spellings = once(self._spellings)
            self._check(piece, codes)
        return codes

    def _listed(self, keys: pa.Array) -> Flags:
        return flags(pc.or_(among(keys, self.positive), among(keys, self.negative)))

    def _check(self, piece: Piece, codes: Ints) -> None:
        spellings = self.spellings()
        keys = outcome_keys(spellings, self.outcome)
        unlisted = flags(keys.is_valid()) & ~self._listed(keys)

        def refuse(code: str, wrong: Flags, complaint: str) -> None:
            if wrong.any():
                raise piece.fault(code, self.column, np.append(False, wrong)[codes], complaint)

        numbers = pc.if_else(pc.match_substring_regex(keys, PLAIN_NUMBER), keys, None).cast(pa.float64())
        remedy = "Set `continuous` to true" if self.role == "label" else "Declare the column as `score`"
        fractions = unlisted & flags(pc.not_equal(numbers, pc.floor(numbers)))
        refuse("score_as_decision", fractions, f"a fraction, which is no yes or no. {remedy}, with a `threshold`.")
        if self.outcome.negative and unlisted.any():
            listed, first = [*(self.outcome.positive or []), *self.outcome.negative], spellings.filter(unlisted)[0]
            near = "".join(f", or correct {quote(value)}" for value in listed if is_slip(str(value), first.as_py()))
            refuse("unknown_value", unlisted, f"which is listed as neither positive nor negative. Add it to one{near}.")
        elif not self.outcome.positive and not self.schema.has_classes:
            advice = "which is not 0, 1, true, false, yes or no. List the values that count under `positive`."
            if self.role == "decision" and (unlisted & flags(pc.greater(numbers, 1))).any():
                advice += " If it counts the people selected, name the column of all the row's people as `out_of`."
            refuse("positive_not_found", unlisted, advice)
        if pc.count_distinct(keys).as_py() > self.limits.max_groups:
            what = f"Column {quote(self.column)} has too many values for an outcome"
            raise self.limits.exceeded("max_groups", what, "If it is a score, declare it so.", column=self.column)

    def _spellings(self) -> pa.Array:
        """Each text's spelling, or null where it stands for no value."""
        spellings = known_spellings(self.vocabulary.texts, self.schema.missing_in(self.outcome.column))
        absent = NO_VALUE.match(spellings)
        if not self.schema.has_classes:
            absent |= NO_OUTCOME.match(spellings)
            # Beside numbers or yes and no, None is how Python writes no value. Beside High and Low it may be a grade.
            listed = fold(pa.concat_arrays([self.positive, self.negative]))
            if flags(pc.or_(among(listed, YES_OR_NO), pc.match_substring_regex(listed, PLAIN_NUMBER))).all():
                absent |= flags(pc.equal(fold(spellings), "none"))
        return pc.if_else(absent & ~self._listed(outcome_keys(spellings, self.outcome)), None, spellings)

    def values(self) -> frozenset[str]:
        return frozenset(join_synonyms(fold(self.spellings())).drop_null().to_pylist())

    def settle(self) -> Meaning:
        spellings = self.spellings()
        keys = outcome_keys(spellings, self.outcome)
        known, positive = flags(keys.is_valid()), flags(pc.and_(keys.is_valid(), among(keys, self.positive)))
        blank = NEGATIVE if self.outcome.blank == "negative" or self.negative.null_count else MISSING
        blank = POSITIVE if self.positive.null_count else blank
        is_blank = flags(spell(self.vocabulary.texts).is_null())
        codes = np.append(blank, np.select([is_blank, positive, known], [blank, POSITIVE, NEGATIVE], MISSING))
        doubts = list(self._blank_may_mean_no(codes))
        if self.outcome.positive and not self.outcome.negative:
            doubts += self._about_the_unlisted(spellings, keys, known & ~positive)
        return Meaning(codes, [replace(doubt, column=self.column, reads=self.role) for doubt in doubts])

    def _blank_may_mean_no(self, codes: Ints) -> Iterator[Note]:
        texts, tally = self.vocabulary.texts, self.vocabulary.people
        _, negatives, positives = np.bincount(codes, tally, minlength=3)
        unexplained = flags(known_spellings(texts, self.schema.missing_in(self.outcome.column)).is_valid())
        words = self.vocabulary.tally(spell(texts), unexplained & (codes[1:] == MISSING))
        empty = (tally[0] + tally[1:][flags(spell(texts).is_null())].sum()) * (codes[0] == MISSING)
        blanks = empty + sum(words.values())
        # Of labels that are still arriving, the first few may all be positive.
        fewest = ENOUGH_PEOPLE if self.role == "label" and self.schema.id else 1
        enough = positives >= fewest and blanks >= 2 * A_HANDFUL and positives + blanks >= ENOUGH_PEOPLE
        if enough and not negatives and self.outcome.blank != "missing":
            yield about_data.ambiguous_blank(self.column, self.role, positives, blanks, words)

    def _about_the_unlisted(self, spellings: pa.Array, keys: pa.Array, unlisted: Flags) -> Iterator[Note]:
        """Whatever is not listed as positive counts as negative."""
        column, listed = self.column, [str(value) for value in self.outcome.positive or []]
        names = spellings.take(pc.index_in(keys, keys))
        negatives = self.vocabulary.tally(names, unlisted)
        occurs = flags(among(self.positive, keys))
        if negatives and not occurs.any():
            note = about_data.positive_not_found if len(negatives) > 1 else about_data.no_positive_value
            yield note(column, sorted(negatives), listed)
        absent = [value for value, found in zip(listed, occurs, strict=True) if not found]
        yield from mistyped(self.column, "positive", absent, negatives, self.vocabulary.people.sum())
        everyone = self.vocabulary.tally(names, flags(keys.is_valid()))
        yield from totals(self.column, everyone, self.vocabulary.people[0], bool(self.schema.people_column))
        several = len(negatives) > 1
        undecided = UNDECIDED.match(spellings) | (several & flags(pc.equal(fold(spellings), "none")))
        if unsure := self.vocabulary.tally(names, unlisted & undecided):
            yield replace(about_data.undecided_values(column, unsure), people=sum(unsure.values()))
        slips = {text: count for text, count in negatives.items() if any(is_slip(text, value) for value in listed)}
        if several and slips:
            yield replace(about_data.nearly_positive(column, slips), people=sum(slips.values()))
        if several:
            yield about_data.several_negative_values(column, negatives)


def settle_classes(coders: Sequence[OutcomeCoder]) -> tuple[list[str], list[Meaning]]:
    """One list of classes for all the columns, so that their codes can be compared."""
    spellings = [coder.spellings() for coder in coders]
    tallies = np.concatenate([coder.vocabulary.people[1:] for coder in coders])
    values = gather(pa.concat_arrays(spellings), tallies, coders[0].outcome.case_sensitive)
    parts = np.split(values.of_text + 1, np.cumsum([len(part) for part in spellings])[:-1])
    names = values.names.to_pylist()
    _require_shared_classes(coders, parts, names)
    return names, [Meaning(np.append(MISSING, part), []) for part in parts]


def _require_shared_classes(coders: Sequence[OutcomeCoder], codes: list[Ints], names: list[str]) -> None:
    """Columns that are coded differently would make every decision wrong, and so equally wrong for every group."""
    held = [
        (coder.column, [names[code - 1] for code in np.unique(own[own != MISSING])])
        for coder, own in zip(coders, codes, strict=True)
        if coder.vocabulary.people[1:][own != MISSING].sum() >= ENOUGH_PEOPLE
    ]
    for (first, classes), (column, others) in combinations(held, 2):
        if min(len(classes), len(others)) > 1 and set(classes).isdisjoint(others):
            detail = (
                f"Column {quote(column)} holds {quote_some(others)}, and {quote(first)} holds {quote_some(classes)}. "
                "They share no class: write the classes alike in both."
            )
            raise ProblemError("unmatched_classes", detail, column=column)
