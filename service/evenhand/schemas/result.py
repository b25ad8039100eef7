"""An audit's result. A field with a default is present only where it applies."""

from typing import Annotated, Literal

from pydantic import Field

from evenhand.schemas.base import Output, Value
from evenhand.schemas.spec import Evidence

Interval = Annotated[
    list[float | None], Field(min_length=2, max_length=2, description="[low, high]; an unbounded end is null.")
]
Series = list[float | None]
Reason = Annotated[str | None, Field(description="Why the value is null.")]
Verdict = Literal["pass", "fail", "inconclusive"]


class StratumGroup(Output):
    group: list[str]
    n: int
    value: float | None
    interval: Interval | None
    undefined: Reason
    counts: dict[str, int] = Field(description="The people behind the value.")
    weighted_counts: dict[str, float] | None = Field(default=None, description="The same, with sampling weights.")
    share_of_accepted: float | None = None
    share_of_rejected: float | None = None
    selection_rate: float | None = None
    true_positive_rate: float | None = None
    true_positive_rate_interval: Interval | None = None
    false_positive_rate: float | None = None
    false_positive_rate_interval: Interval | None = None
    mean_score: float | None = Field(default=None, description="On [0, 1].")
    mean_score_interval: Interval | None = None


class ReliabilityPoint(Output):
    bin: int
    low: float
    high: float
    n: int
    score: float = Field(description="The bin's mean score, on [0, 1].")
    label: float = Field(description="Its mean label.")
    interval: Interval


class Group(StratumGroup):
    interval: Interval | None = Field(
        description="Within a context it holds for this sample's mix of strata, not for the population's."
    )
    missing: int = Field(description="Its people who are left out because an input is missing.")
    compared: bool = Field(description="False where `small_groups` leaves it out.")
    coverage: float = Field(description="The share of its people in strata where it is compared with another group.")
    labelled: int | None = Field(default=None, description="Those of `n` whom `amplification` rests on.")
    ratio: float | None = None
    ratio_interval: Interval | None = None
    mean: float | None = Field(default=None, description="Of an amount, overall.")
    median: float | None = None
    population_share: float | None = None
    reliability: list[ReliabilityPoint] | None = None


class Coefficient(Output):
    coefficient: float | None = Field(description="Of being in `a` and not in `b`.")
    standard_error: float | None


class Regression(Output):
    linear: Coefficient = Field(description="By least squares, with the HC1 error.")
    logistic: Coefficient | None = Field(description="In log odds, for an outcome of yes or no.")


class Decomposition(Output):
    """Gelbach's: `raw` is the sum of `explained` and `left`, whatever the order of the controls."""

    raw: float
    explained: dict[str, float | None] = Field(description="By control.")
    left: float = Field(description="The linear coefficient.")


class Tests(Output):
    """Of `a`'s selections against `b`'s. Within a context they are over the strata that hold both."""

    exact_p: float | None = Field(description="Fisher's, two-sided. Null with weights, or where it costs too much.")
    shortfall: float | None = Field(description="The expected less the actual selections of `a`.")
    z: float | None
    p: float | None
    odds_ratio: float | None
    breslow_day_p: float | None = Field(description="Of the odds ratio being the same in every stratum.")


class Estimates(Output):
    """Of a − b, where groups are known only as probabilities. The pair's interval spans both."""

    weighted: float | None = Field(description="The difference of the means weighted by the probabilities.")
    linear: float | None = Field(description="By least squares on the probabilities.")


class Pair(Output):
    a: list[str]
    b: list[str]
    difference: float | None = Field(description="a − b.")
    interval: Interval | None
    ratio: float | None = Field(description="a / b.")
    ratio_interval: Interval | None
    undefined: Reason
    rate: str | None = Field(default=None, description="Of two rates, the one with the larger difference.")
    standardised_difference: float | None = Field(default=None, description="Cohen's d, for scores and amounts.")
    percent_difference: float | None = Field(default=None, description="On logarithms: 100 × (a / b − 1).")
    regression: Regression | None = None
    decomposition: Decomposition | None = None
    tests: Tests | None = None
    estimates: Estimates | None = None


class Stratum(Output):
    stratum: list[str | None]
    n: int
    value: float | None = Field(description="The stratum's own figure; for a rate, its largest gap.")
    interval: Interval | None
    groups: list[StratumGroup]


class Curve(Output):
    values: Series
    lower: Series = Field(description="The band holds at each threshold on its own, not at all at once.")
    upper: Series


class GroupCurve(Curve):
    group: list[str]
    n: int
    missing: int = Field(description="Its people who are left out because the score or the label is missing.")
    compared: bool
    coverage: float = Field(description="Its mean coverage over the defined thresholds.")
    true_positive_rate: Curve | None = None
    false_positive_rate: Curve | None = None


class PairCurve(Curve):
    a: list[str]
    b: list[str]


class SweepResult(Curve):
    thresholds: list[float]
    groups: list[GroupCurve]
    pairs: list[PairCurve]
    size: int
    tolerance: float
    defined: int = Field(description="Thresholds at which both decisions occur and the value exists.")
    fair: int
    fair_rate: float | None = Field(description="fair / defined.")
    fair_rate_all: float = Field(description="fair / size.")
    fair_rate_baseline: float | None = Field(description="The fair_rate of a fair model on the same people.")
    baseline_shuffles: int
    coverage: float = Field(description="The mean coverage over the defined thresholds.")
    strata_coverage: float | None = Field(default=None, description="Likewise, where strata count equally.")


class Homogeneity(Output):
    """A test of whether the gap in rates between `a` and `b` is the same in every stratum."""

    p_value: float
    a: list[str]
    b: list[str]
    stratum: list[str | None] = Field(description="The one that stands out most.")
    difference: float | None = Field(description="a − b in that stratum.")
    elsewhere: float | None


class Conjunction(Output):
    values: dict[str, str] = Field(description="By protected column. None at all is everyone.")
    stratum: list[str | None] = Field(description="Within a context, where it adds most to the value.")


class RowSample(Output):
    rows: int
    of: int
    seed: int


class Tie(Output):
    attribute: str
    feature: str
    association: float | None = Field(description="Bias-corrected Cramér's V, or a control's correlation.")


class Unfit(Output):
    reason: str
    columns: list[str] = Field(description="The controls at fault.")


class Change(Output):
    """Among the people for whom both models have an answer."""

    value: float | None = Field(description="The audited model's value less the baseline's.")
    interval: Interval | None
    baseline: float | None = Field(description="The baseline's value.")
    n: int
    paired: bool = Field(description="False where the interval comes from the two models' own, and so is wider.")


class Measurement(Output):
    metric: str
    attributes: list[str]
    context: list[str]
    class_: str | None = Field(default=None, alias="class", description="With `classes`, the positive one.")
    n: int
    coverage: float = Field(description="The share of its people in strata where groups can be compared.")
    value: float | None
    interval: Interval | None
    p_value: float | None = Field(description="The smallest 1 − confidence at which the interval excludes no gap.")
    undefined: Reason
    forms: dict[str, float | None]
    form_intervals: dict[str, Interval | None]
    groups: list[Group]
    pairs: list[Pair]
    strata: list[Stratum] = Field(description="The 100 largest and the worst. The figures use them all.")
    strata_total: int
    sweep: SweepResult | None
    missing: int | None = Field(default=None, description="With no groups: the people who lack one of its inputs.")
    strata_coverage: float | None = Field(
        default=None,
        description="Where strata count equally: the share of them in which groups are compared, or the share of one "
        "group's own strata if that is less.",
    )
    change: Change | None = None
    homogeneity: Homogeneity | None = None
    subgroup: Conjunction | None = Field(default=None, description="The conjunction that gives the value.")
    sample: RowSample | None = Field(default=None, description="Given where the figure rests on some of the rows.")
    by_column: dict[str, float | None] | None = Field(default=None, description="The figure of each column it names.")
    worst_pair: list[list[str]] | None = None
    equal_features_unequal_scores: float | None = Field(default=None, description="How many such pairs there are.")
    protected_features: list[str] | None = None
    ties: list[Tie] | None = Field(
        default=None, description="How closely each feature or control is tied to the groups."
    )
    unfit: Unfit | None = Field(default=None, description="Why an adjustment gives some or all groups no figure.")
    noise_floor: float | None = Field(default=None, description="The mean_stratum that a fair model gets by chance.")


class Check(Output):
    rule: str = Field(description="The rule's name, or else its place in the policy.")
    metric: str
    attributes: list[str]
    context: list[str]
    class_: str | None = Field(default=None, alias="class")
    stratum: list[str | None] | None = Field(default=None, description="With `each_stratum`, the one that is judged.")
    field: str
    evidence: Evidence
    value: float | None
    interval: Interval | None
    min: float | None
    max: float | None
    severity: Literal["error", "warning"] = Field(default="error", description="A warning does not enter the verdict.")
    outcome: Verdict
    reason_code: str
    reason: str
    more_people: int | None = Field(description="Roughly how many more people would settle an inconclusive check.")


class Finding(Output):
    code: str
    severity: Literal["info", "warning"]
    message: str
    metric: str | None = None
    attributes: list[str] = []
    context: list[str] = []


class ContextCandidate(Output):
    attributes: list[str]
    context: str
    raw: float | None = Field(description="The raw demographic disparity.")
    conditioned: float | None
    interval: Interval | None
    shift: float | None = Field(description="The furthest that conditioning moves any group's disparity.")
    association: float | None = Field(description="Bias-corrected Cramér's V with the protected column.")
    coverage: float
    strata: int


class Subgroup(Output):
    values: dict[str, str]
    n: int = Field(description="Its people in the rate's denominator who can be compared with others.")
    rate: float
    others_rate: float = Field(description="The rate of everyone else, in the same mix of strata.")
    gap: float
    p_value: float
    adjusted_p_value: float = Field(description="Bonferroni-corrected for every subgroup searched.")
    flagged: bool


class SubgroupRanking(Output):
    metric: str
    context: list[str]
    searched: int
    flagged: bool
    worst: list[Subgroup] = Field(description="The most significant first.")


class Candidate(Output):
    threshold: float
    verdict: Verdict
    selection_rate: float | None = Field(description="The share of everyone who gets the favourable decision.")
    accuracy: float | None


class ThresholdSearch(Output):
    note: str
    current: Candidate = Field(description="The spec's own threshold.")
    candidates: list[Candidate]
    passing: list[list[float]] = Field(description="The first and last threshold of each stretch that passes.")
    failing: list[list[float]]
    nearest_passing: Candidate | None


class Exploration(Output):
    note: str
    threshold: float | None = Field(description="With no decision, scores strictly above this median are positive.")
    contexts: list[ContextCandidate]
    subgroups: SubgroupRanking | None
    thresholds: ThresholdSearch | None = None


class LabelledGroup(Output):
    group: list[str]
    n: int
    labelled: int
    share: float


class Labelled(Output):
    attributes: list[str]
    groups: list[LabelledGroup]


class Accuracy(Output):
    n: int
    value: float | None
    interval: Interval | None


class UnknownRate(Output):
    n: int = Field(description="Those who have a decision.")
    value: float | None = Field(description="The share who got the favourable one.")
    interval: Interval | None


class ExcludedGroup(Output):
    attribute: str
    group: str
    people: int
    of: int = Field(description="The group's people before any exclusion.")


class Excluded(Output):
    column: str
    values: list[Value]
    reason: str
    people: int
    groups: list[ExcludedGroup]


class Join(Output):
    table: str = Field(description='The name of a table of attributes, or "labels".')
    entries: int = Field(description="The distinct ids in it.")
    entries_matched: float = Field(description="The share of those that an audited row has.")
    people_matched: float = Field(description="The share of the audited rows that were found in it.")


class DataSummary(Output):
    rows: int
    people: int
    persons: int | None = Field(default=None, description="With `person`: the distinct ones, and each row with no id.")
    joins: list[Join] = []
    missing: dict[str, int] = Field(description="People with no value, by column.")
    unknown: dict[str, int] = Field(description="People in no group, by protected column and intersection.")
    unknown_rates: dict[str, UnknownRate] = Field(default={}, description="How those people fared.")
    excluded: list[Excluded] = Field(default=[], description="Who `exclude` left out. They are in no other figure.")
    labelled: list[Labelled] = Field(description="The share of each group that has a label.")
    accuracy: Accuracy | None = Field(description="Over everyone with a decision and a label.")
    duplicates: int
    resolved: dict[str, list[float]] = Field(description="The cuts that came from the data, by column.")


class Result(Output):
    data: DataSummary
    measurements: list[Measurement]
    checks: list[Check]
    findings: list[Finding]
    exploration: Exploration | None
