"""What some metrics say beside their value: which subgroup, pair or column gave it, and from how many rows."""

from collections.abc import Iterator

from evenhand.core.wording.phrases import crossed, listing, number, quoted
from evenhand.report.audited import Measure


def particulars(measure: Measure) -> Iterator[str]:
    """Of the overall measurement."""
    raw = measure.raw
    if sample := raw.sample:
        yield f"It rests on a sample of {sample.rows:,} of the {sample.of:,} rows, with seed {sample.seed}."
    if subgroup := raw.subgroup:
        parts = [f"{crossed([column])} is {quoted([value])}" for column, value in subgroup.values.items()]
        yield f"Overall, it is largest {f'where {listing(parts)}' if parts else 'for everyone together'}."
    if pair := raw.worst_pair:
        yield f"Overall, it is largest between {listing([quoted(group) for group in pair])}."
    if columns := raw.by_column:
        yield f"By column: {listing([f'{crossed([name])} {number(value)}' for name, value in columns.items()], 12)}."
    if features := raw.protected_features:
        yield f"Protected columns among the model's inputs: {listing([crossed([name]) for name in features], 12)}."
    if ties := [tie for tie in raw.ties or () if tie.association][:5]:
        tied = [f"{crossed([t.feature])} to {crossed([t.attribute])} ({t.association:.2f})" for t in ties]
        yield f"Inputs that are tied to a protected column, on a scale from 0 to 1: {listing(tied)}."
