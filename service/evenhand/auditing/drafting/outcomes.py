"""What a draft sees in a batch's columns, and which of them it takes for the decision, the score and the label."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.auditing.sources import StoredBatch, open_sources
from evenhand.cells.text import FALSE_WORDS, TRUE_WORDS, as_text
from evenhand.cells.words import NO_OUTCOME, NO_VALUE, UNDECIDED, Words
from evenhand.core.arrays import Json
from evenhand.core.counting.numbers import parse_numbers
from evenhand.core.counting.pieces import read_pieces
from evenhand.core.counting.vocabulary import gather, known_spellings
from evenhand.errors import quote, quote_some

FEW_VALUES = 20
GRANTED = (
    "hire hired admit admitted approve approved accept accepted select selected grant granted offer offered passed "
    "promote promoted shortlisted callback originated"
)
REFUSED = "reject rejected deny denied denial decline declined refused flagged unsuccessful"
GOOD = f"{GRANTED} selection approval admission promotion pass repaid graduated qualified success successful good"
BAD = f"{REFUSED} rejection fail failed risk recid fraud default defaulted dropout bad"
NEGATIONS = "not non no never"
NAMES = {
    "decision": f"{GRANTED} {REFUSED} selection approval admission promotion decision recommendation pred prediction "
    "predictions predicted yhat h outcome result",
    "label": "label y truth true actual target observed recid defaulted default repaid graduated outcome",
    "score": "score probability prob proba risk predicted prediction predictions pred rating confidence s",
    "people": "applicants applications candidates total count people n",
    # An id or a place in a list is no score. Of a rank, it is not even known which end is the good one.
    "no score": "id index row rank ranking",
}
MOST_DECISION_WORDS = 6
_PREDICTED = r"^pred(icted|iction)?[ _.]|[ _.]pred(icted|iction)?$"

Notes = dict[str, str]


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
    rows: list[int] = field(default_factory=list)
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
        if len(texts):
            found = gather(known_spellings(texts, []), people, False)
            column.values = found.names.to_pylist()
            column.rows = np.bincount(found.of_text + 1, people, len(column.values) + 1)[1:].astype(int).tolist()
    return seen


def take(free: list[Seen], fitting: list[Seen], listed: str = "") -> Seen | None:
    """Removes from `free` the column whose name has the largest share of the listed words; with none, the first."""
    named = [column for column in fitting if column in free and (not listed or column.called(listed))]
    if best := max(named, key=lambda column: column.called(listed) / max(len(words_of(column.name)), 1), default=None):
        free.remove(best)
    return best


class Sides(NamedTuple):
    """`way` is 1 if a positive value is good for the person, −1 if it is bad, and 0 if nothing tells."""

    positive: list[str]
    negative: list[str]
    way: int


def draft_outcomes(free: list[Seen], notes: Notes) -> Json:
    """Takes the columns that it uses out of `free`."""
    if published := _published(free, notes):
        return published
    worded = [column for column in free if _is_outcome(column)]
    answers = [column for column in worded if not column.called("actual true truth observed")]
    decision = take(free, answers, NAMES["decision"]) or take(free, [c for c in answers if _holds_decisions(c)])
    label = take(free, worded, NAMES["label"])
    numbers = [column for column in free if column.is_number and not column.called(NAMES["no score"])]
    score = take(free, numbers, NAMES["score"])
    ways = [
        _sides(decision).way if decision else 0,
        _way(score.name) if score else 0,
        _sides(label).way if label else 0,
    ]
    way = next(filter(None, ways), 0)
    schema: Json = {"decision": _outcome("decision", decision, way, notes)} if decision else {}
    if label:
        schema["label"] = _outcome("label", label, way, notes)
    if score and _way(score.name) * way < 0:
        notes["score"] = f"{quote(score.name)} seems to run against the decision, so it is left out."
    elif score:
        predicted = re.sub(_PREDICTED, "", score.name.lower())
        truth = None if label else take(free, [column for column in numbers if column.name.lower() == predicted])
        schema["score"] = _score(score, truth or score, notes)
        if truth:
            schema["label"] = {"column": truth.name, "continuous": True}
    if not decision and not score:
        notes["decision"] = "No column is named like one. Name the column with the model's decision, or give a `score`."
    return schema | _direction(way, notes) if schema else {}


def _published(free: list[Seen], notes: Notes) -> Json:
    """A row for each group, with how many applied and how many were selected."""
    counts = [column for column in free if column.type == "integer" and column.is_number and column.low >= 0]
    chosen = next((c for c in counts if c.called(f"{GRANTED} {REFUSED} hires") and c.distinct > 1 and c.high > 2), None)
    larger = [c for c in counts if chosen and c is not chosen and c.low >= chosen.low and c.high >= chosen.high]
    if not chosen or not (everyone := take(free, larger, NAMES["people"])):
        return {}
    free.remove(chosen)
    notes["decision.out_of"] = "Each row stands for this many people, and `column` counts those with the decision."
    return {"decision": {"column": chosen.name, "out_of": everyone.name}} | _direction(_way(chosen.name), notes)


def _direction(way: int, notes: Notes) -> Json:
    told = "Check it." if way else "Nothing tells, so this is only the default."
    notes["positive_is"] = f"Whether a positive decision is good or bad for the person. {told}"
    return {"positive_is": "adverse" if way < 0 else "favourable"}


def _way(text: str) -> int:
    good, bad = bool(shared(text, GOOD)), bool(shared(text, BAD))
    return (good - bad) * (-1 if shared(text, NEGATIONS) else 1)


def _decided(column: Seen) -> list[str]:
    undecided = column.holds(NO_VALUE, NO_OUTCOME, UNDECIDED)
    return [value for value in column.values if value not in undecided]


def _is_outcome(column: Seen) -> bool:
    most = MOST_DECISION_WORDS if column.type == "text" else 2
    return column.type == "boolean" or (column.type != "number" and 0 < len(_decided(column)) <= most)


def _holds_decisions(column: Seen) -> bool:
    return {_way(value) for value in column.values if shared(value, f"{GRANTED} {REFUSED}")} >= {1, -1}


def _sides(column: Seen) -> Sides:
    values = _decided(column)
    if good := [value for value in values if _way(value) > 0]:
        # Of three words or more, one that is neither good nor bad may be either.
        return Sides(good, [v for v in values if v not in good and (_way(v) < 0 or len(values) == 2)], 1)
    yes = [value for value in values if value.lower() in (*TRUE_WORDS, "y", "t", "positive")]
    no = [value for value in values if value.lower() in (*FALSE_WORDS, "n", "f", "negative")]
    return Sides(yes, no, _way(column.name)) if len(yes + no) == len(values) else Sides([], [], 0)


def _outcome(role: str, column: Seen, way: int, notes: Notes) -> Json:
    """A label is turned to point the same way as the decision: a default is the negative of an approval."""
    positive, negative, own_way = _sides(column)
    if own_way * way < 0:
        positive, negative = negative, positive
    elif column.type == "boolean":
        return {"column": column.name}
    if not positive:
        notes[f"{role}.positive"] = "List the values that count as positive, and the others under `negative`."
        return {"column": column.name}
    notes[f"{role}.positive"] = "Check both lists. A value that is in neither is an error."
    placed = (*positive, *negative, *column.holds(NO_VALUE, NO_OUTCOME))
    if rest := [value for value in column.values if value not in placed]:
        notes[f"{role}.negative"] = f"List {quote_some(rest)} here, under `positive`, or under `exclude`."
    return {"column": column.name, "positive": positive} | ({"negative": negative} if negative else {})


def _score(column: Seen, truth: Seen, notes: Notes) -> Json:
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
