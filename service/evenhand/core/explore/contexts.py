"""Ranks candidate contexts by how far conditioning on each moves the demographic disparity."""

from collections.abc import Iterator

import numpy as np

from evenhand.cells.text import name_key
from evenhand.core.arrays import figure, highest
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import Fields, decision_field, part_keys
from evenhand.core.measuring.breakdown import Breakdown, dimension_fields
from evenhand.core.measuring.decisions import decided
from evenhand.core.measuring.describe import Figures, coverage, with_interval
from evenhand.core.measuring.metric import ToMeasure
from evenhand.core.metrics.disparity import METRICS, compare
from evenhand.core.statistics.association import context_association
from evenhand.core.statistics.grid import Grid
from evenhand.limits import Limits
from evenhand.schemas.context import Dimension, Protected
from evenhand.schemas.result import ContextCandidate
from evenhand.schemas.spec import Spec


def needs(spec: Spec, candidates: list[Dimension]) -> list[Fields]:
    decision = decision_field(spec.context_schema)
    return [
        (*dimension_fields([attribute], [candidate]), *part_keys(spec.context_schema, [attribute]), decision)
        for attribute in spec.context_schema.protected
        for candidate in _others(attribute, candidates)
    ]


def rank(spec: Spec, candidates: list[Dimension], counts: Summaries, limits: Limits) -> list[ContextCandidate]:
    ranked = []
    for attribute in spec.context_schema.protected:
        if not (others := list(_others(attribute, candidates))):
            continue
        raw, _ = _disparity(Breakdown(spec, counts, [attribute], [], limits))
        found = [_candidate(Breakdown(spec, counts, [attribute], [candidate], limits), raw) for candidate in others]
        ranked += sorted(found, key=lambda candidate: 1 if candidate.shift is None else -candidate.shift)
    return ranked


def _others(attribute: Protected, candidates: list[Dimension]) -> Iterator[Dimension]:
    return (candidate for candidate in candidates if name_key(candidate.column) != name_key(attribute.column))


def _disparity(breakdown: Breakdown) -> tuple[Figures, Grid]:
    asked = ToMeasure("", METRICS[0], None, breakdown)
    decisions = decided(asked)
    return compare(asked, decisions.grid, decisions.confusion()), decisions.grid


def _candidate(breakdown: Breakdown, raw: Figures) -> ContextCandidate:
    figures, grid = _disparity(breakdown)
    value, interval = with_interval(figures.value, breakdown.spec.alpha)
    return ContextCandidate(
        attributes=breakdown.attribute_names,
        context=breakdown.context_names[0],
        raw=figure(raw.value.value[0]),
        conditioned=value,
        interval=interval,
        shift=figure(highest(np.abs(figures.groups.value - raw.groups.value)[grid.groups.compared])[0]),
        association=context_association(grid),
        coverage=float(coverage(figures.comparable, grid)[0][0]),
        strata=grid.strata,
    )
