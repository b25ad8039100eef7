"""The doubts that bear on one check: those about the data, and those about what its own figure proves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evenhand.core.arrays import EQUAL_WITHIN, Json
from evenhand.core.doubts import A_HANDFUL, Doubt
from evenhand.core.judging.figures import in_strata
from evenhand.core.judging.left_out import LeftOut
from evenhand.core.judging.limits import ends, limit_in_words, metric_of, shown, wholly_beyond, why_ineffective, within
from evenhand.core.measuring.metric import SWEEP_FIELDS
from evenhand.core.sentences import name, people, percent
from evenhand.schemas.spec import Rule, Spec

# People who are under this share of a group move its rate by less than a percentage point.
HARDLY_MOVES = 0.01


@dataclass(frozen=True)
class Grounds:
    """What is known of the rows, apart from the measurements. `left_out` is by protected columns."""

    doubts: Sequence[Doubt] = ()
    left_out: Mapping[tuple[str, ...], LeftOut] = field(default_factory=dict)


def doubts_on(rule: Rule, measurement: Json, spec: Spec, grounds: Grounds) -> Iterator[Doubt]:
    """The most basic comes first, since a check gives one reason."""
    if why := why_ineffective(rule, spec):
        yield Doubt("limit_ineffective", "verdict", f"the rule cannot tell a fair model from an unfair one: {why}")
    inputs = _inputs(rule, spec)
    yield from (doubt for doubt in grounds.doubts if _bears(doubt, inputs, measurement))
    if not measurement["n"] and rule.field not in SWEEP_FIELDS:
        yield Doubt("undefined", "pass", "there is nobody in the data")
        return
    for code, share, of in _shares(rule, measurement, grounds.left_out.get(tuple(measurement["attributes"]))):
        if share < rule.min_coverage - EQUAL_WITHIN:
            yield Doubt(
                code, "pass", f"only {percent(share)} of {of}, and the rule asks for {percent(rule.min_coverage)}"
            )
    if not rule.each_stratum:
        yield from _strata_beyond(rule, measurement)
        yield from _groups_over_the_cap(rule, measurement, spec)


def _inputs(rule: Rule, spec: Spec) -> set[str]:
    inputs: set[str] = set(metric_of(rule, spec).inputs)
    if rule.field in SWEEP_FIELDS:
        return inputs - {"decision"} | {"score"}
    return inputs | {"score"} if "decision" in inputs and not spec.context_schema.decision else inputs


def _bears(doubt: Doubt, inputs: set[str], measurement: Json) -> bool:
    if doubt.stops == "nothing" or (doubt.reads and doubt.reads not in inputs):
        return False
    if not set(doubt.attributes) <= set(measurement["attributes"]):
        return False
    if doubt.people is None:
        return True
    fewest = min((group["n"] for group in measurement["groups"] if group["compared"]), default=measurement["n"])
    return bool(doubt.people >= max(A_HANDFUL, HARDLY_MOVES * fewest))


def _shares(rule: Rule, measurement: Json, left_out: LeftOut | None) -> Iterator[tuple[str, float, str]]:
    """Nobody passes by never being compared. Each share must reach the rule's `min_coverage`."""
    judged = measurement["sweep"] if rule.field in SWEEP_FIELDS else measurement
    compared = [group for group in judged["groups"] if group["compared"]]
    for part in [judged] if "missing" in judged else compared:
        everyone, with_inputs = part["n"] + part["missing"], part["labelled" if rule.field == "amplification" else "n"]
        whom = f"the {people(round(everyone))}" + (f" in group {name(part['group'])}" if "group" in part else "")
        yield "missing_inputs", with_inputs / everyone, f"{whom} have all the values that it needs, such as a label"
    if left_out and left_out.everyone:
        yield "low_coverage", left_out.compared_share, "the people are in a group that is known and large enough"
    if rule.each_stratum:
        return
    yield "low_coverage", judged["coverage"], "the people can be compared with another group"
    for group in compared:
        yield "low_coverage", group["coverage"], f"group {name(group['group'])} is compared with another"
    # Where strata count equally, many tiny ones with nobody to compare can outweigh those that hold the people.
    yield "low_coverage", judged.get("strata_coverage", 1), "the strata, or of one group's, have groups to compare"


def _strata_beyond(rule: Rule, measurement: Json) -> Iterator[Doubt]:
    """An average over strata lets one stratum's gap cancel another's, or drown among fair ones."""
    for one in in_strata(rule, measurement, "extremes"):
        if one.value is not None and one.interval and one.stratum and wholly_beyond(rule, one.interval):
            yield Doubt(
                "stratum_beyond_limit",
                "pass",
                f"in stratum {name(one.stratum)} it is {shown(one.value, rule)}, which is beyond the limit by more "
                "than chance; `each_stratum` judges the strata one by one",
            )


def _groups_over_the_cap(rule: Rule, measurement: Json, spec: Spec) -> Iterator[Doubt]:
    """Against a reference, the value is the smallest ratio, and says nothing of a group far above it."""
    if rule.max is None or rule.field != "value" or metric_of(rule, spec).value_is != "min_max_ratio":
        return
    for group in (group for group in measurement["groups"] if group.get("ratio") is not None):
        highest = group["ratio"] if rule.evidence == "point" else ends(group["ratio_interval"])[1]
        if rule.max >= 1 and not within(highest, None, rule.max):
            fact = f"the ratio of group {name(group['group'])} may be as high as {highest:.3f}, over the maximum"
            yield Doubt("group_beyond_limit", "pass", fact)


def under_the_noise(rule: Rule, measurement: Json, spec: Spec) -> str | None:
    """Why a figure beyond its limit proves nothing, if chance alone puts it there."""
    is_mean = rule.field == "value" and metric_of(rule, spec).value_is == "mean_stratum"
    # The worst stratum is at least the mean one. Its interval allows for having been picked, but its value does not.
    noisy = is_mean or rule.field == "mean_stratum" or (rule.field == "worst_stratum" and rule.evidence != "interval")
    floor = measurement.get("noise_floor")
    if not noisy or rule.each_stratum or floor is None or rule.max is None or rule.max >= floor:
        return None
    gets = f"{floor:.3f} or more" if rule.field == "worst_stratum" else f"{floor:.3f}"
    return f"even a fair model gets {gets} by chance in strata this small, which breaks {limit_in_words(rule)}"
