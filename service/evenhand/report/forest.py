"""A forest plot: figures with their intervals on one scale. It is a table, so names wrap and pages break."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evenhand.core.wording.phrases import Interval

MOST_STEPS = 5
# A wider interval runs off the edge, with an arrow, rather than squeeze every other figure.
FURTHEST_END = 3.0


@dataclass(frozen=True)
class Mark:
    label: str
    value: float | None
    interval: Interval = None
    # Which symbol it has: 0 for the overall figure, then one for each context.
    style: int = 0
    limits: Sequence[float] = ()
    beside: str = ""
    instead: str = "no figure"


@dataclass(frozen=True)
class Block:
    label: str
    marks: list[Mark]
    note: str = ""


@dataclass
class Forest:
    blocks: list[Block]
    parity: float | None
    caption: str = ""
    heads: tuple[str, str, str] = ("Group", "Figure", "")
    as_percent: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        return [mark for block in self.blocks for mark in block.marks]

    @cached_property
    def ticks(self) -> list[float]:
        shown = [mark.value for mark in self.marks if mark.value is not None]
        shown += [limit for mark in self.marks for limit in mark.limits]
        shown += [] if self.parity is None else [self.parity]
        reach = max([FURTHEST_END, *(abs(value) * 2 for value in shown if value)])
        ends = [end for mark in self.marks for end in mark.interval or () if end is not None]
        every = [max(-reach, min(end, reach)) for end in (*shown, *ends) if end is not None]
        return round_ticks(min(every, default=0), max(every, default=1))

    def tick_label(self, tick: float) -> str:
        return (f"{tick * 100:g}%" if self.as_percent else f"{tick:g}").replace("-", "−")

    def at(self, value: float) -> str:
        low, high = self.ticks[0], self.ticks[-1]
        return f"{max(0, min((value - low) / (high - low), 1)):.1%}"

    def ends(self, mark: Mark) -> list[tuple[str, bool]]:
        """Where each end of the interval is drawn, and whether it goes on beyond that."""
        low, high = mark.interval or (None, None)
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        return [(self.at(low), low < self.ticks[0] - 1e-9), (self.at(high), high > self.ticks[-1] + 1e-9)]


def round_ticks(low: float, high: float) -> list[float]:
    low, high = max(low, -1e300), min(high, 1e300)
    high = max(high, low + max(0.01, abs(low) * 0.01))
    unit = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
    for step in (unit * factor for factor in (1, 2, 2.5, 5, 10, 20)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first <= MOST_STEPS:
            break
    return [round(place * step, 12) for place in range(first, last + 1)]
