"""A spec: a context schema, the metrics to take, and a policy."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from evenhand.schemas.base import AnyName, AnyOf, ColumnName, Input, Listing, Name, Output, Prose, SpecVersion
from evenhand.schemas.context import ContextSchema, Dimension, Rank, TopFew

# The options of metrics that name columns: one, a list, or a mapping's values.
COLUMN_OPTIONS = ("rivals", "responded", "perturbed", "columns", "attributions")
MOST_METRICS = 200
Evidence = Literal["interval", "significant", "point"]


class MetricRequest(Input):
    """A metric with its options, which the catalog lists and checks."""

    model_config = ConfigDict(extra="allow")

    id: Name
    name: Name | None = Field(default=None, description="Needed where one metric is listed twice.")

    @property
    def key(self) -> str:
        """What measurements and rules call it."""
        return self.name or self.id

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    def columns(self) -> list[str]:
        named: list[Any] = []
        for given in (self.options.get(option) for option in COLUMN_OPTIONS):
            named += given.values() if isinstance(given, dict) else given if isinstance(given, list) else [given]
        return [name for name in named if isinstance(name, str)]


def _text_as(field: str, shape: Any) -> BeforeValidator:
    return BeforeValidator(
        lambda given: {field: given} if isinstance(given, str) else given, json_schema_input_type=str | shape
    )


ListedMetric = Annotated[MetricRequest, _text_as("id", MetricRequest)]
ListedColumn = Annotated[Dimension, _text_as("column", Dimension)]


class Conditioning(Input):
    weights: Literal["size", "equal"] = Field(default="size", description="How much each stratum counts.")
    undefined_strata: Literal["exclude", "neutral", "zero_fill"] = Field(
        default="exclude", description="For demographic disparity, where a stratum has nobody accepted or rejected."
    )


class Sweep(Input):
    size: int = Field(default=400, ge=1, description="How many thresholds to try.")
    tolerance: float = Field(default=0.2, gt=0, le=1, description="The gap that FairRate allows.")


class SmallGroups(Input):
    """Smaller groups are listed with their counts and rates, but not compared."""

    min_size: int = Field(default=0, ge=0, le=10**12)
    min_share: float = Field(default=0.0, ge=0, lt=1)


class Rule(Input):
    name: Name | None = Field(default=None, description="Shown in its checks.")
    metric: Name = Field(description="It is added to `metrics` if it is not there.")
    attributes: list[ColumnName] | None = Field(default=None, description="By default, every measurement's.")
    context: list[ColumnName] = Field(default=[], description="By default, the raw figure.")
    field: Name = Field(default="value", description="`value`, `change`, `fair_rate` or a form's name.")
    min: float | None = None
    max: float | None = None
    evidence: Evidence = Field(
        default="interval",
        description="What a fail needs: the whole interval beyond the limit, the value beyond it and a significant "
        "gap, or the value alone.",
    )
    each_stratum: bool = Field(default=False, description="One check for each stratum of the context.")
    severity: Literal["error", "warning"] = Field(default="error", description="A warning does not enter the verdict.")
    min_coverage: float = Field(
        default=0.5, ge=0, le=1, description="The least share of everyone, and of each group, that a pass needs."
    )

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a rule needs `min` or `max`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass")
        if self.each_stratum and not self.context:
            raise ValueError("`each_stratum` needs a `context`")
        return self


class SubgroupSearch(Input):
    columns: list[ListedColumn] = Field(min_length=1, max_length=30)
    depth: int = Field(default=3, ge=1, le=5, description="The most columns in one conjunction.")
    context: list[ColumnName] = Field(default=[], description="Declared contexts to compare within.")
    metric: Literal["demographic_parity", "equal_opportunity", "predictive_equality", "accuracy_parity"] = (
        "demographic_parity"
    )
    top: int = Field(default=10, ge=1, le=50, description="How many subgroups to list.")


class Explore(Input):
    """Searches whose results never feed a verdict."""

    contexts: list[ListedColumn] = Field(default=[], max_length=200, description="Candidate contexts to rank.")
    subgroups: SubgroupSearch | None = None
    thresholds: bool = Field(default=False, description="Judge the policy at every threshold of the sweep's grid.")


class Publication(Input):
    """What only the auditor can say, for New York's published summary. It changes no figure."""

    auditor: Prose | None = None
    tool: Prose | None = Field(default=None, description="The tool that was audited. By default, the model's name.")
    distribution_date: Name | None = Field(default=None, description="When the employer began to use the tool.")
    data_source: Prose | None = None
    data_explanation: Prose | None = Field(default=None, description="For test data, also why, and how they were made.")
    data_period: Name | None = Field(default=None, description="By default the window, or the range of `time`.")
    left_out: dict[Name, Prose] = Field(
        default={}, description='By category, or "*" for any: why it has no impact ratio.'
    )


class Spec(Input):
    name: Name | None = None
    preset: Literal["four_fifths", "nyc_ll144"] | None = None
    context_schema: ContextSchema
    metrics: list[ListedMetric] | None = Field(default=None, min_length=1, max_length=MOST_METRICS)
    conditioning: Conditioning = Conditioning()
    sweep: Sweep | None = Field(default=None, description="On by default with a score and no decision or threshold.")
    small_groups: SmallGroups = SmallGroups()
    confidence: float = Field(default=0.95, ge=0.5, le=1 - 1e-12, description="Of every interval.")
    seed: int = Field(default=0, ge=0, le=2**53 - 1, description="For shuffles and samples.")
    policy: list[Rule] = Field(default=[], max_length=1000)
    explore: Explore | None = None
    publication: Publication | None = None

    @model_validator(mode="after")
    def _has_something_to_measure(self) -> Self:
        if not (self.context_schema.has_outcome or self.metrics):
            raise ValueError("give the context schema a `decision`, a `score`, a `label`, an `amount` or a `rank`")
        return self

    @property
    def alpha(self) -> float:
        return 1 - self.confidence

    def request(self, key: str) -> MetricRequest:
        return next(request for request in self.metrics or [] if request.key == key)

    def columns(self) -> list[str]:
        """Every column that the spec names."""
        schema, explore = self.context_schema, self.explore or Explore()
        searched = explore.subgroups.columns if explore.subgroups else []
        parts = [
            schema.decision,
            schema.score,
            schema.label,
            schema.amount,
            schema.rank,
            schema.baseline,
            *schema.contexts,
            *schema.exclude,
        ]
        named = [part.column for part in (*parts, *explore.contexts, *searched) if part]
        named += [
            name
            for name in (schema.people_column, schema.weight, schema.id, schema.person, schema.time, *schema.features)
            if name
        ]
        named += [name for attribute in schema.protected for name in attribute.columns]
        lists = [schema.rank, *(score.threshold for score in schema.scores)]
        named += [part.within for part in lists if isinstance(part, Rank | TopFew) and part.within]
        named += [name for adjustment in schema.adjustments for name in adjustment.columns]
        named += [name for metric in self.metrics or [] for name in metric.columns()]
        return list(dict.fromkeys(named))


class SpecIdentity(Output):
    id: str
    project: str
    name: str | None
    version: int | None = Field(description="Null for a spec with no name, which is stored by its digest.")
    sha256: str = Field(description="Of the stored form without `name`, by RFC 8785.")
    created_at: datetime


class StoredSpec(SpecIdentity):
    spec: Spec = Field(description="It can be posted again as it is.")


class SpecListing(Listing):
    name: AnyName | None = None
    version: AnyOf[SpecVersion] | None = None
    sha256: AnyName | None = None
    named: AnyOf[bool] | None = Field(default=None, exclude=True)


class Draft(Output):
    spec: dict[str, object] = Field(description="Without what its preset and the defaults add. It resolves the same.")


class Trial(Output):
    sha256: str = Field(description="The digest that the spec would be stored with.")


class ValueCount(Output):
    value: str
    rows: int
    unknown: bool = Field(description="Whether by default it names no group.")


class Suggestion(Output):
    spec: dict[str, object] = Field(description="A draft for a person to correct. It never holds a justification.")
    notes: dict[str, str] = Field(description="By the path of a field: why it was drafted so, or what to fill in.")
    values: dict[str, list[str]] = Field(description="The values of each column that has few.")
    counts: dict[str, list[ValueCount]] = Field(default={}, description="The same values, with their rows.")
    first_rows: list[dict[str, str | None]] = Field(default=[], description="A few, as text.")
