"""Rows as points: numbers min-max scaled, categories one-hot, protected columns left out."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from evenhand.cells.text import name_key
from evenhand.core.arrays import Floats, Ints
from evenhand.core.counting.fields import Feature
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.statistics.grid import Grid
from evenhand.errors import ProblemError, quote
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import RowSample
from evenhand.schemas.spec import Spec


def distance_features(schema: ContextSchema) -> tuple[Feature, ...]:
    protected = {name_key(attribute.column) for attribute in schema.protected}
    return tuple(Feature(column) for column in schema.features if name_key(column) not in protected)


def require_distances(spec: Spec, _options: Any) -> None:
    if not distance_features(spec.context_schema):
        raise ProblemError("missing_input", "Distances need `features` besides the protected columns.")


def points(breakdown: Breakdown, rows: Ints) -> Floats:
    """For these of the kept rows. The scale comes from all of them, so it is the same in every stratum."""
    table, codings = breakdown.counts.kept_rows, breakdown.counts.meanings.codings
    features = distance_features(breakdown.spec.context_schema)
    widths = [len(codings[field].names) if field in codings else 1 for field in features]
    if sum(widths) > breakdown.limits.max_columns:
        widest = features[int(np.argmax(widths))].column
        what = f"One-hot, the features make {sum(widths):,} columns"
        raise breakdown.limits.exceeded(
            "max_columns", what, f"Leave out {quote(widest)}, if it holds ids.", column=widest
        )
    matrix, start = np.zeros((len(rows), sum(widths))), 0
    for field, width in zip(features, widths, strict=True):
        if field in codings:
            matrix[np.arange(len(rows)), start + table[field][rows]] = 1
        elif len(rows):
            low, high = breakdown.counts.remember(field, partial(_ends, table[field]))
            matrix[:, start] = (table[field][rows].astype(float) - low) / (high - low or 1)
        start += width
    return matrix


def _ends(numbers: Floats) -> tuple[float, float]:
    return float(np.nanmin(numbers)), float(np.nanmax(numbers))


def rows_by(ids: Ints, size: int) -> Iterator[Ints]:
    """The rows with each id from 0 up, in their own order."""
    order = np.argsort(ids, kind="stable")
    return iter(np.split(order, np.bincount(ids, minlength=size).cumsum()[:-1])[:size])


def rows_by_stratum(grid: Grid) -> Iterator[Ints]:
    return rows_by(grid.stratum[grid.cell_of_row], grid.strata)


def sample_note(taken: int, of: int, seed: int) -> RowSample | None:
    return RowSample(rows=taken, of=of, seed=seed) if taken < of else None
