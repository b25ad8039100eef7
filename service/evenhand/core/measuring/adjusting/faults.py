"""What the cross-products of a regression show to be wrong with its controls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.measuring.adjusting.design import Design
from evenhand.core.statistics.regression import Inverse, invert

# Time grows with the square of the terms, and with the groups, since each has a model of its own for its overlap.
MOST_TERMS = 1000
MOST_GROUPS = 50
FEWEST_PEOPLE_FOR_A_TERM = 3
# One control that explains this share of an amount's variance is that amount. So are several that leave next to none.
SAME_AS_THE_AMOUNT = 0.995
NOTHING_LEFT = 1e-9


class UnfitError(Exception):
    def __init__(self, why: str, columns: list[str]) -> None:
        self.why, self.columns = why, columns


@dataclass(frozen=True)
class Products:
    """`matrix` holds the weighted cross-products of the terms, the outcome, and the outcome on its other scale."""

    design: Design
    matrix: Floats
    people: float
    squares: float

    @staticmethod
    def require_room(design: Design, people: float) -> None:
        if design.groups > MOST_GROUPS:
            raise UnfitError("too_many_groups", [])
        if design.terms > min(MOST_TERMS, people / FEWEST_PEOPLE_FOR_A_TERM):
            widest = max(design.controls, key=lambda one: one.terms)
            if widest.terms > max(design.terms / 4, 2):
                raise UnfitError("too_many_levels", [widest.column])
            raise UnfitError("too_many_controls", [])

    @cached_property
    def mass(self) -> Floats:
        return np.asarray(self.matrix[: self.design.groups, : self.design.groups].sum(axis=0))

    @cached_property
    def group_means(self) -> Floats:
        """[term, group]."""
        return self.matrix[:-2, : self.design.groups] / self.mass

    @cached_property
    def raw(self) -> Floats:
        return np.asarray(self.matrix[-2, : self.design.groups] / self.mass)

    @cached_property
    def inverse(self) -> Inverse:
        return invert(self.matrix[:-2, :-2])

    @property
    def small_sample(self) -> float:
        return self.people / (self.people - self.inverse.rank)

    @cached_property
    def centred(self) -> Floats:
        """The same about the means. A term that is the same for everyone is exactly 0."""
        totals = self.matrix[: self.design.groups].sum(axis=0)
        centred = self.matrix - np.outer(totals, totals) / self.mass.sum()
        varies = np.diag(centred) > 1e-11 * np.diag(self.matrix)
        return np.asarray(centred * np.outer(varies, varies))

    def explained(self, span: slice, targets: slice) -> Floats:
        """The share of each target's variance that these terms explain."""
        cross = self.centred[span, targets]
        shares = np.einsum("ij,ij->j", invert(self.centred[span, span]).matrix @ cross, cross)
        return np.asarray(np.nan_to_num(shares / np.diag(self.centred)[targets]))

    def groups_are_told_apart(self) -> bool:
        """False where some controls together are a set of groups."""
        null = self.inverse.null[: self.design.groups] / np.sqrt(self.mass / self.mass.sum())[:, None]
        return bool(np.ptp(null, axis=0).max(initial=0) < 1e-4)


def ties_to_groups(products: Products) -> dict[str, float]:
    """Each control's strongest correlation with being in one group, less what its number of terms gives by chance."""
    design, ties = products.design, {}
    for one, span in zip(design.controls, design.spans, strict=True):
        unexplained = 1 - products.explained(span, slice(design.groups)).max()
        ties[one.column] = float(
            np.sqrt(np.clip(1 - unexplained * (products.people - 1) / (products.people - 1 - one.terms), 0, 1))
        )
    return ties


def check_controls(products: Products, is_rate: bool) -> None:
    design, outcomes = products.design, slice(-2, None)
    columns, every = [one.column for one in design.controls], slice(design.groups, design.terms)
    alone = [products.explained(span, outcomes).max() for span in design.spans]
    if max(alone) > (1 - NOTHING_LEFT if is_rate else SAME_AS_THE_AMOUNT):
        raise UnfitError("control_is_outcome", [columns[int(np.argmax(alone))]])
    if products.explained(every, outcomes).max() > 1 - NOTHING_LEFT:
        raise UnfitError("control_is_outcome", columns)
    # Indicators of missing values often coincide, and rare categories may. Only a control that adds nothing is a fault.
    real = np.diag(products.centred) > 0
    real[[span.stop - 1 for one, span in zip(design.controls, design.spans, strict=True) if one.has_missing]] = False
    real[: design.groups] = real[outcomes] = False
    null, redundant = invert(products.centred * np.outer(real, real)).null, []
    for column, span in zip(columns, design.spans, strict=True):
        terms = np.flatnonzero(real[span]) + span.start
        if len(terms) and np.linalg.matrix_rank(null[terms], 1e-4) == len(terms):
            redundant.append(column)
    if redundant:
        raise UnfitError("collinear_controls", redundant)
