"""How much attention a ranking gives each group."""

from functools import partial
from typing import Any

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.counting.fields import LIST_UNIT, Derived, Frame
from evenhand.core.counting.summaries import Summary
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.means import Number, compare_means, figures_of, in_strata
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.spec import Spec

FORMS = ("max_pairwise", "mean_pairwise", "min_max_ratio")


def _exposure(frame: Frame, column: str) -> Floats:
    ranks = frame.numbers(column).astype(float)
    if (wrong := ranks < 1).any():
        raise frame.piece.fault("invalid_rank", column, wrong, "but the best rank is 1. If yours start at 0, add 1.")
    return np.asarray(1 / np.log2(1 + ranks))


def _number(schema: ContextSchema) -> Number:
    assert schema.rank
    return Number(schema.rank.column, Derived(_exposure, (schema.rank.column,), (schema.rank.column,)))


def _needs(spec: Spec, _options: Any) -> list[Summary]:
    return [_number(spec.context_schema).tally.by([LIST_UNIT])]


def measure(asked: ToMeasure) -> Measured:
    number = _number(asked.schema)
    grid = asked.breakdown.grid_by_list(*number.tally.columns)
    comparison = compare_means(number, asked.breakdown, grid)
    return asked.describe(
        figures_of(comparison, "min_max_ratio", FORMS), grid, partial(in_strata, comparison, "min_max_ratio")
    )


METRICS = [
    Metric(
        id="exposure_parity",
        title="Exposure parity",
        formula="Each group's mean of 1/log2(1 + rank): the lowest over the highest.",
        reading="1 is parity. First place has an exposure of 1, third of 0.5, and fifteenth of 0.25.",
        misleads="It supposes that attention falls off in this way, and ignores merit. People who were never listed "
        "are not in it.",
        source="Singh and Joachims (2018)",
        criterion="independence",
        direction="higher",
        inputs=("rank",),
        needs=_needs,
        measure=measure,
        quantities=(Quantity(title="Mean exposure", plainly="the mean exposure", better="positive", unit="amount"),),
        value_is="min_max_ratio",
        forms=FORMS,
        with_interval=("value", *FORMS),
        per_class=False,
    )
]
