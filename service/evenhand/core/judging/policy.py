"""From rules and measurements to checks, and from checks to a verdict."""

from collections import Counter
from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.doubts import Doubt
from evenhand.core.judging.figures import Figure, judged_figures
from evenhand.core.judging.grounds import Grounds, doubts_on, under_the_noise
from evenhand.core.judging.limits import UNSETTLED, Judgement, against_limits, interval_in_words, metric_of, shown
from evenhand.core.judging.more_people import MorePeople
from evenhand.core.sentences import name, subject
from evenhand.core.specs.plan import covers
from evenhand.limits import Limits
from evenhand.schemas.result import Verdict
from evenhand.schemas.spec import Rule, Spec

WHY_UNDEFINED = {
    "no_people": "nobody has all the values that it needs",
    "too_few_groups": "there are fewer than two groups to compare",
    "no_comparison": "no two groups can be compared anywhere",
    "one_outcome": "everyone who can be compared got the same decision",
    "zero_rate": "the rate that it would divide by is 0",
    "no_pairs": "there are no two people to compare",
    "zero_distance": "the groups are at no distance from each other",
    "no_decision": "no threshold gives both decisions and groups to compare",
    "no_reference": "the reference group is absent or too small",
}


def run_checks(
    spec: Spec, measurements: list[Json], grounds: Grounds | None = None, more_people: MorePeople | None = None
) -> list[Json]:
    grounds, checks = grounds or Grounds(), []
    for rule, place in _ruled(spec, measurements):
        measurement = measurements[place]
        doubts = list(doubts_on(rule, measurement, spec, grounds))
        left_out = grounds.left_out.get(tuple(measurement["attributes"]))
        for which, figure in enumerate(judged_figures(rule, measurement)):
            check = _check(rule, figure, measurement, doubts, spec)
            if check["reason_code"] == UNSETTLED and more_people:
                more = check["more_people"] = more_people(rule, metric_of(rule, spec), place, which, figure)
                remedy = f"Roughly {more:,} more people would settle it." if more else "More people may not settle it."
                check["reason"] += f" {remedy}"
            elif check["outcome"] == "pass" and left_out and left_out.in_words:
                check["reason"] += f" {left_out.in_words}"
            checks.append(check)
    return checks


def limit_checks(spec: Spec, measurements: list[Json], limits: Limits) -> None:
    each = [(rule, measurements[place]) for rule, place in _ruled(spec, measurements) if rule.each_stratum]
    if (checks := sum(measurement["strata_total"] for _, measurement in each)) > limits.max_measurements:
        advice = "Judge the strata together, or coarsen the context with `bins` or `merge`."
        raise limits.exceeded("max_measurements", f"`each_stratum` makes {checks:,} checks", advice)


def _ruled(spec: Spec, measurements: list[Json]) -> Iterator[tuple[Rule, int]]:
    """Each rule, named, with the place of each measurement that it judges."""
    for number, rule in enumerate(spec.policy):
        named = rule.model_copy(update={"name": rule.name or f"policy[{number}]"})
        for place, measurement in enumerate(measurements):
            if covers(rule, measurement["metric"], measurement["attributes"], measurement["context"]):
                yield named, place


def summarise(checks: list[Json]) -> dict[str, int]:
    tally = Counter(check["outcome"] for check in checks)
    return {outcome: tally[outcome] for outcome in ("pass", "fail", "inconclusive")}


def verdict(checks: list[Json]) -> Verdict | None:
    outcomes = {check["outcome"] for check in checks}
    return (
        "fail" if "fail" in outcomes else "inconclusive" if "inconclusive" in outcomes else "pass" if checks else None
    )


def _check(rule: Rule, figure: Figure, measurement: Json, doubts: list[Doubt], spec: Spec) -> Json:
    about = subject(measurement) if rule.field == "value" else f"The {rule.field} of {subject(measurement)}"
    if figure.stratum is not None:
        about += f", in stratum {name(figure.stratum)},"
    if figure.value is None:
        why = WHY_UNDEFINED.get(measurement["undefined"], "the data do not define it")
        judgement, reason = Judgement("inconclusive", "undefined", why), f"{about} has no value, because {why}."
    else:
        judgement = _judge(rule, figure, measurement, doubts, spec)
        interval = interval_in_words(figure.interval, rule, spec)
        reason = f"{about} is {shown(figure.value, rule)}{interval}, {judgement.because}."
    return {
        "rule": rule.name,
        **{key: measurement[key] for key in ("metric", "attributes", "context", "class") if key in measurement},
        **({} if figure.stratum is None else {"stratum": figure.stratum}),
        "field": rule.field,
        "evidence": rule.evidence,
        "value": figure.value,
        "interval": figure.interval,
        "min": rule.min,
        "max": rule.max,
        "outcome": judgement.outcome,
        "reason_code": judgement.reason_code,
        "reason": reason,
        "more_people": None,
    }


def _judge(rule: Rule, figure: Figure, measurement: Json, doubts: list[Doubt], spec: Spec) -> Judgement:
    """A doubt also replaces "cannot tell", since more people of the same kind would not lift it."""
    judgement = against_limits(rule, figure, metric_of(rule, spec))
    for doubt in doubts:
        if doubt.stops == "verdict" or judgement.outcome != "fail":
            return Judgement("inconclusive", doubt.code, f"but {doubt.fact}")
    if judgement.outcome == "fail" and (noise := under_the_noise(rule, measurement, spec)):
        return Judgement("inconclusive", "under_noise_floor", f"but {noise}")
    return judgement
