"""Drafts a spec from what a batch's columns are called and hold. A person has to correct it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import as_text
from evenhand.cells.words import MAYBE_UNKNOWN, NO_OUTCOME, NO_VALUE, TOTAL, UNDECIDED, UNKNOWN, Words
from evenhand.core.arrays import Json
from evenhand.core.counting.numbers import parse_numbers
from evenhand.core.counting.pieces import read_pieces
from evenhand.core.counting.vocabulary import gather, known_spellings
from evenhand.errors import quote_some
from evenhand.schemas.stored_spec import Suggestion
from evenhand.sources import StoredBatch, open_sources

FEW_VALUES = 20
MOST_CONTEXTS = 3
# Up to so many whole numbers may be codes for groups. More are cut into bins.
MOST_CODES = 12
AGE_BINS = [25, 40, 60]
WORDS = {
    "protected": "sex gender race ethnicity ethnic age religion disability disabled nationality marital pregnant "
    "veteran orientation caste citizenship origin group grp ses escs socioeconomic",
    "decision": "decision pred prediction predicted yhat h hired admitted approved accepted selected granted offered "
    "passed promoted flagged outcome result",
    "label": "label y truth true actual target observed recid defaulted default repaid graduated outcome",
    "score": "score probability prob proba risk predicted prediction pred rating confidence s",
    "count": "count people n freq frequency",
    "context": "department dept job role position level grade region site office product programme program course "
    "priors charge education tenure experience seniority studytime ctx context",
}
POSITIVE_WORDS = (
    "y t hire hired admit admitted approve approved accept accepted select selected grant granted offer offered pass "
    "passed promoted flagged positive"
)
ADVERSE_WORDS = "risk recid fraud default defaulted flagged rejected denied"
WEIGHT_NAME = r"(sampl(e|ing)|survey)[ _.]?(weight|wt)|pweight|fnlwgt"
PREDICTED = r"^pred(icted|iction)?[ _.]|[ _.]pred(icted|iction)?$"


@dataclass
class Seen:
    name: str
    type: str
    distinct: int
    missing: int
    values: list[str]
    low: float = np.inf
    high: float = -np.inf

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower()))

    def called(self, words: str) -> int:
        return len(self.words & set(words.split()))

    def holds(self, *kinds: Words) -> list[str]:
        matches = np.any([kind.match(pa.array(self.values, pa.string())) for kind in kinds], axis=0)
        return [self.values[at] for at in np.flatnonzero(matches)]

    @property
    def is_two_valued(self) -> bool:
        outcomes = len(self.values) - len(self.holds(NO_VALUE, NO_OUTCOME, UNDECIDED))
        return self.type == "boolean" or (0 < outcomes <= 2 and self.type != "number")

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "number") and self.low <= self.high

    @property
    def sorts_people(self) -> bool:
        """By its few values, or in bins. Fractions seldom name a group, whatever their column is called."""
        if self.type == "number":
            return self.is_number and bool(self.called("age ses escs tenure experience"))
        return self.distinct > 1 and (bool(self.values) or self.is_number)


def suggest_for_stored(batch: StoredBatch, path: Path) -> Suggestion:
    free, notes = _look(batch, path), dict[str, str]()
    values = {column.name: column.values for column in free if column.values}
    protected = [column for column in free if column.called(WORDS["protected"]) and column.sorts_people]
    free = [column for column in free if column not in protected]
    schema = _tallies(free, notes) | _predictions(free, notes)
    notes["protected"] = "Chosen by their names. Add any other, and a `reference` group if there is one."
    if not protected:
        candidates = [column for column in free if column.values and column.sorts_people]
        protected = sorted(candidates, key=lambda column: column.type != "text")[:1]
        notes["protected"] = "A guess: no column is named like a protected attribute. Name the right ones."
    # Age in bands, where there is one, serves better than age in years.
    banded = {word for column in protected if not column.is_number for word in column.words}
    protected = [column for column in protected if not (column.is_number and column.words <= banded)]
    schema["protected"] = [_dimension(column) for column in protected]
    notes["protected"] += "".join(note for column in protected for note in _odd_groups(column))
    contexts = [c for c in free if c.called(WORDS["context"]) and c.sorts_people and c not in protected]
    schema["contexts"] = [_dimension(column) for column in contexts[:MOST_CONTEXTS]]
    notes["contexts"] = "Keep only legitimate reasons for a gap, and give each a `justification`."
    ids = [column for column in free if "id" in column.words and column.distinct == batch.rows]
    times = [column for column in free if column.type == "time" and not column.called("birth dob born")]
    schema |= {role: found[0].name for role, found in (("id", ids), ("time", times)) if found}
    if any("?" in listed for listed in values.values()):
        schema["missing"], notes["missing"] = ["?"], "Some cells hold only a question mark."
    by_path = {f"context_schema.{field}": note for field, note in notes.items()}
    return Suggestion(spec={"context_schema": schema}, notes=by_path, values=values)


def _odd_groups(column: Seen) -> Iterator[str]:
    unknown = column.holds(UNKNOWN)
    perhaps = [value for value in column.holds(NO_VALUE, NO_OUTCOME, MAYBE_UNKNOWN) if value not in (*unknown, "?")]
    for values, meaning in (
        (unknown, "is taken as no group"),
        (perhaps, "counts as a group unless you list it under `unknown`"),
        (column.holds(TOTAL), "may be a total, which belongs under `exclude`"),
    ):
        if values:
            yield f" In {quote_some([column.name])}, {quote_some(values)} {meaning}."


def _take(free: list[Seen], fits: list[Seen], words: str = "") -> Seen | None:
    """Removes from `free` the column whose name has the largest share of `words`; without them, the first."""
    named = [column for column in fits if column in free and (not words or column.called(words))]
    if best := max(named, key=lambda column: column.called(words) / max(len(column.words), 1), default=None):
        free.remove(best)
    return best


def _tallies(free: list[Seen], notes: dict[str, str]) -> Json:
    full = [column for column in free if column.is_number and column.low >= 0 and not column.missing]
    counts = [c for c in full if c.type == "integer" and c.words and c.words <= set(WORDS["count"].split())]
    schema: Json = {}
    if count := _take(free, counts):
        schema["count"], notes["count"] = count.name, "Each row stands for this many people. Check it."
    if weight := _take(free, [column for column in full if re.fullmatch(WEIGHT_NAME, column.name.lower())]):
        schema["weight"], notes["weight"] = weight.name, "A sampling weight, by its name. Check it."
    return schema


def _predictions(free: list[Seen], notes: dict[str, str]) -> Json:
    two_valued = [column for column in free if column.is_two_valued]
    numbers = [column for column in free if column.is_number]
    decision, label = _take(free, two_valued, WORDS["decision"]), _take(free, two_valued, WORDS["label"])
    score = _take(free, numbers, WORDS["score"])
    if not decision and not score:
        notes["decision"] = "Name the column with the model's decision, or give a `score`."
        if guess := _take(free, [column for column in reversed(free) if column.type == "boolean" or column.is_number]):
            decision, score = (guess, None) if guess.type == "boolean" else (None, guess)
            notes["decision" if decision else "score"] = "A guess: no column is named like one."
    outcomes = (("decision", decision), ("label", label))
    schema: Json = {role: _outcome(role, column, notes) for role, column in outcomes if column}
    if score:
        predicted = re.sub(PREDICTED, "", score.name.lower())
        truth = None if label else _take(free, [column for column in numbers if column.name.lower() == predicted])
        schema["score"] = _score(score, truth or score, notes)
        if truth:
            schema["label"] = {"column": truth.name, "continuous": True}
    adverse = any(column and column.called(ADVERSE_WORDS) for column in (decision, score, label))
    notes["positive_is"] = "Whether a positive decision is good or bad for the person. Check it."
    return schema | {"positive_is": "adverse" if adverse else "favourable"}


def _look(batch: StoredBatch, path: Path) -> list[Seen]:
    usable = [column for column in batch.columns if column["type"] not in ("other", "empty")]
    seen = [Seen(c["name"], c["type"], c["distinct"], c["missing"], []) for c in usable]
    read = [column for column in seen if column.distinct <= FEW_VALUES or column.type in ("integer", "number")]
    names, tallies = [column.name for column in read], {column.name: Counter[str]() for column in read}
    for piece in read_pieces(open_sources([batch], [path], names), names) if names else ():
        for column in read:
            cells = piece.cells[column.name]
            if column.distinct <= FEW_VALUES:
                tallies[column.name].update(
                    {t["values"]: t["counts"] for t in pc.value_counts(as_text(cells)).to_pylist()}
                )
            if column.type in ("integer", "number"):
                numbers, _ = parse_numbers(cells, [])
                finite = numbers[np.isfinite(numbers)]
                column.low, column.high = finite.min(initial=column.low), finite.max(initial=column.high)
    for column in read:
        texts, people = pa.array(list(tallies[column.name]), pa.string()), np.array(list(tallies[column.name].values()))
        column.values = gather(known_spellings(texts, []), people, False).names.to_pylist() if len(texts) else []
    return seen


def _outcome(role: str, column: Seen, notes: dict[str, str]) -> Json:
    if column.type == "boolean":
        return {"column": column.name}
    positive = [value for value in column.values if value.lower() in POSITIVE_WORDS.split()]
    notes[f"{role}.positive"] = "Check it." if positive else "List the values that count as positive."
    if undecided := column.holds(UNDECIDED):
        notes[f"{role}.negative"] = f"{quote_some(undecided)} may mean not decided. List it here, or under `exclude`."
    return {"column": column.name, **({"positive": positive} if positive else {})}


def _score(column: Seen, truth: Seen, notes: dict[str, str]) -> Json:
    low, high = min(column.low, truth.low), max(column.high, truth.high)
    notes["score.range"] = (
        f"The scale's two ends; the values run from {low:g} to {high:g}. "
        "With no decision, add a `threshold`, or all are swept."
    )
    # Deciles and ratings start at 1. The range scales the score for calibration and losses, and places the sweep.
    if column.type == "integer" and low == 1 and column.distinct == high > 1:
        return {"column": column.name, "range": [1, int(high)]}
    top = next((top for top in (1, 5, 10, 20, 100, 1000) if low >= 0 and high <= top), None)
    return {"column": column.name, "range": [0, top] if top else [float(np.floor(low)), float(np.floor(high)) + 1]}


def _dimension(column: Seen) -> Json:
    if not column.is_number or (column.type == "integer" and column.distinct <= MOST_CODES):
        return {"column": column.name}
    adults = "age" in column.words and column.low < AGE_BINS[0] and column.high >= AGE_BINS[1]
    return {"column": column.name, "bins": AGE_BINS if adults else {"quantiles": 4}}
