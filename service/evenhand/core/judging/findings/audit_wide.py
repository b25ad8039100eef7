"""Findings about the spec and the people, whatever is measured."""

from collections.abc import Iterator

import numpy as np

from evenhand.core.arrays import Json
from evenhand.core.catalog import metric_for
from evenhand.core.counting.count import Summaries
from evenhand.core.judging.limits import why_ineffective
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.labels import base_rates_differ
from evenhand.core.sentences import columns, finding, listing, name, people, percent
from evenhand.core.statistics.association import context_association
from evenhand.errors import quote
from evenhand.schemas.spec import Spec

SMALL_GROUP = 30
STRONG_TIE = 0.3
MANY_UNKNOWN = 0.1


def about_the_spec(spec: Spec) -> Iterator[Json]:
    schema = spec.context_schema
    if schema.decision and schema.score and schema.score.threshold is not None:
        message = (
            f"Decisions come from {quote(schema.decision.column)}, so `score.threshold` decides nothing. "
            "To audit the threshold, remove `decision`."
        )
        yield finding("threshold_unused", message)
    for context in schema.contexts:
        column = context.column
        if any(attribute.column == column for attribute in schema.protected):
            message = f"The context {quote(column)} is itself protected, so it cannot justify a gap between groups."
            yield finding("context_is_protected", message, attributes=[column], context=[column])
        if not context.justified:
            message = f"The context {quote(column)} has no justification, so figures within it excuse nothing."
            yield finding("context_unjustified", message, "info", context=[column])


def about_the_limits(spec: Spec) -> Iterator[Json]:
    for rule in spec.policy:
        if why := why_ineffective(rule, spec):
            figure = rule.metric if rule.field == "value" else f"the {rule.field} of {rule.metric}"
            message = f"The rule on {figure} cannot tell a fair model from an unfair one: {why}."
            yield finding("limit_ineffective", message, metric=rule.metric)


def about_the_rows(counts: Summaries) -> Iterator[Json]:
    if not counts.people:
        yield finding("no_data", "There is nobody in the data, so nothing could be measured.")
    if counts.weightless:
        yield finding("zero_weight", f"A weight of 0 leaves {people(counts.weightless)} out of every figure.", "info")


def about_the_groups(breakdown: Breakdown) -> Iterator[Json]:
    groups, attributes = breakdown.groups, breakdown.attribute_names
    small = [at for at in np.argsort(groups.people, kind="stable") if groups.people[at] < SMALL_GROUP]
    if small:
        named = listing([f"{name(groups.names[at])} ({people(groups.people[at])})" for at in small])
        verb = "has" if len(small) == 1 else "have"
        message = (
            f"By {columns(attributes)}, {named} {verb} fewer than {SMALL_GROUP} people, too few for a firm figure."
        )
        yield finding("small_group", message, attributes=attributes)
    everyone = breakdown.counts.people - breakdown.counts.weightless
    unknown = everyone - groups.people.sum()
    if len(attributes) == 1 and unknown and unknown >= MANY_UNKNOWN * everyone:
        message = f"No {columns(attributes)} is given for {people(unknown)} ({percent(unknown / everyone)}), "
        yield finding("many_unknown", f"{message}so its figures leave them out.", attributes=attributes)


def context_tracks_attribute(breakdown: Breakdown) -> Iterator[Json]:
    tie = context_association(breakdown.grid())
    if tie is not None and tie >= STRONG_TIE:
        context, attributes = breakdown.context_names, breakdown.attribute_names
        message = (
            f"The context {columns(context)} is closely tied to {columns(attributes)} (Cramér's V is {tie:.2f}, on a "
            "scale from 0 to 1), so it may be a proxy, and comparing within it may explain discrimination away."
        )
        yield finding("context_tracks_attribute", message, attributes=attributes, context=context)


def criteria_conflict(breakdown: Breakdown, checks: list[Json]) -> Iterator[Json]:
    spec, attributes = breakdown.spec, breakdown.attribute_names
    criterion = {request.key: metric_for(request).criterion for request in spec.metrics or []}
    spanned = {criterion[check["metric"]]: check["metric"] for check in checks if check["attributes"] == attributes}
    spanned.pop("none", None)
    if len(spanned) > 1 and base_rates_differ(breakdown):
        asked = listing([f"{metric} ({kind})" for kind, metric in spanned.items()])
        message = (
            f"The policy asks for {asked}, but the true outcome differs by {columns(attributes)}, so no useful model "
            "can meet them all exactly."
        )
        yield finding("criteria_conflict", message, attributes=attributes)
