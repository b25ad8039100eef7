"""Decisions against labels, for every cell and threshold. One decision is a sweep of one threshold."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.tables import MOST_PEOPLE, tally_by

TP, FP, FN, TN = "true_positives", "false_positives", "false_negatives", "true_negatives"


@dataclass(frozen=True)
class Levels:
    """For each row of a table: its cell, and at how many thresholds its decision and its label are positive."""

    cell: Ints
    decision: Ints
    label: Ints | None
    tally: Floats


@dataclass(frozen=True)
class Confusion:
    """Tallies of [cell, threshold]. With no label, everyone counts as an actual negative."""

    parts: dict[str, Floats]
    # The same for each part of a grid whose cells are split.
    split: "Confusion | None" = None

    def total(self, *names: str) -> Floats:
        present = [self.parts[name] for name in names if name in self.parts]
        return sum(present[1:], present[0]) if present else np.zeros_like(next(iter(self.parts.values())))

    def flipped(self) -> Self:
        """With the other outcome as the positive one. Without a label, that label stays negative."""
        other = {TP: TN, FP: FN, FN: FP, TN: TP} if TP in self.parts else {FP: TN, TN: FP}
        return type(self)(
            {other[name]: tally for name, tally in self.parts.items()}, self.split and self.split.flipped()
        )

    def side_by_side(self, copies: int) -> Self:
        """From cells numbered copy by copy, to the copies laid along the threshold axis."""

        def lay(tally: Floats) -> Floats:
            layers, cells, thresholds = tally.shape
            split = tally.reshape(layers, copies, cells // copies, thresholds)
            return split.transpose(0, 2, 1, 3).reshape(layers, cells // copies, copies * thresholds)

        return type(self)({name: lay(tally) for name, tally in self.parts.items()})


def confuse(levels: Levels, cells: int, block: range) -> Confusion:
    sums = _Sums(levels.cell, levels.tally, cells, len(block))
    decision = np.clip(levels.decision - block.start, 0, len(block))
    if levels.label is None:
        return Confusion({FP: sums.positive(decision), TN: sums.negative(decision)})
    label = np.clip(levels.label - block.start, 0, len(block))
    both = sums.positive(np.minimum(decision, label))
    if levels.tally.sum() <= MOST_PEOPLE and (levels.tally == np.floor(levels.tally)).all():
        # Whole numbers subtract exactly, and that is twice as quick.
        decided, missed = sums.positive(decision), sums.positive(label) - both
        everyone = tally_by(levels.cell, levels.tally, cells)[..., None]
        return Confusion({TP: both, FP: decided - both, FN: missed, TN: everyone - decided - missed})
    return Confusion(
        {
            TP: both,
            FP: sums.between(label, decision),
            FN: sums.between(decision, label),
            TN: sums.negative(np.maximum(decision, label)),
        }
    )


@dataclass(frozen=True)
class _Sums:
    """Tallies by cell and threshold. Subtraction is avoided: it loses light weights beside heavy ones."""

    cell: Ints
    tally: Floats
    cells: int
    thresholds: int

    def positive(self, level: Ints) -> Floats:
        return np.ascontiguousarray(self._by_level(level)[..., :0:-1].cumsum(axis=-1)[..., ::-1])

    def negative(self, level: Ints) -> Floats:
        return self._by_level(level)[..., :-1].cumsum(axis=-1)

    def between(self, low: Ints, high: Ints) -> Floats:
        """Those who are positive by `high` and negative by `low`."""
        from_first, to_last = low == 0, (low > 0) & (high == self.thresholds)
        total = self._of(from_first).positive(high[from_first])
        if to_last.any():
            total += self._of(to_last).negative(low[to_last])
        if (inner := (low < high) & ~from_first & ~to_last).any():
            # A layer that counts the rows tells exactly where there is nobody, and so where only crumbs are left.
            rows = self._of(inner)
            counted = replace(rows, tally=np.vstack([np.ones(len(rows.cell)), rows.tally]))
            left = counted.positive(high[inner]) - counted.positive(low[inner])
            total += np.where(left[0] > 0, np.maximum(left[1:], 0), 0)
        return total

    def _of(self, rows: Flags) -> Self:
        return replace(self, cell=self.cell[rows], tally=self.tally[:, rows])

    def _by_level(self, level: Ints) -> Floats:
        width = self.thresholds + 1
        tallies = tally_by(self.cell * width + level, self.tally, self.cells * width)
        return tallies.reshape(len(self.tally), self.cells, width)
