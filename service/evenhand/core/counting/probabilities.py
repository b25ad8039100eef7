"""A protected attribute that is known only as each row's probability of being in each group."""

import numpy as np
import pyarrow as pa

from evenhand.cells.text import name_key
from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.dimensions import Coding, DimensionCoder
from evenhand.core.counting.numbers import parse_numbers, read_numbers
from evenhand.core.counting.pieces import Piece
from evenhand.schemas.base import Value
from evenhand.schemas.context import ContextSchema, Protected

# Published probabilities are rounded.
TOTAL_WITHIN = 0.03


def normalised(given: Floats) -> Floats:
    """From [group, row] to the same with a last group for rows with no value. Each row then adds up to 1."""
    known = np.nan_to_num(given.astype(float))
    total = known.sum(axis=0)
    return np.vstack([known / np.where(total > 0, total, 1), total <= 0])


class ProbabilityCoder(DimensionCoder):
    """A row's code says only whether it has probabilities. A tally then shares the row out among the groups."""

    def __init__(self, attribute: Protected, schema: ContextSchema) -> None:
        self.dimension, self.schema = attribute, schema
        self.columns = dict(attribute.probabilities or {})
        self.people = np.zeros(len(self.columns) + 1)

    def afresh(self) -> "ProbabilityCoder":
        assert isinstance(self.dimension, Protected)
        return ProbabilityCoder(self.dimension, self.schema)

    def encode(self, piece: Piece, counts: Floats | None, lenient: bool = False) -> Ints:
        if lenient:
            given = np.array([parse_numbers(piece.cells[name], [])[0] for name in self.columns.values()]).clip(0)
        else:
            given = np.array([read_numbers(piece, name, self.schema) for name in self.columns.values()])
            self._check(piece, given)
        shares = normalised(given)
        self.people += shares.sum(axis=1) if counts is None else shares @ counts
        return np.asarray(shares[-1].astype(np.intp) * len(self.columns))

    def _check(self, piece: Piece, given: Floats) -> None:
        for column, values in zip(self.columns.values(), given, strict=True):
            if (wrong := (values < 0) | (values > 1 + TOTAL_WITHIN)).any():
                advice = "but a probability is from 0 to 1. Write 25% as 0.25, and list a code under `missing`."
                raise piece.fault("invalid_probability", column, wrong, advice)
        total = np.nansum(given, axis=0)
        if (wrong := ~np.isnan(given).all(axis=0) & (np.abs(total - 1) > TOTAL_WITHIN)).any():
            advice = (
                f"and the row's probabilities add up to {total[wrong][0]:.3g}, not to about 1. Give `probabilities` "
            )
            advice += "a column for every group, and leave them all empty where there is no estimate."
            raise piece.fault("invalid_probability", next(iter(self.columns.values())), wrong, advice)

    def settle(self) -> Coding:
        places = {name_key(name): place for place, name in enumerate(self.columns)}

        def find(value: Value) -> int | None:
            return places.get(name_key(str(value)))

        return Coding(pa.array(list(self.columns)), np.arange(len(self.people)), self.people.round(), find, [], [])
