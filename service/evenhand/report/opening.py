"""The sentences that open the report: who is disadvantaged, by how much, how surely, and what the context changes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from evenhand.core.arrays import EQUAL_WITHIN
from evenhand.core.judging.limits import ends
from evenhand.core.wording.checks import why_undefined
from evenhand.core.wording.phrases import (
    capital,
    columns,
    counted,
    crossed,
    listing,
    lowered,
    number,
    percent,
    quoted,
    span,
)
from evenhand.report import meaning
from evenhand.report.audited import Audited, Measure, sweep_of
from evenhand.report.gaps import Gap, clearest, followed, gaps, group_in, is_level, main_gap, turned, widening
from evenhand.report.meaning import extremes, gist, particulars, reading
from evenhand.report.rates import COMPARISONS, figure_of, has_rates, is_outcome
from evenhand.schemas.result import Curve, Measurement, SweepResult

MOST_CONTEXTS = 4
# Below this share of people compared, the sentence says how many were.
FULL_COVERAGE = 0.9
# A gap within this share of the overall one is about the same.
SAME_WITHIN = 0.1


@dataclass(frozen=True)
class Story:
    headline: str
    overall: str
    contexts: list[str]
    besides: str = ""
    # The other measures that `besides` speaks of.
    cites: Collection[str] = ()


def story(audited: Audited, lead: Measure, measures: list[Measure]) -> Story:
    """Of an intersection, only the contexts that a rule is on are told, which keeps the opening short."""
    ruled = [check.context for check in lead.checks]
    told = [taken for taken in lead.conditioned if taken.context in ruled or len(taken.attributes) == 1]
    shown = sorted(told, key=lambda taken: taken.context not in ruled)[:MOST_CONTEXTS]
    gap = main_gap(audited, lead) if has_rates(lead) else None
    if lead.only_swept:
        main = _across_thresholds(audited, lead, shown)
    elif not gap:
        main = _bare_figure(audited, lead, shown)
    else:
        contexts = [" ".join([_within(audited, lead, gap, one), *_cautions(audited, one, gap)]) for one in shown]
        main = Story(_headline(lead, gap), " ".join(_overall(audited, lead, gap)), contexts)
    besides, cites = _other_measures(audited, lead, gap, measures)
    return replace(main, besides=besides, cites=cites)


def _interval(audited: Audited, gap: Gap) -> str:
    return f"({audited.confidence} interval: {gap.digits(gap.low)} to {gap.digits(gap.high)})"


def _how_sure(gap: Gap) -> str:
    if gap.sure:
        return ", unlikely to be chance."
    if gap.low > 0 or gap.high < 0:
        return ", which could be chance, with so many comparisons to pick from."
    return "." if is_level(gap) else ", which could be chance."


def _standing(gap: Gap) -> str:
    """Says who is worse off. Between two groups, the gap must be above 0."""
    who = f"{quoted(gap.behind)} {'is' if gap.sure else 'seems'}"
    if not gap.ahead:
        words = ("worse off", "better off") if gap.rate.benefit else ("under-represented", "over-represented")
        return f"{who} {words[gap.size < 0]}"
    return f"{who} {'worse off' if gap.rate.benefit else 'lower'} than {quoted(gap.ahead)}"


def _headline(lead: Measure, gap: Gap) -> str:
    if gap.sure:
        named = "" if gap.rate.benefit and is_outcome(lead) else f" on {_the(gap)}"
        return f"Overall, {_standing(gap)}{named}."
    whole = lead.raw.interval if lead.is_disparity else lead.raw.form_intervals["max_pairwise"]
    rates = "the true or false positive rate" if gap.of_two else _the(gap)
    rest = f", but do not rule out one of {gap.in_words(ends(whole)[1])}." if whole else "."
    return f"Overall, the data show no clear gap in {rates}{rest}"


def _the(gap: Gap) -> str:
    title = lowered(gap.rate.title) if gap.ahead else "demographic disparity"
    return f"the {title}" if title.endswith(" rate") or not gap.rate.is_share else title


def _overall(audited: Audited, lead: Measure, gap: Gap) -> Iterator[str]:
    behind, ahead = (group_in(lead.raw, group) for group in (gap.behind, gap.ahead))
    assert behind
    size = f"{gap.in_words(points='percentage points')} {_interval(audited, gap)}{_how_sure(gap)}"
    if ahead:
        rates = [
            f"{meaning.shown(gap.rate, getattr(group, gap.of_two or 'value'))} for {quoted(group.group)}"
            for group in (behind, ahead)
        ]
        yield f"{capital(gap.rate.plainly)} is {rates[0]} and {rates[1]}: a gap of {size}"
    else:
        yield (
            f"{quoted(gap.behind)} makes up {percent(behind.share_of_accepted)} of those"
            f"{gap.rate.plainly.removeprefix('the share')}, and {percent(behind.share_of_rejected)} of those who "
            f"did not: a disparity of {size}"
        )
    if (groups := sum(group.compared for group in lead.raw.groups)) > 2:
        widest = max(gaps(audited, lead, lead.raw), key=lambda other: other.size)
        if widest.size > gap.size + EQUAL_WITHIN:
            chance = "" if widest.sure else ", which could be chance"
            yield (f"The widest gap among the {groups:,} groups is {widest.in_words()}{chance}: {_standing(widest)}.")
        elif not is_level(gap):
            yield f"It is the widest gap among the {groups:,} groups compared."
    if left_out := len(lead.raw.groups) - groups:
        yield f"Another {counted(left_out, 'group', 'groups')} had too few people to be compared."


def _among(audited: Audited, measurement: Measurement) -> str:
    if adjustment := audited.adjustment(measurement.context):
        many, named = len(adjustment.columns), columns(adjustment.columns)
        return "Among people alike in " + (f"these {many} respects ({named})" if many > 2 else named)
    shared = [crossed([column]) + " band" * audited.is_banded(column) for column in measurement.context]
    return f"Among people with the same {listing(shared)}"


def _within(audited: Audited, lead: Measure, raw: Gap, measurement: Measurement) -> str:
    found = gaps(audited, lead, measurement)
    gap, other = followed(raw, found), clearest(found)
    if gap is None:
        who = "these two groups" if raw.ahead else quoted(raw.behind)
        why = f", because {why_undefined(measurement.unfit.reason)}" if measurement.unfit else ""
        said = f"{who} cannot be compared{why}."
    elif is_level(gap):
        said = f"the gap is 0 {_interval(audited, gap)}."
    else:
        shown = turned(gap) if gap.size < 0 and gap.ahead else gap
        interval = _interval(audited, turned(shown) if shown.size < 0 else shown)
        size = f"{shown.in_words()} {interval}{_how_sure(gap)}"
        if gap.of_two != raw.of_two:
            said = f"the wider gap is in the {gap.rate.title.lower()}, where {_standing(shown)} by {size}"
        elif shown.ahead and audited.adjustment(measurement.context):
            side = f"{'higher' if shown.rate.benefit < 0 else 'lower'} for {quoted(shown.behind)}"
            said = f"{_the(gap)} is {shown.in_words()} {side} than for {quoted(shown.ahead)} {interval}{_how_sure(gap)}"
        elif not raw.sure:
            said = f"{_standing(shown)} by {size}"
        elif gap.size < 0:
            said = f"the gap turns round: {_standing(shown)} by {size}"
        else:
            change = gap.size / raw.size - 1
            verb = "stays at" if abs(change) <= SAME_WITHIN else "widens to" if change > 0 else "narrows to"
            said = f"the gap {verb} {size}"
    if other and other.sure and not (gap and gap.sure):
        said += f" But {_standing(other)} there, by {other.in_words()} {_interval(audited, other)}."
    return f"{_among(audited, measurement)}, {said}"


def _cautions(audited: Audited, measurement: Measurement, gap: Gap | None = None) -> Iterator[str]:
    concerned = [group for group in measurement.groups if gap and group.group in (gap.behind, gap.ahead)]
    thinnest = min(concerned, key=lambda group: group.coverage, default=None)
    if thinnest and 0 < thinnest.coverage < min(FULL_COVERAGE, measurement.coverage):
        yield f"That covers {percent(thinnest.coverage)} of {quoted(thinnest.group)}."
    elif 0 < measurement.coverage < FULL_COVERAGE:
        yield f"That covers {percent(measurement.coverage)} of the people."
    if (test := measurement.homogeneity) and test.p_value < audited.alpha:
        yield f"The picture is uneven: {crossed(measurement.context)} {quoted(test.stratum)} stands out."


def _other_measures(
    audited: Audited, lead: Measure, told: Gap | None, measures: list[Measure]
) -> tuple[str, list[str]]:
    """So that a quiet leading measure does not pass for a clean bill. Returns the keys of those that it names, too."""
    others = [measure for measure in measures if measure.key != lead.key]
    found = [(gap, m.key) for m in others if has_rates(m) and (gap := main_gap(audited, m)) and gap.sure]
    by_rate = {told.rate.title: ("", lead.key)} if told and told.sure else {}
    for gap, key in sorted(found, key=lambda one: not one[0].ahead):
        against = f" (worse for {quoted(gap.behind)})" if gap.rate.benefit and gap.size > 0 else ""
        by_rate.setdefault(gap.rate.title, (_the(gap) + against, key))
    tested = [
        m
        for m in others
        if m.metric.value_is in (*COMPARISONS, "other_gap") and not has_rates(m) and m.raw.p_value is not None
    ]
    titles = [*by_rate.values(), *((lowered(m.title), m.key) for m in tested if (m.raw.p_value or 0) < audited.alpha)]
    named = list(dict.fromkeys(title for title, _ in titles if title))
    opening = "Clear gaps also show" if told and told.sure else "Clear gaps do show"
    return f"{opening} overall in {listing(named, 8)}." if named else "", [key for _, key in titles]


def _bare_figure(audited: Audited, lead: Measure, shown: list[Measurement]) -> Story:
    def figure(measurement: Measurement) -> str:
        if measurement.value is None:
            return f"has no value, because {why_undefined(measurement.undefined)}."
        interval = f"{audited.confidence} interval: {span(measurement.interval)}"
        return f"is {number(measurement.value)} ({interval if measurement.interval else 'with no interval'})."

    contexts = [" ".join([f"{_among(audited, m)}, it {figure(m)}", *_cautions(audited, m)]) for m in shown]
    said = [reading(lead) or f"It is the {gist(lead)}.", extremes(audited, lead), *particulars(lead)]
    overall = " ".join(filter(None, said)) if lead.raw.value is not None else ""
    return Story(f"{lead.heading} {figure(lead.raw)}", overall, contexts)


def _across_thresholds(audited: Audited, lead: Measure, shown: list[Measurement]) -> Story:
    def tally(sweep: SweepResult) -> str:
        if not sweep.defined:
            return "cannot be measured at any threshold."
        share, baseline = f"{sweep.fair:,} of {counted(sweep.defined, 'threshold')}", sweep.fair_rate_baseline
        by_chance = "" if baseline is None else f", where a model with no bias would get about {baseline:.0%}"
        return f"is within the tolerance at {share}: a FairRate of {percent(sweep.fair_rate)}{by_chance}."

    sweep = sweep_of(lead.raw)
    how = f"There is a score and no decision, so {counted(sweep.size, 'threshold was', 'thresholds were')} tried"
    how += f" as the cut-off, with a tolerance of {sweep.tolerance:g} for {lowered(lead.title)}."
    if 0 < sweep.defined < sweep.size:
        how += f" At {sweep.size - sweep.defined:,} of them there is nothing to compare."
    sure, behind, who = _behind_across(audited, lead)
    if behind:
        how += f" In these data {who} at {counted(behind, 'threshold')}, and "
        how += f"at {sure:,} of them that is unlikely to be chance." if sure else "at each that could be chance."
    contexts = [" ".join([f"{_among(audited, m)}, it {tally(sweep_of(m))}", *_cautions(audited, m)]) for m in shown]
    # Of so many thresholds a few look sure by chance, so a group is named in the headline only if most do.
    if sure * 2 > sweep.defined:
        overall = f"{how} {lead.title} {tally(sweep)}"
        return Story(f"Overall, {who} at most thresholds.", overall, contexts)
    return Story(f"Overall, {lowered(lead.title)} {tally(sweep)}", how, contexts)


def _behind_across(audited: Audited, lead: Measure) -> tuple[int, int, str]:
    """Of the group that is surely behind at the most thresholds: at how many, at how many at all, and the words."""
    sweep, rate = sweep_of(lead.raw), figure_of(audited, lead)
    if not rate or not rate.benefit:
        return 0, 0, ""
    compared = [group.group for group in lead.raw.groups if group.compared]
    sides: list[tuple[str, Curve, int]] = [
        (f"{quoted(c.group)} is worse off", c, 1) for c in sweep.groups if c.group in compared
    ]
    if not lead.is_disparity:
        sides = [
            (f"{quoted(getattr(pair, one))} is worse off than {quoted(getattr(pair, other))}", pair, way * rate.benefit)
            for pair in sweep.pairs
            for one, other, way in (("a", "b", -1), ("b", "a", 1))
        ]
    wider = widening(audited, lead, lead.raw)

    def tally(who: str, curve: Curve, way: int) -> tuple[int, int, str]:
        points = zip(curve.values, curve.lower if way > 0 else curve.upper, sweep.values, strict=True)
        behind = [
            (at, end) for at, end, whole in points if at is not None and whole is not None and at * way > EQUAL_WITHIN
        ]
        return sum(end is not None and (at + (end - at) * wider) * way > 0 for at, end in behind), len(behind), who

    return max((tally(*side) for side in sides), default=(0, 0, ""))
