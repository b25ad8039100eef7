"""What one run of a monitor signals. A daily test at 95% would raise a false alarm in nearly every year."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from evenhand.core.engine import PreparedAudit, checks_only
from evenhand.core.judging.digest import digest
from evenhand.core.judging.limits import metric_of
from evenhand.core.judging.policy import binding, verdict
from evenhand.schemas.monitor import State
from evenhand.schemas.result import Check, Result
from evenhand.schemas.spec import Spec

Signal = Literal["alarm", "clear", "unsure", "no_data", "error"]
FALSE_ALARMS_A_YEAR = 0.05
# A check with one of these reasons has no figure, or too few people behind it.
UNMEASURED = ("undefined", "missing_inputs", "low_coverage", "partly_erased")


def alarm_confidence(ticks_a_year: float, checks: int) -> float:
    """Bonferroni's bound, which holds for overlapping windows too."""
    return 1 - FALSE_ALARMS_A_YEAR / (ticks_a_year * checks)


def for_alarms(spec: Spec, confidence: float) -> Spec:
    """Only an interval bounds false alarms, so every rule goes by the interval where its figure has one."""
    policy = [
        rule.model_copy(update={"evidence": "interval"}) if metric_of(rule, spec).has_interval(rule.field) else rule
        for rule in spec.policy
    ]
    return spec.model_copy(update={"confidence": confidence, "policy": policy})


class Reading(NamedTuple):
    """Checks are named by what they measure, so that a change of a limit or a rule's name does not lose them."""

    signal: Signal
    alarming: Sequence[str] = ()
    passing: Sequence[str] = ()


class Standing(NamedTuple):
    state: State
    # The checks that raised an alert, and have not passed since.
    raised: list[str]


def after(standing: Standing, reading: Reading) -> Standing:
    """An alert stands until each of its checks passes. A run that failed hides it, but does not end it."""
    if reading.signal in ("error", "clear"):
        return Standing("error", standing.raised) if reading.signal == "error" else Standing("ok", [])
    if raised := sorted(set(standing.raised).difference(reading.passing).union(reading.alarming)):
        return Standing("alerting", raised)
    return Standing("no_data" if reading.signal == "no_data" and not standing.raised else "ok", [])


def read(spec: Spec, prepared: PreparedAudit, result: Result, ticks_a_year: float) -> Reading:
    if not result.data.people:
        return Reading("no_data")
    return judge(spec, result.checks, ticks_a_year, lambda strict: checks_only(strict, prepared))


def judge(spec: Spec, checks: list[Check], ticks_a_year: float, checks_under: Callable[[Spec], list[Check]]) -> Reading:
    """`checks_under` judges the same rows by another spec."""
    found, checks = verdict(checks), binding(checks)
    if found in ("pass", None):
        return Reading("clear")
    passing = sorted(set(map(_name, checks)) - {_name(check) for check in checks if check.outcome != "pass"})
    strict = for_alarms(spec, alarm_confidence(ticks_a_year, len(checks)))
    surely = binding(checks_under(strict)) if found == "fail" or strict.confidence < spec.confidence else []
    if alarming := [_name(check) for check in surely if check.outcome == "fail"]:
        return Reading("alarm", alarming, passing)
    measured = {check.rule for check in checks if check.reason_code not in UNMEASURED}
    return Reading("unsure" if measured == {check.rule for check in checks} else "no_data", [], passing)


def _name(check: Check) -> str:
    return digest([check.metric, check.attributes, check.context, check.class_, check.stratum, check.field])[:16]
