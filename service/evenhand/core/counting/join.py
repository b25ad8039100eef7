"""Joins other batches to the selected rows: labels that arrive late, by id."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import as_text, flags, name_key
from evenhand.core.arrays import Ints
from evenhand.core.counting.ids import read_ids, with_exact_ids
from evenhand.core.counting.numbers import read_scale
from evenhand.core.counting.outcomes import OutcomeCoder
from evenhand.core.counting.pieces import Piece, Reader, Source, read_pieces
from evenhand.core.counting.selection import Selection
from evenhand.core.wording import about_data
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import Join


def join(schema: ContextSchema, sources: Sequence[Source], selection: Selection) -> Selection:
    """The selected rows, in which a late label replaces the one that came with the prediction."""
    late = [source for source in sources if source.kind == "labels"]
    if not (schema.id and schema.label and late and selection.ids is not None):
        return selection
    labels, latest, entries = _latest_labels(schema, late, selection.ids.dictionary)
    places, notes = latest[selection.ids.indices.fill_null(-1).to_numpy()], selection.notes
    if len(places) and not (places >= 0).any():
        notes = [*notes, about_data.labels_unmatched(schema.id)]
    shares = {
        "entries_matched": (latest >= 0).sum() / max(entries, 1),
        "people_matched": (places >= 0).sum() / max(len(places), 1),
    }
    read = partial(_overlaid, selection.read, schema.label.column, labels, places)
    return replace(selection, read=read, notes=notes, joins=[Join(table="labels", entries=entries, **shares)])


def _overlaid(read: Reader, column: str, values: pa.Array, places: Ints, columns: Sequence[str]) -> Iterator[Piece]:
    """`places` holds each row's place in `values`, or −1 where the row keeps its own cell."""
    start = 0
    for piece in read(columns):
        own = places[start : (start := start + piece.size)]
        if column in piece.cells:
            cells = pc.coalesce(values.take(pa.array(own, mask=own < 0)), as_text(piece.cells[column]))
            piece = replace(piece, cells=piece.cells | {column: cells})
        yield piece


def _latest_labels(schema: ContextSchema, sources: Sequence[Source], ids: pa.Array) -> tuple[pa.Array, Ints, int]:
    """The labels, the place among them of each id's latest, and how many ids they have. A blank takes nothing back."""
    assert schema.label
    column = schema.label.column
    # The labels are checked here, where an error can still name their own batch and row.
    # One that `exclude` lists is left out, so its prediction keeps the label that it had.
    left_out = [value for part in schema.exclude if name_key(part.column) == name_key(column) for value in part.values]
    schema = schema.model_copy(update={"missing": [*schema.missing, *left_out]})
    assert schema.id
    assert schema.label
    coder = OutcomeCoder(column, schema.label, schema, Limits())
    id_parts, label_parts, unmatched = [], [], []
    for piece in read_pieces(with_exact_ids(sources, schema.id), [schema.id, column]):
        places = pc.index_in(own := read_ids(piece, schema.id, schema), ids).fill_null(-1).to_numpy()
        unmatched.append(own.filter(places < 0))
        piece = piece.where(places >= 0)
        id_parts.append(places[places >= 0])
        label_parts.append(
            as_text(pa.array(read_scale(piece, column, schema)))
            if schema.label.continuous
            else pa.array(coder.encode(piece, None))
        )
    id_of_label, labels = np.concatenate(id_parts), pa.concat_arrays(label_parts)
    if not schema.label.continuous:
        texts = pc.if_else(coder.spellings().is_valid(), coder.vocabulary.texts, None)
        labels = pa.concat_arrays([pa.nulls(1, pa.string()), texts]).take(labels)
    given, latest = np.flatnonzero(flags(labels.is_valid())), np.full(len(ids) + 1, -1)
    np.maximum.at(latest, id_of_label[given], given)
    others = pc.count_distinct(pa.chunked_array(unmatched, pa.large_string())).as_py()
    return labels, latest, int(others + np.count_nonzero(np.bincount(id_of_label)))
