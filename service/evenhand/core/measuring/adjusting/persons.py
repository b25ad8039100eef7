"""A regression's errors where persons have several rows: the sandwich over persons (Liang and Zeger, 1986)."""

from typing import Self

import numpy as np
import scipy

from evenhand.core.arrays import Floats
from evenhand.core.measuring.adjusting.design import Design
from evenhand.core.statistics.regression import Block, gram


class ByUnit:
    """Sums over the rows of each unit. The rows of unit 0 are independent, and keep their own squares."""

    def __init__(self, units: int, design: Design) -> None:
        self.groups = design.groups
        self.scores, self.terms = np.zeros((units, design.terms)), np.zeros((units, design.terms))
        self.mass, self.in_groups = np.zeros(units), np.zeros((units, design.groups))
        self.alone, self.alone_squares = np.zeros((design.terms,) * 2), np.zeros(design.groups)

    @classmethod
    def of(cls, design: Design) -> Self | None:
        persons = design.breakdown.counts.meanings.derived.persons
        return cls(len(persons.rows_a_person), design) if persons and persons.repeat else None

    def add(self, block: Block, residual: Floats, information: Floats) -> None:
        """`information` is each row's weight in the matrix that the fit inverts."""

        def summed(weights: Floats, values: Floats) -> Floats:
            shape = len(self.mass), len(weights)
            return np.asarray(
                scipy.sparse.csc_array((weights, block.unit, np.arange(len(weights) + 1)), shape) @ values.T
            )

        self.scores += summed(block.weight * residual, block.x)
        self.terms += summed(information, block.x)
        self.in_groups += summed(block.weight, block.x[: self.groups])
        self.mass += np.bincount(block.unit, information, len(self.mass))
        alone = block.unit == 0
        self.alone += gram(block.x[:, alone], (block.squares * residual**2)[alone])
        self.alone_squares += block.x[: self.groups, alone] ** 2 @ block.squares[alone]

    def covariance(self, pulls: Floats, inverse: Floats) -> Floats:
        """Each unit's score is raised by its leverage, which nears the jackknife (Bell and McCaffrey, 2002)."""
        leverage = np.nan_to_num(np.einsum("ut,ut->u", self.terms @ inverse, self.terms) / self.mass)
        pull = (pulls @ self.scores.T / np.maximum(1 - leverage, 1e-4))[:, 1:]
        return np.asarray(pull @ pull.T + pulls @ self.alone @ pulls.T)

    @property
    def freedom(self) -> Floats:
        """By group, as if each person's rows were all alike."""
        sizes = self.in_groups[1:] ** 2
        return np.asarray(np.fmax((sizes.sum(axis=0) + self.alone_squares) ** 2 / (sizes**2).sum(axis=0) - 1, 1))

    @property
    def span_groups(self) -> bool:
        return bool(((self.in_groups[1:] > 0).sum(axis=1) > 1).any())

    @property
    def inverse_size(self) -> float:
        """One over the effective number of units."""
        return float(
            ((self.in_groups[1:].sum(axis=1) ** 2).sum() + self.alone_squares.sum()) / self.in_groups.sum() ** 2
        )
