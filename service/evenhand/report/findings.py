"""The engine's findings, gathered by kind so that many of one kind do not bury the others."""

from dataclasses import dataclass

from evenhand.core.wording.notes import TITLES
from evenhand.core.wording.phrases import capital
from evenhand.report.audited import Audited
from evenhand.schemas.result import (
    Finding,
)

MOST_UNFOLDED = 2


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
