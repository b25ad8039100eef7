"""Reference groups that the rows lack. In a window that is no error, but nobody passes because a group went missing."""

from collections.abc import Iterator

from evenhand.core.arrays import Json
from evenhand.core.counting.count import Summaries
from evenhand.core.counting.fields import category
from evenhand.core.measuring.strata import IN_EACH_STRATUM
from evenhand.core.sentences import finding
from evenhand.errors import quote
from evenhand.schemas.context import ContextSchema, Protected


def lacking_reference(schema: ContextSchema, counts: Summaries) -> list[Protected]:
    return [
        attribute
        for attribute in schema.protected
        if attribute.reference is not None
        and counts.meanings.codings[category(attribute)].find(attribute.reference) is None
    ]


def withheld(measurement: Json, lacking: list[Protected]) -> Json:
    """Without the figures that a rule can be on. The groups that are there keep theirs."""
    if not measurement["n"] or not any(attribute.column in measurement["attributes"] for attribute in lacking):
        return measurement
    nulls: Json = {"value": None, "interval": None, "p_value": None, "undefined": "no_reference", IN_EACH_STRATUM: {}}
    nulls |= {part: dict.fromkeys(measurement[part]) for part in ("forms", "form_intervals")}
    if sweep := measurement["sweep"]:
        nulls["sweep"] = sweep | {"fair_rate": None, "coverage": 0.0}
    return measurement | nulls


def about_references(lacking: list[Protected], counts: Summaries) -> Iterator[Json]:
    for attribute in lacking if counts.people else []:
        group, column = quote(attribute.reference), attribute.column
        message = f"Nobody in the window is in {group}, the reference of {quote(column)}, so its figures are null."
        yield finding("reference_absent", message, attributes=[column])
