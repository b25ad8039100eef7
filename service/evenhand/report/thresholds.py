"""What the report and the command say about other thresholds: the search's advice, and where a sweep fails."""

from collections import Counter
from collections.abc import Iterator

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.judging.policy import verdict
from evenhand.core.judging.thresholds import stretches
from evenhand.core.specs.searchable import obstacle
from evenhand.core.wording.phrases import listing, number, percent, quoted
from evenhand.report.audited import Measure, sweep_of
from evenhand.schemas.result import Measurement, Result, ThresholdSearch
from evenhand.schemas.spec import Spec

MOST_STRETCHES = 40
HOW_TO_ASK = 'To see which thresholds would pass, add "explore": {"thresholds": true} to the spec.'


def advice(result: Result, spec: Spec) -> str:
    if result.exploration and (search := result.exploration.thresholds):
        return " ".join(_found(search))
    unsettled = verdict(result.checks) in ("fail", "inconclusive")
    return HOW_TO_ASK if unsettled and not obstacle(spec) else ""


def _found(search: ThresholdSearch) -> Iterator[str]:
    own, nearest = search.current, search.nearest_passing
    if not nearest:
        yield f"None of the {len(search.candidates):,} thresholds that were tried passes the policy."
        return
    if own.verdict != "pass":
        yield f"The nearest threshold that passes is {nearest.threshold:.6g}, in place of {own.threshold:.6g}."
        figures = [("The share who get the favourable decision", own.selection_rate, nearest.selection_rate)]
        for what, before, after in [*figures, ("Accuracy", own.accuracy, nearest.accuracy)]:
            if before is not None and after is not None:
                way = f"{'a gain' if after >= before else 'a loss'} of {number(abs(after - before) * 100, 1)} points"
                yield f"{what} would go from {percent(before)} to {percent(after)}, {way}."
    yield f"The policy passes at {listing([spanned(run) for run in search.passing], MOST_STRETCHES)}."
    yield search.note


def spanned(run: list[float]) -> str:
    return f"{run[0]:.6g}" if run[0] == run[-1] else f"{run[0]:.6g} to {run[-1]:.6g}"


def _failing(measure: Measure, taken: Measurement) -> list[bool]:
    sweep = sweep_of(taken)
    if measure.metric.direction == "higher":
        return [value is not None and value < 1 - sweep.tolerance - EQUAL_WITHIN for value in sweep.values]
    return [value is not None and value >= sweep.tolerance - EQUAL_WITHIN for value in sweep.values]


def failing_stretches(measure: Measure, taken: Measurement) -> list[list[float]]:
    return stretches(sweep_of(taken).thresholds, _failing(measure, taken))


def _culprits(measure: Measure, taken: Measurement, at: int) -> list[tuple[str, ...]]:
    """The group with the largest disparity at a threshold, or the two with the widest gap."""
    sweep = sweep_of(taken)
    if measure.is_disparity:
        groups = [group for group in sweep.groups if group.compared and group.values[at] is not None]
        return (
            [tuple(max(groups, key=lambda g: (round(abs(g.values[at] or 0), 9), g.values[at])).group)] if groups else []
        )
    widest = max(sweep.pairs, key=lambda pair: abs(pair.values[at] or 0), default=None)
    return [tuple(widest.a), tuple(widest.b)] if widest else []


def failing_groups(measure: Measure, *taken: Measurement) -> list[tuple[str, ...]]:
    """The most often at fault first."""
    places = [(one, at) for one in taken for at, fails in enumerate(_failing(measure, one)) if fails]
    return [group for group, _ in Counter(g for one, at in places for g in _culprits(measure, one, at)).most_common()]


def where_it_fails(measure: Measure, taken: Measurement) -> str:
    thresholds, named = sweep_of(taken).thresholds, []
    for run in failing_stretches(measure, taken):
        places = range(thresholds.index(run[0]), thresholds.index(run[1]) + 1)
        groups = Counter(group for at in places for group in _culprits(measure, taken, at))
        named.append(f"{spanned(run)} ({listing([quoted(group) for group, _ in groups.most_common()], 3)})")
    return f"It is beyond the tolerance at {listing(named, MOST_STRETCHES)}." if named else ""
