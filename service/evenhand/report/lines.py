"""What goes into each line chart of the report: the sweep across thresholds, and reliability curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evenhand.core.wording.phrases import crossed, name
from evenhand.report.audited import Audited, Measure, sweep_of
from evenhand.report.thresholds import failing_groups, failing_stretches
from evenhand.schemas.result import Curve, Group, Measurement, ThresholdSearch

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
    # Stretches of thresholds to mark, by their verdict.
    marked: dict[str, list[list[float]]] = field(default_factory=dict)


def sweep_charts(audited: Audited, measure: Measure, conditioned: Measurement | None) -> list[Chart]:
    """Calegari's Figure 1: each group, and between groups. Overall is dashed beside a context."""
    raw, is_disparity = sweep_of(measure.raw), measure.is_disparity
    assert audited.schema.score
    both = [measure.raw, conditioned] if conditioned else [measure.raw]
    score, tolerance = f"Threshold on {crossed([audited.schema.score.column])}", raw.tolerance
    people = {str(group.group): group.n * group.compared for group in measure.raw.groups}

    labels = {str(group.group): _labelled(audited, group) for group in measure.raw.groups}
    at_fault = failing_groups(measure, *reversed(both))[: len(COLOURS)]
    most = max(MOST_SWEPT_GROUPS, len(at_fault))
    order = {str(list(group)): place for place, group in enumerate(at_fault)}

    def lines(part: str, keys: tuple[str, ...], of_two: str = "") -> Iterator[Line]:
        def importance(curve: Curve) -> tuple[int, int]:
            names = [str(getattr(curve, key)) for key in keys]
            return sum(order.get(name, len(order)) for name in names), -min(people[name] for name in names)

        for style, chosen in enumerate(sorted(getattr(raw, part), key=importance)[:most]):
            for taken in both:
                for curve in getattr(taken.sweep, part):
                    if all(getattr(curve, key) == getattr(chosen, key) for key in keys):
                        label = " − ".join(labels[str(getattr(curve, key))] for key in keys)
                        yield line(label, taken, getattr(curve, of_two) if of_two else curve, style)

    def line(label: str, taken: Measurement, curve: Curve, style: int) -> Line:
        short = f" ({'CDD' if taken.context else 'DD'})" if is_disparity else ""
        how = audited.basis(taken.context)[0].lower() + audited.basis(taken.context)[1:] + short
        last = taken is both[-1]
        band = (curve.lower, curve.upper) if last else None
        return Line(f"{label}, {how}", raw.thresholds, curve.values, band, style, not last)

    def note(part: str) -> str:
        many = len(getattr(raw, part))
        which = "those beyond the tolerance, and then the largest" if at_fault else "the largest"
        return f"These are {most} of {many:,} {part}: {which}." if many > most else ""

    around_zero, marked = (-tolerance, tolerance), {"fail": failing_stretches(measure, both[-1])}
    if is_disparity:
        each = f"Above 0, the group is worse off. {note('groups')}"
        between = f"Above 0, the first group is worse off than the second. {note('pairs')}"
        return [
            Chart(
                "Each group",
                score,
                "Disparity",
                list(lines("groups", ("group",))),
                around_zero,
                note=each,
                marked=marked,
            ),
            Chart("Between groups", score, "Difference", list(lines("pairs", ("a", "b"))), note=between),
        ]
    first = next(iter(measure.metric.quantities), None)
    own, of_two = (first.title, first.field.removeprefix("value")) if first else ("Figure", "")
    within = (1 - tolerance, 1) if measure.metric.direction == "higher" else (0, tolerance)
    whole = [line(measure.title, taken, sweep_of(taken), 0) for taken in both]
    return [
        Chart("Each group", score, own, list(lines("groups", ("group",), of_two)), note=note("groups"), marked=marked),
        Chart("Between groups", score, measure.metric.title, whole, within, marked=marked),
    ]


def _labelled(audited: Audited, group: Group) -> str:
    return f"{name(group.group)} ({why})" if (why := audited.left_out(group)) else name(group.group)


def trade_off_chart(search: ThresholdSearch, column: str) -> Chart:
    at = [one.threshold for one in search.candidates]
    figures = {"Share who get the favourable decision": "selection_rate", "Accuracy": "accuracy"}
    curves = {label: [getattr(one, name) for one in search.candidates] for label, name in figures.items()}
    lines = [
        Line(label, at, values, None, style) for style, (label, values) in enumerate(curves.items()) if any(values)
    ]
    marked = {"pass": search.passing, "fail": search.failing, "own": [[search.current.threshold] * 2]}
    return Chart("What each threshold gives", f"Threshold on {crossed([column])}", "Share", lines, marked=marked)


def reliability_chart(audited: Audited, measure: Measure) -> Chart | None:
    """Bins of a few people swing from 0 to 1, and would hide every other curve."""
    groups = sorted((group for group in measure.raw.groups if group.reliability), key=lambda g: -g.n)
    sizes = [part.n for group in groups for part in group.reliability or []]
    fewest = FEWEST_IN_A_BIN if max(sizes, default=0) >= 3 * FEWEST_IN_A_BIN else 1
    lines: list[Line] = []
    for group in groups[: len(COLOURS)]:
        if bins := [part for part in group.reliability or [] if part.n >= fewest]:
            low, high = ([part.interval[end] for part in bins] for end in (0, 1))
            scores, labels = ([getattr(part, field) for part in bins] for field in ("score", "label"))
            lines.append(Line(_labelled(audited, group), scores, labels, (low, high), len(lines)))
    note = "On the diagonal, a score means what it says. Bars are intervals."
    note += f" Points of fewer than {fewest} people are left out." if min(sizes, default=fewest) < fewest else ""
    note += f" {len(lines)} of {len(groups):,} groups are drawn." if len(groups) > len(lines) else ""
    axes = "Mean score, scaled from 0 to 1", "Mean true outcome"
    return Chart("Reliability", *axes, lines, diagonal=True, note=note) if lines else None
