"""Indices of inequality over the benefit b = h − y + 1 (Bian, Eq. 8 and 9)."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import xlogy

from evenhand.core.arrays import Floats
from evenhand.core.counting.fields import outcome_fields
from evenhand.core.counting.summaries import Tally
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.quantities import Quantity
from evenhand.core.measuring.stratified import across_strata, plain, tally_of, where_groups_meet
from evenhand.core.tables import weight
from evenhand.schemas.base import Input

MEAN_BENEFIT = Quantity(
    title="Mean benefit",
    plainly="1, plus the share wrongly favoured, minus the share wrongly refused",
    better="favourable",
    unit="number",
)
BENEFITS = {"worse_than_label": 0, "as_label": 1, "better_than_label": 2}


class Options(Input):
    alpha: float = Field(
        default=2.0, gt=0, le=20, description="Higher gives more weight to those who gain. 1 is Theil."
    )


def _term(relative: Floats, alpha: float) -> Floats:
    if abs(alpha - 1) < 1e-7:
        return np.asarray(xlogy(relative, relative))
    return np.asarray((relative**alpha - 1) / (alpha * (alpha - 1)))


def measure(asked: ToMeasure) -> Measured:
    alpha = getattr(asked.options, "alpha", 1.0)
    grid = asked.breakdown.grid(*(fields := outcome_fields(asked.schema, asked.metric.inputs)))
    decision, label = ((grid.table[field] == asked.positive) * 1 for field in fields)
    benefit = 1 + (label - decision if asked.flipped else decision - label)
    counts = {name: tally_of(grid, benefit == level) for name, level in BENEFITS.items()}
    mass, masses = grid.mass[:, None], [weight(tally) for tally in counts.values()]
    gained = masses[1] + 2 * masses[2]
    average = (grid.by_stratum(gained) / grid.by_stratum(mass))[grid.stratum]
    if asked.breakdown.attributes:
        # The between-group part: everyone is given their group's mean benefit.
        terms = mass * _term(gained / mass / average, alpha)
    else:
        terms = np.sum([part * _term(level / average, alpha) for level, part in enumerate(masses)], axis=0)
    strata = plain(np.maximum(grid.by_stratum(terms) / grid.by_stratum(mass), 0))
    cells = plain(gained / mass) if asked.breakdown.attributes else None
    strata = where_groups_meet(strata, grid) if cells else strata
    why = "no_comparison" if gained.any() else "zero_rate"
    return asked.describe(across_strata(grid, strata, cells, counts=counts, why_no_value=why), grid)


def _entry(**entry: Any) -> Metric:
    return Metric(
        reading="0 means that everyone gains alike. With no attributes it is over individuals; for an attribute it is "
        "the between-group part, and each group's value is its mean benefit.",
        misleads="It mostly measures the error rate, and the between-group part is tiny even where gaps are large.",
        family="individual",
        bounded=False,
        inputs=("decision", "label"),
        needs=lambda spec, _: [Tally(outcome_fields(spec.context_schema, ("decision", "label")))],
        measure=measure,
        with_interval=(),
        quantities=(MEAN_BENEFIT,),
        scopes=("batch", "attribute"),
        follows_benefit=True,
        **entry,
    )


METRICS = [
    _entry(
        id="generalized_entropy",
        title="Generalized entropy",
        formula="Σ((b/μ)^α − 1) / (n·α·(α − 1)), with b = h − y + 1 and μ its mean.",
        source="Bian, Eq. 8",
        options=Options,
        elsewhere={
            "AIF360": "generalized_entropy_index; between_all_groups_generalized_entropy_index",
            "SageMaker Clarify": "GE",
        },
    ),
    _entry(
        id="theil_index",
        title="Theil index",
        formula="Σ(b/μ)·ln(b/μ) / n, with b = h − y + 1, μ its mean, and 0·ln 0 = 0.",
        source="Bian, Eq. 9",
        elsewhere={"AIF360": "theil_index; between_all_groups_theil_index"},
    ),
]
