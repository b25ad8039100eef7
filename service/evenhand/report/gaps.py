"""Who is behind whom in a measurement, by how much, and whether chance could explain it."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.judging.limits import ends
from evenhand.core.wording.phrases import number
from evenhand.report.audited import Audited, Measure
from evenhand.report.rates import COMPARISONS, Rate, has_rates, is_outcome, rate_of
from evenhand.schemas.result import Interval, Measurement, Stratum, StratumGroup


@dataclass(frozen=True)
class Gap:
    """`size` is above 0 where `behind` is worse off; or, for a rate that is neither good nor bad, has the lower one."""

    behind: list[str]
    # None for demographic disparity, which sets a group against everyone.
    ahead: list[str] | None
    size: float
    low: float
    high: float
    rate: Rate
    of_two: str | None
    # By how much its interval clears 0, once widened for all the comparisons that it was picked from.
    margin: float
    sure: bool

    def scaled(self, size: float) -> float:
        """In percentage points, in the amount's own unit, or in per cent of the figure of `ahead`."""
        if self.rate.unit != "log":
            return size * 100 if self.rate.is_share else size
        way = 1 if self.rate.benefit < 0 else -1
        return way * 100 * math.expm1(min(way * size, 700))

    def digits(self, size: float) -> str:
        return number(self.scaled(size), None if self.rate.unit == "amount" else 1) + "%" * (self.rate.unit == "log")

    def in_words(self, size: float | None = None, points: str = "points") -> str:
        """Its own size, or another on the same scale."""
        return self.digits(abs(self.size if size is None else size)) + f" {points}" * self.rate.is_share


def gaps(audited: Audited, measure: Measure, measurement: Measurement) -> list[Gap]:
    """Every listed comparison, seen from both sides."""
    whole = measurement.form_intervals.get("max_pairwise")
    listed: list[tuple[list[str], list[str] | None, float | None, Interval | None, str | None]]
    listed = [(p.a, p.b, p.difference, p.interval, p.rate) for p in measurement.pairs]
    if measure.is_disparity:
        whole = measurement.interval
        listed = [(g.group, None, g.value, g.interval, None) for g in measurement.groups if g.compared]
    wider, found = widening(audited, measure, measurement), []
    for a, b, value, interval, of_two in listed:
        if value is None or not interval or None in interval or not (rate := rate_of(audited, measure, of_two)):
            continue
        sign = 1 if b is None or rate.benefit < 0 else -1
        for behind, ahead, way in [(a, b, sign), *([(b, a, -sign)] if b else [])]:
            size, (low, high) = value * way, sorted(end * way for end in ends(interval))
            above, below = size - (size - low) * wider, size + (high - size) * wider
            sure = ends(whole)[0] > 0 and (above > 0 or below < 0)
            found.append(Gap(behind, ahead, size, low, high, rate, of_two, above, sure))
    return found


def widening(audited: Audited, measure: Measure, measurement: Measurement) -> float:
    """How much wider an interval must be to allow for all the comparisons that it was picked from (Bonferroni)."""
    groups = sum(group.compared for group in measurement.groups)
    comparisons = groups if measure.is_disparity and groups > 2 else groups * (groups - 1) // 2
    comparisons *= max(len(measure.metric.quantities), 1)
    comparisons *= sum(peer.key == measure.key for peer in audited.measures[tuple(measurement.attributes)])
    return _quantile(audited.alpha / max(comparisons, 1)) / _quantile(audited.alpha)


def clearest(found: list[Gap], reference: list[str] | None = None) -> Gap | None:
    """The surest gap, behind the reference if there is such a one; or else the widest."""
    sure = [gap for gap in found if gap.sure and gap.size > 0]
    with_reference = [gap for gap in sure if reference and gap.ahead == reference]
    if sure:
        return max(with_reference or sure, key=lambda gap: gap.margin)
    return max(found, key=lambda gap: gap.size, default=None)


def followed(gap: Gap, found: list[Gap]) -> Gap | None:
    """The same comparison in another measurement."""
    return next((other for other in found if (other.behind, other.ahead) == (gap.behind, gap.ahead)), None)


def turned(gap: Gap) -> Gap:
    behind, ahead = (gap.ahead, gap.behind) if gap.ahead else (gap.behind, None)
    return replace(gap, behind=behind, ahead=ahead, size=-gap.size, low=-gap.high, high=-gap.low)


def is_level(gap: Gap) -> bool:
    return abs(gap.size) <= EQUAL_WITHIN


def main_gap(audited: Audited, measure: Measure) -> Gap | None:
    return clearest(gaps(audited, measure, measure.raw), audited.reference_of(measure.raw))


def leading(audited: Audited, measures: list[Measure]) -> Measure:
    """The measure that speaks for a set of groups: the one with the worst check, or else the plainest."""

    def order(measure: Measure) -> tuple[bool, bool, int, int, float]:
        plain = has_rates(measure)
        gap = main_gap(audited, measure) if plain else None
        place = COMPARISONS.index(measure.metric.value_is) if is_outcome(measure) else len(COMPARISONS)
        place = -1 if measure.only_swept and measure.is_disparity else place
        measured = gap is not None or measure.only_swept
        return not plain, not measured, measure.urgency, place, -gap.margin if gap else 0

    return min(measures, key=order)


def group_in(part: Measurement | Stratum, group: list[str] | None) -> StratumGroup | None:
    return next((found for found in part.groups if found.group == group), None)


def _quantile(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)
