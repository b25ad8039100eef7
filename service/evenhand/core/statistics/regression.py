"""Least squares and logistic regression over rows that are read in blocks, so that memory does not grow with them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evenhand.core.arrays import Floats, Ints

# A direction whose eigenvalue is under this share of the largest is taken to be a collinearity.
SINGULAR_BELOW = 1e-11
MOST_STEPS = 60


class Block(NamedTuple):
    """`x` is [term, row]. Its first terms are one indicator for each group, and there is no constant."""

    x: Floats
    y: Floats
    group: Ints
    # The sum of the weights of each row's people, and of their squares.
    weight: Floats
    squares: Floats
    unit: Ints


Blocks = Callable[[], Iterable[Block]]


class Inverse(NamedTuple):
    matrix: Floats
    rank: int
    # The combinations of terms that are 0 for everyone, as columns, with each term scaled to length 1.
    null: Floats


def gram(x: Floats, weights: Floats) -> Floats:
    """The weighted cross-products of the terms, written so that BLAS computes only one triangle."""
    scaled = x * np.sqrt(weights)
    return scaled @ scaled.T


def invert(matrix: Floats) -> Inverse:
    """The pseudo-inverse. Terms are scaled first, so that their units do not decide what is collinear."""
    scale = np.sqrt(np.diag(matrix))
    scale = np.where(scale > 0, scale, 1)
    values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    kept = values > SINGULAR_BELOW * values.max(initial=0)
    root = vectors[:, kept] / np.sqrt(values[kept]) / scale[:, None]
    return Inverse(root @ root.T, int(kept.sum()), vectors[:, ~kept])


@dataclass
class Logit:
    """A logistic model on its way to the maximum of its likelihood."""

    target: Callable[[Block], Floats]
    coefficients: Floats
    # The last change to the coefficients. Under separation it never shrinks.
    step: Floats
    # It is done once a step would gain less log-likelihood than this.
    tolerance: float
    design: Callable[[Block], Floats] = lambda block: block.x
    converged: bool = False
    likelihood: float = -np.inf


def fit_logits(models: Sequence[Logit], blocks: Blocks, most_steps: int = MOST_STEPS) -> None:
    """Newton's method for all the models at once, so that they share each pass over the rows."""
    for model in models:
        model.converged, model.likelihood = False, -np.inf
    for _ in range(most_steps):
        if not (moving := [model for model in models if not model.converged]):
            return
        sums: list[list[Floats]] = [[np.zeros(())] * 3 for _ in moving]
        for block in blocks():
            for model, totals in zip(moving, sums, strict=True):
                totals[:] = [total + part for total, part in zip(totals, _derivatives(model, block), strict=True)]
        for model, (likelihood, gradient, hessian) in zip(moving, sums, strict=True):
            if likelihood < model.likelihood - 1e-9 * abs(model.likelihood):
                model.step = model.step / 2  # The last step overshot.
                model.coefficients = model.coefficients - model.step
                continue
            model.step, model.likelihood = invert(hessian).matrix @ gradient, float(likelihood)
            model.coefficients = model.coefficients + model.step
            model.converged = bool(gradient @ model.step < max(model.tolerance, 1e-15 * abs(model.likelihood)))


def _derivatives(model: Logit, block: Block) -> tuple[Floats, Floats, Floats]:
    x, y = model.design(block), model.target(block)
    fitted = expit(model.coefficients @ x)
    residual = y - fitted
    likelihood = block.weight @ np.log(np.maximum(1 - np.abs(residual), 1e-300))
    return likelihood, x @ (block.weight * residual), gram(x, block.weight * fitted * (1 - fitted))
