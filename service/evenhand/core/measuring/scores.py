"""Scores scaled to [0, 1], and labels as the measures of scores read them."""

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.counting.fields import Derived, Frame, known, label_field
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.counting.summaries import PowerSum, Tally
from evenhand.core.tables import Table, weight
from evenhand.schemas.context import ContextSchema


def scale(frame: Frame, column: str) -> Floats:
    assert frame.schema.score
    low, high = frame.schema.score.range
    return np.asarray(np.clip((frame.numbers(column).astype(float) - low) / (high - low), 0, 1))


def score_column(schema: ContextSchema) -> str:
    assert schema.score
    return schema.score.column


def scaled_score(schema: ContextSchema) -> Derived:
    return Derived(scale, (score_column(schema),))


def residual_need(schema: ContextSchema) -> Tally:
    """For Σs and Σy over the people who have both."""
    assert schema.label
    column, has_score, scores = schema.label.column, known(score_column(schema)), PowerSum(scaled_score(schema), 1)
    if schema.label.continuous:
        return Tally((has_score, known(column)), (scores, PowerSum(Derived(scale, (column,)), 1)))
    return Tally((has_score, label_field(schema)), (scores,))


def residual_sums(table: Table, schema: ContextSchema) -> tuple[Floats, Floats]:
    """In each row of the table: Σw·s, and the tally of its positive labels. A continuous label counts in part."""
    scores, *labels = (table[total] for total in residual_need(schema).sums)
    share = labels[0] / weight(table.tally) if labels else table[label_field(schema)] == POSITIVE
    return scores, table.tally * share
