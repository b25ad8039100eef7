"""The catalog of metrics."""

from typing import Any, Literal

from pydantic import Field

from evenhand.schemas.base import Output

Family = Literal["group", "individual", "causal", "procedural"]
Criterion = Literal["independence", "separation", "sufficiency", "none"]
Direction = Literal["lower", "higher", "zero"]
InputName = Literal["decision", "score", "label", "amount", "rank", "features"]


class CatalogEntry(Output):
    id: str
    title: str
    formula: str
    reading: str = Field(description="How to read the value.")
    misleads: str = Field(description="When the value misleads.")
    source: str
    family: Family
    criterion: Criterion
    direction: Direction = Field(description="Fairer is lower, higher, or nearer to zero.")
    inputs: list[InputName]
    options: dict[str, Any] = Field(description="Each option's JSON Schema.")
    required_options: list[str]
    forms: list[str]
    with_interval: list[str] = Field(description="A rule on any other field must ask for point evidence.")
    sweeps: bool
    adjusts: bool = Field(default=False, description="Whether it is also measured under each of `adjustments`.")
    honours: list[str] = Field(default=[], description="Which of `person` and `probabilities` it works with.")
    follows_benefit: bool = Field(description="With `positive_is: adverse`, it takes the other outcome as the benefit.")
    refuses: dict[str, str] = Field(description="What it cannot be given, such as a context or a weight, and why.")
    elsewhere: dict[str, str] = Field(description="Its name in other libraries.")


class Catalog(Output):
    data: list[CatalogEntry]
