"""An audit from end to end: select, join, derive and summarise the rows; then measure, judge and explain."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from evenhand.core.counting.attributes import identify
from evenhand.core.counting.count import Summaries, summarise
from evenhand.core.counting.derive import derive
from evenhand.core.counting.encode import Encoder, declared_fields
from evenhand.core.counting.exclusion import describe_excluded
from evenhand.core.counting.fields import category, decision_field
from evenhand.core.counting.join import join
from evenhand.core.counting.persons import PERSON, Persons, find_units
from evenhand.core.counting.pieces import Source
from evenhand.core.counting.selection import Selection, Window, check_columns, select
from evenhand.core.counting.summaries import Summary, Tally
from evenhand.core.explore import exploration_needs, explore
from evenhand.core.judging import answers, left_out, thresholds
from evenhand.core.judging.findings import gather_findings
from evenhand.core.judging.grounds import Grounds
from evenhand.core.judging.policy import limit_checks, run_checks
from evenhand.core.measurements import Progress, plan, take
from evenhand.core.measuring.breakdown import Breakdown, dimension_fields, group_need
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.labels import accuracy, accuracy_need, label_need, label_shares
from evenhand.core.specs.plan import (
    attribute_sets,
    baseline_spec,
    context_sets,
    crossings,
    keeps_rows,
    require_honoured,
    slots,
)
from evenhand.core.wording.notes import ENOUGH_PEOPLE, Note, refuse_any
from evenhand.errors import ProblemError, quote, quote_some
from evenhand.limits import Limits
from evenhand.schemas.result import Check, DataSummary, Excluded, Measurement, Result
from evenhand.schemas.spec import Spec


@dataclass(frozen=True)
class PreparedAudit:
    """The rows of an audit, ready to be measured at any confidence."""

    counts: Summaries
    selection: Selection
    notes: list[Note]
    limits: Limits = field(repr=False)


def _counting_share(spec: Spec) -> float:
    return 0.1 if keeps_rows(spec) else 0.6


def prepare(
    spec: Spec, sources: Sequence[Source], limits: Limits, window: Window | None, progress: Progress
) -> PreparedAudit:
    prepared = _summarised(spec, sources, limits, window, progress)

    def checks_alone(own: Sequence[Source], strict: Spec) -> list[Check]:
        alone = _summarised(spec, own, limits, window, lambda _: progress(_counting_share(spec)))
        return checks_only(strict, alone) if alone.counts.people >= ENOUGH_PEOPLE else []

    return replace(prepared, notes=prepared.notes + answers.about_versions(spec, sources, checks_alone))


@np.errstate(all="ignore")
def _summarised(
    spec: Spec, sources: Sequence[Source], limits: Limits, window: Window | None, progress: Progress
) -> PreparedAudit:
    schema = spec.context_schema
    check_columns(spec, sources, window is not None)
    known = identify(spec, sources, schema.person) if schema.person else None
    with known.blaming_the_tables() if known else nullcontext():
        sources = known.sources if known else sources
        selection, persons = join(schema, sources, select(spec, sources, window)), None
        if known and schema.person:
            persons = find_units(selection.read, PERSON, known.ids, schema, spec.sweep is not None)
            about_tables = list(known.notes(persons, schema.person, window is not None))
            refuse_any(about_tables)
            selection = replace(
                selection, notes=selection.notes + about_tables, joins=selection.joins + known.joins(persons)
            )
            if persons.repeat:
                require_honoured(spec, "person")
        step = _counting_share(spec) / max(sum(source.rows for source in sources), 1)
        counts = _counted(spec, selection, persons, limits, lambda rows: progress(rows * step))
        if theirs := baseline_spec(spec):
            of_baseline = _counted(theirs, selection, persons, limits, lambda _: progress(_counting_share(spec)))
            counts = replace(counts, of_baseline=of_baseline)
    notes = [*counts.meanings.notes, *selection.notes, *answers.opposed(schema, counts)]
    refuse_any(notes)
    if window is None:
        _require_references(spec, counts)
    return PreparedAudit(replace(counts, windowed=window is not None), selection, notes, limits)


def _counted(
    spec: Spec, selection: Selection, persons: Persons | None, limits: Limits, on_rows: Callable[[int], None]
) -> Summaries:
    schema, wanted = spec.context_schema, _summaries(spec)
    fields = list(dict.fromkeys([*declared_fields(schema), *(field for one in wanted for field in one.fields)]))
    derived, read = derive(schema, fields, selection.read, persons)
    return summarise(wanted, Encoder(schema, fields, derived, limits), read, on_rows)


def _summaries(spec: Spec) -> list[Summary]:
    """What the findings, the checks and the searches read, and then what the metrics do."""
    schema = spec.context_schema
    keys = [
        (*dimension_fields(attributes, ()), *need)
        for attributes in attribute_sets(schema)
        for need in (label_need(schema), *answers.needs(schema))
    ]
    keys += [dimension_fields([a], c) for a in schema.protected for c in crossings([a], context_sets(schema))]
    wanted: list[Summary] = [*map(Tally, keys)]
    for slot in slots(spec):
        wanted += [Tally(group_need(spec, slot.attributes)), *slot.summaries(spec)]
    if spec.explore and spec.explore.thresholds:
        wanted += [*thresholds.needs(spec), Tally((decision_field(schema),))]
    return [*wanted, *map(Tally, [accuracy_need(schema), *exploration_needs(spec)])]


def _require_references(spec: Spec, counts: Summaries) -> None:
    for attribute in spec.context_schema.protected:
        coding = counts.meanings.codings[category(attribute)]
        if attribute.reference is not None and coding.find(attribute.reference) is None:
            groups = quote_some(coding.names.to_pylist(), 20) or "none"
            column, reference = attribute.column, str(attribute.reference)
            detail = f"Column {quote(column)} has no group {quote(reference)}. Its groups: {groups}. Name one of them "
            raise ProblemError("unknown_reference", f"{detail}as `reference`.", column=column, value=reference)


@np.errstate(all="ignore")
def checks_only(spec: Spec, prepared: PreparedAudit) -> list[Check]:
    """The checks, with no work on what no rule judges."""
    ruled = [request for request in spec.metrics or [] if any(rule.metric == request.key for rule in spec.policy)]
    spec = spec.model_copy(update={"metrics": ruled})
    measurements = take(spec, prepared.counts, prepared.limits, plan(spec, prepared.counts, prepared.limits))
    return run_checks(spec, measurements, _grounds(prepared, _raw_breakdowns(spec, prepared), []))


@np.errstate(all="ignore")
def evaluate(spec: Spec, prepared: PreparedAudit, progress: Progress = lambda _: None) -> Result:
    counts, limits, schema = prepared.counts, prepared.limits, spec.context_schema
    start, planned, breakdowns = _counting_share(spec), plan(spec, counts, limits), _raw_breakdowns(spec, prepared)
    measurements = take(spec, counts, limits, planned, lambda share: progress(start + share * (0.99 - start)))
    limit_checks(spec, measurements, limits)
    excluded = describe_excluded(schema, prepared.selection.excluded, counts.meanings)
    grounds = _grounds(prepared, breakdowns, excluded)
    unswept = spec.model_copy(update={"sweep": None})

    @cache
    def repeated(place: int, times: float) -> Measured:
        progress(0.99)
        return take(unswept, counts.repeated(times), limits, [planned[place]])[0]

    checks = run_checks(spec, measurements, grounds, repeated)
    data = DataSummary(
        rows=counts.rows,
        people=counts.people,
        missing=counts.meanings.missing,
        unknown={" × ".join(names): out.unknown for names, out in grounds.left_out.items()},
        unknown_rates=left_out.unknown_rates(breakdowns),
        excluded=excluded,
        duplicates=prepared.selection.duplicates,
        resolved=counts.meanings.derived.resolved,
        labelled=[label_shares(breakdown)[0] for breakdown in breakdowns if schema.label],
        accuracy=accuracy(counts, spec),
    )
    if persons := counts.meanings.derived.persons:
        data.persons = persons.count
    if prepared.selection.joins:
        data.joins = prepared.selection.joins
    taken: list[Measurement] = [*measurements]
    notes = [*left_out.about_exclusions(excluded, spec.alpha), *grounds.notes]
    findings, exploration = gather_findings(breakdowns, taken, checks, notes), explore(spec, counts, limits)
    if exploration and spec.explore and spec.explore.thresholds:
        exploration.thresholds = thresholds.search(spec, counts, limits, planned, measurements, grounds)
    return Result(data=data, measurements=taken, checks=checks, findings=findings, exploration=exploration)


def _raw_breakdowns(spec: Spec, prepared: PreparedAudit) -> list[Breakdown]:
    sets = attribute_sets(spec.context_schema)
    return [Breakdown(spec, prepared.counts, attributes, [], prepared.limits) for attributes in sets]


def _grounds(prepared: PreparedAudit, breakdowns: list[Breakdown], excluded: list[Excluded]) -> Grounds:
    notes = [*prepared.notes, *answers.doubts(breakdowns)]
    notes += [note for breakdown in breakdowns for note in left_out.doubts(breakdown)]
    return Grounds(notes, {tuple(raw.attribute_names): left_out.left_out(raw, excluded) for raw in breakdowns})
