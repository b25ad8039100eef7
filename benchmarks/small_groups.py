"""How often a fair model fails where a group is small: exactly, by summing over every table that could be drawn.

A fail is taken in its strictest sense, as an interval of the gap or of the ratio that excludes equality.
"""

import numpy as np
from scipy.stats import binom, fisher_exact

from benchmarks.coverage import compared, grid_of
from evenhand.core.statistics.confusion import FP, TN, Confusion

SMALL = range(1, 31)
OTHERS = {"1 to 30": SMALL, "45, 60, 100 or 300": (45, 60, 100, 300), "1,000 or 10,000": (1000, 10_000)}
RATES = np.linspace(0.01, 0.9, 891)
# The second is as strict as a monitor's level, or as one of many comparisons.
LEVELS = (0.05, 0.001)
# Each group's size and true rate.
UNFAIR = [(10, 0.3, 1000, 0.7), (20, 0.3, 100, 0.6), (8, 0.2, 8, 0.8), (20, 0.3, 20, 0.7)]


@np.errstate(all="ignore")
def failing_tables(size, other, alpha):
    """Indexed by the number selected in each of the two groups."""
    selected = np.indices((size + 1, other + 1), float).reshape(1, 2, -1)
    confusion = Confusion({FP: selected, TN: np.array([[size], [other]]) - selected})
    comparison = compared(grid_of(1, 2, confusion), confusion)
    gap, ratio = comparison.form("max_pairwise").bounds(alpha), comparison.form("min_max_ratio").bounds(alpha)
    return ((gap[0] > 0) | (ratio[1] < 1)).reshape(size + 1, other + 1)


def chances(size, rates):
    return binom.pmf(np.arange(size + 1)[:, None], size, rates)


def most_false_fails(others, alpha, sizes=SMALL, rates=RATES):
    """The highest chance of a fail over all the sizes and rates."""
    most = 0.0
    for other in others:
        of_other = chances(other, rates)
        for size in sizes:
            most = max(most, (failing_tables(size, other, alpha) @ of_other * chances(size, rates)).sum(axis=0).max())
    return float(most)


def power(size, rate, other, other_rate):
    """The chance of a fail, and that of Fisher's exact test at the same level."""
    likelihood = chances(size, rate) * chances(other, other_rate).T
    fishers = sum(
        likelihood[a, b]
        for a, b in np.argwhere(likelihood > 1e-6)
        if fisher_exact([[a, size - a], [b, other - b]]).pvalue < LEVELS[0]
    )
    return float(likelihood[failing_tables(size, other, LEVELS[0])].sum()), float(fishers)


def main() -> bool:
    print("The most that a fair model fails, with a group of 1 to 30 and a rate of 0.01 to 0.9.\n")
    print(f"| The other group | {' | '.join(f'At most {alpha:.1%}' for alpha in LEVELS)} |\n| --- | --- | --- |")
    held = True
    for name, others in OTHERS.items():
        shares = np.array([most_false_fails(others, alpha) for alpha in LEVELS])
        print(f"| {name} | {' | '.join(f'{share:.2%}' for share in shares)} |")
        held &= bool((shares <= LEVELS).all())
    print("\n| An unfair model | Fails | By Fisher's exact test |\n| --- | --- | --- |")
    for case in UNFAIR:
        print("| {:,} people at {}, and {:,} at {} | {:.1%} | {:.1%} |".format(*case, *power(*case)))
    return held
