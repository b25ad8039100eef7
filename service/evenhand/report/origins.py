"""Which groups a check's figure comes from, and which groups make it fail."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.core.wording.phrases import Interval, capital, crossed, gap_in, lowered, number, quoted
from evenhand.report.audited import Audited, Measure
from evenhand.report.meaning import SAME_FIGURE, shown
from evenhand.report.rates import Rate, figure_of
from evenhand.schemas.result import Check, Measurement, StratumGroup


class Origin(NamedTuple):
    value: float
    # Higher where its whole interval is further from fair.
    sureness: float
    who: str
    clause: str
    # The group that is worse off, where the figure is good or bad for it.
    behind: list[str] | None = None


def origin_of(audited: Audited, check: Check) -> str:
    """A sentence on which groups the check's figure comes from. It is empty where no listed group or pair gives it."""
    if check.value is None:
        return ""
    if check.field == "change" and (change := audited.measurement_of(check).change) and change.baseline is not None:
        figures = (
            f"{number(change.baseline)} for the baseline, and {number(change.baseline + check.value)} for this model"
        )
        return f"Among the {change.n:,} people with an answer from both, it is {figures}."
    if check.stratum:
        return _in_the_stratum(audited, check)
    if not (found := _giver_and_surest(audited, check)):
        return _over_the_strata(audited, check)
    giver, surest = found
    where = "on average within the context, " if check.context else ""
    if surest is not giver:
        return f"That figure comes from {giver.who}, but the surest evidence is that {where}{surest.clause}."
    return capital(f"{where}{giver.clause}.")


def _over_the_strata(audited: Audited, check: Check) -> str:
    """Where the figure is an average of the strata's own, no one group or pair gives it."""
    measure, taken = audited.measure_of(check), audited.measurement_of(check)
    strata = [stratum for stratum in taken.strata if stratum.value is not None]
    if check.field != "value" or not strata or not measure.averages_strata:
        return ""
    own = "the worst group's figure" if measure.metric.value_is == "worst_group" else "the widest gap"
    worst = max(strata, key=lambda stratum: stratum.value or 0)
    return (
        f"It is {own} in each {crossed(taken.context)}, averaged over them, so it need not be any group's own figure. "
        f"Of the strata listed it is highest in {quoted(worst.stratum)}, at {number(worst.value)}."
    )


def worse_off(audited: Audited, check: Check) -> list[str] | None:
    if check.stratum:
        cells, figure = _cells_of(audited, check), figure_of(audited, audited.measure_of(check))
        if len(cells) < 2 or not figure or not figure.benefit or cells[0].value == cells[-1].value:
            return None
        return cells[-1 if figure.benefit < 0 or audited.measure_of(check).is_disparity else 0].group
    taken = audited.measurement_of(check)
    found = _giver_and_surest(
        audited, check.model_copy(update={"field": "value", "value": taken.value}) if check.field == "change" else check
    )
    return found[1].behind if found else None


def _giver_and_surest(audited: Audited, check: Check) -> tuple[Origin, Origin] | None:
    """A tiny group often has the most extreme figure, while a large one is the reason that the check fails."""
    origins = list(_origins(audited, check))
    own = [origin for origin in origins if check.value is not None and abs(origin.value - check.value) <= SAME_FIGURE]
    if not own:
        return None
    giver, surest = (max(among, key=lambda origin: origin.sureness) for among in (own, origins))
    by_interval = check.outcome == "fail" and check.evidence != "point"
    return giver, surest if by_interval and surest.sureness > giver.sureness else giver


def _cells_of(audited: Audited, check: Check) -> list[StratumGroup]:
    taken = audited.measurement_of(check)
    compared = [group.group for group in taken.groups if group.compared]
    cells = [group for stratum in taken.strata if stratum.stratum == check.stratum for group in stratum.groups]
    return sorted((c for c in cells if c.value is not None and c.group in compared), key=lambda c: c.value or 0)


def _in_the_stratum(audited: Audited, check: Check) -> str:
    measure = audited.measure_of(check)
    cells = _cells_of(audited, check)
    figure = figure_of(audited, measure)
    if len(cells) < 2 or not figure or measure.is_disparity:
        return ""
    low, high = (f"{shown(figure, cell.value)} for {quoted(cell.group)}" for cell in (cells[0], cells[-1]))
    return f"There, the {lowered(figure.title)} runs from {low} to {high}."


def _origins(audited: Audited, check: Check) -> Iterator[Origin]:
    measure = audited.measure_of(check)
    taken = audited.measurement_of(check)
    kind = measure.metric.value_is if check.field == "value" else check.field
    if kind == "max_pairwise":
        yield from _gaps(audited, measure, taken)
    elif not (figure := figure_of(audited, measure)):
        return
    elif kind == "min_max_ratio":
        yield from _ratios(
            figure, taken, audited.reference_of(taken), check.field == "value" and audited.is_against_reference(measure)
        )
    elif kind == "worst_group" or (kind == "disparity" and figure.benefit):
        yield from _groups(figure, taken, measure.is_disparity)


def _gaps(audited: Audited, measure: Measure, taken: Measurement) -> Iterator[Origin]:
    named = _Names(taken)
    figures = {rate: figure_of(audited, measure, rate) for rate in {pair.rate for pair in taken.pairs}}
    for pair in taken.pairs:
        size = abs(pair.difference or 0)
        if size > SAME_FIGURE and (figure := figures[pair.rate]):
            low, high = (pair.a, pair.b) if (pair.difference or 0) < 0 else (pair.b, pair.a)
            one, side, other = (high, "above", low) if figure.benefit < 0 else (low, "below", high)
            how = f"{gap_in(figure.unit, size if side == 'above' else -size).replace('percentage ', '')} {side}"
            told = named.against(figure, pair.rate or "value", one, how, other)
            yield Origin(size, _clear_of_zero(pair.interval), *told, one if figure.benefit else None)


def _ratios(figure: Rate, taken: Measurement, reference: list[str] | None, to_reference: bool) -> Iterator[Origin]:
    named = _Names(taken)
    for pair in taken.pairs:
        if pair.difference is None or (to_reference and pair.b != reference):
            continue
        one, other, ratio = pair.a, pair.b, pair.ratio
        low, high = pair.ratio_interval or (None, None)
        if pair.difference > 0 and not to_reference:
            # There is no ratio where b's rate is 0, and then b's over a's is 0.
            one, other, ratio, high = other, one, 1 / ratio if ratio else 0, 1 / low if low else None
        if ratio is not None:
            told = named.against(figure, "value", one, f"{number(ratio)} times", other)
            yield Origin(
                ratio,
                -math.inf if high is None else -high,
                *told,
                (one if (ratio < 1) == (figure.benefit > 0) else other) if figure.benefit and ratio != 1 else None,
            )


def _groups(figure: Rate, taken: Measurement, is_disparity: bool) -> Iterator[Origin]:
    """The worse off come first, since two groups' disparities mirror each other."""
    groups = [group for group in taken.groups if group.compared and abs(group.value or 0) > SAME_FIGURE]
    for group in sorted(groups, key=lambda group: -(group.value or 0)):
        who, size = quoted(group.group), abs(group.value or 0)
        clause = f"the {lowered(figure.title)} of {who} is {shown(figure, size)}"
        if is_disparity:
            more, less = ("unfavourable", "favourable") if (group.value or 0) > 0 else ("favourable", "unfavourable")
            clause = f"{who} gets {number(size * 100, 1)} points more of the {more} decisions than of the {less} ones"
        yield Origin(
            size,
            round(_clear_of_zero(group.interval), 9),
            who,
            clause,
            group.group if (group.value or 0) > 0 and figure.benefit else None,
        )


def _clear_of_zero(interval: Interval) -> float:
    low, high = interval or (None, None)
    return -math.inf if low is None or high is None else max(low, -high)


class _Names:
    """Within a context a pair is compared only where both occur, so their own rates would not add up to its gap."""

    def __init__(self, taken: Measurement) -> None:
        self.groups = {} if taken.context else {tuple(group.group): group for group in taken.groups}

    def against(self, figure: Rate, field: str, one: list[str], how: str, other: list[str]) -> tuple[str, str]:
        def named(group: list[str]) -> str:
            own = self.groups.get(tuple(group))
            return quoted(group) + (f" ({shown(figure, getattr(own, field))})" if own else "")

        clause = f"the {lowered(figure.title)} of {named(one)} is {how} that of {named(other)}"
        return f"{quoted(one)} and {quoted(other)}", clause
