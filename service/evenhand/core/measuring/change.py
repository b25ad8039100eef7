"""How a measurement differs from the baseline model's, on the same people.

A value is the largest of several signed figures, and has a kink wherever two of them cross, as a gap does at 0. So each
of the audited model's figures is set against each of the baseline's, and the bounds hold whichever are the largest.
"""

from collections.abc import Callable

import numpy as np

from evenhand.core.arrays import Floats, figure, highest, lowest
from evenhand.core.measuring.describe import Figures, Measured, with_interval
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion, Levels
from evenhand.core.statistics.dependence import UNSEEN_FLIPS
from evenhand.core.statistics.grid import Grid, sum_by
from evenhand.core.statistics.intervals import Alpha, Bounds, Estimate, dependent_difference, difference
from evenhand.core.tables import number_combinations, squares, total_by, weight
from evenhand.schemas.result import Change

# Beyond these, pairing would take too long, and the interval is the unpaired one.
MOST_CONTENDERS = 1000
MOST_NUDGED_FIGURES = 2**22
FEWEST_DIRECTIONS, MOST_DIRECTIONS = 128, 1024
NUDGE = 1e-5


def paired_change(
    compare: Callable[[Confusion], Figures],
    grid: Grid,
    both: list[tuple[Levels, Confusion]],
    higher_is_fairer: bool,
    alpha: float,
) -> Change:
    """`both` has the audited model's decisions and then the baseline's, on the rows of one table."""
    new, old = (compare(confusion) for _, confusion in both)
    change, correlation = dependent_difference(new.value, old.value), None
    if new.contenders and old.contenders and np.isfinite(change.value).all():
        ours, theirs = new.contenders(), old.contenders()
        if len(ours.value) <= MOST_CONTENDERS:
            correlation = _correlations(compare, grid, both[0][0], both[1][0])
        if correlation is not None:
            worsening = _of_the_largest(ours, theirs, correlation)
            change = Estimate(change.value, (-worsening if higher_is_fairer else worsening).bounds)
    value, interval = with_interval(change, alpha)
    baseline, people = figure(old.value.value[0]), round(grid.people.sum())
    return Change(value=value, interval=interval, baseline=baseline, n=people, paired=correlation is not None)


def unpaired_change(new: Measured, old: Measured) -> Change:
    """From the two measurements alone. It has a value only if they are of the same numbers of people."""
    sizes = [[taken.n, *(group.n for group in taken.groups)] for taken in (new, old)]
    if new.value is None or old.value is None or sizes[0] != sizes[1]:
        return Change(value=None, interval=None, baseline=old.value, n=min(new.n, old.n), paired=False)
    interval = None
    if new.interval and old.interval:
        ends = np.array(new.interval, float) - np.array(old.interval[::-1], float)
        interval = [figure(end) for end in ends]
    return Change(value=new.value - old.value, interval=interval, baseline=old.value, n=new.n, paired=False)


def _of_the_largest(ours: Estimate, theirs: Estimate, correlation: Floats) -> Estimate:
    """Bonferroni's bound is over the figures that may be the largest."""
    gaps = difference(ours[:, None], theirs[None], correlation=correlation[..., None])

    def in_the_running(figures: Estimate, alpha: Alpha) -> int:
        low, high = figures.bounds(alpha)
        return max(int((high >= highest(low)).sum()), 1)

    def bounds(alpha: Alpha) -> Bounds:
        low = gaps.bounds(alpha / in_the_running(ours, alpha))[0]
        high = gaps.bounds(alpha / in_the_running(theirs, alpha))[1]
        return highest(lowest(low.swapaxes(0, 1))), highest(lowest(high.swapaxes(0, 1)))

    return Estimate(highest(ours.value) - highest(theirs.value), bounds)


def _correlations(compare: Callable[[Confusion], Figures], grid: Grid, new: Levels, old: Levels) -> Floats | None:
    """By the delta method: each source of noise nudges the counts, and the nudges lie along the threshold axis."""
    label = np.zeros_like(new.cell) if new.label is None else new.label
    # For each cell and label come two more rows, on which the models disagree.
    kind, examples = number_combinations([new.cell, label], len(label))
    mass, cell = total_by(kind, weight(new.tally), len(examples)), new.cell[examples]
    peers, _ = number_combinations([grid.group[cell], label[examples]], len(cell))
    typical, share = total_by(kind, squares(new.tally), len(examples)) / mass, mass / total_by(peers, mass, 0)[peers]
    flips, rows = np.tile(UNSEEN_FLIPS / 4 * share * typical, 2), np.append(np.arange(len(label)), np.tile(examples, 2))
    ours, theirs = (
        np.concatenate([own.decision, np.repeat(way, len(examples))]) for own, way in ((new, (1, 0)), (old, (0, 1)))
    )

    unit = np.append(grid.parts.unit[grid.parts.of_row] if grid.parts else 0 * label, np.zeros(len(flips), int))
    source, sources = number_combinations([unit, np.where(unit, 0, np.arange(len(unit)))], len(unit))
    base = np.append(weight(new.tally), flips)
    noise = np.where(
        unit,
        base / np.sqrt(grid.parts.times if grid.parts else 1),
        np.sqrt(np.append(squares(new.tally), flips * np.tile(typical, 2))),
    )
    directions = min(len(sources), MOST_DIRECTIONS, MOST_NUDGED_FIGURES // max(len(base), len(grid.groups) ** 2))
    if directions < min(len(sources), FEWEST_DIRECTIONS):
        return None
    random = np.random.default_rng(0)
    along = np.eye(directions) if directions == len(sources) else random.choice([-1.0, 1.0], (len(sources), directions))
    nudged = base[:, None] + NUDGE * noise[:, None] * np.column_stack([np.zeros(len(sources)), along])[source]

    def slopes(decision: Floats) -> Floats:
        by_part = sum_by((2 * decision + label[rows]) * grid.size + new.cell[rows], 4 * grid.size, nudged)
        parts = dict(zip((TN, FN, FP, TP), by_part.reshape(4, 1, grid.size, -1), strict=True))
        contenders = compare(
            Confusion(parts if new.label is not None else {name: parts[name] for name in (FP, TN)})
        ).contenders
        assert contenders
        values = contenders().value
        moves = np.nan_to_num(values[:, 1:] - values[:, :1], posinf=0, neginf=0)
        return np.asarray(np.nan_to_num(moves / np.linalg.norm(moves, axis=1, keepdims=True)))

    return np.asarray((slopes(ours) @ slopes(theirs).T).clip(-1, 1))
