"""Ids, by which repeated rows are found and other tables are joined."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import Notation
from evenhand.cells.text import PLAIN_NUMBER, among, as_text, flags, name_key, spell_listed, trim
from evenhand.core.counting.pieces import Piece, Source
from evenhand.schemas.context import ContextSchema

# R writes a number as 1.2e+07 only where that is shorter and loses nothing. Spreadsheets and C round to six digits.
_ROUND_NUMBER = r"^\d([.,]\d{1,3})?(e\+(0\d|1[0-4])|E\+0\d)$"


def with_exact_ids(sources: Sequence[Source], column: str) -> list[Source]:
    """Ids such as `1.200` can look like numbers with their thousands set apart, which reading would rewrite."""

    def exact(source: Source) -> Source:
        marked = [name for name, notation in source.columns.items() if notation.decimal]
        plain = {name: Notation() for name in marked if name_key(name) == name_key(column)}
        return replace(source, columns={**source.columns, **plain}) if plain else source

    return [exact(source) for source in sources]


def read_ids(piece: Piece, column: str, schema: ContextSchema) -> pa.Array:
    """Ids are exact text, so `007` is not `7`. Only a whole number that was written as a float is respelled."""
    cells = piece.cells[column]
    if pa.types.is_floating(cells.type):
        exact_below = 2.0 ** (np.finfo(f"float{cells.type.bit_width}").nmant + 1)
        if (rounded := flags(pc.greater_equal(pc.abs(cells), exact_below))).any():
            raise piece.fault("inexact_id", column, rounded, "a float too large to be exact. Save the ids as text.")
    ids = trim(as_text(cells))
    if pc.any(pc.match_substring(ids, "+")).as_py():
        powers = flags(pc.match_substring_regex(ids, r"^\d([.,]\d+)?[eE]\+\d\d$"))
        if (rounded := powers & ~flags(pc.match_substring_regex(ids, _ROUND_NUMBER))).any():
            raise piece.fault("inexact_id", column, rounded, "which a program has rounded. Save the ids as text.")
        numbers = pc.replace_substring(pc.if_else(powers, ids, None), ",", ".").cast(pa.float64())
        ids = pc.coalesce(as_text(numbers), ids)
    if pc.any(pc.or_(pc.ends_with(ids, ".0"), pc.ends_with(ids, ",0"))).as_py():
        # pandas writes the id 7 as 7.0 once its column has an empty cell.
        ids = pc.replace_substring_regex(ids, r"^(-?(?:0|[1-9]\d*))[.,]0$", r"\1")
    if schema.missing:
        # A number that stands for no value elsewhere, such as 999, is as good an id as any.
        markers = spell_listed(schema.missing)
        ids = pc.if_else(among(ids, markers.filter(~flags(pc.match_substring_regex(markers, PLAIN_NUMBER)))), None, ids)
    return ids.cast(pa.large_string())
