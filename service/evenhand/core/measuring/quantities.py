"""What each group's own figure is: how a rate is counted, what it is called, and which way is good for the group."""

from dataclasses import dataclass
from typing import Literal

from evenhand.core.statistics.confusion import FN, FP, TN, TP, Confusion
from evenhand.core.statistics.pooling import PairedRatio, Sample
from evenhand.core.wording.phrases import Unit

# "positive" and "negative" mean that more is better when that outcome is the favourable one. "favourable" is for
# a figure that already counts the favourable outcome, whichever that is.
Better = Literal["higher", "lower", "neither", "positive", "negative", "favourable"]
EVERYONE = (TP, FP, FN, TN)


@dataclass(frozen=True, kw_only=True)
class Quantity:
    title: str
    # It may hold {decision}, {outcome} and {favourable}, which the report fills in.
    plainly: str
    better: Better
    unit: Unit = "share"
    # The member of a group that holds it.
    field: str = "value"

    def benefit(self, adverse: bool, of_a_class: bool = False) -> int:
        """1 where more is good for the group, −1 where it is bad, and 0 where that cannot be said."""
        positive = 0 if of_a_class else -1 if adverse else 1
        by_outcome = {"positive": positive, "negative": -positive, "favourable": abs(positive)}
        return ({"higher": 1, "lower": -1, "neither": 0} | by_outcome)[self.better]


@dataclass(frozen=True, kw_only=True)
class Rate(Quantity):
    """The people in some parts of the confusion table, over those in others."""

    hits: tuple[str, ...]
    among: tuple[str, ...] = EVERYONE
    why_undefined: str = "no_people"

    def sample(self, confusion: Confusion) -> Sample:
        hits, total = confusion.total(*self.hits), confusion.total(*self.among)
        both = set(self.hits) & set(self.among)
        return Sample(hits, total) if both == set(self.hits) else PairedRatio(hits, total, confusion.total(*both))


SELECTION = Rate(title="Selection rate", plainly="the share who got {favourable}", better="favourable", hits=(TP, FP))
TRUE_POSITIVE = Rate(
    title="True positive rate",
    plainly="the share who got {decision}, among those whose true outcome was {outcome},",
    better="positive",
    hits=(TP,),
    among=(TP, FN),
    why_undefined="no_positive_labels",
)
FALSE_POSITIVE = Rate(
    title="False positive rate",
    plainly="the share who got {decision}, among those whose true outcome was not {outcome},",
    better="positive",
    hits=(FP,),
    among=(FP, TN),
    why_undefined="no_negative_labels",
)
PRECISION = Rate(
    title="Precision",
    plainly="the share of right decisions, among those who got {decision},",
    better="neither",
    hits=(TP,),
    among=(TP, FP),
    why_undefined="no_positive_decisions",
)
NEGATIVE_PRECISION = Rate(
    title="Negative predictive value",
    plainly="the share of right decisions, among those who did not get {decision},",
    better="neither",
    hits=(TN,),
    among=(TN, FN),
    why_undefined="no_negative_decisions",
)
ACCURACY = Rate(title="Accuracy", plainly="the share of right decisions", better="higher", hits=(TP, TN))
BASE = Rate(title="Base rate", plainly="the share whose true outcome was {outcome}", better="neither", hits=(TP, FN))
BENEFIT = Rate(
    title="Benefit",
    plainly="positive decisions for each positive true outcome",
    better="positive",
    unit="number",
    hits=(TP, FP),
    among=(TP, FN),
    why_undefined="no_positive_labels",
)
