"""The tests of two groups' selections that courts use: Fisher's, Mantel and Haenszel's, and Breslow and Day's."""

import numpy as np
from scipy.special import chdtrc, ndtr

from evenhand.core.arrays import Floats

# The exact test is given up where the sum over strata can take more values than this, as its cost is their square.
MOST_EXACT_VALUES = 30_000
MOST_VALUES_IN_ONE_TABLE = 2_000_000
# Beyond this many deviations from its mean, and as many people, a count's chance is too small for a double.
REACH = 40


def shortfall(selected: Floats, sizes: Floats) -> float:
    """Both arguments are [group, stratum], for two groups. It is the first group's expected less actual selections."""
    return float((sizes[0] * selected.sum(axis=0) / sizes.sum(axis=0) - selected[0]).sum())


def _variances(selected: Floats, sizes: Floats) -> Floats:
    everyone, chosen = sizes.sum(axis=0), selected.sum(axis=0)
    return np.asarray(sizes.prod(axis=0) * chosen * (everyone - chosen) / everyone**2 / np.maximum(everyone - 1, 1))


def mantel_haenszel(selected: Floats, sizes: Floats, design_effect: float) -> tuple[float, float]:
    """z and its two-sided p, with no continuity correction."""
    z = -shortfall(selected, sizes) / np.sqrt(_variances(selected, sizes).sum() * design_effect)
    return float(z), float(2 * ndtr(-abs(z))) if np.isfinite(z) else np.nan


def odds_ratio(selected: Floats, sizes: Floats) -> float:
    above, below = (selected * (sizes - selected)[::-1] / sizes.sum(axis=0)).sum(axis=1)
    return float(above / below)


def breslow_day_p(selected: Floats, sizes: Floats) -> float:
    """Whether the odds ratio is the same in every stratum, without Tarone's correction."""
    common, telling = odds_ratio(selected, sizes), _variances(selected, sizes) > 0
    if telling.sum() < 2 or not 0 < common < np.inf:
        return np.nan
    (first, second), chosen = sizes[:, telling], selected[:, telling].sum(axis=0)
    # The count that gives the common odds ratio is a quadratic's root, written so that it holds at a ratio of 1 too.
    middle, product = common * (first + chosen) + second - chosen, common * first * chosen
    expected = 2 * product / (middle + np.sqrt(middle**2 - 4 * (common - 1) * product))
    cells = np.array([expected, first - expected, chosen - expected, second - chosen + expected])
    return float(chdtrc(telling.sum() - 1, ((selected[0, telling] - expected) ** 2 * (1 / cells).sum(axis=0)).sum()))


def exact_p(selected: Floats, sizes: Floats) -> float:
    """The chance, given every stratum's margins, of a total that is no likelier than the one seen."""
    chosen = selected.sum(axis=0)
    mean, reach = sizes[0] * chosen / sizes.sum(axis=0), REACH * (np.sqrt(_variances(selected, sizes)) + 4)
    lows = np.maximum(np.maximum(chosen - sizes[1], 0), np.floor(mean - reach))
    highs = np.minimum(np.minimum(chosen, sizes[0]), np.ceil(mean + reach))
    if (highs - lows).sum() > (MOST_EXACT_VALUES if len(chosen) > 1 else MOST_VALUES_IN_ONE_TABLE):
        return np.nan
    chances = np.ones(1)
    for at in np.flatnonzero(highs > lows):
        counts, (first, second) = np.arange(lows[at], highs[at]), sizes[:, at]
        steps = np.log((first - counts) * (chosen[at] - counts) / (counts + 1) / (second - chosen[at] + counts + 1))
        logs = np.append(0, steps.cumsum())
        own = np.exp(logs - logs.max())
        chances = np.convolve(chances, own / own.sum())
    place = int(selected[0].sum() - lows.sum())
    seen = chances[place] if 0 <= place < len(chances) else 0
    return min(float(chances[chances <= seen * (1 + 1e-7)].sum()), 1.0)
