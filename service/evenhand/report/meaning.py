"""What a measure's figure stands for, in plain words."""

import re
from collections.abc import Iterator

from evenhand.core.wording.phrases import FAIRER, crossed, listing, lowered, number, percent, quoted
from evenhand.report.audited import Audited, Measure
from evenhand.report.rates import Rate, figure_of

SAME_FIGURE = 1e-9
_GISTS = {
    "max_pairwise": "widest gap in {}",
    "min_max_ratio": "lowest ratio of {}",
    "max_vs_overall": "widest gap from the overall {}",
    "mean_stratum": "mean gap in {}, whichever way it runs",
    "disparity": "most uneven share of the decisions",
    "worst_group": "worst group's {}",
}


def gist(measure: Measure) -> str:
    """A few words to set under a measure's title."""
    metric = measure.metric
    what = _GISTS.get(metric.value_is, "").format(" or ".join(lowered(one.title) for one in metric.quantities))
    if measure.averages_strata and measure.conditioned:
        what = f"{what or 'widest gap'} (within a context, that of each stratum, averaged)"
    way = "1 is parity" if metric.value_is == "min_max_ratio" else FAIRER[metric.direction]
    return f"{what}; {way}" if what else way


def reading(measure: Measure) -> str:
    """The catalog's advice, without the sentences that are about members of the JSON."""
    return " ".join(part for part in re.split(r"(?<=\.) ", measure.metric.reading) if "`" not in part)


def direction(figure: Rate, higher: str = "Higher") -> str:
    return f"{higher} is {'better' if figure.benefit > 0 else 'worse'} for the group." if figure.benefit else ""


def extremes(audited: Audited, measure: Measure) -> str:
    """Of a measure that is no comparison of rates. No test is made, so it speaks only of these data."""
    figure = figure_of(audited, measure)
    field = figure.field if figure else "value"
    groups = [group for group in measure.raw.groups if group.compared and getattr(group, field) is not None]
    if not figure or len(groups) < 2:
        return ""
    low, *_, high = sorted(groups, key=lambda group: getattr(group, field))
    if getattr(high, field) - getattr(low, field) <= SAME_FIGURE:
        return ""
    ends = [f"{shown(figure, getattr(group, field))} for {quoted(group.group)}" for group in (low, high)]
    said = f"The {lowered(figure.title)} runs from {ends[0]} to {ends[1]}."
    worst = quoted((low if figure.benefit > 0 else high).group)
    return f"{said} In these data {worst} fares worst on it, though that may be chance." if figure.benefit else said


def shown(figure: Rate, value: float | None) -> str:
    return percent(value) if figure.is_share else number(value)


def particulars(measure: Measure) -> Iterator[str]:
    """What some metrics say beside their value: which subgroup, pair or column gave it, and from how many rows."""
    raw = measure.raw
    if sample := raw.sample:
        yield f"It rests on a sample of {sample.rows:,} of the {sample.of:,} rows, with seed {sample.seed}."
    if subgroup := raw.subgroup:
        parts = [f"{crossed([column])} is {quoted([value])}" for column, value in subgroup.values.items()]
        yield f"Overall, it is largest {f'where {listing(parts)}' if parts else 'for everyone together'}."
    if pair := raw.worst_pair:
        yield f"Overall, it is largest between {listing([quoted(group) for group in pair])}."
    if columns := raw.by_column:
        yield f"By column: {listing([f'{crossed([name])} {number(value)}' for name, value in columns.items()], 12)}."
    if features := raw.protected_features:
        yield f"Protected columns among the model's inputs: {listing([crossed([name]) for name in features], 12)}."
    if ties := [tie for tie in raw.ties or () if tie.association][:5]:
        tied = [f"{crossed([t.feature])} to {crossed([t.attribute])} ({t.association:.2f})" for t in ties]
        yield f"Inputs that are tied to a protected column, on a scale from 0 to 1: {listing(tied)}."
