"""Which rows count: those in the window and not excluded, each batch and id once."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import as_text, flags, trim
from evenhand.cells.times import NO_TIME, in_utc, parse_times
from evenhand.cells.words import NO_VALUE
from evenhand.core.arrays import Flags, Ints
from evenhand.core.counting.attributes import from_tables
from evenhand.core.counting.exclusion import Exclusions, find_excluded
from evenhand.core.counting.ids import read_ids, with_exact_ids
from evenhand.core.counting.numbers import read_counts
from evenhand.core.counting.pieces import Piece, Reader, Source, match_columns, read_pieces, require_columns
from evenhand.core.counting.vocabulary import known_spellings
from evenhand.core.tables import number_combinations
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import ENOUGH_PEOPLE, Note
from evenhand.errors import ProblemError
from evenhand.schemas.batch import ARRIVAL
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import Join
from evenhand.schemas.spec import Spec

# At most one audit in about 2^10 takes two batches for one because they are equal by chance.
SURE_BITS = 10


@dataclass(frozen=True)
class Window:
    """`start` is inclusive and `end` exclusive. They apply to the schema's `time` column, if it has one."""

    start: datetime | None = None
    end: datetime | None = None
    erased_rows: int = 0
    erased_labels: int = 0
    unmet_halves: int = 0


@dataclass(frozen=True)
class Selection:
    read: Reader
    duplicates: int = 0
    notes: list[Note] = field(default_factory=list)
    excluded: Exclusions | None = None
    # One for each selected row, where the schema has an `id`.
    ids: pa.DictionaryArray | None = None
    joins: list[Join] = field(default_factory=list)


def check_columns(spec: Spec, sources: Sequence[Source], windowed: bool) -> None:
    """Refuses a spec whose columns the sources lack, without reading a row."""
    schema, label = spec.context_schema, spec.context_schema.label
    kinds = {source.kind for source in sources}
    if "labels" in kinds and not windowed and not (schema.id and label):
        raise ProblemError("missing_input", "A batch of labels is joined by `id` to give the `label`. Declare both.")
    if kinds and "predictions" not in kinds and not windowed:
        detail = f"These batches hold only {' and '.join(sorted(kinds))}. Add a batch of predictions."
        raise ProblemError("missing_input", detail)
    may_lack = [*from_tables(spec, sources), label.column if label and ("labels" in kinds or windowed) else None]
    wanted = {
        "predictions": [column for column in spec.columns() if column not in may_lack],
        "labels": [schema.id, label.column] if schema.id and label else [],
        "attributes": [schema.person or ""],
    }
    predictions = [source for source in sources if source.kind == "predictions"]
    # A few posted rows may all lack a field, which must not take a monitor down.
    few = all(source.sealed for source in predictions) and sum(source.rows for source in predictions) < ENOUGH_PEOPLE
    if windowed:
        present = {name for source in predictions for name in source.columns}
        wanted["predictions"] = [name for name in wanted["predictions"] if not (few or match_columns([name], present))]
    for source in {(source.kind, *source.columns): source for source in sources}.values():
        require_columns(wanted[source.kind], source.columns, source.id)


def _absent_columns(spec: Spec, sources: Sequence[Source]) -> list[Note]:
    """Labels are left out, since they often come in batches of their own."""
    label, rows = spec.context_schema.label, Counter[tuple[str, ...]]()
    wanted = [name for name in spec.columns() if not label or name != label.column]
    for source in sources:
        rows[tuple(source.columns)] += source.rows
    lacking = {name: sum(size for own, size in rows.items() if not match_columns([name], own)) for name in wanted}
    return [about_data.column_absent(name, size) for name, size in lacking.items() if size]


def select(spec: Spec, sources: Sequence[Source], window: Window | None) -> Selection:
    """`sources` are in order of arrival."""
    schema = spec.context_schema
    sent = [source for source in sources if source.kind == "predictions"]
    # Where rows have ids, repeats are found row by row below, and not batch by batch.
    predictions = sent if schema.id else without_repeats(sent, schema, spec.columns())
    read = partial(read_pieces, predictions)
    rows = sum(source.rows for source in predictions)
    counted = {id(source) for source in predictions}
    copies = [source.id or "one" for source in sent if id(source) not in counted]
    notes = [about_data.repeated_batch(copies)] if copies else []
    if window and (window.erased_rows or window.erased_labels):
        notes.append(about_data.partly_erased(window.erased_rows, rows, window.erased_labels))
    if window and rows and schema.label and not _any_has(sources, schema.label.column):
        notes.append(about_data.labels_absent(schema.label.column, bool(schema.id)))
    notes += _absent_columns(spec, predictions) if window else []
    notes += [about_data.unmet_halves(window.unmet_halves)] if window and window.unmet_halves else []
    timed = window is not None and bool(window.start or window.end)
    timed = timed and (schema.time is not None or any(source.sealed for source in predictions))
    if not rows or not (timed or schema.id or schema.exclude):
        return Selection(read, 0, notes)

    keep, duplicates, ids, excluded = np.ones(rows, bool), 0, None, None
    if schema.exclude:
        excluded = find_excluded(schema, read, rows)
        keep, notes = excluded.by == 0, notes + excluded.doubts
    if timed and window:
        times = _times(schema, read, keep) if schema.time else _arrivals(predictions, _microseconds(window.start, 0))
        inside = (times != NO_TIME) & (times >= _microseconds(window.start, NO_TIME))
        inside &= times < _microseconds(window.end, -NO_TIME - 1)
        excluded = excluded and replace(excluded, by=excluded.by * inside)
        undated, keep = int((keep & (times == NO_TIME)).sum()), keep & inside
        if undated and schema.time:
            notes.append(about_data.missing_time(schema.time, undated))
    if schema.id:
        pieces = _read_selected(partial(read_pieces, with_exact_ids(predictions, schema.id)), keep, [schema.id])
        ids = pc.dictionary_encode(pa.concat_arrays([read_ids(piece, schema.id, schema) for piece in pieces]))
        id_of_row = np.full(rows, -1)
        id_of_row[keep] = ids.indices.fill_null(-1).to_numpy()
        id_was_read, keep = keep, _last_of_each(_within_versions(id_of_row, predictions), keep)
        if duplicates := len(ids) - int(keep.sum()):
            notes.append(about_data.duplicate_ids(schema.id, duplicates))
        ids = ids.filter(keep[id_was_read])
    return Selection(partial(_read_selected, read, keep), duplicates, notes, excluded, ids)


def _times(schema: ContextSchema, read: Reader, keep: Flags) -> Ints:
    """A row that is excluded may hold anything."""
    assert schema.time
    times = np.full(len(keep), NO_TIME)
    for rows, lenient in ((keep, False), (~keep, True)):
        if rows.any():
            pieces = _read_selected(read, rows, [schema.time])
            times[rows] = np.concatenate([_read_times(piece, schema.time, schema, lenient) for piece in pieces])
    return times


def _arrivals(sources: Sequence[Source], start: int) -> Ints:
    """A batch that was uploaded whole is in the window whole."""
    times, sealed = np.full(sum(source.rows for source in sources), start), [one for one in sources if one.sealed]
    own = [parse_times(piece.cells[ARRIVAL], None)[0] for piece in read_pieces(sealed, [ARRIVAL])]
    times[np.repeat([one.sealed for one in sources], [one.rows for one in sources])] = np.concatenate(own)
    return times


def _any_has(sources: Sequence[Source], column: str) -> bool:
    return bool(match_columns([column], {name for source in sources for name in source.columns}))


def _within_versions(id_of_row: Ints, predictions: Sequence[Source]) -> Ints:
    """The ids, numbered apart in each version of the model: two versions may well decide on the same person."""
    versions = {version: at for at, version in enumerate(dict.fromkeys(source.model_version for source in predictions))}
    if len(versions) == 1:
        return id_of_row
    of_row = np.repeat([versions[source.model_version] for source in predictions], [part.rows for part in predictions])
    return np.where(id_of_row < 0, -1, number_combinations([of_row, id_of_row + 1], len(of_row))[0])


def _read_selected(read: Reader, keep: Flags, columns: Sequence[str]) -> Iterator[Piece]:
    start = 0
    for piece in read(columns):
        yield piece.where(keep[start : (start := start + piece.size)])


def _last_of_each(id_of_row: Ints, keep: Flags) -> Flags:
    """Keeps the last row of each id. A row with no id, marked −1, is always kept."""
    rows, last = np.arange(len(keep)), np.full(len(keep) + 1, -1)
    np.maximum.at(last, id_of_row, rows)
    return np.asarray(keep & ((id_of_row < 0) | (last[id_of_row] == rows)))


def _read_times(piece: Piece, column: str, schema: ContextSchema, lenient: bool = False) -> Ints:
    cells, order = piece.cells[column], piece.notations[column].date_order
    times, fixed = parse_times(cells, order)
    if not lenient and (unread := times == NO_TIME).any():
        texts = known_spellings(trim(as_text(cells.filter(unread))), schema.missing)
        unread[unread] = flags(texts.is_valid()) & ~NO_VALUE.match(texts)
        if unread.any() and order == "ambiguous":
            advice = (
                "and the column does not show whether the day or the month comes first. Upload it with `date_order`."
            )
            raise piece.fault("ambiguous_date", column, unread, advice)
        if unread.any():
            serial = re.fullmatch(r"\d{5}(\.\d+)?", as_text(cells.filter(unread)[:1])[0].as_py().strip())
            cause = "which looks like a count of days from an unknown start" if serial else "which is not a time"
            raise piece.fault("not_a_time", column, unread, f"{cause}. Write it as 2026-03-31T14:00:00Z.")
    return in_utc(times, fixed, schema.time_zone)


def _microseconds(time: datetime | None, otherwise: int) -> int:
    return otherwise if time is None else (time - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def without_repeats(sources: Sequence[Source], schema: ContextSchema, columns: Sequence[str]) -> list[Source]:
    """A batch that was sent twice would count its people twice, so only the last copy is kept."""
    times = Counter(source.digest for source in sources)
    last = {source.digest: source for source in sources}
    needed = SURE_BITS + 2 * math.log2(max(len(sources), 1))
    repeated = {
        digest for digest in last if digest and times[digest] > 1 and _bits(last[digest], schema, columns) >= needed
    }
    return [source for source in sources if source.digest not in repeated or source is last[source.digest]]


def _bits(source: Source, schema: ContextSchema, columns: Sequence[str]) -> float:
    """−log2 of the chance that as many other people give the same rows, judged by the column that varies most."""
    piece = next(read_pieces([source], columns))
    counts = read_counts(piece, schema)
    if (piece.size if counts is None else counts.sum()) < ENOUGH_PEOPLE:
        return 0
    if counts is not None:
        # Two Poisson counts with mean n are equal with a chance of about 1/√(4πn). The total may be fixed.
        return float(np.log2(1 + 4 * np.pi * np.sort(counts)[:-1]).sum() / 2)
    tallies = (pc.value_counts(as_text(cells)).field("counts").to_numpy() for cells in piece.cells.values())
    return piece.size * max(-math.log2(((tally / piece.size) ** 2).sum()) for tally in tallies)
