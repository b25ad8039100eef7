"""How many more people would settle a check, found by measuring the same rows repeated."""

import math
from collections.abc import Callable

from evenhand.core.judging.limits import ends, judged_figures, standing
from evenhand.core.measuring.describe import Figure, Measured
from evenhand.core.measuring.metric import Metric
from evenhand.schemas.spec import Rule

# Takes the measurement at a place again, with each person counted so many times.
Repeated = Callable[[int, float], Measured]
# The people to add, as a share of those there are, is a power of this. Checks then share their measurements.
STEP = 1.1
MOST_PEOPLE = 1e12


def more_people(rule: Rule, metric: Metric, figure: Figure, repeated: Repeated, place: int, which: int) -> int | None:
    """`which` is the figure's place among those that the rule judges in the measurement."""

    def settles(rung: int) -> bool:
        larger = judged_figures(rule, repeated(place, 1 + STEP**rung))[which]
        return larger.value is not None and standing(rule, larger.value, larger.interval, metric) != "spans"

    if (guess := _guess(rule, figure)) is None:
        return None
    lowest, highest = (math.ceil(math.log(more / figure.people, STEP)) for more in (1, MOST_PEOPLE))
    rung = _first(settles, min(max(round(math.log(guess, STEP)), lowest), highest), lowest, highest)
    return None if rung is None else _rounded_up(figure.people * STEP**rung)


def _guess(rule: Rule, figure: Figure) -> float | None:
    """Where to start: wide intervals narrow about as 1/√n. A figure on its limit is never settled."""
    assert figure.value is not None
    value, (low, high) = figure.value, ends(figure.interval)
    spanned = [limit for limit in (rule.min, rule.max) if limit is not None and low <= limit <= high]
    if not spanned or not figure.people or any(abs(limit - value) < 1e-6 for limit in spanned):
        return None
    growth = max(((high if limit > value else low) - value) / (limit - value) for limit in spanned)
    return max(growth**2 - 1, 1e-9) if math.isfinite(growth) else 1.0


def _first(holds: Callable[[int], bool], start: int, lowest: int, highest: int) -> int | None:
    """The first rung at which something holds, by doubling steps from a guess and then by halves."""
    below, above, stride, rung = lowest - 1, highest + 1, 1, start
    while above - below > 1:
        if holds(rung):
            above, rung = rung, rung - stride
        else:
            below, rung = rung, rung + stride
        stride *= 2
        if not below < rung < above:
            rung = (below + above) // 2
    return above if above <= highest else None


def _rounded_up(people: float) -> int:
    step = 10 ** max(math.floor(math.log10(people)) - 1, 0)
    return int(math.ceil(people / step) * step)
