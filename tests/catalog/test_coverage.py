"""The intervals of the measures beyond the rates hold the truth, and are not needlessly wide."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from tests.catalog.people import spec_for
from tests.core.harness import run

DRAWS = 60
METRICS = [
    "score_parity",
    "calibration",
    "auc_parity",
    {"id": "bounded_group_loss", "loss": "squared"},
    "gamma_subgroup_fairness",
    "multiaccuracy",
    "differential_fairness",
    "discriminative_risk",
    "proxy_discrimination",
    "counterfactual_fairness",
    "minimax_fairness",
    "strategic_minimax_fairness",
]


def measurements(seed, size, unfairness):
    generator = np.random.default_rng(seed)
    group = generator.choice(list("ab"), size, p=[0.8, 0.2])
    score = generator.beta(2, 3 + unfairness * (group == "b"))
    label = generator.random(size) < np.where(group == "b", score ** (1 + unfairness / 4), score)
    decisions = {
        name: generator.random(size) < score + shift * unfairness for name, shift in (("h", 0), ("h2", 0.05), ("h3", 0))
    }
    spec = spec_for(*METRICS, protected=[{"column": "g"}], contexts=[], features=[])
    return run(spec, {"g": group, "s": score, "y": label} | decisions)["measurements"]


def truths(unfairness):
    """Each metric's formula, integrated over what `measurements` draws from. Arrays are [group, score]."""
    s, shares = (np.arange(20_000) + 0.5) / 20_000, np.array([0.8, 0.2])
    density = np.array([stats.beta.pdf(s, 2, 3), stats.beta.pdf(s, 2, 3 + unfairness)]) / len(s)
    y, h2 = np.array([s, s ** (1 + unfairness / 4)]), np.minimum(s + 0.05 * unfairness, 1)

    def mean(values):
        return (density * values).sum(axis=1)

    below, positives, negatives = density.cumsum(axis=1), density * y, density * (1 - y)
    auc = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1) / (mean(y) * mean(1 - y))
    innocent, false_alarms, rates = shares * mean(1 - y), mean(s * (1 - y)) / mean(1 - y), mean(s)
    gamed = s + np.array([[0.1], [0.03]]) >= 0.5
    return [
        np.abs(below - shares @ below).max(),
        mean(s - y).max(),  # No score is below its true rate, so the bins' errors add up.
        np.ptp(auc),
        mean(y * (1 - s) ** 2 + (1 - y) * s**2).max(),
        (innocent * np.abs(false_alarms - innocent @ false_alarms / innocent.sum())).max(),
        (shares * mean(s - y)).sum(),
        max(np.ptp(np.log(rates)), np.ptp(np.log(1 - rates))),
        shares @ mean(s * (1 - h2) + (1 - s) * h2),
        shares @ mean(h2 - s),
        shares @ mean(1 - s * s * h2 - (1 - s) ** 2 * (1 - h2)),
        mean(s * (1 - y) + (1 - s) * y).max(),
        mean(np.where(gamed, 1 - y, y)).max(),
    ]


@cache
def draws(unfairness):
    return truths(unfairness), [measurements(seed, 250, unfairness) for seed in range(1, DRAWS + 1)]


@pytest.mark.parametrize("unfairness", [0, 2])
@pytest.mark.parametrize("place", range(len(METRICS)), ids=[str(metric) for metric in METRICS])
def test_the_interval_covers_and_is_no_wider_than_the_figure_varies(place, unfairness):
    truth, drawn = draws(unfairness)
    values = [found[place]["value"] for found in drawn]
    low, high = np.array([found[place]["interval"] for found in drawn], float).T
    # At a true coverage of 95%, fewer than 52 of 60 has a chance of 0.3%.
    assert ((low <= truth[place] + 1e-9) & ~(high < truth[place])).sum() >= 52
    # A normal interval is four deviations wide. That of a largest gap must also clear the figure's bias.
    assert np.median(high - low) <= 8 * np.sqrt(np.mean((np.array(values) - truth[place]) ** 2))


@pytest.mark.parametrize("kept", [(0.1, 1), (1, 0.1)], ids=["few positives kept", "few negatives kept"])
def test_the_measures_of_scores_are_covered_in_a_sample_drawn_by_label(kept):
    metrics = ["calibration", "multiaccuracy", {"id": "bounded_group_loss", "loss": "squared"}]
    spec = spec_for(*metrics, protected=[{"column": "g"}], contexts=[], features=[], decision=None, weight="w")
    # The scores are calibrated and follow Beta(1, 9), so the squared loss is E[s(1 − s)] = 9/(10·11).
    truths, covered = np.array([0, 0, 9 / 110]), np.zeros(3)
    for seed in range(30):
        generator = np.random.default_rng(seed)
        score = generator.beta(1, 9, 3000)
        label = generator.random(3000) < score
        chance = np.where(label, *kept)
        columns = {"g": np.arange(3000) % 2, "s": score, "y": label, "w": 1 / chance}
        drawn = generator.random(3000) < chance
        found = run(spec, {name: column[drawn] for name, column in columns.items()})["measurements"]
        low, high = np.array([measurement["interval"] for measurement in found]).T
        covered += (low <= truths) & (truths <= high)
    # At a true coverage of 95%, fewer than 25 of 30 has a chance of 0.3%.
    assert covered.min() >= 25
