"""The three tables of a bias audit under New York City's Local Law 144 (6 RCNY 5-301)."""

from dataclasses import dataclass

from evenhand.core.specs.presets import FOUR_FIFTHS
from evenhand.core.wording.phrases import quoted
from evenhand.report.audited import Audited
from evenhand.schemas.result import Group


@dataclass(frozen=True)
class Table:
    title: str
    heads: list[str]
    groups: list[Group]
    unknown: int


def tables(audited: Audited) -> list[Table]:
    if audited.spec.preset != "nyc_ll144":
        return []
    by_role = {part.role: part.column for part in audited.schema.protected}
    sex, race = by_role["sex"], by_role["race_ethnicity"]
    heads = {sex: "Sex", race: "Race/ethnicity"}
    kinds = {"Sex categories": {sex}, "Race/ethnicity categories": {race}, "Intersectional categories": {sex, race}}
    return [
        Table(
            title if measure.of_class is None else f"{title}, class {quoted([measure.of_class])}",
            [heads[column] for column in attributes],
            measure.raw.groups,
            audited.result.data.unknown[" × ".join(attributes)],
        )
        for title, columns in kinds.items()
        for attributes, measures in audited.measures.items()
        for measure in measures
        if set(attributes) == columns and measure.key == FOUR_FIFTHS.metric
    ]
