"""What a reader should bear in mind: the findings, gathered by kind, and who is in no comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

from evenhand.core.wording.notes import TITLES
from evenhand.core.wording.phrases import capital, counted, crossed, listing, percent, quoted
from evenhand.report.audited import Audited
from evenhand.schemas.result import ExcludedGroup, Finding

MOST_UNFOLDED = 2
MOST_GROUPS = 8


@dataclass(frozen=True)
class Kind:
    code: str
    title: str
    severity: str
    shown: list[str]
    folded: list[str]


def by_kind(audited: Audited) -> list[Kind]:
    """A context with no justification is left to the section on contexts."""
    ruled = [(check.attributes, check.context) for check in audited.result.checks]

    def importance(note: Finding) -> tuple[int, bool, int]:
        return len(note.attributes), (note.attributes, note.context) not in ruled, len(note.context)

    found: dict[tuple[str, str], list[str]] = {}
    for note in sorted(audited.result.findings, key=importance):
        if note.code != "context_unjustified":
            found.setdefault((note.code, note.severity), []).append(note.message)
    places = {code: place for place, code in enumerate(TITLES)}
    kinds = []
    for code, severity in sorted(found, key=lambda kind: (kind[1] != "warning", places.get(kind[0], -1))):
        messages = found[code, severity]
        cut = MOST_UNFOLDED if len(messages) <= MOST_UNFOLDED else 1
        title = TITLES.get(code) or capital(code.replace("_", " "))
        kinds.append(Kind(code, title, severity, messages[:cut], messages[cut:]))
    return kinds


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
