"""A batch that was sent twice would count its people twice, and make every interval too narrow."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from evenhand.cells.text import as_text
from evenhand.core.counting.numbers import read_counts
from evenhand.core.counting.pieces import Source, read_pieces
from evenhand.core.wording.notes import ENOUGH_PEOPLE
from evenhand.schemas.context import ContextSchema

# At most one audit in about 2^10 takes two batches for one because they are equal by chance.
SURE_BITS = 10


def without_repeats(sources: Sequence[Source], schema: ContextSchema, columns: Sequence[str]) -> list[Source]:
    """The batches, with only the last of those that are equal in a way that chance does not explain."""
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
