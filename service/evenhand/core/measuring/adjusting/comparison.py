"""Adjusted figures as a comparison of groups, so that forms, rules and reports treat them like any other."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Flags, Floats, Ints, Json, figure
from evenhand.core.counting.fields import control_fields
from evenhand.core.measuring.adjusting.design import Design, Outcome, control
from evenhand.core.measuring.adjusting.fitting import Fit, Model, fit
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.statistics import intervals
from evenhand.core.statistics.comparison import Forms
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate, absolute
from evenhand.core.statistics.means import Means, positive_ratio, skewness
from evenhand.core.statistics.pooling import Sample
from evenhand.core.statistics.proportions import proportion_bounds
from evenhand.core.tables import effective_size, people, weight


class Adjusted(Forms):
    """For a rate, `sample` has each cell's hits. For an amount, `centre` is what `outcome` has taken off it."""

    def __init__(
        self,
        breakdown: Breakdown,
        grid: Grid,
        key: Hashable,
        outcome: Outcome,
        sample: Sample | None = None,
        centre: float = 0,
    ) -> None:
        assert breakdown.adjustment
        self.grid, self.is_rate, self.times, self.centre = grid, sample is not None, breakdown.counts.times, centre
        self.attribute, self.columns = " × ".join(breakdown.attribute_names), breakdown.adjustment.columns
        self.sample = sample or Sample(grid.tally[..., None] / 2, grid.tally[..., None])
        self.tally = grid.by_group(self.sample.total)
        sizes = people(self.tally)[:, 0] / self.times
        self.eligible: Flags = grid.groups.compared & (sizes > 0)
        # No finite coefficient fits a group in which everyone has the same outcome.
        hits = people(grid.by_group(self.sample.hits))[:, 0] / self.times
        included = self.eligible & (hits > 0) & (hits < sizes)
        controls = [control(*named, breakdown) for named in control_fields(breakdown.adjustment).items()]
        schema = breakdown.spec.context_schema
        design, on_logs = Design(breakdown, controls, outcome, included), bool(schema.amount and schema.amount.log)
        self.fit: Fit = breakdown.counts.remember(
            (key, self.attribute, breakdown.adjustment.name),
            lambda: fit(design, sizes, self.is_rate, on_logs),
            of_rows=True,
        )
        self.why = self.fit.why or ("separation" if (included != self.eligible).any() else None)
        self.model = self.fit.logistic or self.fit.linear
        self.fitted: Flags = self.fit.included & (self.model is not None)
        self.comparable = self.fitted[grid.group][:, None]

    def _spread_out(self, values: Floats) -> Floats:
        """From the groups in the model to all groups, along the last axis."""
        full = np.zeros((*values.shape[:-1], len(self.fitted)))
        if self.model:
            full[..., self.fitted] = values
        return full

    def _of(self, weights: Floats) -> tuple[Floats, Floats]:
        """The value and variance of each weighted sum of the groups' figures. `weights` is [sum, group]."""
        if not self.model:
            return np.full((len(weights), 1), np.nan), np.full((len(weights), 1), np.nan)
        known, weights = np.where(weights[:, ~self.fitted].any(axis=1), np.nan, 1), weights[:, self.fitted]
        variance = np.max([((weights @ one) * weights).sum(axis=1) for one in self.model.covariances], axis=0)
        value = weights @ (self.model.means + self.centre)
        return (value * known)[:, None], (np.maximum(variance, 0) * known)[:, None] / self.times

    def _estimate(self, weights: Floats) -> Estimate:
        value, variance = self._of(weights)
        freedom = np.full_like(value, np.inf)
        if self.model and self.model.freedom is not None:
            freedom = np.where(weights[:, self.fitted] != 0, self.model.freedom * self.times, np.inf).min(axis=1)[
                :, None
            ]
        if self.is_rate:
            size = value * (1 - value) / variance
            return intervals.with_freedom(Estimate(value, lambda alpha: proportion_bounds(value, size, alpha)), freedom)
        # The skewness and the degrees of freedom are those that the groups' residuals would have alone.
        second, third = self._spread_out(self.fit.residual_moments)[..., None]
        size = np.where(self.fitted[:, None], effective_size(self.tally), np.nan)
        own = Means.of(
            second,
            np.where(size < 1.5, np.nan, np.maximum(second, 1e-60)),
            skewness(second, third, size),
            size,
            size - 1,
        )
        spread, unsteady = weights**2 @ np.nan_to_num(own.variance), weights**4 @ np.nan_to_num(own.unsteadiness)
        thirds = weights**3 * np.nan_to_num(own.upward - own.downward)[:, 0]
        upward, downward = ((way * thirds).clip(0).sum(axis=1, keepdims=True) for way in (1, -1))
        alone = np.where(np.abs(weights) @ np.isnan(own.variance) > 0, np.nan, 1)
        return (
            Means(value, spread * alone, upward, downward, unsteady)
            .with_variance(variance)
            .with_freedom(freedom)
            .estimate()
        )

    def _correlation(self, a: Floats, b: Floats) -> Floats:
        (_, first), (_, second), (_, apart) = self._of(a), self._of(b), self._of(a - b)
        return np.asarray(np.clip(np.nan_to_num((first + second - apart) / 2 / np.sqrt(first * second)), -1, 1))

    def _between(self, a: Floats, b: Floats) -> Estimate:
        if not self.is_rate:
            return self._estimate(a - b)
        return intervals.difference(self._estimate(a), self._estimate(b), correlation=self._correlation(a, b))

    @cached_property
    def _each(self) -> Floats:
        return np.eye(len(self.fitted))

    @cached_property
    def groups(self) -> Estimate:
        return self._estimate(self._each)

    @cached_property
    def cells(self) -> Estimate:
        return self.groups[self.grid.group]

    @cached_property
    def strata(self) -> Estimate:
        return intervals.without_interval(np.full((self.grid.strata, 1), np.nan))

    def differences_of(self, a: Ints, b: Ints) -> Estimate:
        return self._between(self._each[a], self._each[b])

    def ratios_of(self, a: Ints, b: Ints) -> Estimate:
        return positive_ratio(self.groups[a], self.groups[b], self._correlation(self._each[a], self._each[b]))

    @cached_property
    def _shares(self) -> Floats:
        mass = weight(self.tally)[:, 0] * self.fitted
        return np.asarray(np.nan_to_num(mass / mass.sum()))

    @cached_property
    def against_the_rest(self) -> Estimate:
        return self._between(self._each, self._shares * (1 - self._each) / (1 - self._shares[:, None]))

    @cached_property
    def against_overall(self) -> Estimate:
        gaps = self.against_the_rest.map(lambda values: values * (1 - self._shares[:, None]))
        return absolute(gaps[self.grid.groups.compared])

    @property
    def overlap(self) -> tuple[Floats, Floats]:
        of_everyone, of_its_own = np.minimum(self._spread_out(self.fit.overlap), 1)
        return of_everyone[self.fitted].min(initial=1, keepdims=True) * self.fitted.any(), of_its_own[:, None]

    def members(self) -> Json:
        ties = [
            {"attribute": self.attribute, "feature": name, "association": tie} for name, tie in self.fit.ties.items()
        ]
        return {"ties": ties, "unfit": self.why and {"reason": self.why, "columns": self.fit.at_fault}}

    def about_pair(self, a: int, b: int) -> Json:
        if not (self.fitted[a] and self.fitted[b]):
            return {"regression": None, "decomposition": None, "undefined": self.why or "no_comparison"}
        contrast = (self._each[a] - self._each[b])[self.fitted]

        def coefficient(model: Model | None) -> Json | None:
            if not model:
                return None
            error = np.sqrt(max(contrast @ model.coefficient_covariance @ contrast, 0) / self.times)
            return {"coefficient": figure(contrast @ model.coefficients), "standard_error": figure(error)}

        raw, parts = float(contrast @ self.fit.raw), self.fit.parts @ contrast
        explained = dict(zip(self.columns, map(figure, parts), strict=True))
        return {
            "regression": {"linear": coefficient(self.fit.linear), "logistic": coefficient(self.fit.logistic)},
            "decomposition": {"raw": raw, "explained": explained, "left": raw - float(parts.sum())},
        }
