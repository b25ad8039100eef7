"""Demographic disparity, and its conditional form CDD (Calegari, §3.1–3.2)."""

from dataclasses import replace
from functools import partial

import numpy as np

from evenhand.core.arrays import Flags, Floats
from evenhand.core.measuring import decisions
from evenhand.core.measuring.describe import Details, Figures
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import SELECTION
from evenhand.core.measuring.stratified import largest_in_runs
from evenhand.core.statistics import intervals
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate, absolute, difference
from evenhand.core.statistics.pooling import Sample, pool
from evenhand.core.tables import people


def compare(asked: ToMeasure, grid: Grid, confusion: Confusion) -> Figures:
    choice = asked.spec.conditioning.undefined_strata
    sides = rejected, accepted = confusion.total(FN, TN), confusion.total(TP, FP)
    totals = [grid.by_stratum(side) for side in sides]
    defined = (people(totals[0]) > 0) & (people(totals[1]) > 0)
    entering = defined if choice == "exclude" else np.ones_like(defined)
    counted = [people(total) > 0 if choice == "zero_fill" else defined for total in totals]
    shares = [_mean_share(grid, *side, entering) for side in zip(sides, totals, counted, strict=True)]

    # A group that is alone in its stratum has a disparity of 0 there, which compares it with nobody.
    meets = grid.comparable(np.ones((grid.size, 1), bool))
    present = grid.by_group(grid.people[:, None]) > 0
    groups = intervals.remembered(difference(*shares).where(present & (meets & entering[grid.stratum]).any(axis=0)))
    a, b = grid.groups.pairs
    # With two groups, each one's disparity is the other's negated: one comparison.
    value = intervals.largest(absolute(groups[grid.groups.compared]), 1 if len(grid.groups) == 2 else None)

    def details() -> Details:
        own = [Sample(side, total[:, grid.stratum]).estimate() for side, total in zip(sides, totals, strict=True)]
        cells = difference(*own)
        if choice != "exclude":
            pairs = zip(own, counted, strict=True)
            cells = difference(*(intervals.scaled(share, counts[grid.stratum] * 1.0) for share, counts in pairs))
        selection = Sample(accepted, accepted + rejected)
        return Details(
            counts={"accepted": accepted, "rejected": rejected},
            cells=cells,
            strata=_largest_in_stratum(absolute(cells), meets, grid),
            cell_fields=_beside([share.value for share in own], selection.estimate().value),
            group_fields=_beside([share.value for share in shares], pool(selection, grid.weights, grid.by_group).value),
            rates=(selection,),
            why_no_group_value="no_comparison" if defined.any() else "one_outcome",
            why_no_value="no_comparison" if defined.any() else "one_outcome",
        )

    return Figures(
        value, groups, intervals.dependent_difference(groups[a], groups[b]), meets & defined[grid.stratum], details
    )


def _mean_share(grid: Grid, side: Floats, totals: Floats, counted: Flags, entering: Flags) -> Estimate:
    """A group's share of one side, over all counted strata. Where it is absent its share is 0, and uncertain too."""
    weights = grid.stratum_weights * counted
    # After the cells comes one empty cell for each stratum, which stands for any group that is absent there.
    with_empty = Sample(
        np.concatenate([side, np.zeros_like(totals)], axis=1), np.concatenate([totals[:, grid.stratum], totals], axis=1)
    )

    def add_up(values: Floats) -> Floats:
        cells, empty = values[: grid.size], values[grid.size :]
        return np.asarray(grid.by_group(cells - empty[grid.stratum]) + empty.sum(axis=0))

    share = pool(with_empty, np.concatenate([weights[grid.stratum], weights]), add_up).estimate()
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
        measure=partial(decisions.measure, compare),
        sweeps=True,
        follows_benefit=True,
    )
]
