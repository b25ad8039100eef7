"""What a fair model would give on the same people: the groups shuffled within each stratum, drawn from the counts."""

import numpy as np

from evenhand.core.arrays import Floats, Ints
from evenhand.core.statistics.confusion import Levels
from evenhand.core.statistics.grid import Grid
from evenhand.core.tables import number_combinations, squares, total_by, weight

MOST_SHUFFLES = 200
# Figures over all shuffles together; it bounds time and memory.
WORK_BUDGET = 2**20
# Where every group has this many people, noise is slight and one shuffle shows it.
PLENTY_OF_PEOPLE = 100_000
# numpy's hypergeometric draws need a population of under a billion.
MOST_PEOPLE_DRAWN = 5e8


def how_many_shuffles(grid: Grid, thresholds: int) -> int:
    affordable = WORK_BUDGET // (max(grid.size, len(grid.groups) ** 2, 1) * thresholds)
    fewest_people = grid.by_group(grid.people[:, None])[grid.groups.compared].min(initial=np.inf)
    # A sweep's rate already averages over its thresholds.
    wanted = MOST_SHUFFLES if thresholds == 1 else np.ceil(PLENTY_OF_PEOPLE / max(fewest_people, 1))
    return int(np.clip(min(affordable, wanted), 1, MOST_SHUFFLES))


def shuffle(levels: Levels, grid: Grid, copies: int, seed: int, effect: Floats) -> Levels:
    """Copy c of cell k is numbered c × cells + k. Each keeps its size, and each stratum its outcomes.

    `effect` is how many of each cell's rows are worth one independent person.
    """
    generator = np.random.default_rng(seed)
    counts, unit = _effective_counts(levels, grid, effect, generator)
    stratum = grid.stratum[levels.cell]
    outcomes = [stratum, levels.decision] + ([] if levels.label is None else [levels.label])
    kind_of_row, examples = number_combinations(outcomes, len(counts))
    below = np.append(0, np.tile(total_by(levels.cell, counts, grid.size), copies).cumsum()).astype(np.int64)

    # Each entry is some people of one kind, who belong somewhere in the cells from `first` up to `last`.
    offsets = (np.arange(copies) * grid.size).repeat(len(examples))
    kind = np.tile(examples, copies)
    count = np.tile(total_by(kind_of_row, counts, len(examples)), copies).astype(np.int64)
    first = grid.starts[stratum[kind]] + offsets
    last = np.append(grid.starts[1:], grid.size)[stratum[kind]] + offsets
    placed = []
    while len(kind):
        done = last - first == 1
        placed.append((first[done], kind[done], count[done]))
        kind, count, first, last = (values[~done] for values in (kind, count, first, last))
        middle = (first + last) // 2
        starts = np.flatnonzero(np.diff(first, prepend=-1))
        left = _draw(count, starts, (below[middle] - below[first])[starts], generator)
        count = np.append(left, count - left)
        some = count > 0
        kind, count = np.tile(kind, 2)[some], count[some]
        first, last = np.append(first, middle)[some], np.append(middle, last)[some]
    cell, kind, count = (np.concatenate(column) for column in zip(*placed, strict=True))
    label = None if levels.label is None else levels.label[kind]
    return Levels(cell, levels.decision[kind], label, (count * unit[cell % grid.size])[None])


def _effective_counts(
    levels: Levels, grid: Grid, effect: Floats, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Whole numbers with the noise of the weighted data (Kish), and what one of them weighs in each cell."""
    unit = np.minimum(squares(grid.tally) / grid.mass * effect, grid.mass)
    unit = unit * np.maximum(grid.by_stratum((grid.mass / unit)[:, None])[grid.stratum, 0] / MOST_PEOPLE_DRAWN, 1)
    return np.floor(weight(levels.tally) / unit[levels.cell] + generator.random(len(levels.cell))), unit


def _draw(counts: Ints, starts: Ints, draws: Ints, generator: np.random.Generator) -> Ints:
    """Draw without replacement from each run of `counts`, by halving all the runs together."""
    before = np.append(0, counts.cumsum())
    low, high = starts, np.append(starts[1:], len(counts))[: len(starts)]
    taken = np.zeros_like(counts)
    while len(low):
        single = high - low == 1
        taken[low[single]] = draws[single]
        going_on = ~single & (draws > 0)
        low, high, draws = low[going_on], high[going_on], draws[going_on]
        middle = (low + high) // 2
        left = generator.hypergeometric(before[middle] - before[low], before[high] - before[middle], draws)
        low, high, draws = np.append(low, middle), np.append(middle, high), np.append(left, draws - left)
    return taken
