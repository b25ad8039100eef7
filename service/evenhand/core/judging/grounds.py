"""The doubts that bear on one check: those about the data, and those about what its own figure proves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evenhand.core.arrays import EQUAL_WITHIN, within
from evenhand.core.judging.left_out import LeftOut
from evenhand.core.judging.limits import ends, flaw_of, in_strata, metric_of, wholly_beyond
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import SWEEP_FIELDS
from evenhand.core.wording import checks as words
from evenhand.core.wording.notes import A_HANDFUL, Note
from evenhand.schemas.spec import Rule, Spec

# People who are under this share of a group move its rate by less than a percentage point.
HARDLY_MOVES = 0.01


@dataclass(frozen=True)
class Grounds:
    """What is known of the rows, apart from the measurements. `left_out` is by protected columns."""

    notes: Sequence[Note] = ()
    left_out: Mapping[tuple[str, ...], LeftOut] = field(default_factory=dict)


def doubts_on(rule: Rule, measurement: Measured, spec: Spec, grounds: Grounds) -> Iterator[Note]:
    """The doubts that bear on a rule. A check reports only the first, so the most basic comes first."""
    if flaw := flaw_of(rule, spec):
        yield words.limit_ineffective(rule, flaw)
    inputs = _inputs(rule, spec)
    yield from (note for note in grounds.notes if _bears(note, inputs, measurement))
    if not measurement.n and rule.field not in SWEEP_FIELDS:
        yield words.nobody()
        return
    yield from _too_few_compared(rule, measurement, grounds.left_out.get(tuple(measurement.attributes)))
    if rule.field == "change" and measurement.paired_share < rule.min_coverage - EQUAL_WITHIN:
        yield words.baseline_missing(rule, measurement.paired_share)
    if not rule.each_stratum:
        yield from _strata_beyond(rule, measurement)
        yield from _groups_over_the_cap(rule, measurement, spec)


def _inputs(rule: Rule, spec: Spec) -> set[str]:
    inputs: set[str] = set(metric_of(rule, spec).inputs)
    if rule.field in SWEEP_FIELDS:
        return inputs - {"decision"} | {"score"}
    return inputs | {"score"} if "decision" in inputs and not spec.context_schema.decision else inputs


def _bears(note: Note, inputs: set[str], measurement: Measured) -> bool:
    if note.stops == "nothing" or (note.reads and note.reads not in inputs):
        return False
    if not set(note.attributes) <= set(measurement.attributes):
        return False
    fewest = min((group.n for group in measurement.groups if group.compared), default=measurement.n)
    return note.people is None or note.people >= max(A_HANDFUL, HARDLY_MOVES * fewest)


def _too_few_compared(rule: Rule, measurement: Measured, left_out: LeftOut | None) -> Iterator[Note]:
    """Nobody passes by never being compared. Each share must reach the rule's `min_coverage`."""
    judged, least = (rule.field in SWEEP_FIELDS and measurement.sweep) or measurement, rule.min_coverage - EQUAL_WITHIN
    compared = [group for group in judged.groups if group.compared]
    for part in compared if measurement.missing is None else [measurement]:
        everyone = max(part.n + (part.missing or 0), 1)
        if (share := getattr(part, "labelled" if rule.field == "amplification" else "n") / everyone) < least:
            yield words.missing_inputs(rule, share, everyone, getattr(part, "group", None))
    if left_out and left_out.everyone and left_out.compared_share < least:
        yield words.low_coverage(rule, left_out.compared_share, "known")
    if rule.each_stratum:
        return
    if judged.coverage < least:
        yield words.low_coverage(rule, judged.coverage, "people")
    yield from (words.low_coverage(rule, group.coverage, group.group) for group in compared if group.coverage < least)
    # Where strata count equally, many tiny ones with nobody to compare can outweigh those that hold the people.
    if judged.strata_coverage is not None and judged.strata_coverage < least:
        yield words.low_coverage(rule, judged.strata_coverage, "strata")


def _strata_beyond(rule: Rule, measurement: Measured) -> Iterator[Note]:
    """An average over strata lets one stratum's gap cancel another's, or drown among fair ones."""
    for one in in_strata(rule, measurement, "extremes"):
        if one.value is not None and one.stratum and wholly_beyond(rule, one.interval):
            yield words.stratum_beyond_limit(rule, one.stratum, one.value)


def _groups_over_the_cap(rule: Rule, measurement: Measured, spec: Spec) -> Iterator[Note]:
    """Against a reference, the value is the smallest ratio, and says nothing of a group far above it."""
    if rule.max is None or rule.max < 1 or rule.field != "value" or metric_of(rule, spec).value_is != "min_max_ratio":
        return
    for group in measurement.groups:
        highest = group.ratio if rule.evidence == "point" else ends(group.ratio_interval)[1]
        if group.ratio is not None and highest and not within(highest, None, rule.max):
            yield words.group_beyond_limit(group.group, highest)


def under_the_noise(rule: Rule, measurement: Measured, spec: Spec) -> Iterator[Note]:
    """A figure beyond its limit proves nothing if chance alone puts it there."""
    form = metric_of(rule, spec).value_is if rule.field == "value" else rule.field
    # The worst stratum is at least the mean one. Its interval allows for having been picked, but its value does not.
    noisy = form == "mean_stratum" or (form == "worst_stratum" and rule.evidence != "interval")
    floor = measurement.noise_floor
    if noisy and not rule.each_stratum and floor is not None and rule.max is not None and rule.max < floor:
        yield words.under_noise_floor(rule, floor)
