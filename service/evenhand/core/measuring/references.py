"""Reference groups that the rows lack. In a window that is no error, but nobody passes because a group went missing."""

from evenhand.core.arrays import Json
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import category
from evenhand.core.measuring.describe import Measured
from evenhand.schemas.context import ContextSchema, Protected


def lacking_reference(schema: ContextSchema, counts: Summaries) -> list[Protected]:
    return [
        attribute
        for attribute in schema.protected
        if attribute.reference is not None
        and counts.meanings.codings[category(attribute)].find(attribute.reference) is None
    ]


def withheld(measurement: Measured, lacking: list[Protected]) -> Measured:
    """Without the figures that a rule can be on. The groups that are there keep theirs."""
    if not measurement.n or not any(attribute.column in measurement.attributes for attribute in lacking):
        return measurement
    nulls: Json = {"value": None, "interval": None, "p_value": None, "undefined": "no_reference", "in_strata": {}}
    nulls |= {part: dict.fromkeys(measurement.forms) for part in ("forms", "form_intervals")}
    if measurement.sweep:
        nulls["sweep"] = measurement.sweep.model_copy(update={"fair_rate": None, "coverage": 0.0})
    return measurement.model_copy(update=nulls)
