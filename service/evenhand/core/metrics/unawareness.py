"""Fairness through unawareness, with the features that may stand in for a protected column."""

import numpy as np

from evenhand.cells.text import name_key
from evenhand.core.arrays import Json
from evenhand.core.counting.fields import Feature, category
from evenhand.core.counting.summaries import Rows
from evenhand.core.measuring.describe import Measured, blank
from evenhand.core.measuring.metric import Metric, ToMeasure
from evenhand.core.measuring.stratified import share_below
from evenhand.core.statistics.association import cramers_v
from evenhand.core.tables import Table, is_key, total_by, weight

# Numbers are cut into tenths, so that one measure serves numbers and categories and sees ties that are not linear.
PARTS = 10
LISTED_TIES = 100


def measure(asked: ToMeasure) -> Measured:
    schema, breakdown, table = asked.schema, asked.breakdown, asked.breakdown.counts.kept_rows
    features = {name_key(column) for column in schema.features}
    used = [attribute.column for attribute in schema.protected if name_key(attribute.column) in features]
    ties: dict[str, list[Json]] = {attribute.column: [] for attribute in schema.protected}
    for place, column in enumerate(schema.features):
        rows = breakdown.has(table, Feature(column))
        values, tally = table[Feature(column)][rows], table.tally[:, rows]
        if not is_key(values):
            _, rank = np.unique(values, return_inverse=True)
            mass = total_by(rank, weight(tally), 0)
            middles = share_below(mass, np.zeros(len(mass), int)) + mass / mass.sum() / 2
            values = rank if len(mass) <= PARTS else np.floor(PARTS * middles).astype(int)[rank]
        for attribute in schema.protected:
            if name_key(attribute.column) != name_key(column):
                field = category(attribute)
                crossed = (
                    Table({0: values, 1: table[field][rows]}, tally).where(breakdown.has(table, field)[rows]).add_up()
                )
                tie = cramers_v(crossed[0], crossed[1], crossed.tally) if len(crossed) else None
                ties[attribute.column].append({"attribute": attribute.column, "feature": column, "association": tie})
        asked.progress(place / len(schema.features))
    ranked = [
        tie for own in ties.values() for tie in sorted(own, key=lambda tie: -(tie["association"] or 0))[:LISTED_TIES]
    ]
    # It is a count, not an estimate, so its interval is the value itself.
    value = float(len(used))
    return blank(
        breakdown.counts.people, None, 1.0, value=value, interval=[value, value], protected_features=used, ties=ranked
    )


METRICS = [
    Metric(
        id="unawareness",
        title="Fairness through unawareness",
        formula="How many protected columns are among `features`.",
        reading="0 means that the model is not given them. `ties` ranks the features by bias-corrected Cramér's V with "
        "each protected column, numbers being cut into tenths.",
        misleads="A model can rebuild a protected column from the rest, even from features that each seem harmless.",
        source="Bian, on fairness through unawareness",
        family="individual",
        bounded=False,
        inputs=("features",),
        refuses={"context": "A model has the same features in every stratum."},
        needs=lambda spec, _: [
            Rows((*map(Feature, spec.context_schema.features), *map(category, spec.context_schema.protected)))
        ],
        measure=measure,
        scopes=("batch",),
        per_class=False,
    )
]
