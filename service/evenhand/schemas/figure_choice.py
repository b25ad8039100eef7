"""The query parameters that choose a figure of a series or a comparison."""

from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter

from evenhand.schemas.base import Parameters
from evenhand.schemas.batch import Record, split_record
from evenhand.schemas.headline import FigureName
from evenhand.schemas.monitor import SeriesQuery
from evenhand.schemas.paging import AnyName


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


class SeriesChoice(SeriesQuery, FigureChoice):
    pass
