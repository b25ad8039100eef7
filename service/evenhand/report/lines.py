"""What goes into each line chart of the report: the sweep across thresholds, and reliability curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evenhand.core.wording.phrases import crossed, name
from evenhand.report.audited import Audited, Measure, sweep_of
from evenhand.schemas.result import Curve, Measurement

# Okabe and Ito's colours, which most colour-blind readers can tell apart. Each has its own symbol too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#a8508a", "#8a6d00", "#444444")
MOST_SWEPT_GROUPS = 3
FEWEST_IN_A_BIN = 10

Series = Sequence[float | None]


@dataclass(frozen=True)
class Line:
    label: str
    x: Sequence[float]
    y: Series
    band: tuple[Series, Series] | None
    style: int
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    tolerance: tuple[float, float] | None = None
    # Whether it is a reliability chart, which has the diagonal and a symbol on every point.
    diagonal: bool = False
    note: str = ""


def sweep_charts(audited: Audited, measure: Measure, conditioned: Measurement | None) -> list[Chart]:
    """Calegari's Figure 1: each group, and between groups. Overall is dashed beside a context."""
    raw, is_disparity = sweep_of(measure.raw), measure.is_disparity
    assert audited.schema.score
    both = [measure.raw, conditioned] if conditioned else [measure.raw]
    score, tolerance = f"Threshold on {crossed([audited.schema.score.column])}", raw.tolerance
    people = {str(group.group): group.n * group.compared for group in measure.raw.groups}

    def lines(part: str, keys: tuple[str, ...], of_two: str = "") -> Iterator[Line]:
        largest = sorted(getattr(raw, part), key=lambda curve: -min(people[str(getattr(curve, key))] for key in keys))
        for style, chosen in enumerate(largest[:MOST_SWEPT_GROUPS]):
            for taken in both:
                for curve in getattr(taken.sweep, part):
                    if all(getattr(curve, key) == getattr(chosen, key) for key in keys):
                        label = " − ".join(name(getattr(curve, key)) for key in keys)
                        yield line(label, taken, getattr(curve, of_two) if of_two else curve, style)

    def line(label: str, taken: Measurement, curve: Curve, style: int) -> Line:
        short = f" ({'CDD' if taken.context else 'DD'})" if is_disparity else ""
        how = audited.basis(taken.context)[0].lower() + audited.basis(taken.context)[1:] + short
        last = taken is both[-1]
        band = (curve.lower, curve.upper) if last else None
        return Line(f"{label}, {how}", raw.thresholds, curve.values, band, style, not last)

    def note(part: str) -> str:
        many = len(getattr(raw, part))
        return f"The {MOST_SWEPT_GROUPS} largest of {many:,} {part}." if many > MOST_SWEPT_GROUPS else ""

    around_zero = -tolerance, tolerance
    if is_disparity:
        each = f"Above 0, the group is worse off. {note('groups')}"
        between = f"Above 0, the first group is worse off than the second. {note('pairs')}"
        return [
            Chart("Each group", score, "Disparity", list(lines("groups", ("group",))), around_zero, note=each),
            Chart("Between groups", score, "Difference", list(lines("pairs", ("a", "b"))), note=between),
        ]
    first = next(iter(measure.metric.quantities), None)
    own, of_two = (first.title, first.field.removeprefix("value")) if first else ("Figure", "")
    within = (1 - tolerance, 1) if measure.metric.direction == "higher" else (0, tolerance)
    whole = [line(measure.title, taken, sweep_of(taken), 0) for taken in both]
    return [
        Chart("Each group", score, own, list(lines("groups", ("group",), of_two)), note=note("groups")),
        Chart("Between groups", score, measure.metric.title, whole, within),
    ]


def reliability_chart(measure: Measure) -> Chart | None:
    """Bins of a few people swing from 0 to 1, and would hide every other curve."""
    groups = sorted((group for group in measure.raw.groups if group.reliability), key=lambda g: -g.n)
    sizes = [part.n for group in groups for part in group.reliability or []]
    fewest = FEWEST_IN_A_BIN if max(sizes, default=0) >= 3 * FEWEST_IN_A_BIN else 1
    lines: list[Line] = []
    for group in groups[: len(COLOURS)]:
        if bins := [part for part in group.reliability or [] if part.n >= fewest]:
            low, high = ([part.interval[end] for part in bins] for end in (0, 1))
            scores, labels = ([getattr(part, field) for part in bins] for field in ("score", "label"))
            lines.append(Line(name(group.group), scores, labels, (low, high), len(lines)))
    note = "On the diagonal, a score means what it says. Bars are intervals."
    note += f" Points of fewer than {fewest} people are left out." if min(sizes, default=fewest) < fewest else ""
    note += f" {len(lines)} of {len(groups):,} groups are drawn." if len(groups) > len(lines) else ""
    axes = "Mean score, scaled from 0 to 1", "Mean true outcome"
    return Chart("Reliability", *axes, lines, diagonal=True, note=note) if lines else None
