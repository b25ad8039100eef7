"""From rules and measurements to checks, and from checks to a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evenhand.core.judging.grounds import Grounds, doubts_on, under_the_noise
from evenhand.core.judging.limits import Repeated, judged_figures, metric_of, more_people, standing, subject_of
from evenhand.core.measuring.describe import Figure, Measured
from evenhand.core.measuring.metric import SWEEP_FIELDS
from evenhand.core.specs.plan import covers
from evenhand.core.wording import checks as words
from evenhand.core.wording.notes import Note
from evenhand.limits import Limits
from evenhand.schemas.result import Check, Verdict
from evenhand.schemas.spec import Rule, Spec

UNSETTLED = "interval_spans_limit"
OUTCOMES: dict[words.Standing, tuple[Verdict, str]] = {
    "meets": ("pass", "within_limit"),
    "wholly_meets": ("pass", "within_limit"),
    "breaks": ("fail", "beyond_limit"),
    "wholly_breaks": ("fail", "beyond_limit"),
    "significant": ("fail", "beyond_limit"),
    "no_interval": ("inconclusive", "no_interval"),
    "spans": ("inconclusive", UNSETTLED),
}


def run_checks(
    spec: Spec, measurements: list[Measured], grounds: Grounds, repeated: Repeated | None = None
) -> list[Check]:
    checks = []
    for rule, place in ruled(spec, measurements):
        measurement = measurements[place]
        doubts = list(doubts_on(rule, measurement, spec, grounds))
        left_out = grounds.left_out.get(tuple(measurement.attributes))
        for which, figure in enumerate(judged_figures(rule, measurement)):
            check = _check(rule, figure, measurement, doubts, spec)
            if check.reason_code == UNSETTLED and repeated:
                check.more_people = more_people(rule, metric_of(rule, spec), figure, repeated, place, which)
                check.reason += words.to_settle(check.more_people)
            elif check.outcome == "pass" and left_out:
                check.reason += left_out.in_words
            checks.append(check)
    return checks


def limit_checks(spec: Spec, measurements: list[Measured], limits: Limits) -> None:
    checks = sum(measurements[place].strata_total for rule, place in ruled(spec, measurements) if rule.each_stratum)
    if checks > limits.max_measurements:
        advice = "Judge the strata together, or coarsen the context with `bins` or `merge`."
        raise limits.exceeded("max_measurements", f"`each_stratum` makes {checks:,} checks", advice)


def ruled(spec: Spec, measurements: list[Measured]) -> Iterator[tuple[Rule, int]]:
    """Each rule, named, with the place of each measurement that it judges."""
    estimated = {attribute.column for attribute in spec.context_schema.protected if attribute.probabilities}
    for number, rule in enumerate(spec.policy):
        named = rule.model_copy(update={"name": rule.name or f"policy[{number}]"})
        for place, measurement in enumerate(measurements):
            if covers(rule, measurement.metric, measurement.attributes, measurement.context):
                # The value of an estimated group is only one of two, so it proves nothing without its interval.
                by_interval = estimated.intersection(measurement.attributes) and rule.field not in SWEEP_FIELDS
                yield named.model_copy(update={"evidence": "interval"}) if by_interval else named, place


def binding(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if check.severity == "error"]


def summarise(checks: Sequence[Check]) -> dict[str, int]:
    tally = Counter[str](check.outcome for check in binding(checks))
    return {outcome: tally[outcome] for outcome in ("pass", "fail", "inconclusive")}


def verdict(checks: Sequence[Check]) -> Verdict | None:
    worst_first: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")
    return min((check.outcome for check in binding(checks)), key=worst_first.index, default=None)


def _check(rule: Rule, figure: Figure, measurement: Measured, doubts: list[Note], spec: Spec) -> Check:
    outcome, code, why = _judge(rule, figure, measurement, doubts, spec)
    check = Check.model_validate(
        measurement.model_dump(include={"metric", "attributes", "context", "class_"}, exclude_unset=True)
        | rule.model_dump(include={"field", "evidence", "min", "max", "severity"})
        | ({} if figure.stratum is None else {"stratum": figure.stratum})
        | {"rule": rule.name, "value": figure.value, "interval": figure.interval}
        | {"outcome": outcome, "reason_code": code, "reason": "", "more_people": None}
    )
    check.reason = words.reason(subject_of(measurement, spec, rule.field), check, rule, spec.confidence, why)
    return check


def _judge(
    rule: Rule, figure: Figure, measurement: Measured, doubts: list[Note], spec: Spec
) -> tuple[Verdict, str, Note | str | None]:
    """A doubt also replaces "cannot tell", since more people of the same kind would not lift it."""
    if figure.value is None:
        return "inconclusive", "undefined", measurement.undefined or "no_change"
    found = standing(rule, figure.value, figure.interval, metric_of(rule, spec))
    outcome, code = OUTCOMES[found]
    if outcome == "fail":
        doubts = [*(doubt for doubt in doubts if doubt.stops == "verdict"), *under_the_noise(rule, measurement, spec)]
    return ("inconclusive", doubts[0].code, doubts[0]) if doubts else (outcome, code, found)
