"""The context schema: what a batch's columns mean."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from evenhand.schemas.base import ColumnName, Input, Name, Prose, TimeZone, Value

Values = Annotated[list[Value], Field(min_length=1, max_length=10_000)]
Combination = Annotated[list[ColumnName], Field(min_length=2, max_length=20)]
Bound = Annotated[float, Field(ge=-1e100, le=1e100)]
Spellings = Annotated[list[Value], Field(max_length=100)]
OwnMissing = Annotated[Spellings | None, Field(description="Spellings of a missing value in this column alone.")]


class Outcome(Input):
    column: ColumnName
    positive: Values | None = Field(default=None, description="Not needed for 0, 1, true, false, yes and no.")
    negative: Values | None = Field(default=None, description="If given, any other value is an error.")
    blank: Literal["negative", "missing"] | None = Field(
        default=None,
        description="What an empty cell means. It is missing, but must be said where no value is negative.",
    )
    missing: OwnMissing = None
    case_sensitive: bool = False

    @model_validator(mode="after")
    def _negative_needs_positive(self) -> Self:
        if self.negative and not self.positive:
            raise ValueError("`negative` needs `positive` beside it")
        return self


class Decision(Outcome):
    """What the model decided."""

    classes: bool = Field(default=False, description="Take each class in turn as the positive one.")
    out_of: ColumnName | None = Field(
        default=None, description="The column of how many people a row stands for. `column` then counts the positive."
    )

    @model_validator(mode="after")
    def _a_count_has_no_values(self) -> Self:
        if self.out_of and (self.positive or self.classes or self.out_of == self.column):
            raise ValueError(
                "with `out_of`, `column` counts the positive decisions among another column's people, so it takes no "
                "`positive` or `classes`"
            )
        return self


class Label(Outcome):
    """The true outcome."""

    continuous: bool = Field(default=False, description="On the score's scale, and cut at the same thresholds.")

    @model_validator(mode="after")
    def _continuous_has_no_classes(self) -> Self:
        if self.continuous and (self.positive or self.blank == "negative"):
            raise ValueError(
                "a continuous label is cut at the score's thresholds, so it takes no `positive` or `blank`"
            )
        return self


class TopFew(Input):
    """The highest scores are positive, with all who tie at the cut. Give `top` or `share`."""

    top: int | None = Field(default=None, ge=1, le=10**12)
    share: float | None = Field(default=None, gt=0, le=1, description="It is rounded up to whole people.")
    within: ColumnName | None = Field(default=None, description="A column whose values are lists, each cut by itself.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.top is None) == (self.share is None):
            raise ValueError("give one of `top` and `share`")
        return self


Threshold = float | Literal["median"] | TopFew | None
Range = Annotated[list[Bound], Field(min_length=2, max_length=2)]


class Score(Input):
    column: ColumnName
    range: Range = Field(default=[0.0, 1.0], description="The lowest and the highest possible score.")
    threshold: Threshold = Field(
        default=None, description="A score at or above a number is positive, as is one strictly above the median."
    )
    missing: OwnMissing = None

    @model_validator(mode="after")
    def _threshold_in_range(self) -> Self:
        low, high = self.range
        if high - low < 1e-100:
            raise ValueError("`range` is [lowest, highest], and the two must differ")
        if isinstance(self.threshold, float) and not low <= self.threshold <= high:
            raise ValueError(f"`threshold` {self.threshold:g} lies outside `range` [{low:g}, {high:g}]; set `range`")
        return self


class Baseline(Outcome):
    """The model in use, on the same rows. What is not given is as for the audited decision, or else the score."""

    range: Range | None = None
    threshold: Threshold = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.range or self.threshold is not None) and (self.positive or self.blank):
            raise ValueError("give `positive` for a decision, or `range` and `threshold` for a score, but not both")
        return self


class Rank(Input):
    """A place in a list, where 1 is the best."""

    column: ColumnName
    within: ColumnName | None = Field(default=None, description="Names each row's list. Without it there is one list.")
    missing: OwnMissing = None


class Amount(Input):
    """Pay, a price or a rate of interest, in its own unit. `positive_is` says whether more is better."""

    column: ColumnName
    log: bool = Field(default=False, description="Work on logarithms. Each pair then has a `percent_difference`.")
    missing: OwnMissing = None


class Quantiles(Input):
    quantiles: int = Field(ge=2, le=1000)


class Dimension(Input):
    """A column that sorts people into groups or strata."""

    column: ColumnName
    bins: Annotated[list[Bound], Field(min_length=1, max_length=1000)] | Literal["mean"] | Quantiles | None = Field(
        default=None, description="Edges (a value on an edge goes up), the mean (strictly above is high) or quantiles."
    )
    labels: list[Name] | None = Field(default=None, description="A name for each bin.")
    merge: dict[Name, Values] = Field(default={}, description="A new name for each list of values.")
    case_sensitive: bool = Field(default=False, description="Tells `a` from `A`.")

    @model_validator(mode="after")
    def _bins_fit_labels(self) -> Self:
        if isinstance(self.bins, list) and any(low >= high for low, high in pairwise(self.bins)):
            raise ValueError("`bins` must rise from each edge to the next")
        if self.labels is None:
            return self
        if self.bins is None:
            raise ValueError("`labels` names bins, so it needs `bins`; to rename values, use `merge`")
        edges = len(self.bins) if isinstance(self.bins, list) else 1
        bins = self.bins.quantiles if isinstance(self.bins, Quantiles) else edges + 1
        if len(self.labels) != bins:
            raise ValueError(f"`bins` makes {bins} bins, so `labels` needs {bins} names")
        return self

    @property
    def columns(self) -> list[str]:
        return [self.column]


class Protected(Dimension):
    reference: Value | None = Field(
        default=None,
        description="The group that others are compared with. An intersection has one if all its columns do.",
    )
    role: Literal["sex", "race_ethnicity"] | None = Field(default=None, description="How a preset finds this column.")
    unknown: Spellings | None = Field(
        default=None, description="Values that name no group. By default, words such as Unknown and Prefer not to say."
    )
    missing: OwnMissing = None
    probabilities: Annotated[dict[Name, ColumnName], Field(min_length=2, max_length=20)] | None = Field(
        default=None, description="By group: the column of the probability of being in it. `column` is then a name."
    )

    @model_validator(mode="after")
    def _probabilities_have_no_values(self) -> Self:
        if self.probabilities and (self.bins or self.merge or self.unknown):
            raise ValueError("with `probabilities` there are no values for `bins`, `merge` or `unknown`")
        return self

    @property
    def columns(self) -> list[str]:
        return list(self.probabilities.values()) if self.probabilities else [self.column]


class Justified(Input):
    justification: Prose | None = Field(default=None, description="Why a gap that this explains is legitimate.")
    legal_basis: Prose | None = None

    @property
    def justified(self) -> bool:
        return bool(self.justification and self.justification.strip())


class Context(Justified, Dimension):
    missing: OwnMissing = None


class Adjustment(Justified):
    """Controls that a regression holds equal. It acts as a context of this name."""

    name: Name
    columns: list[ColumnName] = Field(min_length=1, max_length=500)
    categories: list[ColumnName] = Field(default=[], description="Those of `columns` whose numbers are codes.")
    missing: Spellings | None = Field(default=None, description="Spellings of a missing value in these columns.")


class Exclusion(Input):
    """Rows that are left out before anything else. The result says how many of each group they held."""

    column: ColumnName
    values: Values = Field(description='"" stands for an empty cell.')
    reason: Annotated[Prose, Field(pattern=r"\S")]


class ContextSchema(Input):
    decision: Decision | None = None
    score: Score | None = None
    label: Label | None = None
    amount: Amount | None = None
    rank: Rank | None = None
    baseline: Baseline | None = None
    positive_is: Literal["favourable", "adverse"] = Field(
        default="favourable", description="Whether a positive decision is good or bad for the person."
    )
    count: ColumnName | None = Field(default=None, description="A row stands for this many people.")
    weight: ColumnName | None = Field(default=None, description="A sampling weight. A row of weight 0 is left out.")
    protected: list[Protected] = Field(min_length=1, max_length=100)
    intersections: list[Combination] = Field(default=[], max_length=1000)
    contexts: list[Context] = Field(default=[], max_length=1000)
    joint_contexts: list[Combination] = Field(default=[], max_length=1000)
    adjustments: list[Adjustment] = Field(default=[], max_length=20)
    features: list[ColumnName] = Field(default=[], max_length=10_000, description="The model's inputs.")
    id: ColumnName | None = Field(default=None, description="Names one prediction, so that labels can join it later.")
    person: ColumnName | None = Field(
        default=None, description="Says who a row is about. Intervals go by persons, and tables are joined on it."
    )
    time: ColumnName | None = Field(default=None, description="When each prediction was made, for windows.")
    time_zone: TimeZone = Field(default="UTC", description="Of times that have no offset.")
    missing: Spellings = Field(default=[], description="More spellings of a missing value, in every column.")
    exclude: list[Exclusion] = Field(default=[], max_length=100)

    @model_validator(mode="after")
    def _a_continuous_label_has_a_scale(self) -> Self:
        if self.has_continuous_label and not self.score:
            raise ValueError("a continuous label is on the score's scale, so it needs a `score`")
        return self

    @model_validator(mode="after")
    def _classes_have_no_positive(self) -> Self:
        outcomes = [outcome for outcome in (self.decision, self.label) if outcome]
        if self.has_classes and (any(outcome.positive for outcome in outcomes) or self.has_continuous_label):
            raise ValueError("with `classes`, each class is positive in turn: leave out `positive` and `continuous`")
        if self.has_classes and any(outcome.blank == "negative" for outcome in outcomes):
            raise ValueError("with `classes`, no value is negative: leave out `blank`")
        return self

    @model_validator(mode="after")
    def _the_baseline_can_be_set_beside_the_model(self) -> Self:
        if not self.baseline:
            return self
        if not (self.decision or self.score) or (self.decision and self.decision.out_of):
            raise ValueError("a `baseline` needs a `decision` or a `score` on each row to be set against")
        if any(attribute.probabilities for attribute in self.protected):
            raise ValueError("a `baseline` cannot honour `probabilities`: audit each model by itself")
        try:
            theirs = self.of_baseline
        except ValidationError as error:
            raise ValueError(f"in `baseline`, {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
        if theirs and theirs.has_classes != self.has_classes:
            raise ValueError("with `classes`, the `baseline` is a column of classes too: give only its `column`")
        return self

    @model_validator(mode="after")
    def _people_are_counted_once(self) -> Self:
        if self.count not in (None, self.people_column):
            raise ValueError("`decision.out_of` already says how many people a row stands for: leave out `count`")
        return self

    @property
    def people_column(self) -> str | None:
        """The column that says how many people a row stands for."""
        return (self.decision and self.decision.out_of) or self.count

    def missing_in(self, column: str) -> list[Value]:
        """The schema's spellings of a missing value, and the column's own."""
        parts = (
            self.decision,
            self.score,
            self.label,
            self.amount,
            self.rank,
            self.baseline,
            *self.protected,
            *self.contexts,
        )
        own = [value for part in parts if part and part.column == column for value in part.missing or []]
        codes = [
            value for part in self.protected if part.column == column and part.bins for value in part.unknown or []
        ]
        estimated = [part for part in self.protected if part.probabilities and column in part.columns]
        own += [value for part in estimated for value in part.missing or []]
        own += [value for part in self.adjustments if column in part.columns for value in part.missing or []]
        return [*self.missing, *own, *codes]

    @property
    def conditions(self) -> dict[str, Justified]:
        """All that a rule's `context` can name."""
        contexts: dict[str, Justified] = {part.column: part for part in self.contexts}
        return contexts | {part.name: part for part in self.adjustments}

    @property
    def has_outcome(self) -> bool:
        return bool(self.decision or self.score or self.label or self.amount or self.rank)

    @property
    def has_classes(self) -> bool:
        return self.decision is not None and self.decision.classes

    @property
    def has_continuous_label(self) -> bool:
        return self.label is not None and self.label.continuous

    @property
    def has_threshold(self) -> bool:
        return self.score is not None and self.score.threshold is not None

    @property
    def has_decision(self) -> bool:
        return self.decision is not None or self.has_threshold

    @property
    def has_binary_label(self) -> bool:
        one_cut = self.score is not None and isinstance(self.score.threshold, float | str)
        return self.label is not None and (not self.label.continuous or one_cut)

    @property
    def of_baseline(self) -> "ContextSchema | None":
        """The same schema, with the baseline's answers in place of the audited model's."""
        if not (baseline := self.baseline):
            return None
        given = baseline.model_dump(exclude_defaults=True)
        if "range" in given or "threshold" in given or not (self.decision or baseline.positive or baseline.blank):
            like = self.score.model_dump(exclude={"missing"}) if self.score else {}
            own = {name: value for name, value in given.items() if name in Score.model_fields}
            return self.model_copy(
                update={"baseline": None, "decision": None, "score": Score.model_validate(like | own)}
            )
        like = self.decision.model_dump() if self.decision and not baseline.positive else {}
        score = self.score if self.has_continuous_label else None
        return self.model_copy(
            update={"baseline": None, "decision": Decision.model_validate(like | given), "score": score}
        )

    @property
    def scores(self) -> list[Score]:
        return [schema.score for schema in (self, self.of_baseline) if schema and schema.score]
