"""How often the 95% intervals cover the truth, and how often a model at its limit passes or fails.

The draws lie along the engine's threshold axis, so one call measures all.
"""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from evenhand.core.judging.grounds import Grounds
from evenhand.core.judging.policy import run_checks
from evenhand.core.measuring import quantities
from evenhand.core.measuring.describe import blank
from evenhand.core.metrics import disparity
from evenhand.core.statistics.comparison import Comparison
from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.grid import Grid, Groups
from evenhand.core.tables import Table, effective_size, weight
from evenhand.schemas.spec import Spec

DRAWS, ALPHA = 2000, 0.05
LEAST_COVERAGE, MOST_WIDTH, LEAST_POWER = 0.93, 1.25, 0.9
# 5%, and one point for the simulation's own error.
MOST_WRONG = 0.06
NARROW_IN = ("plain", "confounded, large")
SCHEMA = {"decision": {"column": "h"}, "protected": [{"column": "g"}]}
SAMPLING_WEIGHTS = (0.25, 1.0, 4.0)


@dataclass(frozen=True)
class Scenario:
    """Strata are equally likely. `shares` and `rates` are [stratum, group], and group a comes first."""

    people: int
    shares: np.ndarray
    rates: np.ndarray

    def with_rates(self, a, b):
        return replace(self, rates=np.stack([a, b], axis=1))

    def in_five_groups(self):
        """Group b is cut into four, whose ties are the hard case for a maximum."""
        return Scenario(self.people, self.shares.repeat([1, 4], 1) / [1, 4, 4, 4, 4], self.rates.repeat([1, 4], 1))


def scenario(people, strata, share, rate, gap):
    share, rate = np.broadcast_to(share, strata), np.broadcast_to(rate, strata)
    return Scenario(people, np.stack([share, 1 - share], axis=1), np.stack([rate - gap, rate], axis=1))


SCENARIOS = {
    "plain": scenario(2000, 1, 0.5, 0.4, 0.1),
    "small minority": scenario(200, 1, 0.05, 0.1, 0),
    "confounded, large": scenario(2000, 6, np.linspace(0.1, 0.9, 6), np.linspace(0.1, 0.8, 6), 0.05),
    "confounded, small": scenario(300, 6, np.linspace(0.1, 0.9, 6), np.linspace(0.1, 0.8, 6), 0.05),
    "sparse": scenario(400, 100, 0.4, 0.5, 0),
    "minority in many strata": scenario(1000, 20, 0.05, 0.3, 0),
    "poor overlap": scenario(5000, 4, [0.004, 0.003, 0.003, 0.5], [0.47, 0.53, 0.66, 0.70], 0),
    "rare outcome": scenario(3000, 5, 0.1, 0.01, 0),
    "decisive context": scenario(3000, 2, 0.5, [0.03, 0.95], 0.02),
}


def draw(case, draws, generator, labelled=False, weights=(1.0,)):
    """A grid and its confusion table. Labels have b's rate, and four in five of the rarer outcome coincide."""
    parts = {FP: case.rates, TN: 1 - case.rates}
    if labelled:
        actual = case.rates[:, -1:]
        both = 0.8 * np.minimum(case.rates, actual) + 0.2 * case.rates * actual
        parts = {TP: both, FP: case.rates - both, FN: actual - both, TN: 1 - case.rates - actual + both}
    chances = np.array([(part * case.shares).ravel() for part in parts.values()])[..., None].repeat(len(weights), -1)
    counts = generator.multinomial(case.people, chances.ravel() / chances.sum(), draws).reshape(draws, *chances.shape)
    powers = np.array(weights)[:, None] ** np.arange(3 if len(weights) > 1 else 1)
    confusion = Confusion(dict(zip(parts, (counts @ powers).transpose(1, 3, 2, 0), strict=True)))
    return grid_of(*case.shares.shape, confusion), confusion


def grid_of(strata, groups, confusion):
    stratum, group = np.divmod(np.arange(strata * groups), groups)
    named = Groups([[str(at)] for at in range(groups)], np.ones(groups), np.ones(groups, bool), None, False)
    grid = Grid(Table({}, np.ones((1, len(group)))), group, stratum, named, lambda _: [], False)
    # Unlike thresholds, draws differ in the sizes of their strata.
    sizes = grid.by_stratum(weight(confusion.total(*quantities.EVERYONE)))
    grid.stratum_weights = sizes / sizes.sum(axis=0)
    grid.weights = grid.stratum_weights[grid.stratum]
    if strata > 1:
        grid.mix_size = float(effective_size(confusion.total(*quantities.EVERYONE).sum(axis=1)).mean())
    return grid


def compared(grid, confusion, rate=quantities.SELECTION):
    return Comparison(rate.sample(confusion), grid)


def cdd(grid, confusion):
    return disparity.compare(SimpleNamespace(spec=Spec(context_schema=SCHEMA)), grid, confusion).groups[0]


def covered(estimate, truth):
    """Among the draws in which the figure has a value."""
    low, high = estimate.bounds(ALPHA)
    return float(((low <= truth + 1e-12) & (high >= truth - 1e-12))[np.isfinite(estimate.value)].mean())


@np.errstate(all="ignore")
def coverages(case, draws=DRAWS, seed=0, weights=(1.0,)):
    generator = np.random.default_rng(seed)
    (a, b), share, overall = case.rates.T, case.shares[:, 0], (case.rates * case.shares).sum(axis=1)
    drawn = draw(case, draws, generator, weights=weights)
    two, five = compared(*drawn), compared(*draw(case.in_five_groups(), draws, generator, weights=weights))
    return {
        "difference": covered(two.differences[0], (a - b).mean()),
        "CDD": covered(cdd(*drawn), (share * (1 - share) * (b - a) / (overall * (1 - overall))).mean()),
        "ratio": covered(two.ratios[0], a.mean() / b.mean()),
        "five-group maximum": covered(five.form("max_pairwise"), abs((a - b).mean())),
    }


@np.errstate(all="ignore")
def other_coverages(case, draws=DRAWS, seed=0):
    two = compared(*draw(case, draws, np.random.default_rng(seed)))
    (a, b), overall = case.rates.T, (case.rates * case.shares).sum(axis=1)
    truths = {
        "max_vs_overall": max(abs((a - overall).mean()), abs((b - overall).mean())),
        "mean_stratum": abs(a - b).mean(),
        "worst_stratum": abs(a - b).max(),
    }
    forms = {form: covered(two.form(form), truth) for form, truth in truths.items()}
    return forms | {"group a's rate": covered(two.groups[0], a.mean())}


@np.errstate(all="ignore")
def coverage_when_sampled_by_outcome(case, heavier, draws=DRAWS, seed=0):
    """Of the difference, where the selected are sampled `heavier` times less often and weighted to make up for it."""
    sampled = case.rates / (case.rates + heavier * (1 - case.rates))
    parts = draw(replace(case, rates=sampled), draws, np.random.default_rng(seed))[1].parts
    confusion = Confusion({FP: parts[FP] * heavier ** np.arange(3)[:, None, None], TN: parts[TN].repeat(3, axis=0)})
    difference = compared(grid_of(*case.shares.shape, confusion), confusion).differences[0]
    return covered(difference, (case.rates[:, 0] - case.rates[:, 1]).mean())


@np.errstate(all="ignore")
def benefit_coverages(case, draws=DRAWS, seed=0):
    benefit = compared(*draw(case, draws, np.random.default_rng(seed), labelled=True), quantities.BENEFIT)
    truth = (case.rates[:, 0] / case.rates[:, 1]).mean()
    return {
        "group a": covered(benefit.groups[0], truth),
        "group b": covered(benefit.groups[1], 1),
        "ratio": covered(benefit.ratios[0], truth),
        "value": covered(benefit.form("min_max_ratio"), truth),
    }


@np.errstate(all="ignore")
def relative_width(case, draws=DRAWS, seed=0):
    """The difference's mean width, over that of the normal interval."""
    grid, confusion = draw(case, draws, np.random.default_rng(seed))
    low, high = compared(grid, confusion).differences[0].bounds(ALPHA)
    selected, sizes = confusion.total(FP)[0], confusion.total(FP, TN)[0]
    variance = (grid.weights**2 * selected * (sizes - selected) / sizes**3).sum(axis=0)
    return float((high - low).mean() / (2 * 1.959964 * np.sqrt(variance)).mean())


@np.errstate(all="ignore")
def outcomes(case, form, limit, draws=DRAWS, seed=0):
    """The shares that pass and that fail. Coverage is given as full, since it could only hold a pass back."""
    estimate = compared(*draw(case, draws, np.random.default_rng(seed))).form(form)
    metric = "disparate_impact" if form == "min_max_ratio" else "demographic_parity"
    spec = Spec(context_schema=SCHEMA, metrics=[metric], policy=[{"metric": metric, **limit}])
    measurements = [
        blank(case.people, None, 1, metric=metric, value=value, interval=ends)
        for value, *ends in np.array([estimate.value, *estimate.bounds(ALPHA)]).T.tolist()
        if np.isfinite(value)
    ]
    found = [check.outcome for check in run_checks(spec, measurements, Grounds())]
    return found.count("pass") / draws, found.count("fail") / draws


def at_the_limit(case, draws=DRAWS, seed=0):
    """With either group the worse off. Where a gap of 0.1 does not fit, it is half of the room that is left."""
    b = case.rates[:, 1]
    down, up = (0.1 if room >= 0.1 else float(room) / 2 for room in (b.min(), 1 - b.max()))
    moved = {
        "ratio, a lower": (case.with_rates(0.8 * b, b), "min_max_ratio", {"min": 0.8}),
        "ratio, b lower": (case.with_rates(b, 0.8 * b), "min_max_ratio", {"min": 0.8}),
        "gap, a lower": (case.with_rates(b - down, b), "max_pairwise", {"max": down}),
        "gap, b lower": (case.with_rates(b + up, b), "max_pairwise", {"max": up}),
    }
    return {name: outcomes(*setting, draws, seed) for name, setting in moved.items()}


def five_fair_groups_pass(draws=DRAWS, seed=0):
    fair = Scenario(5000, np.full((1, 5), 0.2), np.full((1, 5), 0.4))
    return outcomes(fair, "max_pairwise", {"max": 0.1}, draws, seed)[0]


def show(title, measure, cell="{:.1%}".format):
    """Prints a table with a row for each scenario, and returns all of its figures."""
    rows = {name: measure(case) for name, case in SCENARIOS.items()}
    print(f"\n### {title}\n\n| Scenario | {' | '.join(rows['plain'])} |\n|{' --- |' * (len(rows['plain']) + 1)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(map(cell, row.values()))} |")
    return np.array([list(row.values()) for row in rows.values()])


def main() -> bool:
    print(f"{DRAWS:,} seeded draws for each figure.")
    plain = show(f"Coverage (at least {LEAST_COVERAGE:.0%})", coverages)
    title = f"Passes / fails at the limit (at most {MOST_WRONG:.0%} each)"
    wrong = show(title, at_the_limit, lambda shares: "{:.1%} / {:.1%}".format(*shares))
    show("Coverage with weights of 0.25, 1 and 4 (no target)", lambda case: coverages(case, weights=SAMPLING_WEIGHTS))
    show(
        "Coverage of the difference with weights that depend on the decision (no target)",
        lambda case: {f"the selected weigh {w}": coverage_when_sampled_by_outcome(case, w) for w in (4, 0.25)},
    )
    others = show(f"Coverage of other figures (at least {LEAST_COVERAGE:.0%})", other_coverages)
    show("Coverage for group_benefit (no target)", benefit_coverages)
    widths, power = {name: relative_width(SCENARIOS[name]) for name in NARROW_IN}, five_fair_groups_pass()
    print("\n| Figure | Measured | Target |\n| --- | --- | --- |")
    for name, width in widths.items():
        print(f"| Width over the normal interval's: {name} | {width:.3f} | at most {MOST_WIDTH} |")
    print(f"| Five fair groups of 1,000 pass a limit of 0.1 | {power:.1%} | at least {LEAST_POWER:.0%} |")
    met = [
        min(plain.min(), others.min()) >= LEAST_COVERAGE,
        wrong.max() <= MOST_WRONG,
        max(widths.values()) <= MOST_WIDTH,
    ]
    return bool(all(met) and power >= LEAST_POWER)
