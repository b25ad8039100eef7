"""Labels that arrive in batches of their own, joined to predictions by id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import PLAIN_NUMBER, among, as_text, flags, name_key, spell_listed, trim
from evenhand.core.arrays import Ints
from evenhand.core.counting.numbers import read_scale
from evenhand.core.counting.outcomes import OutcomeCoder
from evenhand.core.counting.pieces import Piece, Source, read_pieces
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema

# R writes a number as 1.2e+07 only where that is shorter and loses nothing. Spreadsheets and C round to six digits.
_ROUND_NUMBER = r"^\d([.,]\d{1,3})?(e\+(0\d|1[0-4])|E\+0\d)$"


@dataclass(frozen=True)
class LateLabels:
    """`of_row` is each prediction's place in `labels`, or −1."""

    column: str
    labels: pa.Array
    of_row: Ints

    def over(self, own: pa.Array, rows: slice) -> pa.Array:
        """A late label replaces the one that came with the prediction."""
        places = self.of_row[rows]
        return pc.coalesce(self.labels.take(pa.array(places, mask=places < 0)), as_text(own))


def with_exact_ids(sources: Sequence[Source], column: str) -> list[Source]:
    """Ids such as `1.200` can look like numbers with their thousands set apart, which reading would rewrite."""

    def exact(source: Source) -> Source:
        marked = [name for name, notation in source.columns.items() if notation.decimal]
        plain = {name: Notation() for name in marked if name_key(name) == name_key(column)}
        return replace(source, columns={**source.columns, **plain}) if plain else source

    return [exact(source) for source in sources]


def read_ids(piece: Piece, schema: ContextSchema) -> pa.Array:
    """Ids are exact text, so `007` is not `7`. Only a whole number that was written as a float is respelled."""
    assert schema.id
    cells = piece.cells[schema.id]
    if pa.types.is_floating(cells.type):
        exact_below = 2.0 ** (np.finfo(f"float{cells.type.bit_width}").nmant + 1)
        if (rounded := flags(pc.greater_equal(pc.abs(cells), exact_below))).any():
            raise piece.fault("inexact_id", schema.id, rounded, "a float too large to be exact. Save the ids as text.")
    ids = trim(as_text(cells))
    if pc.any(pc.match_substring(ids, "+")).as_py():
        powers = flags(pc.match_substring_regex(ids, r"^\d([.,]\d+)?[eE]\+\d\d$"))
        if (rounded := powers & ~flags(pc.match_substring_regex(ids, _ROUND_NUMBER))).any():
            raise piece.fault("inexact_id", schema.id, rounded, "which a program has rounded. Save the ids as text.")
        numbers = pc.replace_substring(pc.if_else(powers, ids, None), ",", ".").cast(pa.float64())
        ids = pc.coalesce(as_text(numbers), ids)
    if pc.any(pc.or_(pc.ends_with(ids, ".0"), pc.ends_with(ids, ",0"))).as_py():
        # pandas writes whole numbers so once their column has a gap.
        ids = pc.replace_substring_regex(ids, r"^(-?(?:0|[1-9]\d*))[.,]0$", r"\1")
    if schema.missing:
        # A number that stands for no value elsewhere, such as 999, is as good an id as any.
        markers = spell_listed(schema.missing)
        ids = pc.if_else(among(ids, markers.filter(~flags(pc.match_substring_regex(markers, PLAIN_NUMBER)))), None, ids)
    return ids.cast(pa.large_string())


def read_late_labels(
    schema: ContextSchema, sources: Sequence[Source], ids: pa.Array, id_of_row: Ints
) -> LateLabels | None:
    """The latest label for each of the distinct `ids`. A missing label takes nothing back."""
    sources = [source for source in sources if source.holds_labels]
    if not (schema.id and schema.label and sources):
        return None
    column = schema.label.column
    # The labels are checked here, where an error can still name their own batch and row.
    # One that `exclude` lists is left out, so its prediction keeps the label that it had.
    left_out = [value for part in schema.exclude if name_key(part.column) == name_key(column) for value in part.values]
    schema = schema.model_copy(update={"missing": [*schema.missing, *left_out]})
    assert schema.id
    assert schema.label
    coder = OutcomeCoder(column, schema.label, schema, Limits())
    id_parts, label_parts = [], []
    for piece in read_pieces(with_exact_ids(sources, schema.id), [schema.id, column]):
        places = pc.index_in(read_ids(piece, schema), ids).fill_null(-1).to_numpy()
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
    return LateLabels(column, labels, latest[id_of_row])
