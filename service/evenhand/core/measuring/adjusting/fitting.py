"""Fits the outcome on the groups and the controls, and gives each group's figure as if everyone were in it."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from evenhand.core.arrays import Flags, Floats
from evenhand.core.measuring.adjusting.design import Design
from evenhand.core.measuring.adjusting.faults import Products, UnfitError, check_controls, ties_to_groups
from evenhand.core.measuring.adjusting.persons import ByUnit
from evenhand.core.statistics.dependence import UNSEEN_FLIPS
from evenhand.core.statistics.regression import Block, Logit, fit_logits, gram, invert
from evenhand.core.tables import total_by

# People overlap with a group where their odds of being in it are within this factor of everyone's.
OVERLAP_FACTOR = 20
# A group that overlaps with a smaller share of the people is given away by the controls, and gets no figure.
LEAST_OVERLAP = 0.1
# On more rows than twice this, the models start from their fit to a sample of about this many.
SAMPLE_ROWS = 40_000
# A small category often has one outcome by chance. It is separation once this many of the other were to be expected.
SURPRISING = 5


@dataclass
class Model:
    """Over the groups in the model. Each covariance is one way to estimate the same thing, and the largest counts."""

    coefficients: Floats
    coefficient_covariance: Floats
    means: Floats
    covariances: list[Floats]
    # By group, where persons repeat.
    freedom: Floats | None = None


@dataclass
class Fit:
    included: Flags
    ties: dict[str, float] = field(default_factory=dict)
    # Why some or all groups have no figure, and the controls that are at fault.
    why: str | None = None
    at_fault: list[str] = field(default_factory=list)
    linear: Model | None = None
    logistic: Model | None = None
    # By group: the share of everyone, and of its own people, whose odds of being in it are not extreme.
    overlap: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    # By group: the raw mean, each control's part of it [control, group], and the moments of the residuals.
    raw: Floats = field(default_factory=lambda: np.zeros(0))
    parts: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    residual_moments: Floats = field(default_factory=lambda: np.zeros((2, 0)))


def fit(design: Design, people: Floats, is_rate: bool, on_logs: bool) -> Fit:
    """`people` is by group. A group that the controls give away is taken out, and the others are fitted again."""
    found = Fit(design.included)
    try:
        if design.groups < 2:
            return found
        products, sample = first_pass(design, float(people[design.included].sum()), is_rate, on_logs)
        found.ties = ties_to_groups(products)
        check_controls(products, is_rate)
        _fit(found, design, products, sample, is_rate)
        if (given_away := found.overlap[0] < LEAST_OVERLAP).any():
            included = design.included.copy()
            included[included] = ~given_away
            rest = fit(replace(design, included=included), people, is_rate, on_logs)
            return replace(
                rest, ties=found.ties, why=rest.why or "control_is_group", at_fault=rest.at_fault or _most_tied(found)
            )
        if not products.groups_are_told_apart():
            raise UnfitError("control_is_group", _most_tied(found))
    except UnfitError as fault:
        return Fit(design.included, found.ties, fault.why, fault.columns)
    if found.why:
        return Fit(design.included, found.ties, found.why, found.at_fault)
    return found


def _most_tied(found: Fit) -> list[str]:
    return sorted(found.ties, key=lambda column: -found.ties[column])[:1]


def first_pass(design: Design, people: float, is_rate: bool, on_logs: bool) -> tuple[Products, list[Block]]:
    """The cross-products of the terms and the outcome, and a sample of the rows where there are many."""
    Products.require_room(design, people)
    rows, generator = design.breakdown.counts.rows, np.random.default_rng(0)
    share, sample = min(SAMPLE_ROWS / rows, 1e7 / design.terms / rows) if rows > 2 * SAMPLE_ROWS else 0, []
    total, sizes = np.zeros((design.terms + 2,) * 2), np.zeros(design.groups)
    centre = design.breakdown.counts.meanings.derived.amount_centre
    for block in design.blocks():
        # A control may also be an amount in disguise on the other scale: its logarithm, or the reverse.
        other = (
            block.y
            if is_rate
            else np.exp(np.minimum(block.y, 100))
            if on_logs
            else np.log(np.abs(block.y + centre) + 1e-9)
        )
        total += gram(np.vstack([block.x, block.y, other]), block.weight)
        sizes += total_by(block.group, block.squares, design.groups)
        if share:
            some = np.flatnonzero(generator.random(len(block.y)) < share)
            sample.append(Block(*(part[..., some] for part in block)))  # type: ignore[arg-type]
    if not np.isfinite(total).all():
        raise UnfitError("too_large", [])
    joined = [Block(*(np.concatenate(part, axis=-1) for part in zip(*sample, strict=True)))] if sample else []
    return Products(design, total, people, float(sizes.sum())), joined


def _fit(found: Fit, design: Design, products: Products, sample: list[Block], is_rate: bool) -> None:
    groups, mass = design.groups, products.mass
    # Tolerances are in log-likelihood, which grows with the weights.
    unit, terms = products.squares / mass.sum(), design.terms
    start = np.append(np.log(products.raw / (1 - products.raw)), np.zeros(terms - groups))
    outcome = [Logit(lambda block: block.y, start, start * 0, unit * (1e-2 if sample else 1e-9))] if is_rate else []
    # With two groups, the odds of the one are those of the other turned over.
    members = [
        _membership(at, design, mass, unit * (1e3 if sample else 1e-3)) for at in range(groups if groups > 2 else 1)
    ]
    if sample:
        trials = [replace(model, tolerance=unit * 1e-3) for model in (*outcome, *members)]
        fit_logits(trials, lambda: sample, 10)
        for model, trial in zip((*outcome, *members), trials, strict=True):
            model.coefficients = trial.coefficients if trial.converged else model.coefficients
    fit_logits([*outcome, *members], design.blocks)

    linear, logistic = _LinearSums(products, is_rate), [_LogisticSums(products, model) for model in outcome]
    overall = np.log(mass / (mass.sum() - mass))[: len(members), None]
    slopes, overlap = np.array([model.coefficients for model in members]), np.zeros((2, groups))
    for block in design.blocks():
        linear.add(block)
        for sums in logistic:
            sums.add(block)
        near = np.abs(slopes[:, :1] + slopes[:, 1:] @ block.x[groups:] - overall) <= np.log(OVERLAP_FACTOR)
        overlap += [np.broadcast_to(near @ block.weight, groups), (near * block.x[:groups]) @ block.weight]
    found.overlap, found.raw = overlap / [np.full(groups, mass.sum()), mass], products.raw
    found.linear, found.residual_moments = linear.model(), linear.moments / mass
    # Gelbach (2016): a control accounts for its coefficient times its own gap between the groups.
    found.parts = np.array([linear.coefficients[span] @ products.group_means[span] for span in design.spans])
    for one in logistic:
        found.logistic = one.model()
        if (columns := one.separating()) is not None:
            found.why, found.at_fault = "separation", columns


def _membership(group: int, design: Design, mass: Floats, tolerance: float) -> Logit:
    groups = design.groups
    start = np.append(np.log(mass[group] / (mass.sum() - mass[group])), np.zeros(design.terms - groups))

    def with_a_constant(block: Block) -> Floats:
        return np.vstack([np.ones(len(block.y)), block.x[groups:]])

    return Logit(lambda block: block.x[group], start, start * 0, tolerance, with_a_constant)


class _LinearSums:
    def __init__(self, products: Products, is_rate: bool) -> None:
        self.products, self.is_rate, groups = products, is_rate, products.design.groups
        self.coefficients = products.inverse.matrix @ products.matrix[:-2, -2]
        everyone = products.group_means[groups:] @ products.mass / products.mass.sum()
        self.contrasts = np.hstack([np.eye(groups), np.tile(everyone, (groups, 1))])
        self.pull = self.contrasts @ products.inverse.matrix
        self.hc0, self.hc3, self.moments = np.zeros((groups, groups)), np.zeros((groups, groups)), np.zeros((2, groups))

        self.units = ByUnit.of(products.design)

    def add(self, block: Block) -> None:
        residual, pull = block.y - self.coefficients @ block.x, self.pull @ block.x
        if self.units:
            self.units.add(block, residual, block.weight)
        self.hc0 += gram(pull, block.squares * residual**2)
        if not self.is_rate:
            own_weight = block.squares / block.weight
            leverage = np.einsum("ij,ij->j", self.products.inverse.matrix @ block.x, block.x) * own_weight
            self.hc3 += gram(pull, block.squares * (residual / np.maximum(1 - leverage, 1e-4)) ** 2)
            self.moments += [total_by(block.group, block.weight * residual**power, len(pull)) for power in (2, 3)]

    def model(self) -> Model:
        """HC1 is what studies report. Intervals use HC3, which holds up in small groups (Long and Ervin, 2000)."""
        means = self.contrasts @ self.coefficients
        if units := self.units:
            by_person = units.covariance(self.pull, self.products.inverse.matrix)
            # Pairs that never differ do not prove that none would.
            floor = np.diag(np.diag(self.hc3)) / self.products.people if units.span_groups else self.hc3
            return Model(means, by_person, means, [by_person, floor], units.freedom)
        return Model(means, self.hc0 * self.products.small_sample, means, [self.hc3])


class _LogisticSums:
    def __init__(self, products: Products, model: Logit) -> None:
        self.products, self.logit, groups, terms = products, model, products.design.groups, products.design.terms
        self.hessian, self.meat = np.zeros((terms, terms)), np.zeros((terms, terms))
        self.means, self.mix, self.slopes = np.zeros(groups), np.zeros((groups, groups)), np.zeros((groups, terms))
        self.surprise, self.units = 0.0, ByUnit.of(products.design)

    def add(self, block: Block) -> None:
        groups, coefficients = len(self.means), self.logit.coefficients
        as_each = expit(coefficients[:groups, None] + coefficients[groups:] @ block.x[groups:])
        fitted = np.take_along_axis(as_each, block.group[None], axis=0)[0]
        self.hessian += gram(block.x, block.weight * fitted * (1 - fitted))
        self.meat += gram(block.x, block.squares * (block.y - fitted) ** 2)
        if self.units:
            self.units.add(block, block.y - fitted, block.weight * fitted * (1 - fitted))
        self.means += as_each @ block.weight
        self.mix += gram(as_each, block.weight)
        slope = as_each * (1 - as_each) * block.weight
        self.slopes += np.hstack([np.diag(slope.sum(axis=1)), slope @ block.x[groups:].T])
        if (running_off := np.abs(self.logit.step @ block.x) > 0.5).any():
            rate = self.products.raw @ self.products.mass / self.products.mass.sum()
            self.surprise += block.weight[running_off] @ np.abs(block.y[running_off] - rate)

    def model(self) -> Model:
        products, groups, total = self.products, len(self.means), self.products.mass.sum()
        bread = invert(self.hessian).matrix
        usual, robust = bread * products.squares / total, bread @ self.meat @ bread * products.small_sample
        means, slopes = self.means / total, self.slopes / total
        # The people whom the rates are averaged over are a sample too.
        mix = (self.mix / total - np.outer(means, means)) * products.squares / total**2
        # The usual error assumes that everyone had the same chance of being sampled.
        reported = robust if products.design.breakdown.spec.context_schema.weight else usual
        covariances = [slopes @ one @ slopes.T + mix for one in (usual * products.small_sample, robust)]
        if units := self.units:
            persons = units.covariance(bread, bread)
            flips = np.diag(UNSEEN_FLIPS / 2 * (products.squares / total / products.mass) ** 2) * units.span_groups
            by_person = slopes @ persons @ slopes.T + flips + mix * units.inverse_size * total**2 / products.squares
            covariances = [by_person] if units.span_groups else [by_person, *covariances]
            return Model(self.logit.coefficients[:groups], persons[:groups, :groups], means, covariances, units.freedom)
        return Model(self.logit.coefficients[:groups], reported[:groups, :groups], means, covariances)

    def separating(self) -> list[str] | None:
        """The controls whose coefficients run off to infinity, if the likelihood has no maximum."""
        products = self.products
        per_person = products.mass.sum() / products.people
        rarer = min(products.raw @ products.mass, (1 - products.raw) @ products.mass) / per_person
        sound = self.logit.converged and invert(self.hessian).rank == products.inverse.rank
        if sound and self.surprise / per_person < min(SURPRISING, rarer / 2):
            return None
        moves = [
            float(self.logit.step[span] @ products.centred[span, span] @ self.logit.step[span])
            for span in products.design.spans
        ]
        return [one.column for one, move in zip(products.design.controls, moves, strict=True) if move > max(moves) / 10]
