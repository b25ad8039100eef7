"""Names for arrays, small helpers for them, and the way from arrays to JSON."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Json = dict[str, Any]
T = TypeVar("T")

# Figures this close to a limit count as equal to it: (12/20)/(15/20) is 0.8, whatever floats say.
EQUAL_WITHIN = 1e-12
# For fewer than this, a loop in Python is quicker than a call of numpy.
FEW_FIGURES = 64


def within(value: float, low: float | None, high: float | None) -> bool:
    return (low is None or value >= low - EQUAL_WITHIN) and (high is None or value <= high + EQUAL_WITHIN)


def figure(value: Any) -> float | None:
    """A number for JSON: null if it is not finite, and never −0."""
    return float(value) + 0.0 if math.isfinite(value) else None


def series(values: Floats) -> list[float | None]:
    listed: list[float | None] = (values + 0.0).tolist()
    if len(listed) < FEW_FIGURES:
        return [value if math.isfinite(value) else None for value in listed]  # type: ignore[arg-type]
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        listed[index] = None
    return listed


def zero_where_undefined(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0.0, values)


def highest(values: Floats) -> Floats:
    """The maximum along the first axis, passing over what is undefined."""
    return np.asarray(np.fmax.reduce(values, axis=0, initial=np.nan))


def lowest(values: Floats) -> Floats:
    return np.asarray(np.fmin.reduce(values, axis=0, initial=np.nan))


def once(make: Callable[[], T]) -> Callable[[], T]:
    """As `functools.cache`, which takes longer to set up than a small array does to compute."""
    made: list[T] = []

    def remembered() -> T:
        if not made:
            made.append(make())
        return made[0]

    return remembered
