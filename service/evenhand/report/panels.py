"""What goes into each forest plot: checks, groups beside their contexts, and strata."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from evenhand.core.wording.phrases import counted, crossed, name, percent, quoted
from evenhand.report import meaning
from evenhand.report.audited import Audited, Measure
from evenhand.report.forest import Block, Forest, Mark
from evenhand.report.gaps import Gap, group_in
from evenhand.report.meaning import direction
from evenhand.report.rates import Rate, figure_of, has_rates, in_words, out_of, rate_of
from evenhand.schemas.result import Check, Group, Measurement, Pair, Stratum, StratumGroup

MOST_GROUPS = 16
MOST_STRATA = 12
MOST_CONTEXTS = 5

Marks = Callable[[Measurement], dict[str, Mark]]


def of_check(check: Check) -> Forest:
    limits = [end for end in (check.min, check.max) if end is not None]
    interval = None if check.evidence == "point" else check.interval
    return Forest([Block("", [Mark("", check.value, interval, limits=limits)])], None)


def shown_contexts(measure: Measure) -> list[Measurement]:
    """The overall measurement and the first few contexts, those with a rule before the others."""
    ruled = [check.context for check in measure.checks]
    failed = [check.context for check in measure.checks if check.outcome == "fail"]
    ordered = sorted(measure.conditioned, key=lambda taken: (taken.context not in failed, taken.context not in ruled))
    return [measure.raw, *ordered[:MOST_CONTEXTS]]


def of_groups(audited: Audited, measure: Measure) -> Iterator[Forest]:
    metric, rate = measure.metric, rate_of(audited, measure)
    if measure.only_swept or not measure.raw.groups:
        return
    if measure.is_disparity:
        caption = (
            "Each group's share of the unfavourable decisions, minus its share of the favourable ones. "
            "Above 0, it is worse off."
        )
        if measure.of_class is not None:
            caption = "Each group's share of those not selected, minus its share of those selected."
        marks = _own(measure, "value", "selection_rate", lambda taken: _either_way(measure.checks_on(taken, "value")))
        yield _forest(audited, measure, marks, 0, caption, "Disparity", "Selection rate")
    elif rate and "ratio" in measure.raw.groups[0].model_fields_set:
        reference = audited.reference_of(measure.raw)
        against = quoted(reference) if reference else "the reference"
        against = against if audited.is_against_reference(measure) else "the highest group"
        marks = _own(measure, "ratio", "value", lambda taken: _minimum(measure.checks_on(taken, "value")))
        caption = f"{_named(rate)} Plotted: each group's divided by that of {against}. {direction(rate, 'Above 1')}"
        yield _forest(audited, measure, marks, 1, caption, "Ratio", rate.title)
    elif measure.raw.groups[0].model_fields_set >= {"population_share"}:
        caption = "Each group's share of the data, divided by its share of the population."
        marks = _own(measure, "ratio", "value", lambda taken: _minimum(measure.checks_on(taken, "value")))
        yield _forest(audited, measure, marks, 1, caption, "Ratio", "Share of the data")
    elif len(metric.quantities) > 1:
        yield from (
            _own_figures(audited, measure, in_words(audited, one, measure.of_class)) for one in metric.quantities
        )
    elif rate and (other := _baseline(audited, measure.raw)):
        caption = f"{_named(rate)} Plotted: each group's minus that of {quoted(other)}. {direction(rate, 'Above 0')}"
        caption += " The gap is in logarithms, where 0.05 is about 5%." * (rate.unit == "log")
        forest = _forest(audited, measure, _differences(measure, rate, other), 0, caption, "Difference", rate.title)
        if len(forest.blocks) > 2 and any(mark.limits for mark in forest.marks):
            forest.notes.insert(0, f"It holds between any two groups, and not only against {quoted(other)}.")
        yield forest
    elif any(group.value is not None for group in measure.raw.groups):
        if figure := figure_of(audited, measure):
            yield _own_figures(audited, measure, figure)
        else:
            yield _forest(audited, measure, _own(measure, "value"), None, "Each group's own figure.", "Figure")


def _named(figure: Rate) -> str:
    return f"{figure.title}: {figure.plainly.rstrip(',')}."


def _own_figures(audited: Audited, measure: Measure, figure: Rate) -> Forest:
    forest = _forest(
        audited, measure, _own(measure, figure.field), None, f"{_named(figure)} {direction(figure)}", figure.title
    )
    return replace(forest, as_percent=figure.is_share)


def _baseline(audited: Audited, measurement: Measurement) -> list[str] | None:
    """The reference, or else the largest group. None where the result does not pair every other group with it."""
    groups = [group for group in measurement.groups if group.compared and group.value is not None]
    if len(groups) < 2:
        return None
    chosen = audited.reference_of(measurement) or max(groups, key=lambda group: group.n).group
    paired = sum(chosen in (pair.a, pair.b) for pair in measurement.pairs)
    return chosen if paired >= len(groups) - 1 else None


def _either_way(checks: list[Check]) -> list[float]:
    most = min((check.max for check in checks if check.max is not None), default=None)
    return [] if most is None else [-most, most]


def _minimum(checks: list[Check]) -> list[float]:
    return sorted(check.min for check in checks if check.min is not None)[-1:]


def _interval(group: StratumGroup, field: str) -> list[float | None] | None:
    return getattr(group, "interval" if field == "value" else f"{field}_interval", None)


def _own(
    measure: Measure, field: str, beside: str = "", limits: Callable[[Measurement], list[float]] = lambda _: []
) -> Marks:
    def marks(measurement: Measurement) -> dict[str, Mark]:
        ruled = limits(measurement)
        return {
            str(group.group): Mark(
                "",
                getattr(group, field),
                None if _interval(group, field) == [1, 1] else _interval(group, field),
                limits=ruled if group.compared else (),
                beside=percent(getattr(group, beside)) if beside else "",
                instead="no figure" if group.compared else "not compared",
            )
            for group in measurement.groups
        }

    return marks


def _differences(measure: Measure, rate: Rate, other: list[str]) -> Marks:
    fields = ("max_pairwise", "value") if measure.metric.value_is == "max_pairwise" else ("max_pairwise",)

    def marks(measurement: Measurement) -> dict[str, Mark]:
        pairs = {str(pair.a): (pair.difference, pair.interval) for pair in measurement.pairs if pair.b == other}
        pairs |= {str(pair.b): _mirrored(pair) for pair in measurement.pairs if pair.a == other}
        limits, found = _either_way(measure.checks_on(measurement, *fields)), {}
        for group in measurement.groups:
            value, interval = pairs.get(key := str(group.group), (None, None))
            instead = "baseline" if group.group == other else "not compared"
            found[key] = Mark(
                "", value, interval, 0, limits if key in pairs else (), meaning.shown(rate, group.value), instead
            )
        return found

    return marks


def _mirrored(pair: Pair) -> tuple[float | None, list[float | None] | None]:
    value, *ends = (None if part is None else -part for part in (pair.difference, *(pair.interval or ())))
    return value, ends[::-1] or None


def _forest(
    audited: Audited, measure: Measure, marks: Marks, parity: float | None, caption: str, head: str, beside: str = ""
) -> Forest:
    taken = [(audited.basis(measurement.context), marks(measurement)) for measurement in shown_contexts(measure)]
    groups, notes = measure.raw.groups, []
    if len(groups) > MOST_GROUPS:
        groups = _notable(groups, taken[0][1])
        notes.append(
            f"These are the largest, the highest and the lowest of {len(measure.raw.groups):,} groups. "
            "The CSV export lists them all."
        )
    blocks = [
        Block(
            name(group.group),
            [
                replace(own.get(str(group.group), Mark("", None)), label=label if len(taken) > 1 else "", style=style)
                for style, (label, own) in enumerate(taken)
            ],
            "; ".join(filter(None, (counted(group.n, "person", "people"), audited.left_out(group)))),
        )
        for group in groups
    ]
    if left_out := len(measure.measurements) - len(taken):
        notes.append(f"The CSV export has {counted(left_out, 'more context')}.")
    return Forest(blocks, parity, caption, (crossed(measure.raw.attributes), head, beside), notes=notes)


def _notable(groups: list[Group], marks: dict[str, Mark]) -> list[Group]:
    valued = sorted((mark.value, key) for key, mark in marks.items() if mark.value is not None)
    extreme = {key for _, key in valued[: MOST_GROUPS // 4] + valued[-MOST_GROUPS // 4 :]}
    kept = sorted(groups, key=lambda group: (str(group.group) not in extreme, -group.n))[:MOST_GROUPS]
    return sorted(kept, key=lambda group: -group.n)


def of_strata(audited: Audited, measure: Measure, measurement: Measurement, gap: Gap | None) -> Forest | None:
    """The groups of the opening sentences, stratum by stratum; or else each stratum's own figure."""
    strata = measurement.strata
    if not strata or audited.adjustment(measurement.context):
        return None
    worst = max(strata, key=lambda stratum: stratum.value or 0)
    kept = sorted(strata, key=lambda stratum: (stratum is not worst, -stratum.n))[:MOST_STRATA]
    shown: list[tuple[str, Measurement | Stratum]] = [
        (name(s.stratum), s) for s in strata if any(s is other for other in kept)
    ]
    shown.append(("All, weighted", measurement))
    context = crossed(measurement.context)
    notes = []
    if measurement.strata_total > len(kept):
        notes = [f"These are the largest of {measurement.strata_total:,} strata, and the one that differs most."]

    def blocks(marks: Callable[[Measurement | Stratum], list[Mark]]) -> list[Block]:
        return [Block(label, marks(part), counted(part.n, "person", "people")) for label, part in shown]

    if not gap or not has_rates(measure):
        plain = blocks(lambda part: [Mark("", part.value, part.interval)])
        return Forest(plain, None, f"{measure.heading} in each {context}.", (context, "Figure", ""), notes=notes)
    field, groups = gap.of_two or "value", [group for group in (gap.behind, gap.ahead) if group]

    def marks(part: Measurement | Stratum) -> list[Mark]:
        return [
            Mark(
                name(group),
                getattr(own, field),
                _interval(own, field),
                style,
                (),
                f"{out_of(own, field):,}",
                "no figure",
            )
            if (own := group_in(part, group)) and own.n
            else Mark(name(group), None, None, style, (), "0", "nobody")
            for style, group in enumerate(groups)
        ]

    if gap.ahead:
        caption = f"{gap.rate.title} of {quoted(gap.behind)} and {quoted(gap.ahead)} in each {context}."
        return Forest(blocks(marks), None, caption, (context, gap.rate.title, "Out of"), gap.rate.is_share, notes)
    caption = f"The disparity of {quoted(gap.behind)} in each {context}. At 0 there is none."
    return Forest(blocks(marks), 0, caption, (context, "Disparity", "People"), notes=notes)


def of_controls(measurement: Measurement, gap: Gap | None) -> Forest | None:
    """The raw gap of the opening sentences, what each control accounts for, and what is left."""
    pair = gap and next(
        (one for one in measurement.pairs if sorted([one.a, one.b]) == sorted([gap.behind, gap.ahead or []])), None
    )
    if not (gap and pair and pair.decomposition and pair.regression) or pair.rate != gap.of_two:
        return None
    split, way = pair.decomposition, 1 if pair.a == gap.behind else -1
    parts = sorted(((name(column), part or 0) for column, part in split.explained.items()), key=lambda p: -abs(p[1]))
    if len(parts) > MOST_GROUPS:
        parts[MOST_GROUPS - 1 :] = [("All other controls", sum(part for _, part in parts[MOST_GROUPS - 1 :]))]
    blocks = [
        Block("The raw gap", [Mark("", way * split.raw)]),
        *(Block(label, [Mark("", way * part, style=2)], "accounts for") for label, part in parts),
        Block("What is left", [Mark("", way * split.left, style=1)]),
    ]
    unit = {"share": "percentage points", "log": "logarithms, where 0.05 is about 5%"}.get(
        gap.rate.unit, "its own unit"
    )
    caption = f"{gap.rate.title} of {quoted(gap.behind)} minus that of {quoted(gap.ahead or [])}, in {unit}."
    notes = ["The controls' parts and what is left add up to the raw gap, whatever their order (Gelbach, 2016)."]
    if pair.regression.logistic:
        notes.append("They come from least squares, so what is left differs a little from the adjusted gap above.")
    return Forest(blocks, 0, caption, ("Part", "Gap", ""), gap.rate.is_share, notes)
