"""The words of a check: its figure, its limit, and why it came out as it did."""

from collections.abc import Mapping, Sequence
from typing import Literal

from evenhand.core.arrays import within
from evenhand.core.wording.notes import Note, Words, kind
from evenhand.core.wording.phrases import Names, Subject, capital, decimals_for, listing, people, quoted, share
from evenhand.schemas.result import Check, Excluded
from evenhand.schemas.spec import Rule

Flaw = Literal[
    "no_max",
    "no_min",
    "fails_at_0",
    "fails_at_1",
    "max_off_scale",
    "max_in_per_cent",
    "min_off_scale",
    "no_least_change",
    "change_off_scale",
]
Standing = Literal["meets", "breaks", "wholly_meets", "wholly_breaks", "significant", "no_interval", "spans"]
_STANDINGS: dict[Standing, str] = {
    "meets": "which meets {}",
    "breaks": "which breaks {}",
    "wholly_meets": "and the whole interval meets {}",
    "wholly_breaks": "and the whole interval breaks {}",
    "significant": "which breaks {}, and the gap is significant",
    "no_interval": "but these data give it no interval",
    "spans": "so the data cannot tell if it meets {}",
}
_WHY_UNDEFINED: dict[str | None, str] = {
    "no_people": "nobody has all the values that it needs",
    "too_few_groups": "there are fewer than two groups to compare",
    "no_comparison": "no two groups can be compared anywhere",
    "one_outcome": "everyone who can be compared got the same decision",
    "zero_rate": "the rate that it would divide by is 0",
    "no_pairs": "there are no two people to compare",
    "zero_distance": "the groups are at no distance from each other",
    "no_decision": "no threshold gives both decisions and groups to compare",
    "too_many_levels": "a control has too many values for so many people",
    "too_many_controls": "there are too few people for so many controls",
    "too_many_groups": "there are too many groups for a regression",
    "too_large": "the numbers are too large to compute with",
    "control_is_outcome": "the controls hold the outcome in another form",
    "control_is_group": "the controls give the group away",
    "collinear_controls": "some controls follow from the others",
    "separation": "a group or a control settles the outcome, so no regression fits",
    "no_change": "the baseline has no figure for the same people",
    "no_reference": "the reference group is absent or too small",
}
_FLAWS: dict[Flaw, str] = {
    "no_max": "lower is fairer, and it has no `max`",
    "no_min": "higher is fairer, and it has no `min` above 0",
    "no_least_change": "higher is fairer, so a change for the worse is under 0, and it has no `min`",
    "change_off_scale": "an equal model has a change of 0, and two points are 0.02, so {limit} is off the scale",
    "fails_at_0": "the fairest model gets 0, which breaks {limit}",
    "fails_at_1": "the fairest model gets 1, which breaks {limit}, and 80% is 0.8",
    "max_off_scale": "its `max` is {rule.max:g} on a scale that ends at 1, where ten percentage points are 0.1",
    "max_in_per_cent": "its `max` is {rule.max:g} in logarithms, where a gap of 5% is about 0.05",
    "min_off_scale": "its `min` is {rule.min:g} on a scale that ends at -1, where ten percentage points are 0.1",
}


def why_undefined(code: str | None) -> str:
    return _WHY_UNDEFINED.get(code, "the data do not define it")


def reason(subject: Subject, check: Check, rule: Rule, confidence: float, why: Standing | Note | str | None) -> str:
    """With no value, `why` is the measurement's code for that."""
    about = capital(str(subject)) + ("" if check.stratum is None else f", in stratum {quoted(check.stratum)},")
    if check.value is None:
        return f"{about} has no value, because {why_undefined(str(why))}."
    interval = ""
    if check.interval and rule.evidence != "point":
        low, high = ("no bound" if end is None else _shown(end, rule) for end in check.interval)
        interval = f" ({confidence * 100:.10g}% interval: {low} to {high})"
    because = f"but {why.fact}" if isinstance(why, Note) else _STANDINGS[why].format(_limit(rule))  # type: ignore[index]
    return f"{about} is {_shown(check.value, rule)}{interval}, {because}."


def to_settle(more: int | None) -> str:
    return f" Roughly {more:,} more people would settle it." if more else " More people may not settle it."


def left_out(
    excluded: Sequence[Excluded], unknown: int, small: int, groups: Sequence[Names], by: Mapping[str, float]
) -> str:
    parts = [f"{people(one.people)} by `exclude` on {quoted(one.column)}" for one in excluded if one.people]
    if unknown:
        parts.append(f"{people(unknown)} of no known group, by a blank or by `unknown`")
    if small:
        settings = " and ".join(f"`small_groups.{key}` of {value:g}" for key, value in by.items() if value)
        parts.append(f"{people(small)} in {listing([quoted(group) for group in groups])}, by {settings}")
    return f" Left out: {'; '.join(parts)}." if parts else ""


def _limit(rule: Rule) -> str:
    if rule.min is not None and rule.max is not None:
        return f"the limits of {rule.min:g} to {rule.max:g}"
    return f"the minimum of {rule.min:g}" if rule.max is None else f"the maximum of {rule.max:g}"


def _shown(value: float, rule: Rule) -> str:
    """With enough digits that rounding never carries a figure onto or across its limit."""
    for digits in range(decimals_for(value), 13):
        if within(round(value, digits), rule.min, rule.max) == within(value, rule.min, rule.max):
            break
    return f"{value:,.{digits}f}"


def _short_of(rule: Rule, part: float, of: str) -> str:
    return f"only {share(part)} of {of}, and the rule asks for {share(rule.min_coverage)}"


@kind("A limit that tests nothing", "verdict")
def limit_ineffective(rule: Rule, flaw: Flaw, subject: Subject | None = None) -> Words:
    which = f"the rule on {subject}" if subject else "the rule"
    return f"{which} cannot tell a fair model from an unfair one: {_FLAWS[flaw].format(rule=rule, limit=_limit(rule))}"


@kind(stops="pass", code="undefined")
def nobody() -> Words:
    return "there is nobody in the data"


@kind(stops="pass")
def missing_inputs(rule: Rule, part: float, everyone: int, group: Names | None) -> Words:
    whom = f"the {people(everyone)}" + ("" if group is None else f" in group {quoted(group)}")
    return _short_of(rule, part, f"{whom} have all the values that it needs, such as a label")


@kind(stops="pass", code="missing_inputs")
def baseline_missing(rule: Rule, part: float) -> Words:
    return _short_of(rule, part, "one group's people have an answer from the baseline too")


@kind(stops="pass")
def low_coverage(rule: Rule, part: float, of: Literal["known", "people", "strata"] | list[str]) -> Words:
    if isinstance(of, list):
        return _short_of(rule, part, f"group {quoted(of)} is compared with another")
    wholes = {
        "known": "the people are in a group that is known and large enough",
        "people": "the people can be compared with another group",
        "strata": "the strata, or of one group's, have groups to compare",
    }
    return _short_of(rule, part, wholes[of])


@kind("A stratum beyond the limit", "pass")
def stratum_beyond_limit(rule: Rule, stratum: Sequence[str | None], value: float) -> Words:
    return (
        f"in stratum {quoted(stratum)} it is {_shown(value, rule)}, which is beyond the limit by more than chance; "
        "`each_stratum` judges the strata one by one"
    )


@kind("A group over the limit", "pass")
def group_beyond_limit(group: Names, highest: float) -> Words:
    return f"the ratio of group {quoted(group)} may be as high as {highest:.3f}, over the maximum"


@kind(stops="verdict")
def under_noise_floor(rule: Rule, floor: float) -> Words:
    gets = f"{floor:.3f} or more" if rule.field == "worst_stratum" else f"{floor:.3f}"
    return f"even a fair model gets {gets} by chance in strata this small, which breaks {_limit(rule)}"
