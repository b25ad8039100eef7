"""An audit and its spec, arranged as the report reads them: by protected column, then by metric, then by context."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evenhand.core.arrays import Json
from evenhand.core.catalog import metric_for, title_of
from evenhand.core.measuring.metric import Metric
from evenhand.core.wording.phrases import crossed, quoted, share
from evenhand.schemas.context import Adjustment
from evenhand.schemas.result import Check, Group, Measurement, Result, SweepResult
from evenhand.schemas.spec import Spec

WORST_FIRST = ("fail", "inconclusive", "pass")


@dataclass
class Measure:
    """One metric for one set of groups: overall, and then within each context."""

    metric: Metric
    key: str
    title: str
    options: Json
    measurements: list[Measurement] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @property
    def raw(self) -> Measurement:
        return self.measurements[0]

    @property
    def conditioned(self) -> list[Measurement]:
        return self.measurements[1:]

    @property
    def of_class(self) -> str | None:
        return self.raw.class_

    @property
    def heading(self) -> str:
        return self.title if self.of_class is None else f"{self.title}, class {quoted([self.of_class])}"

    @property
    def is_disparity(self) -> bool:
        return self.metric.value_is == "disparity"

    @property
    def averages_strata(self) -> bool:
        """Within a context its figure is the average of the strata's own, and so no one group's or pair's."""
        extreme = self.metric.value_is in ("worst_group", "max_pairwise", "other_gap")
        return extreme and "mean_stratum" not in self.metric.forms

    @property
    def only_swept(self) -> bool:
        return bool(self.raw.undefined == "no_decision")

    @property
    def urgency(self) -> int:
        """Lowest where a check failed, and highest where there is none."""
        return min((WORST_FIRST.index(check.outcome) for check in self.checks), default=len(WORST_FIRST))

    def checks_on(self, measurement: Measurement, *fields: str) -> list[Check]:
        return [c for c in self.checks if c.context == measurement.context and c.field in fields]


class Audited:
    def __init__(self, result: Result, spec: Spec) -> None:
        self.result, self.spec, self.schema = result, spec, spec.context_schema
        self.checks = sorted(result.checks, key=_urgency)
        self.alpha, self.confidence = spec.alpha, f"{spec.confidence * 100:.10g}%"
        self.adverse = self.schema.positive_is == "adverse"
        self.requests = {request.key: request for request in spec.metrics or []}

    @cached_property
    def measures(self) -> dict[tuple[str, ...], list[Measure]]:
        """The measures of each set of protected columns. Those of the whole batch come last."""
        found: dict[tuple[object, ...], Measure] = {}
        for measurement in sorted(self.result.measurements, key=lambda taken: bool(taken.context)):
            request = self.requests[key := measurement.metric]
            fresh = Measure(metric_for(request, self.spec), key, title_of(request), request.options)
            found.setdefault(_identity(measurement), fresh).measurements.append(measurement)
        for check in self.result.checks:
            found[_identity(check)].checks.append(check)
        by_attributes: dict[tuple[str, ...], list[Measure]] = {}
        for measure in found.values():
            by_attributes.setdefault(tuple(measure.raw.attributes), []).append(measure)
        return dict(sorted(by_attributes.items(), key=lambda item: (not item[0], len(item[0]))))

    def measure_of(self, check: Check) -> Measure:
        peers = self.measures[tuple(check.attributes)]
        return next(measure for measure in peers if _identity(measure.raw) == _identity(check))

    def measurement_of(self, check: Check) -> Measurement:
        return next(taken for taken in self.measure_of(check).measurements if taken.context == check.context)

    def is_against_reference(self, measure: Measure) -> bool:
        """Of a ratio: whether it is to a named group, and not to the highest."""
        named = {part.column for part in self.schema.protected if part.reference is not None}
        return measure.options.get("against") == "reference" and named.issuperset(measure.raw.attributes)

    def left_out(self, group: Group) -> str:
        """Why a group is in no comparison, with the cut-off. It is empty for one that is compared."""
        small = self.spec.small_groups
        if group.compared or not (small.min_size or small.min_share):
            return ""
        cut = f"{small.min_size:,} people" if group.n < small.min_size else f"{share(small.min_share)} of the people"
        return f"left out: under {cut}"

    def is_banded(self, column: str) -> bool:
        return any(part.column == column and part.bins is not None for part in self.schema.contexts)

    def adjustment(self, context: Sequence[str]) -> Adjustment | None:
        return next((part for part in self.schema.adjustments if [part.name] == context), None)

    def basis(self, context: Sequence[str]) -> str:
        return f"{'Adjusted:' if self.adjustment(context) else 'Within'} {crossed(context)}" if context else "Overall"

    def reference_of(self, measurement: Measurement) -> list[str] | None:
        """It is the `b` of its pairs. For a rate, a reference that is too small to compare leaves no binarised form."""
        named = {part.column for part in self.schema.protected if part.reference is not None}
        if not named.issuperset(measurement.attributes) or measurement.forms.get("binarised", 0) is None:
            return None
        seconds = Counter(tuple(pair.b) for pair in measurement.pairs)
        return list(seconds.most_common(1)[0][0]) if seconds else None


def sweep_of(measurement: Measurement) -> SweepResult:
    assert measurement.sweep
    return measurement.sweep


def _urgency(check: Check) -> tuple[bool, bool, int]:
    return check.outcome == "pass", check.severity == "warning", WORST_FIRST.index(check.outcome)


def _identity(about: Check | Measurement) -> tuple[object, ...]:
    return about.metric, tuple(about.attributes), about.class_
