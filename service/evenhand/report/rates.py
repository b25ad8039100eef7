"""What each metric's rate is called in plain words, and which way is good for the people concerned."""

from typing import NamedTuple

from evenhand.core.measuring.quantities import Quantity
from evenhand.core.wording.phrases import Unit, crossed, name, quoted, share
from evenhand.report.audited import Audited, Measure
from evenhand.schemas.context import TopFew
from evenhand.schemas.result import StratumGroup

# The kinds of value that compare groups with each other, the plainest first.
COMPARISONS = ("max_pairwise", "min_max_ratio", "max_vs_overall", "mean_stratum", "disparity")


class Rate(NamedTuple):
    title: str
    plainly: str
    # 1 where a higher rate is good for the group, −1 where it is bad, and 0 where that cannot be said.
    benefit: int
    unit: Unit
    field: str

    @property
    def is_share(self) -> bool:
        return self.unit == "share"


def in_words(audited: Audited, quantity: Quantity, of_class: str | None = None) -> Rate:
    words = {"decision": "a positive decision", "outcome": "positive", "favourable": "the favourable decision"}
    if of_class is not None:
        named = quoted([of_class])
        favourable = f"any class but {named}" if audited.adverse else f"the class {named}"
        words = {"decision": f"the class {named}", "outcome": named, "favourable": favourable}
    benefit = quantity.benefit(audited.adverse, of_class is not None)
    return Rate(quantity.title, quantity.plainly.format(**words), benefit, quantity.unit, quantity.field)


def figure_of(audited: Audited, measure: Measure, of_two: str | None = None) -> Rate | None:
    """A group's own figure. None where it has none, or has two and `of_two` does not say which."""
    own = [quantity for quantity in measure.metric.quantities if of_two in (None, quantity.field)]
    return in_words(audited, own[0], measure.of_class) if len(own) == 1 else None


def rate_of(audited: Audited, measure: Measure, of_two: str | None = None) -> Rate | None:
    return figure_of(audited, measure, of_two) if has_rates(measure) else None


def has_rates(measure: Measure) -> bool:
    """Whether it compares shares of people, or amounts, between groups."""
    metric = measure.metric
    return metric.value_is in COMPARISONS and any(quantity.unit != "number" for quantity in metric.quantities)


def is_outcome(measure: Measure) -> bool:
    """Whether it compares what people get: selections or amounts."""
    return has_rates(measure) and any(
        one.better == "favourable" or one.unit != "share" for one in measure.metric.quantities
    )


def out_of(group: StratumGroup, field: str) -> int:
    """The people whom a group's rate is a share of. For an error rate, that is only some of the group."""
    counts = group.counts
    if "true_positives" in counts:
        kinds = ("true_positives", "false_negatives", "false_positives", "true_negatives")
        return sum(counts[kind] for kind in (kinds[:2] if field == "true_positive_rate" else kinds[2:]))
    return int(counts.get("denominator", group.n))


def favourable(audited: Audited) -> str:
    """What the spec takes as good for a person."""
    schema, said = audited.schema, []
    if schema.decision or schema.score:
        said.append(_favourable_decision(audited))
    if schema.amount:
        said.append(_more_or_less(audited, schema.amount.column))
    if schema.rank:
        said.append(
            f"A lower {name(schema.rank.column)} is taken as {'bad' if audited.adverse else 'good'} for the person."
        )
    if schema.label and not said:
        return f"There is no decision or score, so only the true outcome, {name(schema.label.column)}, is compared."
    return " ".join(said) or "There is no outcome, so only the sizes of the groups are compared."


def _more_or_less(audited: Audited, column: str) -> str:
    return f"A {'lower' if audited.adverse else 'higher'} {crossed([column])} is taken as good for the person."


def _favourable_decision(audited: Audited) -> str:
    decision, score, adverse = audited.schema.decision, audited.schema.score, audited.adverse
    if decision and decision.classes:
        return f"Each class of {crossed([decision.column])} is taken in turn as the positive decision."
    if decision:
        values = " or ".join(quoted([str(value)]) for value in (decision.positive or [])[:5]) or "yes"
        values += " or another listed value" * (len(decision.positive or []) > 5)
        positive = f"{crossed([decision.column])} is {values}"
    elif not score or score.threshold is None:
        return _more_or_less(audited, score.column if score else "score")
    elif isinstance(few := score.threshold, TopFew):
        top = f"{few.top:,}" if few.top else share(few.share or 0)
        positive = f"{name(score.column)} is among the top {top}" + (
            f" for each {name(few.within)}" if few.within else ""
        )
        positive += ", ties included"
    elif score.threshold == "median":
        cuts = audited.result.data.resolved.get(score.column)
        positive = f"{crossed([score.column])} is above the median" + (f", {cuts[0]:.10g}" if cuts else "")
    else:
        positive = f"{crossed([score.column])} is {score.threshold:.10g} or more"
    meaning = "bad for the person, so the favourable decision is the other one" if adverse else "the favourable one"
    return f"A decision is positive where {positive}. That is taken as {meaning}."
