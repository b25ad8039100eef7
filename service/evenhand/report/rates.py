"""What each metric's rate is called in plain words, and which way is good for the people concerned."""

from typing import NamedTuple

from evenhand.core.arrays import Json
from evenhand.report.audited import Audited, Measure
from evenhand.report.words import crossed, quoted

DISPARITY = "demographic_disparity"
SELECTION = ("demographic_parity", "disparate_impact", "disparate_treatment", "conditional_statistical_parity")
# The value of these is the widest gap between two groups; of the next, the lowest ratio; then the worst group's own.
PAIRWISE = (
    "demographic_parity",
    "equal_opportunity",
    "predictive_equality",
    "predictive_parity",
    "negative_predictive_parity",
    "accuracy_parity",
    "base_rate_parity",
    "auc_parity",
)
RATIOS = ("disparate_impact", "group_benefit")
WORST_GROUP = ("calibration", "bounded_group_loss", "minimax_fairness", "strategic_minimax_fairness")
TWO_RATES = {"true_positive_rate": "equal_opportunity", "false_positive_rate": "predictive_equality"}


class Rate(NamedTuple):
    title: str
    plainly: str
    # 1 where a higher rate is good for the group, −1 where it is bad, and 0 where that cannot be said.
    benefit: int
    is_share: bool = True


def rate_of(audited: Audited, measure: Measure, of_two: str | None = None) -> Rate | None:
    """None for a metric that does not compare shares of people."""
    return metric_rate(audited, TWO_RATES[of_two] if of_two else measure.metric.id, measure.of_class)


def metric_rate(audited: Audited, metric: str, of_class: str | None = None) -> Rate | None:
    positive = -1 if audited.adverse else 1
    decision, outcome, chosen = "a positive decision", "positive", "the favourable decision"
    if of_class is not None:
        positive, outcome = 0, quoted([of_class])
        decision = f"the class {outcome}"
        chosen = f"any class but {outcome}" if audited.adverse else decision
    if metric in (*SELECTION, DISPARITY):
        return Rate("Selection rate", f"the share who got {chosen}", abs(positive))
    among = f"the share who got {decision}, among those whose true outcome was"
    return {
        "equal_opportunity": Rate("True positive rate", f"{among} {outcome},", positive),
        "predictive_equality": Rate("False positive rate", f"{among} not {outcome},", positive),
        "predictive_parity": Rate("Precision", f"the share of right decisions, among those who got {decision},", 0),
        "negative_predictive_parity": Rate(
            "Negative predictive value", f"the share of right decisions, among those who did not get {decision},", 0
        ),
        "accuracy_parity": Rate("Accuracy", "the share of right decisions", 1),
        "base_rate_parity": Rate("Base rate", f"the share whose true outcome was {outcome}", 0),
    }.get(metric)


def figure_of(audited: Audited, measure: Measure, of_two: str | None = None) -> Rate | None:
    """A group's own figure, rate or not. None where it has no plain name."""
    if rate := rate_of(audited, measure, of_two):
        return rate
    positive = 0 if measure.of_class is not None else -1 if audited.adverse else 1
    loss = Rate("Error rate", "the share of wrong decisions", -1)
    if (kind := measure.options.get("loss", "zero_one")) != "zero_one":
        loss = Rate(f"Mean {kind} error", "how far scores are from the true outcomes", -1, False)
    gain = Rate(
        "Mean benefit", "1, plus the share wrongly favoured, minus the share wrongly refused", abs(positive), False
    )
    return {
        "group_benefit": Rate("Benefit", "positive decisions for each positive true outcome", positive, False),
        "score_parity": Rate("Mean score", "scaled from 0 to 1", -1 if audited.adverse else 1, False),
        "auc_parity": Rate("AUC", "how well the score ranks people, from 0.5 for chance to 1", 1, False),
        "calibration": Rate("Calibration error", "how far a score is from the true rate, on average", -1, False),
        "bounded_group_loss": loss,
        "minimax_fairness": loss,
        "strategic_minimax_fairness": Rate("Error rate after gaming", loss.plainly, -1),
        "differential_fairness": Rate("Smoothed rate", "the share who got a positive decision", positive),
        "generalized_entropy": gain,
        "theil_index": gain,
    }.get(measure.metric.id)


def out_of(group: Json, field: str) -> int:
    """The people whom a group's rate is a share of. For an error rate, that is only some of the group."""
    counts = group["counts"]
    if counts and field in TWO_RATES:
        kinds = ("true_positives", "false_negatives", "false_positives", "true_negatives")
        return sum(counts[kind] for kind in (kinds[:2] if field == "true_positive_rate" else kinds[2:]))
    return int(counts.get("denominator", group["n"]))


def has_rates(audited: Audited, measure: Measure) -> bool:
    return measure.metric.id == "equalized_odds" or rate_of(audited, measure) is not None


def favourable(audited: Audited) -> str:
    """What the spec takes as good for a person."""
    decision, score, adverse = audited.schema["decision"], audited.schema["score"], audited.adverse
    if not decision and not score:
        label = crossed([audited.schema["label"]["column"]])
        return f"There is no decision or score, so only the true outcome, {label}, is compared."
    if decision and decision["classes"]:
        return f"Each class of {crossed([decision['column']])} is taken in turn as the positive decision."
    if decision:
        values = " or ".join(quoted([str(value)]) for value in (decision["positive"] or [])[:5]) or "yes"
        values += " or another listed value" * (len(decision["positive"] or []) > 5)
        positive = f"{crossed([decision['column']])} is {values}"
    elif score["threshold"] is None:
        return f"A {'lower' if adverse else 'higher'} {crossed([score['column']])} is taken as good for the person."
    elif score["threshold"] == "median":
        cuts = audited.result["data"]["resolved"].get(score["column"])
        positive = f"{crossed([score['column']])} is above the median" + (f", {cuts[0]:.10g}" if cuts else "")
    else:
        positive = f"{crossed([score['column']])} is {score['threshold']:.10g} or more"
    meaning = "bad for the person, so the favourable decision is the other one" if adverse else "the favourable one"
    return f"A decision is positive where {positive}. That is taken as {meaning}."
