"""The Lipschitz condition: similar people should get similar scores."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import scipy
from pydantic import Field, model_validator

from evenhand.core.arrays import EQUAL_WITHIN, Floats, Ints
from evenhand.core.counting.fields import Fields
from evenhand.core.counting.summaries import Rows
from evenhand.core.measuring.breakdown import ROW
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.points import distance_features, points, require_distances, rows_by_stratum, sample_note
from evenhand.core.measuring.scores import scaled_score
from evenhand.core.measuring.stratified import across_strata, plain
from evenhand.core.tables import people, squares, weight
from evenhand.schemas.base import Input
from evenhand.schemas.spec import Spec

# All pairs of this many rows are compared. Within a context, the same number of pairs is shared among the strata.
EXACT_ROWS = 10_000
BLOCK_PAIRS = 2**19


class Options(Input):
    constant: float = Field(
        default=1.0, gt=0, le=1e100, description="The most that a score may differ for each unit of distance."
    )
    radius: float | None = Field(default=None, ge=0, description="For `close_violations`: how near counts as close.")
    delta: float | None = Field(default=None, ge=0, description="For `close_violations`: how far scores may differ.")

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.radius is None) != (self.delta is None):
            raise ValueError("`radius` and `delta` go together")
        return self


class _Found(NamedTuple):
    violating: float
    max_ratio: float
    close_violations: float
    equal_features: float


def _need(spec: Spec) -> Fields:
    return scaled_score(spec.context_schema), *distance_features(spec.context_schema)


def measure(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.rows(*_need(asked.spec))
    strata = _within_budget(list(rows_by_stratum(grid)), np.random.default_rng(asked.spec.seed))
    work, done, found = sum(len(rows) ** 2 for rows in strata), 0, []
    for rows in strata:
        own = len(rows) ** 2
        found.append(
            _compare(
                points(asked.breakdown, grid.table[ROW][rows]),
                grid.table[scaled_score(asked.schema)][rows],
                grid.table.tally[:, rows],
                asked.options,
                lambda share: asked.progress((done + share * own) / work),  # noqa: B023
            )
        )
        done += own
    violating, max_ratio, close, equal = np.array(found).reshape(-1, len(_Found._fields)).T
    forms = {"max_ratio": plain(max_ratio), "close_violations": plain(close)}
    measurement = asked.describe(across_strata(grid, plain(violating), forms=forms, why_no_value="no_pairs"), grid)
    measurement.sample = sample_note(sum(map(len, strata)), len(grid.table), asked.spec.seed)
    measurement.equal_features_unequal_scores = float(equal.sum())
    return measurement


def _within_budget(strata: list[Ints], generator: np.random.Generator) -> list[Ints]:
    """Only the largest strata are sampled, each down to the same size."""
    sizes = np.sort([len(rows) for rows in strata]).astype(float)
    below = np.append(0, (sizes**2).cumsum())[:-1]
    caps = np.sqrt(np.maximum(EXACT_ROWS**2 - below, 0) / np.arange(len(sizes), 0, -1))
    cap = max(int(next(iter(caps[caps < sizes]), EXACT_ROWS)), 2)
    return [rows if len(rows) <= cap else np.sort(generator.choice(rows, cap, replace=False)) for rows in strata]


def _compare(
    matrix: Floats, scores: Floats, tally: Floats, options: Options, progress: Callable[[float], None]
) -> _Found:
    """Each pair weighs the product of its rows' weights. People who share a row are pairs too, at distance 0."""
    mass, persons = weight(tally), people(tally)
    pairs = close = float((mass**2 - squares(tally))[persons > 1].sum() / 2)
    violating = close_violating = equal = 0.0
    max_ratio, step = np.nan, max(BLOCK_PAIRS // len(matrix), 1)
    for start in range(0, len(matrix), step):
        block, later = slice(start, start + step), slice(start, None)
        distance, gap = (
            scipy.spatial.distance.cdist(matrix[block], matrix[later]),
            np.abs(scores[block, None] - scores[later]),
        )
        is_pair = np.arange(len(distance))[:, None] < np.arange(distance.shape[1])
        pairs += float(mass[block] @ is_pair @ mass[later])
        violating += mass[block] @ (is_pair & (gap > options.constant * distance + EQUAL_WITHIN)) @ mass[later]
        equal += persons[block] @ (is_pair & (distance == 0) & (gap > EQUAL_WITHIN)) @ persons[later]
        if (apart := distance > 0).any():
            max_ratio = float(np.fmax(max_ratio, np.max(gap / distance, where=apart, initial=0)))
        if options.radius is not None and options.delta is not None:
            near = is_pair & (distance <= options.radius + EQUAL_WITHIN)
            close += mass[block] @ near @ mass[later]
            close_violating += mass[block] @ (near & (gap > options.delta + EQUAL_WITHIN)) @ mass[later]
        progress(1 - (1 - start / len(matrix)) ** 2)
    close_share = close_violating / close if close and options.radius is not None else np.nan
    return _Found(violating / pairs if pairs else np.nan, max_ratio, close_share, equal)


METRICS = [
    Metric(
        id="lipschitz",
        title="Lipschitz condition",
        formula="The share of pairs with |s − s'| / distance above `constant`. `close_violations` is, of the pairs "
        "within `radius`, the share whose scores differ by more than `delta`.",
        reading="0 means that no two people's scores differ by more than their features allow. Equal features with "
        "unequal scores violate it; they are counted in `equal_features_unequal_scores`, and left out of `max_ratio`. "
        f"It is exact up to {EXACT_ROWS:,} rows, and then rests on a seeded `sample`.",
        misleads="The distance weighs every feature alike, which is rarely what similar means for the task. Most pairs "
        "are far apart, so the share is small even for an erratic model. A sample can miss the largest ratio.",
        source="Bian, on individual fairness",
        family="individual",
        bounded=False,
        inputs=("score", "features"),
        options=Options,
        validate=require_distances,
        needs=lambda spec, _: [Rows(_need(spec))],
        measure=measure,
        with_interval=(),
        scopes=("batch",),
        forms=("max_ratio", "close_violations"),
        forms_need={"close_violations": "radius"},
        per_class=False,
    )
]
