"""All the findings of an audit, warnings first."""

from collections.abc import Iterator

import numpy as np

from evenhand.cells.text import name_key
from evenhand.core.catalog import metric_for, title_of
from evenhand.core.judging.hidden import STRONG_TIE, from_measurements
from evenhand.core.judging.limits import flaw_of
from evenhand.core.measurements import lacking_reference
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.labels import base_rates_differ, label_shares
from evenhand.core.specs.plan import context_sets, crossings
from evenhand.core.statistics.association import context_association
from evenhand.core.wording import about_data, about_results
from evenhand.core.wording.checks import limit_ineffective
from evenhand.core.wording.notes import Note
from evenhand.core.wording.phrases import Subject
from evenhand.schemas.context import Adjustment
from evenhand.schemas.result import Check, Finding, Measurement
from evenhand.schemas.spec import Spec

SMALL_GROUP = 30
MANY_UNKNOWN = 0.1
# These doubts arise in a check, and have no finding of their own to stand for them.
OF_A_CHECK = ("low_coverage", "stratum_beyond_limit", "group_beyond_limit")


def gather_findings(
    raw: list[Breakdown], measurements: list[Measurement], checks: list[Check], noted: list[Note]
) -> list[Finding]:
    """`raw` has one breakdown for each protected column and intersection."""
    spec, counts = raw[0].spec, raw[0].counts
    notes = [] if counts.people else [about_data.no_data()]
    notes += [about_data.zero_weight(counts.weightless)] if counts.weightless else []
    notes += [*noted, *from_measurements(measurements, spec)]
    for breakdown in raw:
        notes += _about_the_groups(breakdown)
        if spec.context_schema.label:
            notes += [*label_shares(breakdown)[1], *_criteria_conflict(breakdown, checks)]
    notes += [note for breakdown in raw if len(breakdown.attributes) == 1 for note in _tied_contexts(breakdown)]
    for attribute in lacking_reference(spec.context_schema, counts) if counts.people else []:
        notes.append(about_data.reference_absent([attribute.column], str(attribute.reference)))
    findings = [note.finding() for note in (*notes, *_about_the_spec(spec))]
    distinct = {finding.message: finding for finding in (*findings, *_blocked(checks, findings))}.values()
    return sorted(distinct, key=lambda finding: finding.severity != "warning")


def _about_the_spec(spec: Spec) -> Iterator[Note]:
    schema = spec.context_schema
    if schema.decision and schema.has_threshold:
        yield about_data.threshold_unused(schema.decision.column)
    protected = {name_key(attribute.column): attribute.column for attribute in schema.protected}
    for name, context in schema.conditions.items():
        for column in context.columns if isinstance(context, Adjustment) else [name]:
            if name_key(column) in protected:
                yield about_results.context_is_protected([protected[name_key(column)]], [name])
        if not context.justified:
            yield about_results.context_unjustified([name])
    for rule in spec.policy:
        if flaw := flaw_of(rule, spec):
            yield limit_ineffective(
                rule, flaw, Subject(title_of(spec.request(rule.metric)), rule.metric, field=rule.field)
            )


def _about_the_groups(breakdown: Breakdown) -> Iterator[Note]:
    groups, attributes = breakdown.groups, breakdown.attribute_names
    if small := [at for at in np.argsort(groups.people, kind="stable") if groups.people[at] < SMALL_GROUP]:
        yield about_results.small_group(
            attributes, [(groups.names[at], groups.people[at]) for at in small], SMALL_GROUP
        )
    everyone = breakdown.counts.people - breakdown.counts.weightless
    unknown = everyone - round(groups.people.sum())
    if len(attributes) == 1 and unknown and unknown >= MANY_UNKNOWN * everyone:
        yield about_data.many_unknown(attributes, unknown, everyone)


def _tied_contexts(raw: Breakdown) -> Iterator[Note]:
    """A joint context is passed over once one of its columns has been named."""
    tied: set[str] = set()
    for context in crossings(list(raw.attributes), context_sets(raw.spec.context_schema)):
        within = Breakdown(raw.spec, raw.counts, raw.attributes, context, raw.limits)
        if tied.isdisjoint(within.context_names) and (tie := context_association(within.grid()) or 0) >= STRONG_TIE:
            tied.update(within.context_names)
            yield about_results.context_tracks_attribute(raw.attribute_names, within.context_names, tie)


def _criteria_conflict(breakdown: Breakdown, checks: list[Check]) -> Iterator[Note]:
    ruled = [breakdown.spec.request(check.metric) for check in checks if check.attributes == breakdown.attribute_names]
    titles: dict[str, str] = {metric_for(request, breakdown.spec).criterion: title_of(request) for request in ruled}
    titles.pop("none", None)
    if len(titles) > 1 and base_rates_differ(breakdown):
        yield about_results.criteria_conflict(breakdown.attribute_names, titles)


def _blocked(checks: list[Check], findings: list[Finding]) -> Iterator[Finding]:
    told = {(finding.code, *finding.attributes, None, *finding.context) for finding in findings}
    for check in checks:
        if (
            check.reason_code in OF_A_CHECK
            and (key := (check.reason_code, *check.attributes, None, *check.context)) not in told
        ):
            told.add(key)
            about = check.model_dump(include={"metric", "attributes", "context"})
            yield Finding(code=check.reason_code, severity="warning", message=check.reason, **about)
