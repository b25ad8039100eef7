"""A batch's suggested spec. A person has to check it."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.auditing.drafting.outcomes import Notes, Seen, draft_outcomes, look_at, take, words_of
from evenhand.auditing.sources import StoredBatch, read_columns
from evenhand.cells.text import as_text
from evenhand.cells.words import MAYBE_UNKNOWN, NO_OUTCOME, NO_VALUE, TOTAL, UNKNOWN
from evenhand.core.arrays import Json
from evenhand.errors import quote_some, shorten
from evenhand.schemas.spec import Suggestion, ValueCount

MOST_CONTEXTS = 3
MOST_GROUPS = 250
FEWEST_PERSONS = 10
MOST_THRESHOLDS = 100
SHOWN_ROWS, SHOWN_COLUMNS = 5, 100
# A quantity with more values than this is cut into bins.
MOST_STEPS = 12
AGE_BINS = [25, 40, 60]
ROLES = {"sex": "sex gender", "race_ethnicity": "race ethnicity ethnic"}
NAMES = {
    "protected": "sex gender race ethnicity ethnic age religion disability disabled nationality marital pregnant "
    "veteran orientation caste citizenship origin group grp ses escs socioeconomic",
    # A column of yes and no with one of these names, such as "female", marks a group.
    "one group": "male female man woman black white hispanic latino asian minority foreign immigrant married",
    "no person": "account loan car vehicle property house building company business credit device",
    "quantity": "age ses escs tenure experience seniority priors years",
    "person": "person customer client applicant candidate employee patient student user borrower resume cv",
    "count": "count people n freq frequency",
    "context": "department dept job role position level grade region site office product programme program course "
    "priors charge education tenure experience seniority studytime ctx context",
}
WEIGHT_NAME = r"(sampl(e|ing)|survey)[ _.]?(weight|wt)|pweight|fnlwgt"


def suggest_for_stored(batch: StoredBatch, path: Path) -> Suggestion:
    free, notes = look_at(batch, path), Notes()
    values = {column.name: column.values for column in free if column.values}
    counts = {column.name: _value_counts(column) for column in free if column.values}
    whole = {column.name for column in free if column.type == "integer"}
    protected = [column for column in free if _is_protected(column)]
    free = [column for column in free if column not in protected]
    person = take(free, [column for column in free if _names_repeating_persons(column, batch, path)], "")
    schema = draft_outcomes(free, notes)
    if person:
        schema["person"], notes["person"] = person.name, "Its ids repeat, so intervals go by persons. Check it."
    schema |= _tallies(free, "out_of" in schema.get("decision", {}), notes)
    # Age in bands, where there is one, serves better than age in years.
    banded = {word for column in protected if not column.is_number for word in words_of(column.name)}
    protected = [column for column in protected if not (column.is_number and words_of(column.name) <= banded)]
    roles = {found.name: role for role, names in ROLES.items() if (found := take([*protected], protected, names))}
    schema["protected"] = [_dimension(c) | ({"role": roles[c.name]} if c.name in roles else {}) for c in protected]
    notes["protected"] = (
        "Chosen by their names. Add any other, and a `reference` group if there is one."
        if protected
        else "No column is named like a protected attribute. Name one at least."
    ) + "".join(note for column in protected for note in _odd_groups(column))
    contexts = [column for column in free if column.called(NAMES["context"]) and _sorts_people(column)]
    schema["contexts"] = [_dimension(column) for column in contexts[:MOST_CONTEXTS]]
    notes["contexts"] = "Keep only legitimate reasons for a gap, and give each a `justification`."
    if time := take(free, [column for column in free if column.type == "time" and not column.called("birth dob born")]):
        schema["time"] = time.name
    if any("?" in listed for listed in values.values()):
        schema["missing"], notes["missing"] = ["?"], "Some cells hold only a question mark."
    by_path = {f"context_schema.{field}": note for field, note in notes.items()}
    spec: Json = {"context_schema": schema}
    if "score" in schema and "decision" not in schema:
        # Each threshold adds a point to every curve, and between two whole scores they would all be the same.
        low, high = schema["score"]["range"]
        steps = int(high - low) if schema["score"]["column"] in whole else MOST_THRESHOLDS
        spec["sweep"], by_path["sweep"] = {"size": min(max(steps, 1), MOST_THRESHOLDS)}, "How many thresholds to try."
    return Suggestion(spec=spec, notes=by_path, values=values, counts=counts, first_rows=_first_rows(batch, path))


def _value_counts(column: Seen) -> list[ValueCount]:
    unknown, counted = column.holds(UNKNOWN), zip(column.values, column.rows, strict=True)
    return [ValueCount(value=value, rows=rows, unknown=value in unknown) for value, rows in counted]


def _first_rows(batch: StoredBatch, path: Path) -> list[dict[str, str | None]]:
    names = [column["name"] for column in batch.columns if column["type"] != "other"][:SHOWN_COLUMNS]
    for table in read_columns(batch, path, names) if names else ():
        cells = {name: as_text(table[name].slice(0, SHOWN_ROWS).combine_chunks()) for name in names}
        return [{name: cell and shorten(cell) for name, cell in row.items()} for row in pa.table(cells).to_pylist()]
    return []


def _names_repeating_persons(column: Seen, batch: StoredBatch, path: Path) -> bool:
    others = words_of(column.name) - set(NAMES["person"].split())
    named = (column.called(NAMES["person"]) and others <= {"id", "no", "number", "key"}) or words_of(column.name) == {
        "id"
    }
    if not named or column.type not in ("integer", "text") or column.distinct < FEWEST_PERSONS:
        return False
    # A batch's own count of distinct values stops early.
    cells = [as_text(table[column.name].combine_chunks()) for table in read_columns(batch, path, [column.name])]
    return bool(pc.count_distinct(pa.chunked_array(cells)).as_py() < batch.rows - column.missing)


def _is_protected(column: Seen) -> bool:
    named = column.called(NAMES["protected"]) or (column.distinct <= 3 and column.called(NAMES["one group"]))
    return bool(named) and _sorts_people(column) and not column.called(NAMES["no person"])


def _sorts_people(column: Seen) -> bool:
    """A quantity sorts them in bins. Any other column does so by its values, which are then not fractions."""
    if column.is_number and column.called(NAMES["quantity"]):
        return column.distinct > 1
    return column.type not in ("number", "time") and 1 < column.distinct <= MOST_GROUPS


def _dimension(column: Seen) -> Json:
    """Whole numbers are codes, as for race, unless the name says that they are a quantity."""
    in_few_steps = column.type == "integer" and column.distinct <= MOST_STEPS
    if not (column.is_number and column.called(NAMES["quantity"])) or in_few_steps:
        return {"column": column.name}
    adults = column.called("age") and column.low < AGE_BINS[0] and column.high >= AGE_BINS[1]
    return {"column": column.name, "bins": AGE_BINS if adults else {"quantiles": 4}}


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


def _tallies(free: list[Seen], is_counted: bool, notes: Notes) -> Json:
    full = [column for column in free if column.is_number and column.low >= 0 and not column.missing]
    counts = [c for c in full if c.type == "integer" and 0 < c.called(NAMES["count"]) == len(words_of(c.name))]
    schema: Json = {}
    if not is_counted and (count := take(free, counts)):
        schema["count"], notes["count"] = count.name, "Each row stands for this many people. Check it."
    if weight := take(free, [column for column in full if re.fullmatch(WEIGHT_NAME, column.name.lower())]):
        schema["weight"], notes["weight"] = weight.name, "A sampling weight, by its name. Check it."
    return schema
