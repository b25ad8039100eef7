"""Names and numbers, as a reader sees them in findings, checks and reports."""

import hashlib
import math
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from evenhand.errors import LONGEST_QUOTE, shorten

Interval = Sequence[float | None] | None

Names = Sequence[str]
# A share of people, a number on a scale of about 1, an amount in its own unit, or an amount whose gaps are logarithms.
Unit = Literal["share", "number", "amount", "log"]
NO_FIGURE = "–"
FAIRER = {"lower": "lower is fairer", "higher": "higher is fairer", "zero": "nearer to 0 is fairer"}
_FIELDS = {
    "change": "change from the baseline",
    "fair_rate": "FairRate",
    "fair_rate_all": "FairRate over all thresholds",
    "max_pairwise": "largest gap between two groups",
    "mean_pairwise": "mean gap between two groups",
    "max_vs_overall": "largest gap from the overall rate",
    "mean_vs_overall": "mean gap from the overall rate",
    "binarised": "gap between the reference and everyone else",
    "min_max_ratio": "lowest rate over highest",
    "mean_stratum": "mean gap within a stratum",
    "worst_stratum": "largest gap within a stratum",
}


def name(values: str | Sequence[str | None]) -> str:
    """A value, a group or a stratum, as it was typed."""
    parts = [values] if isinstance(values, str) else values
    return " / ".join("(missing)" if value is None else _isolated(_short(value)) for value in parts)


def quoted(values: str | Sequence[str | None]) -> str:
    return f"“{name(values)}”"


def listing(words: Sequence[str], most: int = 5) -> str:
    shown = [*words[:most], f"{len(words) - most:,} more"] if len(words) > most else list(words)
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def columns(names: Names) -> str:
    return listing([name(column) for column in names])


def crossed(columns: Sequence[str]) -> str:
    return " × ".join(name(column) for column in columns)


def _short(text: str) -> str:
    """A mark from the whole of a long name keeps it apart from others that begin alike."""
    if len(text) <= LONGEST_QUOTE:
        return shorten(text)
    mark = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
    return f"{shorten(text[: LONGEST_QUOTE - 30])}…{shorten(text[-20:])} [{mark}]"


def _isolated(text: str) -> str:
    """A name written from the right would otherwise pull the numbers beside it into its own order."""
    from_right = any(unicodedata.bidirectional(letter) in ("R", "AL", "RLI") for letter in text)
    return f"\u2068{text}\u2069" if from_right else text


def field_name(field: str) -> str:
    return _FIELDS.get(field, field.replace("_", " "))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def lowered(title: str) -> str:
    """A metric's title in the middle of a sentence."""
    return title if title[1:2].isupper() or title.startswith(("Theil", "Lipschitz")) else title[:1].lower() + title[1:]


def decimals_for(value: float) -> int:
    """Three, and fewer from 10 up, so that a large amount has none."""
    return min(max(3 - math.floor(math.log10(abs(value or 1))), 0), 3)


def number(value: float | None, digits: int | None = None) -> str:
    """With more digits where rounding would make it look like 0."""
    if value is None:
        return NO_FIGURE
    digits = decimals_for(value) if digits is None else digits
    if abs(value) < 1e-9:
        return f"{0:.{digits}f}"
    if abs(value) >= 1e9:
        return f"{value:.3g}".replace("-", "−")
    if round(value, digits) == 0:
        digits = -math.floor(math.log10(abs(value)))
    return f"{value:,.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    if share is None:
        return NO_FIGURE
    return "over 99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{number(share * 100, 1)}%"


def span(interval: Interval, scale: float = 1, digits: int | None = None) -> str:
    ends = ["no bound" if end is None else number(end * scale, digits) for end in interval or ()]
    return " to ".join(ends)


def counted(count: float, one: str, many: str | None = None) -> str:
    return f"{int(count):,} {one if count == 1 else many or one + 's'}"


def moment(time: datetime, zone: str = "UTC") -> str:
    when = time.astimezone(ZoneInfo(zone))
    return f"{when.day} {when:%B %Y, %H:%M %Z}"


def share(part: float) -> str:
    return percent(part).replace(".0%", "%")


def gap_in(unit: Unit, gap: float) -> str:
    """The size of a gap from the second figure to the first. On logarithms it is in per cent of the second."""
    if unit == "share":
        return f"{number(abs(gap) * 100, 1)} percentage points"
    return percent(abs(math.expm1(min(gap, 700)))) if unit == "log" else number(abs(gap))


def people(count: float) -> str:
    return counted(count, "person", "people")


class Share(NamedTuple):
    part: float
    group: Names

    def __str__(self) -> str:
        return f"{share(self.part)} of group {quoted(self.group)}"


class Subject(NamedTuple):
    """A figure's name within a sentence, such as "disparate impact by sex within department"."""

    title: str
    metric: str
    attributes: Names = ()
    context: Names = ()
    of_class: str | None = None
    field: str = "value"
    unit: Unit = "share"

    def __str__(self) -> str:
        parts = [
            lowered(self.title),
            f"({field_name(self.field)})" if self.field != "value" else "",
            f"by {crossed(self.attributes)}" if self.attributes else "",
            f"within {crossed(self.context)}" if self.context else "",
            f"for class {quoted(self.of_class)}" if self.of_class is not None else "",
        ]
        return " ".join(filter(None, parts))
