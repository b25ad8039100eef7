"""Metrics that compare one rate between groups (Calegari, §3.4; Bian, Eq. 1–6, 10 and 11)."""

from functools import partial
from typing import Literal

from pydantic import Field

from evenhand.core.measuring import quantities, rates
from evenhand.core.measuring.decisions import rate_metric
from evenhand.schemas.base import Input

GAP = "0 is parity, and 0.1 is a gap of ten percentage points."
BIASED_LABELS = "It takes the labels as the truth, so bias in how they were recorded passes unseen."


class ImpactOptions(Input):
    against: Literal["reference", "highest"] = Field(
        default="reference", description="With no reference named, the highest group serves in any case."
    )
    min_benchmark_share: float = Field(
        default=0,
        ge=0,
        le=0.5,
        description="A group with a smaller share of the people is judged, but is never taken as the highest.",
    )


_selection = partial(
    rate_metric, quantities.SELECTION, inputs=("decision",), criterion="independence", follows_benefit=True
)

IMPACT = _selection(
    "min_max_ratio",
    rates.compare_impact,
    id="disparate_impact",
    title="Disparate impact",
    formula="The smallest ratio of a group's selection rate to the reference's, or else to the highest group's.",
    reading="1 is parity. Under the four-fifths rule, a ratio of at least 0.8 passes.",
    misleads="Where nearly everyone is selected, the ratio stays near 1 even if one group is rejected ten times as "
    "often. Against a reference, it does not show that the reference itself is worst off.",
    source="Bian, Eq. 2; 29 CFR 1607.4(D)",
    direction="higher",
    options=ImpactOptions,
    elsewhere={"Fairlearn": "demographic_parity_ratio", "AIF360": "disparate_impact", "SageMaker Clarify": "DI"},
)

METRICS = [
    _selection(
        id="demographic_parity",
        title="Demographic parity",
        formula="The largest gap between two groups in the selection rate, P(h=1).",
        reading=GAP,
        misleads="It ignores the labels, so it counts a real difference in qualifications as disparity.",
        source="Bian, Eq. 1",
        elsewhere={
            "Fairlearn": "demographic_parity_difference",
            "AIF360": "statistical_parity_difference",
            "SageMaker Clarify": "DPPL",
        },
    ),
    _selection(
        "max_vs_overall",
        id="disparate_treatment",
        title="Disparate treatment",
        formula="The largest gap between a group's selection rate and the overall one.",
        reading=GAP,
        misleads="A large group is most of the overall rate, so its gap looks small. It does not show intent, which "
        "the legal term of this name requires.",
        source="Bian, Eq. 3",
    ),
    _selection(
        "mean_stratum",
        id="conditional_statistical_parity",
        title="Conditional statistical parity",
        formula="The weighted mean, over the strata, of each stratum's largest gap in the selection rate.",
        reading="Opposite gaps cannot cancel. Compare it with `noise_floor`, which a fair model gets by chance.",
        misleads="Small strata push it up: with four people to a stratum, a perfectly fair model gets about 0.4.",
        source="Bian, Table 1",
    ),
    IMPACT,
    rate_metric(
        quantities.TRUE_POSITIVE,
        id="equal_opportunity",
        title="Equal opportunity",
        formula="The largest gap in the true positive rate, P(h=1 | y=1).",
        reading=GAP,
        misleads=BIASED_LABELS,
        source="Bian, Eq. 5",
        criterion="separation",
        elsewhere={
            "Fairlearn": "equal_opportunity_difference",
            "AIF360": "equal_opportunity_difference",
            "SageMaker Clarify": "RD",
        },
    ),
    rate_metric(
        quantities.FALSE_POSITIVE,
        id="predictive_equality",
        title="Predictive equality",
        formula="The largest gap in the false positive rate, P(h=1 | y=0).",
        reading=GAP,
        misleads=BIASED_LABELS,
        source="Bian, Table 1",
        criterion="separation",
        elsewhere={
            "Fairlearn": "false_positive_rate_difference",
            "AIF360": "false_positive_rate_difference",
            "SageMaker Clarify": "SD",
        },
    ),
    rate_metric(
        quantities.PRECISION,
        id="predictive_parity",
        title="Predictive parity",
        formula="The largest gap in precision, P(y=1 | h=1).",
        reading=GAP,
        misleads="It can hold while one group bears far more false positives, as it did for COMPAS.",
        source="Bian, Eq. 6",
        criterion="sufficiency",
        elsewhere={"SageMaker Clarify": "DAR"},
    ),
    rate_metric(
        quantities.NEGATIVE_PRECISION,
        id="negative_predictive_parity",
        title="Negative predictive parity",
        formula="The largest gap in P(y=0 | h=0).",
        reading=GAP,
        misleads="The true outcome of those who were turned down is often never seen.",
        source="Predictive parity, for the negative decision",
        criterion="sufficiency",
        elsewhere={"AIF360": "false_omission_rate_difference", "SageMaker Clarify": "DRR"},
    ),
    rate_metric(
        quantities.ACCURACY,
        id="accuracy_parity",
        title="Accuracy parity",
        formula="The largest gap in accuracy, P(h=y).",
        reading=GAP,
        misleads="Equal accuracy can hide false positives for one group and false negatives for another.",
        source="Bian, Table 1",
        per_class=False,
        elsewhere={
            "Fairlearn": "accuracy_score_difference",
            "AIF360": "error_rate_difference",
            "SageMaker Clarify": "AD",
        },
    ),
    rate_metric(
        quantities.BASE,
        inputs=("label",),
        id="base_rate_parity",
        title="Base rate parity",
        formula="The largest gap in the share of positive labels, P(y=1).",
        reading="The gap that is already in the labels, before any model.",
        misleads="It says nothing of the model, nor whether the gap is in the world or in how labels were recorded.",
        source="Demographic parity, on the labels",
        elsewhere={"AIF360": "mean_difference", "SageMaker Clarify": "DPL"},
    ),
    rate_metric(
        quantities.TRUE_POSITIVE,
        compare=rates.compare_odds,
        quantities=rates.TWO_RATES,
        id="equalized_odds",
        title="Equalized odds",
        formula="The worse of equal opportunity and predictive equality, and so for each form.",
        reading=f"{GAP} Each group carries both rates, and each pair names the rate that differs more.",
        misleads=BIASED_LABELS,
        source="Bian, Eq. 4",
        criterion="separation",
        elsewhere={"Fairlearn": "equalized_odds_difference", "AIF360": "equalized_odds_difference"},
    ),
    rate_metric(
        quantities.BENEFIT,
        "min_max_ratio",
        id="group_benefit",
        title="Group benefit",
        formula="Positive decisions over positive labels, (TP+FP)/(TP+FN): the lower group's over the higher's.",
        reading="1 is parity. A group above 1 gets more positive decisions than its labels warrant.",
        misleads="False positives and false negatives cancel, so the wrong people may get the benefit.",
        source="Bian, Table 1",
        direction="higher",
        bounded=False,
    ),
]
