"""Headline figures, as series and comparisons show them, and how a request chooses among them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from evenhand.schemas.base import AnyName, Output, Parameters
from evenhand.schemas.batch import Record, split_record
from evenhand.schemas.catalog import Direction
from evenhand.schemas.result import Interval, Verdict

MOST_COMPARED = 100


class FigureName(Output):
    metric: str
    attributes: list[str]
    context: list[str]
    class_: str | None = Field(alias="class")
    field: str = Field(description="`value`, `fair_rate` or a form's name.")


class Headline(FigureName):
    n: int
    value: float | None
    interval: Interval | None
    min: float | None = Field(description="The strictest of the policy's limits on it.")
    max: float | None
    verdict: Verdict | None = Field(description="Of the checks on it.")


def _record_or_empty(given: str) -> str:
    return given and TypeAdapter[str](Record).validate_python(given)


Columns = Annotated[str, Field(max_length=20_000), AfterValidator(_record_or_empty)]


class FigureChoice(Parameters):
    """JSON keeps the figures that match. A chart draws the first of them, one with a rule before the others."""

    metric: AnyName | None = None
    attributes: Columns | None = Field(default=None, description="One CSV record; empty for the whole batch.")
    context: Columns | None = Field(default=None, description="One CSV record; empty for the raw figure.")
    class_: str | None = Field(default=None, alias="class", max_length=1000)
    field: AnyName | None = Field(default=None, description="`value`, `fair_rate` or a form's name.")
    width: int = Field(default=720, ge=300, le=2000, description="Of the chart, in pixels.")

    def matches(self, figure: FigureName) -> bool:
        names = [(self.metric, figure.metric), (self.field, figure.field)]
        lists = [(self.attributes, figure.attributes), (self.context, figure.context)]
        return (
            self.class_ in (None, figure.class_)
            and all(asked is None or own in asked for asked, own in names)
            and all(asked is None or sorted(split_record(asked)) == sorted(own) for asked, own in lists)
        )


class ComparisonQuery(FigureChoice):
    audits: str = Field(max_length=5000, description=f"2 to {MOST_COMPARED} audits, separated by commas.")


class ComparedFigure(FigureName):
    direction: Direction
    has_rule: bool = Field(description="Whether the policy sets a limit on it.")
    min: float | None = Field(default=None, description="The strictest limit that any of the audits has.")
    max: float | None = None


class Standing(Output):
    verdict: Verdict | None = Field(default=None, description="Of this audit's checks on it.")
    min: float | None = None
    max: float | None = None
    value: float | None
    interval: Interval | None
    unbeaten: bool | None = Field(
        description="No other model is as good on both accuracy and this figure, and better on one. Null where either "
        "is unknown. It goes by the values alone, so look at the intervals too."
    )


class ComparedModel(Output):
    audit_id: str
    model: str | None
    model_version: str | None
    stream: str | None
    verdict: Verdict | None
    spec_id: str | None = None
    spec_name: str | None = None
    threshold: float | str | dict[str, Any] | None = None
    created_at: datetime | None = None
    people: int
    accuracy: float | None = Field(description="Null with no decision or no label.")
    accuracy_interval: Interval | None
    figures: list[Standing] = Field(description="In the order of the comparison's `figures`.")


class Comparison(Output):
    spec_sha256: str = Field(description="Of the first audit.")
    specs_differ_in: list[Literal["threshold", "policy", "name"]] = []
    figures: list[ComparedFigure] = Field(description="The one that decides the verdicts comes first.")
    models: list[ComparedModel]
