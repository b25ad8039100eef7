"""What it does to a group's figure that one person has several rows, perhaps in several groups.

The variance is the jackknife's over persons, by linearisation. It is kept as a design effect (Kish, 1965), so that the
intervals for independent rows, which hold in small groups, can be used on a smaller effective number of them.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from evenhand.core.arrays import Floats, Ints, zero_where_undefined
from evenhand.core.statistics.grid import Grid, sum_by
from evenhand.core.statistics.pooling import BORROWED_PEOPLE, LARGE_CELL, PairedRatio, Sample
from evenhand.core.tables import people, squares, weight

# With fewer persons than this who have the rarer outcome, the design effect is drawn toward the worst that it can be.
FEW_PERSONS = 10
# Pairs that never differ do not prove that none would, so a gap's variance is that of this many more that do.
UNSEEN_FLIPS = 3
# The degrees of freedom allow for at least this correlation between a person's rows, since a low one may be luck.
LEAST_LIKENESS = 0.05


@dataclass(frozen=True)
class Powers:
    """Sums over the rows of each part of a grid, as [part, threshold], for an outcome x with weights w."""

    rows: Floats
    mass: Floats
    squares: Floats
    first: Floats
    # Σw²x and Σw²x².
    reweighed_first: Floats
    reweighed_second: Floats
    # For a rate, the rows with and without the outcome. For an amount, both are all of the rows.
    hits: Floats
    misses: Floats

    @classmethod
    def of(cls, rate: Sample) -> Self:
        hits, total = rate.hits, rate.total
        both = rate.both if isinstance(rate, PairedRatio) else hits
        sums = weight(total), squares(total), weight(hits), squares(both), squares(hits)
        return cls(people(total), *sums, people(hits), people(total) - people(both))

    def added_up(self, ids: Ints, size: int) -> Self:
        return type(self)(*(sum_by(ids, size, getattr(self, member.name)) for member in fields(self)))

    def squared_about(self, centre: Floats) -> Floats:
        return np.maximum(self.reweighed_second - 2 * centre * self.reweighed_first + centre**2 * self.squares, 0)


@dataclass(frozen=True)
class Dependence:
    """Arrays are [group, threshold]. Variances are in units of one row's."""

    effect: Floats
    # The effect if all of a person's rows were alike.
    worst: Floats
    freedom: Floats
    correlation: Floats
    independent_variance: Floats
    share: Floats
    # By cell, for a stratum on its own.
    cell_effect: Floats

    @cached_property
    def _covariance(self) -> Floats:
        deviation = np.sqrt(self.effect * self.independent_variance)
        return np.asarray(self.correlation * deviation[:, None] * deviation)

    def of_gap(self, a: Ints | int, b: Ints | int) -> Floats:
        """The design effect of a − b. It is under 1 for pairs."""
        spread, plain = self._covariance, self.independent_variance
        return np.asarray((spread[a, a] + spread[b, b] - 2 * spread[a, b]) / (plain[a] + plain[b]))

    @cached_property
    def rest(self) -> "Rest":
        share, plain, spread = self.share, self.independent_variance, self._covariance
        own, with_all = self.effect * plain, (spread * share).sum(axis=1)
        variance = ((share * with_all).sum(axis=0) - 2 * share * with_all + share**2 * own) / (1 - share) ** 2
        alone = ((share**2 * plain).sum(axis=0) - share**2 * plain) / (1 - share) ** 2
        together = (with_all - share * own) / (1 - share)
        unsteady = (share**2 * own) ** 2 / self.freedom
        freedom = ((share**2 * own).sum(axis=0) - share**2 * own) ** 2 / np.maximum(unsteady.sum(axis=0) - unsteady, 0)
        return Rest(
            np.fmax(variance / alone, 1),
            np.fmin(freedom, np.inf),
            np.clip(np.nan_to_num(together / np.sqrt(own * variance)), -1, 1),
            np.nan_to_num((own + variance - 2 * together) / (plain + alone), nan=1, posinf=1),
        )


@dataclass(frozen=True)
class Rest:
    """For each group, about everyone else."""

    effect: Floats
    freedom: Floats
    correlation: Floats
    gap_effect: Floats


def dependence(grid: Grid, sums: Powers, is_rate: bool) -> Dependence:
    parts = grid.parts
    assert parts
    groups, cell, times = len(grid.groups), parts.cell, parts.times
    units, persons = len(parts.rows_a_person), parts.rows_a_person[parts.unit, None]

    def by_unit(values: Floats) -> Floats:
        return sum_by(parts.unit * groups + grid.group[cell], units * groups, values).reshape(units, groups, -1)

    def all_alike(mass: Floats, squared: Floats, rows: Floats, rows_a_person: Floats) -> Floats:
        """The variance if a person's rows are all alike. A unit of many persons has it by their mean size."""
        together = mass**2 * np.minimum(rows_a_person / rows, 1 / times) * (rows_a_person > 1)
        return np.asarray(np.fmax(squared, together))

    cells = sums.added_up(cell, grid.size)
    weights = grid.weights * (cells.mass > 0)
    weights = zero_where_undefined(weights / grid.by_group(weights)[grid.group])
    cell_worst = sum_by(cell, grid.size, all_alike(sums.mass, sums.squares, sums.rows, persons))
    centre = drawn_to_the_pool(grid, weights, cells, cells.mass**2 / cell_worst / times)[cell]

    scale = zero_where_undefined(weights / cells.mass)[cell]
    share, plain = by_unit(scale * sums.mass), by_unit(scale**2 * sums.squares)
    alike = all_alike(share, plain, by_unit(sums.rows), parts.rows_a_person[:, None, None])
    worst = np.fmax(alike.sum(axis=0) / plain.sum(axis=0), 1)
    independent = by_unit(scale**2 * sums.squared_about(centre))
    pull = (by_unit(scale * (sums.first - centre * sums.mass)) / np.maximum(1 - share, 1e-6))[1:] / np.sqrt(times)
    seen = (pull**2).sum(axis=0) + independent[0]
    effect = np.fmin(seen / independent.sum(axis=0), worst).clip(1)

    likeness = zero_where_undefined((effect - 1) / (worst - 1)).clip(LEAST_LIKENESS, 1)
    expected = plain + likeness * (alike - plain)
    repeats = alike > plain * (1 + 1e-9)
    freedom = np.fmax(expected.sum(axis=0) ** 2 / (expected**2 * repeats).sum(axis=0) * times - 1, 1)
    with_it, without = ((own[1:] > 0).sum(axis=0) * times + own[0] for own in map(by_unit, (sums.hits, sums.misses)))
    effect += (worst - effect) * np.clip(1 - np.minimum(with_it, without) / FEW_PERSONS, 0, 1) ** 2

    size = 1 / plain.sum(axis=0)
    variance = np.maximum(effect * independent.sum(axis=0), seen)
    correlation = _correlation(pull, variance, size, is_rate)
    within_cells = zero_where_undefined((effect - 1) / (worst - 1))[grid.group]
    mass = grid.by_group(cells.mass)
    return Dependence(
        effect,
        worst,
        freedom,
        correlation,
        np.nan_to_num(1 / size),
        zero_where_undefined(mass / mass.sum(axis=0)),
        np.fmax(1 + within_cells * (cell_worst / cells.squares - 1), 1),
    )


def drawn_to_the_pool(grid: Grid, weights: Floats, cells: Powers, persons: Floats) -> Floats:
    """Each cell's mean. About its own mean, a cell of one person would seem not to vary at all."""
    own = zero_where_undefined(cells.first / cells.mass)
    pooled = grid.by_group(weights * own)[grid.group]
    return np.asarray(
        own + (pooled - own) * np.where(persons < LARGE_CELL, BORROWED_PEOPLE / (persons + BORROWED_PEOPLE), 0)
    )


def _correlation(pull: Floats, variance: Floats, size: Floats, is_rate: bool) -> Floats:
    by_threshold = pull.transpose(2, 1, 0)
    covariance = (by_threshold @ by_threshold.transpose(0, 2, 1)).transpose(1, 2, 0)
    if is_rate:
        covariance = covariance - np.clip(covariance, 0, UNSEEN_FLIPS / 2 / size[:, None] / size)
    correlation = np.nan_to_num(covariance / np.sqrt(variance[:, None] * variance), posinf=0, neginf=0)
    correlation = np.clip(correlation, -1, np.fmax(1 - 1 / np.minimum(size[:, None], size), 0))
    correlation[np.diag_indices(len(size))] = 1
    return np.asarray(correlation)
