"""The words for persons, their tables of attributes, and groups that are estimated."""

from evenhand.core.wording.notes import Words, kind
from evenhand.core.wording.phrases import Names, Subject, columns, counted, gap_in, quoted
from evenhand.schemas.result import Estimates


def _unmatched(table: str, column: str) -> Words:
    return (
        f"nobody in the table {quoted(table)} has the id of a person in the predictions",
        f"Check that column {quoted(column)} is written alike in both. Ids are exact, so 007 is not 7.",
    )


table_unmatched = kind(stops="audit", code="table_unmatched")(_unmatched)
nobody_matched = kind("A table that matches nobody", code="table_unmatched")(_unmatched)


@kind("An unused table")
def table_unused(table: str) -> Words:
    return f"the table {quoted(table)} has no protected column of the spec, and none that the predictions lack"


@kind("Two values for one person")
def attributes_conflict(table: str, column: str, persons: int) -> Words:
    who = counted(persons, "person has", "persons have")
    return f"in the table {quoted(table)}, {who} more than one value of {quoted(column)}, and the latest counts"


@kind("Estimated groups")
def groups_estimated(subject: Subject, a: Names, b: Names, estimates: Estimates) -> Words:
    weighted, linear = (
        f"{gap_in(subject.unit, gap or 0)} {'below' if (gap or 0) < 0 else 'above'}"
        for gap in (estimates.weighted, estimates.linear)
    )
    return (
        f"{columns(subject.attributes)} is estimated, so gaps are known only within a range: on {subject}, {quoted(a)} "
        f"is {weighted} {quoted(b)} if the outcome follows what the estimate was made from, such as the address, and "
        f"{linear} it if the outcome follows the group itself",
        "Figures show the first. Intervals span both, and checks go by the interval alone.",
    )
