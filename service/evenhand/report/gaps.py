"""Who is behind whom in a measurement, by how much, and whether chance could explain it."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import NormalDist

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.judging.limits import ends
from evenhand.report.audited import Audited, Measure
from evenhand.report.rates import COMPARISONS, Rate, has_rates, is_selection, rate_of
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


def reference_of(measurement: Measurement) -> list[str] | None:
    """Of a comparison of rates. It is the `b` of its pairs, and only with it is there a binarised form."""
    if measurement.forms.get("binarised") is None:
        return None
    seconds = Counter(tuple(pair.b) for pair in measurement.pairs)
    return list(seconds.most_common(1)[0][0]) if seconds else None


def main_gap(audited: Audited, measure: Measure) -> Gap | None:
    return clearest(gaps(audited, measure, measure.raw), reference_of(measure.raw))


def leading(audited: Audited, measures: list[Measure]) -> Measure:
    """The measure that speaks for a set of groups: the one with the worst check, or else the plainest."""

    def order(measure: Measure) -> tuple[bool, bool, int, int, float]:
        plain = has_rates(measure)
        gap = main_gap(audited, measure) if plain else None
        place = COMPARISONS.index(measure.metric.value_is) if is_selection(measure) else len(COMPARISONS)
        place = -1 if measure.only_swept and measure.is_disparity else place
        measured = gap is not None or measure.only_swept
        return not plain, not measured, measure.urgency, place, -gap.margin if gap else 0

    return min(measures, key=order)


def group_in(part: Measurement | Stratum, group: list[str] | None) -> StratumGroup | None:
    return next((found for found in part.groups if found.group == group), None)


def _quantile(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)
