"""A note is something that a reader should know. It may also stop a pass, any verdict or the audit itself."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, ParamSpec

from evenhand.core.wording.phrases import Subject, capital
from evenhand.errors import ProblemError
from evenhand.schemas.catalog import InputName
from evenhand.schemas.result import Finding

P = ParamSpec("P")
Stops = Literal["audit", "verdict", "pass", "nothing"]
Severity = Literal["info", "warning"]
# A clause that can follow "but", alone or with a sentence that says what to do.
Words = str | tuple[str, str]
# Among fewer people than this, chance raises most doubts. A quiet hour must not take a monitor down.
ENOUGH_PEOPLE = 30
# Fewer cells than this that hold an odd value are no pattern.
A_HANDFUL = 5
# Each code's heading in the report, in the order shown there.
TITLES: dict[str, str] = {}


@dataclass(frozen=True)
class Note:
    code: str
    stops: Stops
    severity: Severity
    fact: str
    remedy: str = ""
    column: str | None = None
    # It concerns the metrics that read this input, in measurements by these protected columns. By default, all.
    reads: InputName | None = None
    attributes: Sequence[str] = ()
    context: Sequence[str] = ()
    metric: str | None = None
    # Where it concerns only so many people, it stops no check of groups that they could hardly move.
    people: float | None = None

    @property
    def message(self) -> str:
        return f"{capital(self.fact)}. {self.remedy}".rstrip()

    def finding(self) -> Finding:
        about = {"metric": self.metric, "attributes": self.attributes, "context": self.context}
        return Finding.model_validate({"code": self.code, "severity": self.severity, "message": self.message} | about)


def kind(
    title: str = "", stops: Stops = "nothing", severity: Severity = "warning", code: str = ""
) -> Callable[[Callable[P, Words]], Callable[P, Note]]:
    """Turns a function from facts to words into one from facts to a note. Facts named like its members fill them."""

    def declare(word: Callable[P, Words]) -> Callable[P, Note]:
        own, names = code or word.__name__, list(inspect.signature(word).parameters)
        TITLES.update({own: title} if title else {})

        def note(*args: P.args, **kwargs: P.kwargs) -> Note:
            facts, said = dict(zip(names, args, strict=False)) | kwargs, word(*args, **kwargs)
            facts |= subject._asdict() if isinstance(subject := facts.get("subject"), Subject) else {}
            about = {
                name: facts[name] for name in ("column", "reads", "attributes", "context", "metric") if name in facts
            }
            return Note(own, stops, severity, *((said,) if isinstance(said, str) else said), **about)  # type: ignore[arg-type]

        return note

    return declare


def refuse_any(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.stops == "audit":
            raise ProblemError(note.code, note.message, column=note.column)
