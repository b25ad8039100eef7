"""Decisions once people have spent their group's budget on moving their score."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evenhand.core.arrays import EQUAL_WITHIN, Ints
from evenhand.core.counting.fields import Derived, Fields, Frame, category, label_field
from evenhand.core.counting.outcomes import NEGATIVE
from evenhand.core.declarations import declared_names
from evenhand.core.measuring.metric import ToMeasure
from evenhand.core.measuring.scores import score_column
from evenhand.core.statistics.grid import Grid
from evenhand.errors import ProblemError, quote_some
from evenhand.schemas.context import Protected
from evenhand.schemas.spec import Spec


def validate_budgets(spec: Spec, options: Any) -> None:
    if not options.budgets:
        raise ProblemError("missing_input", "strategic_minimax_fairness needs the option `budgets` or `responded`.")
    if not (spec.context_schema.score and isinstance(spec.context_schema.score.threshold, float | str)):
        raise ProblemError("missing_input", "`budgets` move scores past a threshold, so the score needs a `threshold`.")
    if options.attribute:
        (options.attribute,) = declared_names(
            [options.attribute], spec.context_schema.protected, "`attribute`", "protected"
        )


def _amounts(budgets: Mapping[str, float]) -> tuple[float, ...]:
    return tuple(sorted({0.0, *budgets.values()}))


def _too_small(frame: Frame, column: str, amounts: tuple[float, ...]) -> Ints:
    """1 + how many of the amounts would not get a row past the threshold. Its group is not yet known here."""
    assert frame.schema.score
    scores, (low, high), threshold = frame.numbers(column), frame.schema.score.range, frame.schema.score.threshold
    slack = EQUAL_WITHIN * (high - low)  # In floats, 0.7 + 0.1 falls just short of 0.8.
    cut = threshold - slack if isinstance(threshold, float) else frame.derived.median_score + slack
    needed = (cut - np.array(amounts[::-1])).astype(scores.dtype if isinstance(threshold, float) else float)
    return np.where(np.isnan(scores), 0, 1 + len(amounts) - np.searchsorted(needed, scores, side="right"))


def budget_need(spec: Spec, budgets: Mapping[str, float]) -> Fields:
    schema = spec.context_schema
    return Derived(_too_small, (score_column(schema), _amounts(budgets))), *map(category, schema.protected)


def gamed_decisions(asked: ToMeasure, budgets: Mapping[str, float], attribute: str | None) -> tuple[Grid, Ints]:
    too_small, owner = budget_need(asked.spec, budgets)[0], category(_budgeted(asked, budgets, attribute))
    grid, coding, amounts = (
        asked.breakdown.grid(label_field(asked.schema), too_small, owner),
        asked.breakdown.coding(owner),
        _amounts(budgets),
    )
    place_of_group = np.full(coding.missing, amounts.index(0))
    for name, amount in budgets.items():
        if (group := coding.find(name)) is not None:
            place_of_group[group] = amounts.index(amount)
    return grid, NEGATIVE + (place_of_group[grid.table[owner]] >= grid.table[too_small] - 1)


def _budgeted(asked: ToMeasure, budgets: Mapping[str, float], attribute: str | None) -> Protected:
    """The protected column that has the budgets' groups. In a window, some of them may be absent."""
    candidates = [column for column in asked.schema.protected if attribute in (None, column.column)]
    absent = [
        [name for name in budgets if asked.breakdown.coding(category(column)).find(name) is None]
        for column in candidates
    ]
    fewest = min(absent, key=len)
    if fewest and not asked.breakdown.counts.windowed:
        detail = (
            f"`budgets` names {quote_some(fewest)}, but no one protected column has all of its groups. Correct them."
        )
        raise ProblemError("unknown_group", detail, value=fewest[0])
    fitting = [column for column, names in zip(candidates, absent, strict=True) if len(names) == len(fewest)]
    if len(fitting) > 1 and len(fewest) < len(budgets):
        columns = quote_some(column.column for column in fitting)
        raise ProblemError("ambiguous_group", f"`budgets` fits each of {columns}. Name one as `attribute`.")
    return fitting[0]
