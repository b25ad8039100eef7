"""All the findings of an audit, warnings first."""

from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.judging.findings import audit_wide
from evenhand.core.judging.findings.measurements import from_measurements
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.labels import label_shares
from evenhand.core.measuring.references import about_references, lacking_reference
from evenhand.core.sentences import finding
from evenhand.core.specs.plan import context_sets, crossings

# These doubts arise in a check, and have no finding of their own to stand for them.
OF_A_CHECK = ("low_coverage", "stratum_beyond_limit", "group_beyond_limit")


def gather_findings(
    whole: Breakdown, raw_breakdowns: list[Breakdown], measurements: list[Json], checks: list[Json], noted: list[Json]
) -> list[Json]:
    spec, counts, schema = whole.spec, whole.counts, whole.spec.context_schema
    findings = [*audit_wide.about_the_rows(counts), *noted, *from_measurements(measurements, spec.alpha)]
    for raw in raw_breakdowns:
        findings += audit_wide.about_the_groups(raw)
        if schema.label:
            findings += [*label_shares(raw)[1], *audit_wide.criteria_conflict(raw, checks)]
    findings += _contexts_tied_to_groups(whole)
    findings += [*about_references(lacking_reference(schema, counts), counts), *counts.meanings.findings]
    findings += [*audit_wide.about_the_spec(spec), *audit_wide.about_the_limits(spec)]
    findings += _blocked(checks, findings)
    distinct = {note["message"]: note for note in findings}.values()
    return sorted(distinct, key=lambda note: note["severity"] != "warning")


def _contexts_tied_to_groups(whole: Breakdown) -> Iterator[Json]:
    schema = whole.spec.context_schema
    for attribute in schema.protected:
        tied: set[str] = set()
        for context in crossings([attribute], context_sets(schema)):
            if tied.isdisjoint(part.column for part in context):
                breakdown = Breakdown(whole.spec, whole.counts, [attribute], context, whole.limits)
                found = list(audit_wide.context_tracks_attribute(breakdown))
                tied.update(name for note in found for name in note["context"])
                yield from found


def _blocked(checks: list[Json], findings: list[Json]) -> list[Json]:
    told = {(note["code"], *note["attributes"], None, *note["context"]) for note in findings}
    found = []
    for check in checks:
        code, attributes, context = check["reason_code"], check["attributes"], check["context"]
        if code in OF_A_CHECK and (code, *attributes, None, *context) not in told:
            told.add((code, *attributes, None, *context))
            found.append(finding(code, check["reason"], "warning", check["metric"], attributes, context))
    return found
