"""What the labels look like in each group, apart from any metric: who has one, and how often it is positive."""

import numpy as np

from evenhand.core.arrays import Flags, Floats
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import Fields, decision_field, known, label_field
from evenhand.core.counting.outcomes import MISSING
from evenhand.core.measuring.breakdown import Breakdown
from evenhand.core.measuring.describe import with_interval
from evenhand.core.statistics.association import independence_p_value
from evenhand.core.statistics.by_person import thinned
from evenhand.core.statistics.grid import Grid
from evenhand.core.statistics.intervals import Estimate
from evenhand.core.statistics.pooling import Sample
from evenhand.core.tables import Table, people, total_by, weight
from evenhand.core.wording import about_data
from evenhand.core.wording.notes import Note
from evenhand.core.wording.phrases import Share
from evenhand.schemas.context import ContextSchema
from evenhand.schemas.result import Accuracy, Labelled, LabelledGroup
from evenhand.schemas.spec import Spec

# Shares differ if a test says so, or if they are this far apart, however few the people.
PLAIN_GAP = 0.1


def label_need(schema: ContextSchema) -> Fields:
    if not schema.label:
        return ()
    return (label_field(schema) if schema.has_binary_label else known(schema.label.column),)


def label_shares(breakdown: Breakdown) -> tuple[Labelled, list[Note]]:
    """The share of each group that has a label, and a finding if the shares differ."""
    grid, groups = breakdown.grid(*label_need(breakdown.spec.context_schema)), breakdown.groups
    labelled = grid.by_group(grid.people[:, None])[:, 0]
    shares = labelled / groups.people
    listed = [
        LabelledGroup(group=group, n=round(size), labelled=round(count), share=min(float(share), 1))
        for group, size, count, share in zip(groups.names, groups.people, labelled, shares, strict=True)
    ]
    summary = Labelled(attributes=breakdown.attribute_names, groups=listed)
    places = np.flatnonzero(groups.compared)
    counts = np.append(labelled[places], (groups.people - labelled)[places]).round()
    table = Table({0: np.tile(places, 2), 1: np.arange(2).repeat(len(places))}, counts[None]).where(counts > 0)
    if len(breakdown.attributes) > 1 or not _differ(table, breakdown.spec.alpha):
        return summary, []
    most, least = (
        Share(shares[at], groups.names[at]) for at in places[[shares[places].argmax(), shares[places].argmin()]]
    )
    return summary, [about_data.label_coverage_differs(breakdown.attribute_names, most, least)]


def cautious_rate(hits: Floats, total: Floats, counts: Summaries) -> Estimate:
    """For a figure that no rule judges, a person's rows are taken to be all alike."""
    persons = counts.meanings.derived.persons
    return thinned(Sample(hits, total), np.array(persons.mean_rows if persons else 1.0)).estimate()


def accuracy_need(schema: ContextSchema) -> Fields:
    return (decision_field(schema), label_field(schema)) if schema.has_decision and schema.has_binary_label else ()


def accuracy(counts: Summaries, spec: Spec) -> Accuracy | None:
    """Over everyone who has a decision and a label, whatever their group."""
    if not (need := accuracy_need(spec.context_schema)):
        return None
    table = counts.table(need)
    decision, label = (table[field] for field in need)
    judged = (decision != MISSING) & (label != MISSING)
    right, everyone = (
        table.tally[:, rows].sum(axis=1)[:, None, None] for rows in (judged & (decision == label), judged)
    )
    value, interval = with_interval(cautious_rate(right, everyone, counts), spec.alpha)
    return Accuracy(n=int(people(everyone).sum()), value=value, interval=interval)


def base_rates_differ(breakdown: Breakdown) -> bool:
    (field,) = label_need(breakdown.spec.context_schema)
    grid = breakdown.grid(field)
    table = Table({0: grid.group[grid.cell_of_row], 1: grid.table[field]}, grid.table.tally)
    return _differ(table.where(_compared_rows(grid)).add_up(), breakdown.spec.alpha)


def _compared_rows(grid: Grid) -> Flags:
    return np.asarray(grid.compared[grid.cell_of_row, 0])


def _differ(table: Table, alpha: float) -> bool:
    """Whether the values in column 1 are spread differently over the groups in column 0."""
    if not people(table.tally).size:
        return False
    group, value, mass = table[0], table[1], weight(table.tally)
    shares = np.zeros((group.max() + 1, value.max() + 1))
    shares[group, value] = mass / total_by(group, mass, 0)[group]
    gap = np.ptp(shares[np.unique(group)], axis=0).max()
    return bool(gap >= PLAIN_GAP or independence_p_value(group, value, table.tally) < alpha)
