"""Which measurements a spec asks of some counts, and the taking of them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from evenhand.core.arrays import Json
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import category
from evenhand.core.counting.outcomes import POSITIVE
from evenhand.core.measuring.breakdown import Breakdown, dimension_fields
from evenhand.core.measuring.change import unpaired_change
from evenhand.core.measuring.describe import LISTED_STRATA, MOST_GROUPS_WITH_ALL_PAIRS, Measured
from evenhand.core.measuring.metric import ToMeasure
from evenhand.core.specs.plan import Slot, baseline_spec, covers, has_change, slots
from evenhand.limits import Limits
from evenhand.schemas.context import ContextSchema, Protected
from evenhand.schemas.spec import Spec

Progress = Callable[[float], None]
FIGURES_IN_A_GROUP = 10


class Planned(NamedTuple):
    slot: Slot
    positive: int
    of_class: Json


def plan(spec: Spec, counts: Summaries, limits: Limits) -> list[Planned]:
    planned = [Planned(slot, *positive) for slot in slots(spec) for positive in _positives(slot, spec, counts)]
    if len(planned) > limits.max_measurements:
        raise limits.exceeded("max_measurements", "The classes make too many measurements", "List fewer metrics.")
    _limit_figures(spec, counts, limits, [[planned[place].slot for place in same] for same in _by_breakdown(planned)])
    return planned


def take(
    spec: Spec, counts: Summaries, limits: Limits, planned: list[Planned], progress: Progress = lambda _: None
) -> list[Measured]:
    """Breakdown by breakdown, so that metrics share their work and only one breakdown's arrays are held at a time."""
    taken: dict[int, Measured] = {}
    for places in _by_breakdown(planned):
        first = planned[places[0]].slot
        breakdown = Breakdown(spec, counts, first.attributes, first.context, limits, first.adjustment)
        for place in places:
            slot, positive, of_class = planned[place]
            rules = [
                rule
                for rule in spec.policy
                if covers(rule, slot.name, breakdown.attribute_names, breakdown.context_names)
            ]
            asked = ToMeasure(
                slot.name,
                slot.metric,
                slot.options,
                breakdown,
                positive,
                lambda share: progress((len(taken) + share) / len(planned)),
                rules,
            )
            identity = {
                "metric": slot.name,
                "attributes": breakdown.attribute_names,
                "context": breakdown.context_names,
            }
            taken[place] = slot.metric.measure(asked).model_copy(update=identity | of_class)
            if counts.of_baseline and not taken[place].change and has_change(spec.request(slot.name), spec):
                taken[place].change = unpaired_change(taken[place], _of_baseline(asked, counts.of_baseline))
            asked.progress(0)
    lacking = lacking_reference(spec.context_schema, counts)
    return [withheld(taken[place], lacking) for place in range(len(planned))]


def _of_baseline(asked: ToMeasure, counts: Summaries) -> Measured:
    ours, theirs = asked.breakdown, baseline_spec(asked.spec)
    assert theirs
    breakdown = Breakdown(theirs, counts, ours.attributes, ours.context, ours.limits, ours.adjustment)
    return asked.metric.measure(replace(asked, breakdown=breakdown, rules=()))


def _by_breakdown(planned: list[Planned]) -> list[list[int]]:
    places: dict[object, list[int]] = {}
    for place, one in enumerate(planned):
        places.setdefault(one.slot.columns, []).append(place)
    return list(places.values())


def _positives(slot: Slot, spec: Spec, counts: Summaries) -> Iterator[tuple[int, Json]]:
    """The outcome code that is positive in each of a slot's measurements, and what the measurement says of it."""
    if not spec.context_schema.has_classes:
        yield POSITIVE, {}
    elif slot.metric.per_class and counts.meanings.classes:
        yield from ((code, {"class_": name}) for code, name in enumerate(counts.meanings.classes, 1))
    else:
        yield POSITIVE, {"class_": None}


def _limit_figures(spec: Spec, counts: Summaries, limits: Limits, breakdowns: list[list[Slot]]) -> None:
    """Estimates the result's size, so that too large a one is refused before it is computed."""
    figures = 0
    for same in breakdowns:
        groups = len(counts.table(dimension_fields(same[0].attributes, ())))
        strata = math.prod(len(counts.meanings.codings[category(part)].names) for part in same[0].context)
        cells = min(groups * min(strata, LISTED_STRATA), counts.rows) if same[0].context else 0
        lines = groups + (groups * (groups - 1) // 2 if groups <= MOST_GROUPS_WITH_ALL_PAIRS else groups)
        for slot in same:
            thresholds = spec.sweep.size if spec.sweep and slot.metric.sweeps else 0
            listed = cells + lines if spec.context_schema.has_decision or not thresholds else groups
            figures += int(listed) * FIGURES_IN_A_GROUP + 3 * (lines + 1) * thresholds
    if figures > limits.max_result_figures:
        advice = "List fewer metrics, groups or contexts, or lower `sweep.size`."
        raise limits.exceeded("max_result_figures", f"The result would hold about {figures:,} numbers", advice)


def lacking_reference(schema: ContextSchema, counts: Summaries) -> list[Protected]:
    return [
        attribute
        for attribute in schema.protected
        if attribute.reference is not None
        and counts.meanings.codings[category(attribute)].find(attribute.reference) is None
    ]


def withheld(measurement: Measured, lacking: list[Protected]) -> Measured:
    """Without the figures that a rule can be on. The groups that are there keep theirs."""
    if not measurement.n or not any(attribute.column in measurement.attributes for attribute in lacking):
        return measurement
    nulls: Json = {"value": None, "interval": None, "p_value": None, "undefined": "no_reference", "in_strata": {}}
    nulls |= {part: dict.fromkeys(measurement.forms) for part in ("forms", "form_intervals")}
    if measurement.change:
        nulls["change"] = measurement.change.model_copy(update={"value": None, "interval": None})
    if measurement.sweep:
        nulls["sweep"] = measurement.sweep.model_copy(update={"fair_rate": None, "coverage": 0.0})
    return measurement.model_copy(update=nulls)
