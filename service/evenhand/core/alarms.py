"""What one run of a monitor signals. A daily test at 95% would raise a false alarm in nearly every year."""

from collections.abc import Callable
from typing import Literal

from evenhand.core.engine import PreparedAudit, checks_only
from evenhand.core.judging.limits import metric_of
from evenhand.core.judging.policy import verdict
from evenhand.schemas.result import Check, Result
from evenhand.schemas.spec import Spec

Signal = Literal["alarm", "clear", "unsure", "no_data"]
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


def signal(spec: Spec, prepared: PreparedAudit, result: Result, ticks_a_year: float) -> Signal:
    if not result.data.people:
        return "no_data"
    return judge(spec, result.checks, ticks_a_year, lambda strict: checks_only(strict, prepared))


def judge(spec: Spec, checks: list[Check], ticks_a_year: float, checks_under: Callable[[Spec], list[Check]]) -> Signal:
    """`checks_under` judges the same rows by another spec."""
    found = verdict(checks)
    if found in ("pass", None):
        return "clear"
    strict = for_alarms(spec, alarm_confidence(ticks_a_year, len(checks)))
    if (found == "fail" or strict.confidence < spec.confidence) and verdict(checks_under(strict)) == "fail":
        return "alarm"
    measured = {check.rule for check in checks if check.reason_code not in UNMEASURED}
    return "unsure" if measured == {check.rule for check in checks} else "no_data"
