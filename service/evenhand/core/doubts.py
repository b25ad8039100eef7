"""A doubt is a reason to think that the rows do not mean, or do not prove, what a check would take them to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evenhand.core.arrays import Json
from evenhand.core.sentences import finding
from evenhand.errors import ProblemError

Input = Literal["decision", "label", "score"]
# Among fewer people than this, chance raises most doubts. A quiet hour must not take a monitor down.
ENOUGH_PEOPLE = 30
# Fewer cells than this that hold an odd value are no pattern.
A_HANDFUL = 5


@dataclass(frozen=True)
class Doubt:
    """It stops the audit, any verdict, a pass or nothing. Unless it stops the audit, it is also a finding.

    `fact` is a clause that can follow "but", and `remedy` is a sentence.
    """

    code: str
    stops: Literal["audit", "verdict", "pass", "nothing"]
    fact: str
    remedy: str = ""
    column: str | None = None
    # It concerns the metrics that read this input, in measurements by these protected columns. By default, all.
    reads: Input | None = None
    attributes: Sequence[str] = ()
    context: Sequence[str] = ()
    metric: str | None = None
    # If these few people are all that it is about, it stops no check of groups that they could hardly move.
    people: float | None = None

    @property
    def message(self) -> str:
        return f"{self.fact[0].upper()}{self.fact[1:]}. {self.remedy}".rstrip()

    def refusal(self) -> ProblemError:
        return ProblemError(self.code, self.message, column=self.column)

    def finding(self) -> Json:
        return finding(self.code, self.message, "warning", self.metric, self.attributes, self.context)


def refuse_any(doubts: Sequence[Doubt]) -> None:
    for doubt in doubts:
        if doubt.stops == "audit":
            raise doubt.refusal()
