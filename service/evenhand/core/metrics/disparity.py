"""Demographic disparity, and its conditional form CDD (Calegari, §3.1–3.2)."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evenhand.core.arrays import Flags, Floats, zero_where_undefined
from evenhand.core.measuring import decisions
from evenhand.core.measuring.describe import Details, Figures
from evenhand.core.measuring.metric import DESIGNS, Metric, ToMeasure
from evenhand.core.measuring.quantities import SELECTION
from evenhand.core.measuring.rates import comparison_of, dependence_of
from evenhand.core.measuring.stratified import largest_in_runs
from evenhand.core.statistics import intervals
from evenhand.core.statistics.by_person import thinned
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.estimated import Estimated
from evenhand.core.statistics.grid import Grid, sum_by
from evenhand.core.statistics.intervals import Estimate, absolute, difference, with_freedom
from evenhand.core.statistics.pooling import Sample, pool
from evenhand.core.tables import people, squares, weight


def compare(asked: ToMeasure, grid: Grid, confusion: Confusion) -> Figures:
    choice = asked.spec.conditioning.undefined_strata
    sides = rejected, accepted = confusion.total(FN, TN), confusion.total(TP, FP)
    totals = [grid.by_stratum(side) for side in sides]
    defined = (people(totals[0]) > 0) & (people(totals[1]) > 0)
    entering = defined if choice == "exclude" else np.ones_like(defined)
    counted = [people(total) > 0 if choice == "zero_fill" else defined for total in totals]
    effect, freedom, cell_effect = _design_effects(grid, confusion, counted)
    shares = [_mean_share(grid, *side, entering, effect) for side in zip(sides, totals, counted, strict=True)]
    disparities, model = with_freedom(difference(*shares), freedom), None
    if grid.is_estimated:
        model = comparison_of(SELECTION, asked, grid, confusion)
        assert isinstance(model, Estimated)
        # A group's disparity is its share of the stratum, times its gap from the stratum's rate P, over P(1 − P).
        rate = weight(totals[1]) / weight(totals[0] + totals[1])
        factor = np.where(defined, -1 / (rate * (1 - rate)), 0)[:, None] * model.shares
        weights = grid.stratum_weights * entering
        disparities = model.from_overall((weights / weights.sum(axis=0))[:, None], factor)

    # A group that is alone in its stratum has a disparity of 0 there, which compares it with nobody.
    meets = grid.comparable(np.ones((grid.size, 1), bool))
    present = grid.by_group(grid.people[:, None]) > 0
    groups = intervals.remembered(disparities.where(present & (meets & entering[grid.stratum]).any(axis=0)))
    a, b = grid.groups.pairs
    # With two groups, each one's disparity is the other's negated: one comparison.
    value = intervals.largest(absolute(groups[grid.groups.compared]), 1 if len(grid.groups) == 2 else None)

    def details() -> Details:
        both = zip(sides, totals, strict=True)
        own = [thinned(Sample(side, total[:, grid.stratum]), cell_effect).estimate() for side, total in both]
        cells = difference(*own)
        if choice != "exclude":
            pairs = zip(own, counted, strict=True)
            cells = difference(*(intervals.scaled(share, counts[grid.stratum] * 1.0) for share, counts in pairs))
        if isinstance(model, Estimated):
            cells = model.from_overall(None, factor).where(~np.isnan(cells.value))
        selection = thinned(Sample(accepted, accepted + rejected), cell_effect)
        return Details(
            counts={"accepted": accepted, "rejected": rejected},
            cells=cells,
            strata=_largest_in_stratum(absolute(cells), meets, grid),
            cell_fields=_beside([share.value for share in own], selection.estimate().value),
            group_fields=_beside([share.value for share in shares], pool(selection, grid.weights, grid.by_group).value),
            rates=() if model else (selection,),
            why_no_group_value="no_comparison" if defined.any() else "one_outcome",
            why_no_value="no_comparison" if defined.any() else "one_outcome",
        )

    def contenders() -> Estimate:
        return intervals.either_way(groups[grid.groups.compared][: 1 if len(grid.groups) == 2 else None])

    def between(rows: Any) -> Estimate:
        return intervals.dependent_difference(groups[a[rows]], groups[b[rows]])

    pairs = replace(between(slice(None)), part=between)
    return Figures(value, groups, pairs, meets & defined[grid.stratum], details, contenders=contenders)


def _design_effects(grid: Grid, confusion: Confusion, counted: list[Flags]) -> tuple[Floats, Floats, Floats]:
    """Each group's, its degrees of freedom, and each cell's. Both decisions and groups vary by person."""
    parts, split = grid.parts, confusion.split
    if not parts or not split or grid.is_estimated:
        return np.ones(1), np.full(1, np.inf), np.ones(1)
    of_rates, stratum, sides = dependence_of(SELECTION, grid, confusion), grid.stratum[parts.cell], []
    for names, sign, counts in zip(((FN, TN), (TP, FP)), (1, -1), counted, strict=True):
        own = weight(confusion.total(*names))
        total = grid.by_stratum(own)
        scale = zero_where_undefined(sign * grid.stratum_weights * counts / total)[stratum]
        sides.append((zero_where_undefined(own / total[grid.stratum]), scale, split.total(*names)))
    effect = of_rates.rest.gap_effect.copy()
    for group in range(len(grid.groups)):
        members, pull, independent = (grid.group == group)[:, None], np.zeros(1), np.zeros(1)
        for share, scale, tally in sides:
            of_a_row = scale * (members[parts.cell] - grid.by_stratum(share * members)[stratum])
            pull, independent = pull + of_a_row * weight(tally), independent + of_a_row**2 * squares(tally)
        by_unit = sum_by(parts.unit, len(parts.rows_a_person), pull)
        seen = (by_unit[1:] ** 2).sum(axis=0) / parts.times + independent[parts.unit == 0].sum(axis=0)
        effect[group] = np.fmax(effect[group], np.nan_to_num(seen / independent.sum(axis=0), posinf=0))
    return effect, np.minimum(of_rates.freedom, of_rates.rest.freedom), of_rates.cell_effect


def _mean_share(grid: Grid, side: Floats, totals: Floats, counted: Flags, entering: Flags, effect: Floats) -> Estimate:
    """A group's share of one side, over all counted strata. Where it is absent its share is 0, and uncertain too."""
    weights = grid.stratum_weights * counted
    # After the cells comes one empty cell for each stratum, which stands for any group that is absent there.
    with_empty = Sample(
        np.concatenate([side, np.zeros_like(totals)], axis=1), np.concatenate([totals[:, grid.stratum], totals], axis=1)
    )

    def add_up(values: Floats) -> Floats:
        cells, empty = values[: grid.size], values[grid.size :]
        return np.asarray(grid.by_group(cells - empty[grid.stratum]) + empty.sum(axis=0))

    share = pool(with_empty, np.concatenate([weights[grid.stratum], weights]), add_up).inflated(effect).estimate()
    return intervals.scaled(share, weights.sum(axis=0) / (grid.stratum_weights * entering).sum(axis=0))


def _largest_in_stratum(sizes: Estimate, meets: Flags, grid: Grid) -> Estimate:
    sizes = sizes.where(meets)
    present = grid.by_stratum(np.ones((grid.size, 1)))[grid.stratum]
    many = np.where(present == 2, 1, np.maximum(grid.rivals(meets), 1))
    return largest_in_runs(sizes, grid.stratum, many)


def _beside(shares: list[Floats], selection_rate: Floats) -> dict[str, Estimate | Floats]:
    return {"share_of_rejected": shares[0], "share_of_accepted": shares[1], "selection_rate": selection_rate}


METRICS = [
    Metric(
        id="demographic_disparity",
        title="Demographic disparity",
        formula="DD_g = g's share of the rejected − g's share of the accepted; within a context, "
        "CDD_g = Σ n_r·DD_g,r / Σ n_r. The value is the largest |DD_g|.",
        reading="A positive DD means that the group is disadvantaged. A pair's difference is DD_a − DD_b.",
        misleads="It shrinks with the group: a group of 2% that is rejected outright has a DD near 0.04, so read the "
        "selection rates beside it. AIF360's function of the same name takes no context and is another quantity.",
        source="Calegari, §3.1–3.2",
        criterion="independence",
        elsewhere={"SageMaker Clarify": "CDDPL, with `undefined_strata: zero_fill`"},
        inputs=("decision",),
        needs=partial(decisions.needs, ("decision",)),
        quantities=(replace(SELECTION, field="selection_rate"),),
        value_is="disparity",
        measure=decisions.measure,
        compare=compare,
        sweeps=True,
        honours=DESIGNS,
        follows_benefit=True,
    )
]
