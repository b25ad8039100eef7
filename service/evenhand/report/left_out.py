"""Who is in no comparison, for the report's opening."""

from collections.abc import Iterator

from evenhand.core.wording.phrases import counted, crossed, listing, percent, quoted
from evenhand.report.audited import Audited
from evenhand.schemas.result import (
    ExcludedGroup,
)

MOST_GROUPS = 8


def left_out(audited: Audited) -> Iterator[str]:
    data = audited.result.data
    for one in data.excluded:
        values = listing([quoted(["blank" if value is None else str(value)]) for value in one.values])
        said = f"The spec excludes {_people(one.people)} whose {crossed([one.column])} is {values}."
        yield " ".join([said, *_losses(one.groups), f"The reason given: “{one.reason}”"])
    for column in (part.column for part in audited.schema.protected):
        if unknown := data.unknown.get(column):
            said = f"No comparison by {crossed([column])} includes the {_people(unknown)} whose group is not known."
            if rate := data.unknown_rates.get(column):
                interval = f"{audited.confidence} interval: {' to '.join(map(percent, rate.interval or ()))}"
                said += f" Of those with a decision, {percent(rate.value)} got the favourable one ({interval})."
            yield said


def _losses(groups: list[ExcludedGroup]) -> Iterator[str]:
    for attribute in dict.fromkeys(group.attribute for group in groups):
        own = [group for group in groups if group.attribute == attribute and group.of]
        own.sort(key=lambda group: -group.people / group.of)
        lost = [f"{group.people:,} of {group.of:,} in {quoted([group.group])}" for group in own]
        if lost:
            yield f"By {crossed([attribute])}, that is {listing(lost, MOST_GROUPS)}."


def _people(count: int) -> str:
    return counted(count, "person", "people")
