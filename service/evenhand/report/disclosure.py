"""Which rates of New York's tables must be withheld, so that nobody's own outcome can be worked out.

Everyone is in one cell of sex by race, where either may be unknown. A published rate fixes a sum of those cells, and a
linear program finds what a reader could deduce about the others (Cox, 1980).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog

from evenhand.core.arrays import Flags, Floats

FEWEST = 3
# In a larger group, a rate of none or all is too important to leave out, so it is given as a bound.
BOUNDED_FROM, BOUND = 20, 0.05


@dataclass(frozen=True)
class Entry:
    """A line of a table. `cells` marks the cells that it adds up."""

    table: int
    cells: Flags
    people: int
    selected: int
    compared: bool

    @property
    def tells(self) -> bool:
        return _tells(self.people, self.selected)

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The bound also holds a rate that is one person short, or its use would itself tell."""
        few = int(self.people * BOUND)
        if self.people < BOUNDED_FROM or 1 < self.selected < self.people - 1:
            return None
        return (0, few) if self.selected <= 1 else (self.people - few, self.people)


def _tells(people: int, selected: int) -> bool:
    return people > 0 and (people < FEWEST or selected in (0, people))


@dataclass(frozen=True)
class Withheld:
    entries: frozenset[int]
    # The tables with no impact ratios, which would give the highest rate away, or bound a withheld one.
    ratios: frozenset[int]


def withhold(entries: Sequence[Entry], people: Floats, selected: Floats) -> Withheld:
    """`people` and `selected` are by cell. Further rates are withheld until nothing is exposed, the smallest first."""
    secrets: list[Floats] = [
        row for row, n, k in zip(np.eye(len(people)), people, selected, strict=True) if _tells(n, k)
    ]
    secrets += [entry.cells * 1.0 for entry in entries if entry.tells]
    hidden = Withheld(frozenset(at for at, entry in enumerate(entries) if entry.tells or entry.bounds), frozenset())
    for secret in secrets:
        while _is_exposed(secret, hidden := _with_benchmarks(hidden, entries), entries, people):
            shown = sorted(set(range(len(entries))) - hidden.entries, key=lambda at: entries[at].people)
            near = [
                at
                for at in shown
                if any((entries[at].cells & other.cells).any() and other.cells @ secret for other in entries)
            ]
            steps = [Withheld(hidden.entries | {at}, hidden.ratios) for at in near or shown]
            steps += [
                Withheld(hidden.entries, hidden.ratios | {table})
                for table in sorted({e.table for e in entries} - hidden.ratios)
            ]
            if not steps:
                break
            enough = (
                step for step in steps if not _is_exposed(secret, _with_benchmarks(step, entries), entries, people)
            )
            hidden = next(enough, steps[0])
    return _with_benchmarks(hidden, entries)


def _highest(entries: Sequence[Entry], table: int) -> float:
    return max(
        (one.selected / one.people for one in entries if one.table == table and one.compared and one.people), default=1
    )


def _with_benchmarks(hidden: Withheld, entries: Sequence[Entry]) -> Withheld:
    own = (entries[at] for at in hidden.entries)
    tops = {
        one.table
        for one in own
        if one.compared and one.people and one.selected / one.people >= _highest(entries, one.table)
    }
    return Withheld(hidden.entries, hidden.ratios | tops)


def _is_exposed(secret: Floats, hidden: Withheld, entries: Sequence[Entry], people: Floats) -> bool:
    ranges = []
    for at, entry in enumerate(entries):
        low, high = (entry.bounds or (0, entry.people)) if at in hidden.entries else (entry.selected, entry.selected)
        if entry.compared and entry.table not in hidden.ratios:
            high = min(high, int(_highest(entries, entry.table) * entry.people + 1e-9))
        ranges.append((low, high))
    sums, (lows, highs) = np.array([entry.cells for entry in entries], float), np.array(ranges).T
    known = {"A_ub": np.vstack([sums, -sums]), "b_ub": np.append(highs, -lows), "bounds": [(0, n) for n in people]}
    least, most = (way * linprog(way * secret, **known).fun for way in (1, -1))
    return bool(most - least < 1 - 1e-6)
