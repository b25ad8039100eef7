"""Doubts about the model's answers as a whole: who has none, which way they point, and which versions gave them."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import Field, Fields, decision_field, known, label_field
from evenhand.core.counting.outcomes import MISSING, NEGATIVE, POSITIVE
from evenhand.core.counting.pieces import Source
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.labels import accuracy_need
from evenhand.core.statistics.intervals import Estimate, difference
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import people, total_by
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import ENOUGH_PEOPLE, Note
from evenhand.core.wording.phrases import Share
from evenhand.errors import ProblemError
from evenhand.schemas.catalog import InputName
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import Check
from evenhand.schemas.spec import Spec

UNEVENLY_MISSING = 0.05
# A correlation this far below zero, which chance gives once in 10,000 times, is no model's doing.
OPPOSED_CORRELATION, OPPOSED_Z = -0.1, -3.7


def needs(schema: ContextSchema) -> list[Fields]:
    decision: list[Fields] = [(decision_field(schema),)] if schema.has_decision else []
    return decision + [(field,) for _, field in _answers(schema)]


def _answers(schema: ContextSchema) -> Iterator[tuple[InputName, Field]]:
    if schema.decision:
        yield "decision", decision_field(schema)
    if schema.score:
        yield "score", known(schema.score.column)
    if schema.amount:
        yield "amount", known(schema.amount.column)
    if schema.rank:
        yield "rank", known(schema.rank.column)


def doubts(breakdowns: list[Breakdown]) -> Iterator[Note]:
    for breakdown in breakdowns:
        for answer, field in _answers(breakdown.spec.context_schema):
            yield from _unevenly_missing(breakdown, answer, field)
        if breakdown.spec.context_schema.has_decision and len(breakdown.attributes) == 1:
            yield from _one_outcome(breakdown)


def shares(part: Floats, whole: Floats) -> Estimate:
    """Each `part` over its `whole`, counting people and ignoring sampling weights."""
    return Sample(part[None, :, None], whole[None, :, None]).estimate()


def widest_gap(part: Floats, whole: Floats, least: float, alpha: float) -> tuple[int, int] | None:
    """The two groups whose shares differ most, among those that differ by over `least` and by more than chance."""
    a, b = np.triu_indices(len(whole), 1)
    estimate = shares(part, whole)
    gap = difference(estimate[a], estimate[b])
    low, high = gap.bounds(alpha / max(len(a), 1))
    size = np.where((low > 0) | (high < 0), np.abs(gap.value), 0)[:, 0]
    if not (size > least + 1e-9).any():
        return None
    pair = int(np.argmax(size))
    return (int(a[pair]), int(b[pair])) if gap.value[pair, 0] > 0 else (int(b[pair]), int(a[pair]))


def _unevenly_missing(breakdown: Breakdown, answer: InputName, field: Field) -> Iterator[Note]:
    grid, groups = breakdown.grid(field), breakdown.groups
    # A group must not escape as too small just because its decisions are missing.
    small = breakdown.spec.small_groups
    compared = np.flatnonzero(
        groups.compared | (groups.people >= max(small.min_size, small.min_share * groups.people.sum()))
    )
    everyone = groups.people[compared]
    without = (everyone - total_by(grid.group, grid.people, len(groups))[compared]).round()
    if not without.any() or not (pair := widest_gap(without, everyone, UNEVENLY_MISSING, breakdown.spec.alpha)):
        return
    most, least = (Share(without[at] / everyone[at], groups.names[compared[at]]) for at in pair)
    yield about_data.decisions_missing(breakdown.attribute_names, answer, most, least)


def _one_outcome(breakdown: Breakdown) -> Iterator[Note]:
    field = decision_field(breakdown.spec.context_schema)
    grid = breakdown.grid(field)
    table = grid.table.where(grid.compared[grid.cell_of_row, 0])
    decided = people(table.tally).sum()
    some_have_none = decided + 0.5 < breakdown.groups.people[breakdown.groups.compared].sum()
    if len(np.unique(table[field])) == 1 and (decided >= ENOUGH_PEOPLE or some_have_none):
        yield about_data.one_outcome(breakdown.attribute_names, "decision")


def opposed(schema: ContextSchema, counts: Summaries) -> Iterator[Note]:
    """With `positive` on only one of two columns that hold the same values, the other is likely read backwards."""
    decision, label = schema.decision, schema.label
    if not decision or not label or schema.has_classes or not schema.has_binary_label:
        return
    fields = decision_field(schema), label_field(schema)
    values = [counts.meanings.outcome_values.get(field) for field in fields]
    if (decision.positive is None) == (label.positive is None) or values[0] != values[1]:
        return
    table = counts.table(accuracy_need(schema))
    table = table.where((table[fields[0]] != MISSING) & (table[fields[1]] != MISSING))
    (both, decided), (labelled, neither) = (
        [
            float(people(table.tally)[(table[fields[0]] == d) & (table[fields[1]] == y)].sum())
            for y in (POSITIVE, NEGATIVE)
        ]
        for d in (POSITIVE, NEGATIVE)
    )
    margins = (both + decided) * (labelled + neither) * (both + labelled) * (decided + neither)
    everyone = both + decided + labelled + neither
    correlation = (both * neither - decided * labelled) / math.sqrt(margins) if margins else 0
    if everyone >= ENOUGH_PEOPLE and correlation < min(OPPOSED_CORRELATION, OPPOSED_Z / math.sqrt(everyone)):
        agreement = (both + neither) / everyone
        if decision.positive is None:
            yield about_data.decision_opposes_label(decision.column, "decision", label.column, agreement)
        else:
            yield about_data.decision_opposes_label(label.column, "label", decision.column, agreement)


def about_versions(
    spec: Spec, sources: Sequence[Source], checks_alone: Callable[[Sequence[Source], Spec], list[Check]]
) -> list[Note]:
    """One version of a model that is fair, such as a shadow, can hide another that is not."""
    versions = list(dict.fromkeys(source.model_version for source in sources if source.kind == "predictions"))
    if len(versions) < 2:
        return []
    # Each further version is one more chance for a fair one to fail.
    strict = spec.model_copy(update={"confidence": 1 - spec.alpha / (len(versions) - 1)})
    for version in versions if spec.policy else []:
        own = [source for source in sources if source.kind != "predictions" or source.model_version == version]
        try:
            failed = [check for check in checks_alone(own, strict) if check.outcome == "fail"]
        except ProblemError as refusal:
            return [about_data.mixed_versions(len(versions), version, refusal.code)]
        if failed:
            return [about_data.mixed_versions(len(versions), version, None, failed[0].reason)]
    return [about_data.several_versions(len(versions))]
