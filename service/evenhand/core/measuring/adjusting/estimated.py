"""Adjusted figures for groups that are known only as probabilities. Both estimators are by least squares."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from evenhand.core.arrays import Floats, Json, figure
from evenhand.core.counting.fields import control_fields
from evenhand.core.measuring.adjusting.design import Design, Outcome, control
from evenhand.core.measuring.adjusting.faults import Products, UnfitError, check_controls, ties_to_groups
from evenhand.core.measuring.adjusting.fitting import first_pass
from evenhand.core.measuring.adjusting.persons import ByUnit
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.statistics.estimated import Estimated, Fitted
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.regression import gram


class _Fit(NamedTuple):
    fits: dict[str, Fitted]
    freedom: float
    ties: dict[str, float]
    fault: UnfitError | None = None


class AdjustedEstimates(Estimated):
    def __init__(
        self, breakdown: Breakdown, grid: Grid, key: Hashable, outcome: Outcome, is_rate: bool, centre: float = 0
    ) -> None:
        assert breakdown.adjustment
        self.attribute, times = " × ".join(breakdown.attribute_names), breakdown.counts.times
        controls = [control(*named, breakdown) for named in control_fields(breakdown.adjustment).items()]
        design = Design(breakdown, controls, outcome, np.ones(len(grid.groups), bool))
        self.fit = breakdown.counts.remember(
            (key, self.attribute, breakdown.adjustment.name),
            lambda: _fit(design, grid.people.sum() / times, is_rate),
            of_rows=True,
        )
        self.why = self.fit.fault.why if self.fit.fault else None
        fits = {name: Fitted(one.values + centre, one.spread / times) for name, one in self.fit.fits.items()}
        super().__init__(
            grid, fits, grid.by_group(grid.mass[:, None])[None], np.array([self.fit.freedom * times]), is_rate
        )

    def members(self) -> Json:
        ties = [
            {"attribute": self.attribute, "feature": name, "association": tie} for name, tie in self.fit.ties.items()
        ]
        fault = self.fit.fault
        return {"ties": ties, "unfit": fault and {"reason": fault.why, "columns": fault.columns}}

    def about_pair(self, a: int, b: int) -> Json:
        own = super().about_pair(a, b)
        if (gap := own["estimates"]["linear"]) is None:
            return own | {"regression": None}
        error = np.sqrt(self._gaps(self.fits["linear"], np.array([a]), np.array([b]))[1][0].item())
        return own | {"regression": {"linear": {"coefficient": gap, "standard_error": figure(error)}, "logistic": None}}


def _fit(design: Design, people: float, is_rate: bool) -> _Fit:
    ties: dict[str, float] = {}
    amount, groups = design.breakdown.spec.context_schema.amount, design.groups
    try:
        products, _ = first_pass(design, people, is_rate, bool(amount and amount.log))
        ties = ties_to_groups(products)
        check_controls(products, is_rate)
    except UnfitError as fault:
        none = Fitted(np.zeros((1, groups, 1)), np.full((2, 1, groups, groups, 1), 2.0))
        return _Fit({"weighted": none, "linear": none}, 1, ties, fault)
    return _Fit(*_both(design, products), ties)


def _both(design: Design, products: Products) -> tuple[dict[str, Fitted], float]:
    """Sharing each row out among the groups changes only the groups' own block of the cross-products."""
    groups, linear, totals = design.groups, products.matrix[:-2, :-2], products.matrix[:-2, -2]
    weighted = linear.copy()
    weighted[:groups, :groups] = np.diag(products.mass)
    scale = np.sqrt(np.where(np.diag(weighted) > 0, np.diag(weighted), 1))
    inverses = [
        np.linalg.inv(one / scale / scale[:, None] + 1e-11 * np.eye(len(scale))) / scale / scale[:, None]
        for one in (weighted, linear)
    ]
    everyone = linear[groups:, :groups].sum(axis=1) / products.mass.sum()
    pulls = np.vstack([np.hstack([np.eye(groups), np.tile(everyone, (groups, 1))]) @ inverse for inverse in inverses])
    coefficients, spread = inverses[1] @ totals, np.zeros((2, 2 * groups, 2 * groups))
    units = ByUnit.of(design)
    for block in design.blocks():
        residual, pull = block.y - coefficients @ block.x, pulls @ block.x
        spread += [gram(pull, block.squares * residual**2) * products.small_sample, gram(pull, block.squares)]
        if units:
            units.add(block, residual, block.weight)
    freedom = products.people - products.inverse.rank
    if units:
        spread[0], freedom = units.covariance(pulls, inverses[1]), min(freedom, units.freedom.min())
    own = {"weighted": slice(groups), "linear": slice(groups, None)}
    values: Floats = pulls @ totals
    return {name: Fitted(values[None, at, None], spread[:, None, at, at, None]) for name, at in own.items()}, freedom
