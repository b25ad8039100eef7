"""Measures over every conjunction of protected values, such as "women", "over 60" and "women over 60"."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
from pydantic import Field

from evenhand.core.arrays import Flags, Floats, Ints
from evenhand.core.counting.fields import Fields, category, outcome_fields
from evenhand.core.counting.summaries import Tally
from evenhand.core.declarations import invalid_spec
from evenhand.core.measuring.describe import Measured
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.scores import residual_need, residual_sums
from evenhand.core.measuring.stratified import (
    across_strata,
    cell_sums,
    counts_of,
    largest_in_runs,
    tally_of,
    where_groups_meet,
)
from evenhand.core.statistics import intervals
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate, absolute, difference
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import number_combinations, tally_by, weight
from evenhand.schemas.base import Input
from evenhand.schemas.result import Conjunction
from evenhand.schemas.spec import Spec

MOST_COLUMNS = 8
# From tallies summed over some cells of a stratum, and the stratum of each sum, to the signed figure.
Statistic = Callable[[list[Floats], Ints], Estimate]


class GammaOptions(Input):
    rate: Literal["false_positive", "false_negative", "selection"] = Field(
        default="false_positive", description="`selection` needs no label."
    )


def _gamma_need(spec: Spec, options: GammaOptions) -> Fields:
    return outcome_fields(spec.context_schema, ("decision",) if options.rate == "selection" else ("decision", "label"))


def _few_columns(spec: Spec, _options: Any) -> None:
    if len(spec.context_schema.protected) > MOST_COLUMNS:
        raise invalid_spec(f"Conjunctions are taken over {MOST_COLUMNS} protected columns at most. Declare fewer.")


def measure_gamma(asked: ToMeasure) -> Measured:
    fields = _gamma_need(asked.spec, asked.options)
    grid = asked.breakdown.grid(*fields)
    decision, label = (grid.table[field] == asked.positive for field in (fields[0], fields[-1]))
    among = {"false_positive": ~label, "false_negative": label, "selection": label | ~label}[asked.options.rate]
    # A false negative rate and a true positive rate have the same gaps.
    hits = among & (~decision if asked.options.rate == "false_negative" else decision)
    tallies = [tally_of(grid, hits), tally_of(grid, among)]
    wholes, mass = [grid.by_stratum(tally) for tally in tallies], grid.by_stratum(grid.mass[:, None])

    def statistic(sums: list[Floats], stratum: Ints) -> Estimate:
        """G is part of everyone, so its gap to the overall rate is the rest's share of its gap to the rest."""
        own, rest = Sample(*sums), Sample(*(whole[:, stratum] - part for whole, part in zip(wholes, sums, strict=True)))
        factor = own.base * rest.base * rest.defined / weight(wholes[1])[stratum] / mass[stratum]
        return intervals.scaled(difference(own.estimate(), rest.estimate()), factor)

    sample = Sample(*tallies)
    # Where at most one group has the rate at all, the figure is 0 without anyone having been compared.
    compared = grid.by_stratum(sample.defined)[grid.stratum] > 1
    return _largest(
        asked, grid, tallies, statistic, 1, compared, counts=counts_of(sample), why_no_value="no_comparison"
    )


def measure_multiaccuracy(asked: ToMeasure) -> Measured:
    grid = asked.breakdown.grid(*residual_need(asked.schema).columns)
    mass = grid.by_stratum(grid.mass[:, None])

    def statistic(sums: list[Floats], stratum: Ints) -> Estimate:
        tally, (scores,), positives = sums
        labelled = Sample(positives, tally).estimate()
        return labelled.map(lambda mean: (mean * weight(tally) - scores) / mass[stratum])

    scores, positives = residual_sums(grid.table, asked.schema)
    residuals = [cell_sums(grid, scores)[None], tally_by(grid.cell_of_row, positives, grid.size)[..., None]]
    return _largest(asked, grid, [grid.tally[..., None], *residuals], statistic, 0)


def _largest(
    asked: ToMeasure,
    grid: Grid,
    tallies: list[Floats],
    statistic: Statistic,
    shortest: int,
    compared: Flags | bool = True,
    **more: Any,
) -> Measured:
    fields = [category(attribute) for attribute in asked.breakdown.attributes]
    example_row = np.zeros(grid.size, np.intp)
    example_row[grid.cell_of_row] = np.arange(len(grid.cell_of_row))
    codes = [grid.table[field][example_row] for field in fields]
    subsets = [chosen for size in range(shortest, len(fields) + 1) for chosen in combinations(range(len(fields)), size)]
    numbered = [number_combinations([grid.stratum, *(codes[at] for at in chosen)], grid.size) for chosen in subsets]
    # One entry for each conjunction in each stratum, with an example of its cells.
    cell = np.concatenate([examples for _, examples in numbered])
    subset = np.arange(len(subsets)).repeat([len(examples) for _, examples in numbered])
    order = np.argsort(grid.stratum[cell], kind="stable")
    cell, subset = cell[order], subset[order]
    sums = [
        np.concatenate([tally_by(ids, tally[..., 0], len(examples)) for ids, examples in numbered], axis=1)[
            :, order, None
        ]
        for tally in tallies
    ]
    figures = absolute(statistic(sums, grid.stratum[cell]))
    strata = largest_in_runs(figures, grid.stratum[cell])
    strata = where_groups_meet(strata, grid) if shortest else strata
    cells = absolute(statistic(tallies, grid.stratum))
    found = across_strata(grid, strata, cells, no_gap=0.0, **more)
    measurement = asked.describe(replace(found, comparable=found.comparable & compared), grid, subgroup=None)
    if measurement.value is not None:
        # Of equal figures the first is named, which is the shortest conjunction.
        worst = int(np.nanargmax(np.round(figures.value * grid.weights[cell], 14)))
        names = grid.groups.names[grid.group[cell[worst]]]
        values = {asked.breakdown.attribute_names[at]: names[at] for at in subsets[subset[worst]]}
        measurement.subgroup = Conjunction(values=values, stratum=grid.name_stratum(grid.stratum[cell[worst]]))
    return measurement


METRICS = [
    Metric(
        id="gamma_subgroup_fairness",
        title="γ-subgroup fairness",
        formula="The largest P(G and y=0)·|FPR − FPR_G| over every conjunction G of protected values, and likewise for "
        "the false negative and the selection rate.",
        reading="The share of everyone who get an error too many, or too few, for being in G. `subgroup` names G.",
        misleads="It weighs a gap by the subgroup's size, so a small subgroup can be treated very badly unseen.",
        source="Bian, Table 1",
        criterion="separation",
        elsewhere={"AIF360": "rich_subgroup"},
        inputs=("decision", "label"),
        varies=lambda options, _: (
            {"inputs": ("decision",), "criterion": "independence"} if options.rate == "selection" else {}
        ),
        options=GammaOptions,
        validate=_few_columns,
        needs=lambda spec, options: [Tally(_gamma_need(spec, options))],
        value_is="other_gap",
        measure=measure_gamma,
        scopes=("all",),
    ),
    Metric(
        id="multiaccuracy",
        title="Multiaccuracy",
        formula="The largest |Σ_{i∈G}(s − y)| / n, over everyone and every conjunction G of protected values.",
        reading="0 means that scores are right on average in every subgroup. `subgroup` names G.",
        misleads="Scores that are too high and too low cancel within G, and a small subgroup counts for little.",
        source="Bian, Table 1",
        inputs=("score", "label"),
        validate=_few_columns,
        needs=lambda spec, _: [residual_need(spec.context_schema)],
        measure=measure_multiaccuracy,
        scopes=("all",),
    ),
]
